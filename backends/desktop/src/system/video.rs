use super::DesktopMemory;
use super::host::{self, REFRESH_HERTZ, SCREEN};
use crate::gpu::{DesktopVertices, Layout, Paint, Sampler, Surface};
use retrohal_backend::{Batch, Gpu, Pass, Stream, Texture, TextureKind, TextureLayout, Viewport};
use retrohal_hal::memory::Region;
use retrohal_hal::texture::{Filter, Format, TextureInfo};
use retrohal_hal::video::{Blend, Capabilities, Screen};
use retrohal_hal::{Color, Result, Size};
use std::ptr::NonNull;

const STREAM_BYTES: usize = 256 * 1024;

/// Draws each batch as it closes.
pub struct SoftwareGpu {
    stream: Stream<DesktopMemory>,
    surface: Surface,
    /// The last finished screen pass, until it is presented.
    screen: Surface,
    viewport: Option<Viewport>,
    texture: Option<(TextureInfo, NonNull<[u8]>)>,
    blend: Blend,
    tint: Color,
    refreshes: u32,
}

impl SoftwareGpu {
    pub fn new() -> Result<Self> {
        Ok(Self {
            stream: Stream::new(Region::Gpu, STREAM_BYTES)?,
            surface: Surface::default(),
            screen: Surface::default(),
            viewport: None,
            texture: None,
            blend: Blend::Alpha,
            tint: Color::WHITE,
            refreshes: 0,
        })
    }
}

impl Gpu for SoftwareGpu {
    type Memory = DesktopMemory;
    type Layout = Layout;
    type Vertices = DesktopVertices;

    fn capabilities(&self) -> Capabilities {
        Capabilities {
            main: Screen::panel(SCREEN),
            second: None,
            stereo: false,
            refresh_millihertz: REFRESH_HERTZ * 1000,
            max_texture_size: Layout::MAX_SIZE,
        }
    }

    fn target_info(size: Size, filter: Filter) -> TextureInfo {
        TextureInfo { size, format: Format::Rgba8, palette: Format::Rgba8, levels: 1, filter }
    }

    #[inline]
    fn stream(&mut self) -> &mut Stream<DesktopMemory> {
        &mut self.stream
    }

    fn has_room(&self) -> bool {
        self.stream.has_room()
    }

    fn begin_pass(&mut self, pass: Pass<DesktopMemory>) {
        self.surface.clear(pass.size, pass.clear);
    }

    fn end_pass(&mut self, texture: Option<&Texture<DesktopMemory>>) {
        match texture {
            Some(texture) => fill_target(texture, self.surface.pixels.iter().copied()),
            None => std::mem::swap(&mut self.surface, &mut self.screen),
        }
    }

    fn set_viewport(&mut self, viewport: &Viewport) {
        self.viewport = Some(*viewport);
    }

    fn set_texture(&mut self, texture: &Texture<DesktopMemory>) {
        // A target that no pass has drawn on is still all zeros, and must show as opaque.
        if matches!(texture.kind, TextureKind::Target(_)) && texture.memory[3] == 0 {
            fill_target(texture, std::iter::repeat(Color::BLACK));
        }
        self.texture =
            Some((texture.info, NonNull::slice_from_raw_parts(texture.memory.start(), texture.memory.len())));
    }

    fn set_blend(&mut self, blend: Blend) {
        self.blend = blend;
    }

    fn set_tint(&mut self, tint: Color) {
        self.tint = tint;
    }

    fn open_batch(&mut self, _: &Batch) {}

    fn close_batch(&mut self, batch: &Batch, start: usize, _: usize) {
        let (Some(viewport), Some((info, bytes))) = (self.viewport, self.texture) else { return };
        // SAFETY: the renderer closes a batch before its texture changes or is freed.
        let sampler = Sampler::new(&info, unsafe { bytes.as_ref() });
        let (paint, vertices) =
            (Paint { viewport, sampler, blend: self.blend, tint: self.tint }, &self.stream.written()[start..]);
        match batch {
            Batch::Sprites | Batch::Tiles(_) => {
                bytemuck::cast_slice(vertices).iter().for_each(|quad| self.surface.quad(&paint, quad));
            }
            Batch::Styled | Batch::Triangles => {
                bytemuck::cast_slice(vertices).iter().for_each(|triangle| self.surface.triangle(&paint, triangle));
            }
        }
    }

    fn flush(&mut self) -> usize {
        self.stream.submit().len()
    }

    fn present(&mut self) -> usize {
        if !self.screen.pixels.is_empty() {
            host::with(|host| host.show(&self.screen));
            self.screen.pixels.clear();
        }
        self.flush()
    }

    fn finish(&mut self) {}

    fn wait_for_refresh(&mut self) -> u32 {
        self.refreshes = self.refreshes.wrapping_add(host::with(|host| host.wait_for_refresh()).unwrap_or(1));
        self.refreshes
    }
}

fn fill_target(texture: &Texture<DesktopMemory>, pixels: impl Iterator<Item = Color>) {
    let start = texture.memory.start().cast::<Color>();
    for (index, pixel) in pixels.take(texture.info.size.area()).enumerate() {
        // SAFETY: a target is that many aligned colours, and like a GPU we write it while nothing reads it.
        unsafe { start.add(index).write(pixel) };
    }
}
