use super::{Passed, Reason, same};
use crate::assets;
use retrohal::ErrorKind;
use retrohal::hal::memory::Region;
use retrohal::hal::video::Video;
use retrohal::hal::{Error, Platform};
use retrohal::prelude::*;

pub fn aligned(console: &mut Console) -> Result<Passed, Reason> {
    for region in Region::ALL {
        for (len, align) in [(1, 1), (1000, 256), (70_001, 4096)] {
            let before = console.memory(region).used;
            let mut buffer = console.allocate(region, len, align)?;
            same!(buffer.as_ptr().addr() % align.max(32), 0);
            same!(buffer.iter().filter(|&&byte| byte == 0).count(), len);
            buffer.edit(len / 2..len, |bytes| bytes.fill(0xa5))?;
            same!(buffer.iter().position(|&byte| byte == 0xa5), Some(len / 2));
            let during = console.memory(region);
            same!(
                (during.used >= before + len, during.high_water >= during.used, during.capacity >= during.used),
                (true, true, true)
            );
            drop(buffer);
            same!(console.memory(region).used, before);
        }
    }
    Ok(Passed::Yes)
}

pub fn exhausted(console: &mut Console) -> Result<Passed, Reason> {
    for region in Region::ALL {
        for len in [console.memory(region).capacity + 1, usize::MAX / 2, usize::MAX] {
            let refusal = console.allocate(region, len, 1).err().map(|error| error.kind());
            same!(refusal, Some(ErrorKind::Console(Error::OutOfMemory(region))));
        }
    }
    Ok(Passed::Yes)
}

pub fn deferred_release(console: &mut Console) -> Result<Passed, Reason> {
    let target = console.create_target(Size::new(32, 32), Filter::Nearest)?;
    let (badge, shared) = (console.load(assets::BADGE)?, console.load(assets::BADGE)?);
    same!(badge.sprite(), shared.sprite());
    console.draw_to(&target, Color::BLACK, |frame| frame.sprite(&badge, Vec2::ZERO));
    let with_texture = console.memory(Region::Video).used;
    console.platform().video().release_texture(badge.sprite().texture());
    same!(console.memory(Region::Video).used, with_texture);
    console.platform().video().finish();
    same!(console.memory(Region::Video).used + 32 * 32 * 4 <= with_texture, true);
    Ok(Passed::Yes)
}
