use super::{WiiMemory, fifo, paired, scanout};
use crate::gpu::{self, Layout, Recorder, WiiVertices};
use crate::logic::television::Mode;
use retrohal_backend::{Batch, Gpu, Pass, Stream, Texture, TextureLayout, Viewport};
use retrohal_hal::texture::{Filter, Format, TextureInfo};
use retrohal_hal::video::{Blend, Capabilities};
use retrohal_hal::{Color, Result, Size};

/// The Wii's GPU.
pub struct Gx {
    recorder: Recorder<WiiMemory>,
    mode: Mode,
    has_frame: bool,
}

impl Gx {
    pub fn start(mode: Mode) -> Result<Self> {
        paired::start();
        fifo::start()?;
        Ok(Self { recorder: Recorder::new()?, mode, has_frame: false })
    }
}

impl Gpu for Gx {
    type Memory = WiiMemory;
    type Layout = Layout;
    type Vertices = WiiVertices;

    fn capabilities(&self) -> Capabilities {
        self.mode.capabilities()
    }

    fn target_info(size: Size, filter: Filter) -> TextureInfo {
        let format = Format::Rgba8;
        TextureInfo { size: Layout::padded(format, size), format, palette: format, levels: 1, filter }
    }

    #[inline(always)]
    fn stream(&mut self) -> &mut Stream<WiiMemory> {
        self.recorder.stream()
    }

    fn has_room(&self) -> bool {
        self.recorder.has_room()
    }

    fn begin_pass(&mut self, pass: Pass<WiiMemory>) {
        self.recorder.begin_pass(pass.clear);
    }

    fn end_pass(&mut self, texture: Option<&Texture<WiiMemory>>) {
        // Every pass draws in the GPU's one frame buffer.
        self.has_frame = texture.is_none();
        if let Some(target) = texture {
            self.recorder.copy_to_texture(target);
        }
    }

    fn set_viewport(&mut self, viewport: &Viewport) {
        self.recorder.set_viewport(viewport);
    }

    fn set_texture(&mut self, texture: &Texture<WiiMemory>) {
        self.recorder.set_texture(texture);
    }

    fn set_blend(&mut self, blend: Blend) {
        self.recorder.set_blend(blend);
    }

    fn set_tint(&mut self, tint: Color) {
        self.recorder.set_tint(tint);
    }

    fn open_batch(&mut self, batch: &Batch) {
        self.recorder.open_batch(batch);
    }

    fn close_batch(&mut self, batch: &Batch, start: usize, count: usize) {
        self.recorder.close_batch(batch, start, count);
    }

    fn flush(&mut self) -> usize {
        let list = self.recorder.end_list();
        let bytes = list.len();
        fifo::wait_until_idle();
        fifo::send(gpu::call_list(list));
        self.recorder.begin_list();
        bytes
    }

    fn present(&mut self) -> usize {
        if core::mem::take(&mut self.has_frame) {
            fifo::wait_until_idle();
            scanout::draw_next(|picture| self.recorder.copy_to_screen(picture, self.mode.output()));
        }
        self.flush()
    }

    fn finish(&mut self) {
        fifo::wait_until_idle();
    }

    fn wait_for_refresh(&mut self) -> u32 {
        scanout::wait_for_refresh()
    }
}
