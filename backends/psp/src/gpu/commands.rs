//! Runs of display list commands, one for each thing that the renderer asks. Addresses are as the GE sees them.

use super::Layout;
use super::registers::*;
use super::vertices::{BYTE_ONE, ClearVertex, SHORT_ONE, STYLED_STEPS};
use retrohal_backend::{Batch, TextureKind, TextureLayout, Viewport};
use retrohal_hal::texture::{Filter, Format, TextureInfo};
use retrohal_hal::video::Blend;
use retrohal_hal::{Color, Rect, Size, Vec2};

/// Where a surface's corner lies in the GE's 4096x4096 drawing space, so that the screen is in the middle.
const SURFACE_CORNER: [u16; 2] = [2048 - 240, 2048 - 136];
const PALETTE_BLOCK_BYTES: usize = 32;

/// Ends a list.
pub const FINISH: [Command; 2] = [Op::Finish.alone(), Op::End.alone()];
/// Lets later draws read what earlier ones wrote to a texture.
pub const TEXTURE_WRITTEN: [Command; 2] = [Op::TextureSync.alone(), Op::TextureFlush.alone()];

/// Zeroes every register, whatever the launcher left there, then sets those that 2D drawing never changes.
pub fn reset(mut emit: impl FnMut(Command)) {
    STATE.into_iter().flatten().map(Command::zero).for_each(&mut emit);
    // The viewport alone maps positions, and the projection drops z.
    for (index, data, diagonal) in [
        (Op::WorldMatrixIndex, Op::WorldMatrixData, &[1.0, 1.0, 1.0][..]),
        (Op::ViewMatrixIndex, Op::ViewMatrixData, &[1.0, 1.0, 1.0]),
        (Op::ProjectionMatrixIndex, Op::ProjectionMatrixData, &[1.0, 1.0, 0.0, 1.0]),
    ] {
        emit(index.alone());
        for column in 0..4 {
            for (row, &value) in diagonal.iter().enumerate() {
                emit(data.float(if row == column { value } else { 0.0 }));
            }
        }
    }
    let [offset_x, offset_y] = SURFACE_CORNER.map(|pixels| pixels * STYLED_STEPS as u16);
    let constant = [
        Op::ScreenOffsetX.with(offset_x),
        Op::ScreenOffsetY.with(offset_y),
        Op::ViewportCentreZ.float(SHORT_ONE),
        Op::DepthMax.with(u16::MAX),
        Op::DepthClampEnable.with(true),
        Op::DepthWriteDisable.with(true),
        Op::SmoothShading.with(true),
        Op::FrameFormat.with(Pixels::Rgba8.into_bits()),
        Op::TextureEnable.with(true),
        Op::TextureWrap.with(TextureWrap::new().with_clamp_u(true).with_clamp_v(true)),
        Op::BlendEnable.with(true),
        Op::BlendFixedTarget.with(rgb(Color::WHITE)),
        // An invisible pixel then costs no access to the frame buffer.
        Op::AlphaTestEnable.with(true),
        Op::AlphaTest.with(AlphaTest::new().with_comparison(Comparison::Greater).with_mask(u8::MAX)),
    ];
    constant.into_iter().for_each(emit);
}

/// Draws on all of a surface in video memory, whose rows are `stride` pixels apart.
pub fn surface(address: u32, stride: u16, size: Size) -> [Command; 5] {
    let [start, end] = scissor(size.into());
    // The frame buffer's address is an offset into video memory.
    let (address, width) = (Op::FrameAddress.with(address), Op::FrameWidth.with(stride));
    [address, width, Op::RegionEnd.with(end.argument()), start, end]
}

/// Clears the rectangles that `count` [`ClearVertex`]es make.
pub fn clear(vertices: u32, count: u16) -> [Command; 6] {
    let mode = ClearMode::new().with_enabled(true).with_color(true).with_alpha(true);
    let [format, base, address, draw] = draw(ClearVertex::TYPE, vertices, Primitive::Sprites, count);
    [Op::ClearMode.with(mode), format, base, address, draw, Op::ClearMode.alone()]
}

/// Limits drawing to a rectangle that is not empty.
pub fn scissor(clip: Rect) -> [Command; 2] {
    let corner = |x: i32, y: i32| Corner::new().with_x(x as u16).with_y(y as u16);
    [Op::ScissorStart.with(corner(clip.left, clip.top)), Op::ScissorEnd.with(corner(clip.right - 1, clip.bottom - 1))]
}

/// The size that the GE takes a texture to have.
pub fn nominal_size(info: &TextureInfo) -> Size {
    // `next_power_of_two` counts zeros, which this target does in software.
    let side = |stored: u16| (2..9).map(|power| 1 << power).find(|&side| side >= stored).unwrap_or(Layout::MAX_SIZE);
    Size::new(side(info.size.width), side(info.size.height))
}

/// Binds a texture's first level, and empties the texture cache.
pub fn texture(address: u32, info: &TextureInfo, kind: TextureKind) -> [Command; 8] {
    let is_target = matches!(kind, TextureKind::Target(_));
    let Size { width, height } = nominal_size(info);
    let sampling = if info.filter == Filter::Smooth { Sampling::Linear } else { Sampling::Nearest };
    [
        Op::TextureMode.with(TextureMode::new().with_swizzled(!is_target && !info.format.is_compressed())),
        Op::TextureFormat.with(pixels(info.format).into_bits()),
        Op::TextureAddress.with(address),
        Op::TextureWidth.with(high(address).with_width(info.size.width)),
        Op::TextureSize
            .with(TextureSize::new().with_width_log2(width.ilog2() as u8).with_height_log2(height.ilog2() as u8)),
        Op::TextureFilter.with(TextureFilter::new().with_minify(sampling).with_magnify(sampling)),
        Op::TextureFunction.with(TextureFunction::new().with_combine(Combine::Modulate).with_has_alpha(!is_target)),
        Op::TextureFlush.alone(),
    ]
}

/// Loads the palette of the texture at `address`, if it has one.
pub fn palette(address: u32, info: &TextureInfo) -> Option<[Command; 4]> {
    (info.format.palette_len() > 0).then(|| {
        let bytes = Layout::palette_bytes(info);
        let address = address + bytes.start as u32;
        [
            Op::PaletteMode.with(PaletteMode::new().with_format(pixels(info.palette)).with_index_mask(u8::MAX)),
            Op::PaletteAddress.with(address),
            Op::PaletteAddressHigh.with(high(address)),
            Op::PaletteLoad.with((bytes.len() / PALETTE_BLOCK_BYTES) as u32),
        ]
    })
}

/// Sets how pixels combine.
pub fn blend(blend: Blend) -> Command {
    let target = if blend == Blend::Additive { Factor::Fixed } else { Factor::OneMinusSourceAlpha };
    Op::BlendMode.with(BlendMode::new().with_source(Factor::SourceAlpha).with_target(target))
}

/// Sets the colour of vertices that have none.
pub fn tint(color: Color) -> [Command; 2] {
    [Op::MaterialAmbient.with(rgb(color)), Op::MaterialAlpha.with(color.a)]
}

/// Maps a batch's positions to pixels, and its texture coordinates to a texture of that [`nominal_size`].
pub fn transform(batch: &Batch, viewport: &Viewport, texture: Size) -> [Command; 6] {
    let (units, texels, origin) = match batch {
        Batch::Sprites | Batch::Triangles => (Vec2::splat(SHORT_ONE), Vec2::splat(SHORT_ONE), Vec2::ZERO),
        Batch::Styled => (Vec2::splat(SHORT_ONE / STYLED_STEPS), Vec2::splat(SHORT_ONE), Vec2::ZERO),
        Batch::Tiles(grid) => {
            let span = grid.tile_size.as_vec2() * BYTE_ONE;
            (span, span, grid.origin.as_vec2())
        }
    };
    let (scale, texture_scale) = (units * viewport.scale, texels / texture.as_vec2());
    let centre = Vec2::from(SURFACE_CORNER.map(f32::from)) + viewport.origin + origin * viewport.scale;
    [
        Op::ViewportScaleX.float(scale.x),
        Op::ViewportScaleY.float(scale.y),
        Op::ViewportCentreX.float(centre.x),
        Op::ViewportCentreY.float(centre.y),
        Op::TextureScaleU.float(texture_scale.x),
        Op::TextureScaleV.float(texture_scale.y),
    ]
}

/// Says where the next draw's indices are.
pub fn indices(address: u32) -> [Command; 2] {
    [Op::AddressBase.with(high(address)), Op::IndexAddress.with(address)]
}

/// Draws `count` vertices, or indices if `format` has them.
#[inline]
pub fn draw(format: VertexType, vertices: u32, primitive: Primitive, count: u16) -> [Command; 4] {
    [
        Op::VertexType.with(format),
        Op::AddressBase.with(high(vertices)),
        Op::VertexAddress.with(vertices),
        Op::Draw.with(Draw::new().with_primitive(primitive).with_count(count)),
    ]
}

#[inline]
fn high(address: u32) -> AddressHigh {
    AddressHigh::new().with_high((address >> 24) as u8 & 0xf)
}

fn rgb(color: Color) -> u32 {
    u32::from_le_bytes(color.with_alpha(0).to_array())
}

fn pixels(format: Format) -> Pixels {
    match format {
        Format::Rgb565 => Pixels::Rgb565,
        Format::Rgba5551 => Pixels::Rgba5551,
        Format::Rgba4 => Pixels::Rgba4,
        Format::Rgba8 => Pixels::Rgba8,
        Format::Index4 => Pixels::Index4,
        Format::Index8 => Pixels::Index8,
        Format::Dxt1 => Pixels::Dxt1,
        Format::Dxt3 => Pixels::Dxt3,
        Format::Dxt5 => Pixels::Dxt5,
        _ => unreachable!("the renderer takes only the layout's formats"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::collections::BTreeSet;

    fn info(format: Format, palette: Format) -> TextureInfo {
        TextureInfo { size: Size::new(96, 40), format, palette, levels: 1, filter: Filter::Smooth }
    }

    #[test]
    fn the_reset_touches_every_register_and_starts_nothing() {
        let mut opcodes = BTreeSet::new();
        reset(|command| _ = opcodes.insert(command.opcode()));
        let (draws_and_jumps, transfer) = (0x04..=0x0f, 0xea);
        assert!(opcodes.iter().all(|opcode| !draws_and_jumps.contains(opcode) && *opcode != transfer));
        assert_eq!(opcodes.len(), 209);
    }

    #[test]
    fn a_palettised_texture_is_bound_with_its_stored_width_and_a_power_of_two_size() {
        let (info, address) = (info(Format::Index4, Format::Rgba5551), 0x0912_3440);
        let words: [u32; 8] = bytemuck::cast(texture(address, &info, TextureKind::Static));
        assert_eq!(words[..6], [0xc200_0001, 0xc300_0004, 0xa012_3440, 0xa809_0060, 0xb800_0607, 0xc600_0101]);
        let words: [u32; 4] = bytemuck::cast(palette(address, &info).unwrap());
        assert_eq!(words, [0xc500_ff01, 0xb012_3440 + 96 * 40 / 2, 0xb109_0000, 0xc400_0001]);
    }

    #[test]
    fn every_format_has_a_code_of_its_own() {
        let codes: BTreeSet<_> = Layout::FORMATS.iter().map(|&format| pixels(format).into_bits()).collect();
        assert_eq!(codes.len(), Layout::FORMATS.len());
        assert!(Layout::PALETTE_FORMATS.iter().all(|&format| palette(0, &info(Format::Index8, format)).is_some()));
    }
}
