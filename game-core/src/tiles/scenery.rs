//! Layers that are not grids: placed pictures, and the textured horizon.

use super::description::Placed;
use crate::Frame;
use retrohal_hal::texture::TextureId;
use retrohal_hal::video::Vertex;
use retrohal_hal::{Color, IVec2, Platform, Sprite, Style, Vec2, ivec2, vec2};

/// The side of the horizon's texture.
const TEXTURE: i32 = 256;
/// The texels of depth in each strip of the horizon. A strip is drawn flat, so it must be thin.
const STRIP: i32 = 32;
/// The depth, in texels, at the top and bottom of the view, and where the haze hides everything.
const NEAREST: i32 = 128;
const FURTHEST: i32 = 576;

/// An axis whose `period` is zero does not repeat.
pub fn pictures<P: Platform>(
    frame: &mut Frame<P>,
    corner: IVec2,
    period: IVec2,
    tint: Color,
    placed: &[Placed],
    sprites: &[Sprite],
    millis: u32,
) {
    let seen = frame.visible().moved(corner);
    let copies = |axis: usize| match period[axis] {
        ..=0 => 0..=0,
        period => seen.min()[axis].div_euclid(period)..=seen.max()[axis].div_euclid(period),
    };
    for copy in copies(1).flat_map(|y| copies(0).map(move |x| ivec2(x, y))) {
        let shift = (copy * period - corner + frame.own_camera()).as_vec2();
        for picture in placed {
            let Some(sprite) = sprites.get(usize::from(picture.frames.at(millis).0)) else { continue };
            let (at, tint) = (
                Vec2::from(picture.at) + shift,
                tint.times(Color::WHITE.with_alpha(picture.alpha)).times(frame.tint()),
            );
            if picture.scale == [1.0; 2] && picture.rotation == 0.0 && tint == frame.tint() {
                frame.sprite(sprite, at);
            } else {
                frame.styled_sprite(
                    sprite,
                    at,
                    Style { scale: picture.scale.into(), rotation: picture.rotation, tint },
                );
            }
        }
    }
}

/// `scroll` is in texels: across the view, and into the distance.
pub fn horizon<P: Platform>(frame: &mut Frame<P>, scroll: IVec2, texture: TextureId, haze: Color) {
    frame.fill(haze);
    let (half, middle) = (frame.centre(), frame.centre() + frame.own_camera().as_vec2());
    let scroll = scroll & (TEXTURE - 1);
    for side in [-1, 1] {
        // Strips end where the texture's rows do, so none crosses its edge.
        let row_at = |depth: i32| side * depth + scroll.y;
        let mut near = NEAREST;
        while near < FURTHEST {
            let far = (near + STRIP - (side * row_at(near)).rem_euclid(STRIP)).min(FURTHEST);
            let first_row = row_at(near).min(row_at(far)) & !(TEXTURE - 1);
            let vertex = |column: i32, u: i32, depth: i32| {
                let nearness = NEAREST as f32 / depth as f32;
                let at = vec2((2 * (column * TEXTURE + u - scroll.x)) as f32, side as f32 * half.y) * nearness;
                let color = Color::WHITE.with_alpha((255 * (FURTHEST - depth) / (FURTHEST - NEAREST)) as u8);
                Vertex { at: middle + at, texel: ivec2(u, row_at(depth) - first_row).as_vec2(), color }
            };
            let reach = half.x as i32 * far / (2 * NEAREST);
            for column in (scroll.x - reach).div_euclid(TEXTURE)..=(scroll.x + reach).div_euclid(TEXTURE) {
                let [a, b, c, d] =
                    [(0, near), (TEXTURE, near), (TEXTURE, far), (0, far)].map(|(u, depth)| vertex(column, u, depth));
                frame.triangles(Some(texture), &[[a, b, c], [a, c, d]]);
            }
            near = far;
        }
    }
}
