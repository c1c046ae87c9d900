//! Pictures and sprite sheets.

use crate::atlas::{self, Item};
use crate::bitmap::Bitmap;
use crate::pack::{Blobs, Cooked};
use crate::texture::{Recipe, Wishes};
use crate::{Kind, Source, Target, import};
use anyhow::{Result, bail, ensure};
use retrohal_core::pack::format;
use retrohal_core::picture::{PART_SIZE, PictureDescription, Piece, Pieces};
use retrohal_core::sheet::{AnimationDescription, SheetDescription};
use retrohal_hal::texture::Filter;
use retrohal_hal::{IVec2, Rect, Size, ivec2};
use retrohal_scan::{AnimationSettings, Settings};

/// Pictures up to this size share their folder's atlas.
const SMALL_SIDE: u16 = 128;
/// And so do sheets up to this many pixels.
const SMALL_SHEET: usize = 256 * 128;
/// Split pictures repeat this much of their neighbours: a whole tile, so that compressed blocks agree too.
const OVERLAP: i32 = 8;
const MAX_FRAMES: usize = 1 << 16;
const DEFAULT_FPS: f32 = 10.0;

/// A picture or a sheet, decoded.
pub struct Art {
    name: String,
    kind: Kind,
    pub frames: Vec<Bitmap>,
    pub animations: Vec<AnimationDescription>,
    anchor: IVec2,
    wishes: Wishes,
    may_share: bool,
}

impl Art {
    pub fn load(source: &Source, target: Target) -> Result<Self> {
        let (settings, file) = (source.settings(target.name()), import::open(&source.path)?);
        let mut animations = file.animations;
        let frames = match (source.kind, settings.frame) {
            (Kind::Picture, _) => vec![file.picture],
            (_, Some(size)) => cut_grid(&file.picture, size, settings)?,
            _ if file.frames.is_empty() => vec![file.picture],
            _ => file.frames,
        };
        for (name, animation) in &settings.animations {
            animations.retain(|other| other.name != *name);
            animations.push(describe_animation(name, animation, frames.len())?);
        }
        let is_photograph = source.kind == Kind::Picture && frames[0].is_photograph();
        let wishes = Wishes::new(settings, is_photograph, target)?;
        let may_share = settings.atlas != Some(false) && wishes.format.is_none() && !wishes.may_lose && !wishes.mipmaps;
        let anchor = settings.anchor.map(i32::from).into();
        Ok(Self { name: source.name.clone(), kind: source.kind, frames, animations, anchor, wishes, may_share })
    }

    /// The name of the atlas that it belongs in, if it is small enough to share one.
    pub fn shared_atlas(&self) -> Option<String> {
        let Size { width, height } = self.size();
        let area: usize = self.frames.iter().map(|frame| frame.size.area()).sum();
        let is_small = width.max(height) <= SMALL_SIDE && area <= SMALL_SHEET;
        let folder = self.name.rsplit_once('/').map_or("", |(folder, _)| folder);
        let kind = if self.wishes.filter == Filter::Smooth { "smooth atlas" } else { "atlas" };
        // No file can have this name, because it is hidden.
        (self.may_share && is_small).then(|| format!("{folder}/.{kind}"))
    }

    pub fn size(&self) -> Size {
        let size = self.frames.iter().fold(IVec2::ZERO, |size, frame| size.max(frame.size.as_ivec2()));
        Size::new(size.x as u16, size.y as u16)
    }

    /// Cooks it into textures of its own.
    pub fn cook(&self, target: Target) -> Result<Vec<Cooked>> {
        let (mut cooked, pieces) = if self.kind == Kind::Picture {
            self.split(target)?
        } else {
            atlas::cook(&self.name, &self.items(), self.wishes, target)?
        };
        cooked.push(self.describe(pieces)?);
        Ok(cooked)
    }

    fn split(&self, target: Target) -> Result<(Vec<Cooked>, Pieces)> {
        let (bitmap, most) = (&self.wishes.prepare(&self.frames[0]), target.max_texture_size());
        let (recipe, size) = (Recipe::choose(bitmap, self.wishes, target), bitmap.size);
        let step = if size.width.max(size.height) <= most { most } else { PART_SIZE };
        let (mut cooked, mut parts) = (Vec::new(), Pieces::default());
        for top in (0..size.height).step_by(step.into()) {
            for left in (0..size.width).step_by(step.into()) {
                let area = Rect::new(left.into(), top.into(), step.into(), step.into()).intersection(size.into());
                let stored = Rect::from_corners(area.min() - OVERLAP, area.max() + OVERLAP).intersection(size.into());
                let (name, at) = (format!("{}/{}", self.name, cooked.len()), (area.min() - self.anchor).into());
                parts.pieces.push(Piece { texture: cooked.len() as u16, source: area.moved(-stored.min()), at });
                cooked.push(recipe.cook(&name, &bitmap.crop(stored))?);
                parts.textures.push(name);
            }
        }
        Ok((cooked, parts))
    }

    /// Its frames for an atlas. A sheet's lose their see-through margins, which would cost memory and fill.
    fn items(&self) -> Vec<Item> {
        let fade = i32::from(self.wishes.filter == Filter::Smooth);
        let item = |frame: &Bitmap| {
            let (whole, drawn) = (Rect::from(frame.size), frame.drawn_area());
            let kept = match self.kind {
                Kind::Picture => whole,
                _ if drawn.is_empty() => drawn,
                _ => Rect::from_corners(drawn.min() - fade, drawn.max() + fade).intersection(whole),
            };
            Item { bitmap: self.wishes.prepare(&frame.crop(kept)), at: kept.min() - self.anchor }
        };
        self.frames.iter().map(item).collect()
    }

    fn describe(&self, pieces: Pieces) -> Result<Cooked> {
        let (bounds, needs) = (Rect::from(self.size()).moved(-self.anchor), pieces.textures.clone());
        let cooked = if self.kind == Kind::Picture {
            Blobs::default().finish(&self.name, format::Kind::Picture, &PictureDescription { bounds, parts: pieces })
        } else {
            let description = SheetDescription { bounds, frames: pieces, animations: self.animations.clone() };
            Blobs::default().finish(&self.name, format::Kind::SpriteSheet, &description)
        };
        Ok(Cooked { needs, ..cooked? })
    }
}

/// Cooks small pictures and sheets into textures that they share, so that they draw in one batch.
pub fn cook_shared(name: &str, members: &[Art], target: Target) -> Result<Vec<Cooked>> {
    // Where the GPU has palettes, an atlas takes members only while one palette holds all their colours.
    let mut groups: Vec<(Option<Vec<_>>, Vec<&Art>)> = Vec::new();
    for member in members {
        let pixels = member.frames.iter().flat_map(|frame| &frame.pixels).copied();
        let colors = crate::bitmap::few_colors(pixels).filter(|_| target.has_palettes());
        let joined = groups.iter_mut().find_map(|(shared, group)| {
            match (&shared, &colors) {
                (Some(old), Some(new)) => *shared = Some(crate::bitmap::few_colors(old.iter().chain(new).copied())?),
                (None, None) => {}
                _ => return None,
            }
            Some(group)
        });
        match joined {
            Some(group) => group.push(member),
            None => groups.push((colors, vec![member])),
        }
    }
    let mut cooked = Vec::new();
    for (number, (_, group)) in groups.iter().enumerate() {
        let items: Vec<_> = group.iter().flat_map(|member| member.items()).collect();
        let (textures, all) = atlas::cook(&format!("{name} {number}"), &items, group[0].wishes, target)?;
        cooked.extend(textures);
        let mut first = 0;
        for member in group {
            cooked.push(member.describe(atlas::subset(&all, first..first + member.frames.len()))?);
            first += member.frames.len();
        }
    }
    Ok(cooked)
}

fn cut_grid(picture: &Bitmap, [width, height]: [u16; 2], settings: &Settings) -> Result<Vec<Bitmap>> {
    ensure!(width > 0 && height > 0, "its `frame` in assets.toml must be at least 1 by 1");
    let (frame, margin, spacing) =
        (ivec2(width.into(), height.into()), i32::from(settings.margin), i32::from(settings.spacing));
    let room = picture.size.as_ivec2() - margin + spacing;
    let (count, spare) = (room / (frame + spacing), room % (frame + spacing));
    if count.min_element() < 1 || spare.max_element() > margin + spacing {
        let Size { width: across, height: down } = picture.size;
        bail!(
            "{across}x{down} pixels are not a whole number of {width}x{height} frames; correct `frame`, `margin` or `spacing` in assets.toml"
        );
    }
    ensure!(
        count.element_product() as usize <= MAX_FRAMES,
        "it has more than {MAX_FRAMES} frames; split it into files"
    );
    let corner = |number| ivec2(number % count.x, number / count.x) * (frame + spacing) + margin;
    Ok((0..count.element_product())
        .map(|number| picture.crop(Rect::from_corners(corner(number), corner(number) + frame)))
        .collect())
}

fn describe_animation(name: &str, settings: &AnimationSettings, count: usize) -> Result<AnimationDescription> {
    let (frames, fps) = (&settings.frames, settings.fps.unwrap_or(DEFAULT_FPS));
    let is_known = !frames.is_empty() && frames.iter().all(|&frame| usize::from(frame) < count);
    ensure!(is_known, "its animation `{name}` in assets.toml must list frames from 0 to {}", count - 1);
    ensure!(
        (0.01..=1000.0).contains(&fps),
        "its animation `{name}` in assets.toml must have an `fps` from 0.01 to 1000"
    );
    let steps = frames
        .iter()
        .zip(1..)
        .map(|(&frame, shown)| (frame, (f64::from(shown) * 1000.0 / f64::from(fps)).round() as u32));
    Ok(AnimationDescription { name: name.to_owned(), steps: steps.collect(), repeats: settings.repeat != Some(false) })
}
