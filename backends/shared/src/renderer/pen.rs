//! The sprite paths that are inlined into the game's own loops.

use super::Renderer;
use crate::stream::Cursor;
use crate::viewport::Placement;
use crate::{Gpu, Vertices};
use retrohal_hal::video::Pen;
use retrohal_hal::{Sprite, Style, Vec2, vec2};

/// The [`Pen`] of a [`Renderer`]. It holds a copy of all that drawing a sprite reads and writes. No call outside
/// the loop can reach that copy, so the compiler keeps it in registers.
pub struct SpritePen<'a, G: Gpu> {
    renderer: &'a mut Renderer<G>,
    cursor: Cursor,
    placement: Placement,
    sprite_key: u32,
    styled_key: u32,
}

impl<'a, G: Gpu> SpritePen<'a, G> {
    #[inline(always)]
    pub(super) fn new(renderer: &'a mut Renderer<G>) -> Self {
        let Renderer { placement, sprite_key, styled_key, .. } = *renderer;
        Self { cursor: renderer.gpu.stream().cursor(), placement, sprite_key, styled_key, renderer }
    }

    /// Gives the renderer the stream back.
    #[inline(always)]
    fn lift(&mut self) -> &mut Renderer<G> {
        // Should the renderer unwind, dropping the pen must not move the stream back.
        self.renderer.gpu.stream().resume(core::mem::replace(&mut self.cursor, Cursor::NONE));
        self.renderer
    }

    /// Takes the stream again after `lift`.
    #[inline(always)]
    fn lower(&mut self) {
        (self.sprite_key, self.styled_key) = (self.renderer.sprite_key, self.renderer.styled_key);
        self.cursor = self.renderer.gpu.stream().cursor();
    }
}

impl<G: Gpu> Pen for SpritePen<'_, G> {
    type Video = Renderer<G>;

    #[inline(always)]
    fn sprite(&mut self, sprite: &Sprite, at: Vec2) {
        let edges = self.placement.edges(sprite, at);
        if self.placement.is_near(edges) && sprite.batch_key() == self.sprite_key && self.cursor.has_room() {
            // SAFETY: the cursor has room, and its stream is ours for as long as the pen lives.
            unsafe { self.cursor.push(G::Vertices::sprite(edges, sprite)) }
        } else if self.placement.touches(edges) {
            core::hint::cold_path();
            let [left, top, right, bottom] = edges;
            self.lift().sprite_in_new_batch(&sprite.with_edges([left as i16, top as i16, right as i16, bottom as i16]));
            self.lower();
        }
    }

    #[inline(always)]
    fn styled_sprite(&mut self, sprite: &Sprite, at: Vec2, style: &Style) {
        let Placement { offset, reach, .. } = self.placement;
        if sprite.batch_key() == self.styled_key
            && self.cursor.has_room()
            && let Some(vertices) = G::Vertices::styled(sprite, at + offset, style, reach)
        {
            // SAFETY: the cursor has room, and its stream is ours for as long as the pen lives.
            unsafe { self.cursor.push(vertices) }
        } else {
            // Copies made here, field by field, spare the fast path from keeping the caller's in memory.
            let style = Style { scale: vec2(style.scale.x, style.scale.y), rotation: style.rotation, tint: style.tint };
            self.lift().styled_in_new_batch(&sprite.with_edges(sprite.edges()), at, &style);
            self.lower();
        }
    }

    #[inline(always)]
    fn with_video<T>(&mut self, work: impl FnOnce(&mut Renderer<G>) -> T) -> T {
        let result = work(self.lift());
        self.lower();
        self.placement = self.renderer.placement;
        result
    }
}

impl<G: Gpu> Drop for SpritePen<'_, G> {
    #[inline(always)]
    fn drop(&mut self) {
        self.renderer.gpu.stream().resume(self.cursor);
    }
}
