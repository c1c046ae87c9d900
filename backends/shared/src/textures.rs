use alloc::vec::Vec;
use retrohal_hal::memory::{Buffer, Memory, Region};
use retrohal_hal::texture::{TextureId, TextureInfo};
use retrohal_hal::{Error, Result, Size};

/// Who writes a texture.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TextureKind {
    /// Nobody, once it is made.
    Static,
    /// The CPU.
    Dynamic,
    /// The GPU, within this size.
    Target(Size),
}

/// A texture in memory that the GPU can read.
pub struct Texture<M: Memory> {
    /// Its size and format.
    pub info: TextureInfo,
    /// Who writes it.
    pub kind: TextureKind,
    /// Its texels and palette.
    pub memory: Buffer<M>,
    /// The GPU is done with it once this many submissions are finished.
    pub(crate) busy_until: u64,
}

struct Slot<M: Memory> {
    id: TextureId,
    texture: Option<Texture<M>>,
    /// Released by the game, but perhaps still read by the GPU.
    retired: bool,
}

/// Every texture, by handle.
pub(crate) struct Textures<M: Memory> {
    slots: Vec<Slot<M>>,
    retired: usize,
}

impl<M: Memory> Textures<M> {
    pub fn new() -> Self {
        Self { slots: Vec::new(), retired: 0 }
    }

    pub fn insert(&mut self, info: TextureInfo, kind: TextureKind, memory: Buffer<M>) -> Result<TextureId> {
        let index = self.slots.iter().position(|slot| slot.texture.is_none()).unwrap_or(self.slots.len());
        if index == self.slots.len() {
            if index == TextureId::SLOTS || self.slots.try_reserve(1).is_err() {
                return Err(Error::OutOfMemory(Region::Main));
            }
            self.slots.push(Slot { id: TextureId::new(index, 0), texture: None, retired: false });
        }
        self.slots[index].texture = Some(Texture { info, kind, memory, busy_until: 0 });
        Ok(self.slots[index].id)
    }

    #[inline]
    pub fn get(&mut self, id: TextureId) -> Option<&mut Texture<M>> {
        self.slots.get_mut(id.slot()).filter(|slot| slot.id == id && !slot.retired)?.texture.as_mut()
    }

    pub fn retire(&mut self, id: TextureId) {
        if self.get(id).is_some() {
            self.slots[id.slot()].retired = true;
            self.retired += 1;
        }
    }

    pub fn has_retired(&self) -> bool {
        self.retired > 0
    }

    /// Frees the retired textures that no unfinished submission reads.
    pub fn collect(&mut self, finished: u64) {
        if !self.has_retired() {
            return;
        }
        for slot in self.slots.iter_mut().filter(|slot| slot.retired) {
            if slot.texture.take_if(|texture| texture.busy_until <= finished).is_some() {
                (slot.id, slot.retired) = (slot.id.successor(), false);
                self.retired -= 1;
            }
        }
    }
}
