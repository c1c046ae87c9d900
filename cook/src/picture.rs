use crate::bitmap::Bitmap;
use crate::pack::{Blobs, Cooked};
use crate::{Source, Target, texture};
use anyhow::Result;
use retrohal_core::pack::format::Kind;
use retrohal_core::picture::{PART_SIZE, PartDescription, PictureDescription};
use retrohal_hal::{Rect, Size};

pub fn cook(source: &Source, target: Target) -> Result<Vec<Cooked>> {
    let image = image::open(&source.path)?.into_rgba8();
    let size = Size::new(image.width().try_into()?, image.height().try_into()?);
    let bitmap = Bitmap { size, pixels: image.pixels().map(|pixel| pixel.0.into()).collect() };
    let fits = size.width.max(size.height) <= target.max_texture_size();
    let step = if fits { target.max_texture_size() } else { PART_SIZE };
    let (mut cooked, mut parts) = (Vec::new(), Vec::new());
    for top in (0..size.height).step_by(step.into()) {
        for left in (0..size.width).step_by(step.into()) {
            let area = Rect::new(left.into(), top.into(), step.into(), step.into()).intersection(size.into());
            let name = format!("{}#{}", source.name, parts.len());
            cooked.push(texture::cook(&name, &bitmap.crop(area), 0, target)?);
            parts.push(PartDescription { texture: name, source: area.moved(-area.min()), at: area.min().into() });
        }
    }
    cooked.push(Blobs::default().finish(&source.name, Kind::Picture, &PictureDescription { size, parts })?);
    Ok(cooked)
}
