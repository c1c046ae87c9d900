//! Draws the benchmark's `sprite_plain` scene through sceGu, as fast as that library allows: one hand-written loop
//! that writes vertices straight into the display list, and one draw. It shares no code with retrohal.
//!
//! `cargo xtask bench --target psp` builds it, puts the atlas beside it and compares the pictures. The figure is
//! measured as the benchmark's is: a frame with the sprites, less a frame without them.
#![no_std]
#![no_main]

extern crate alloc;

use alloc::format;
use alloc::vec::Vec;
use core::hint::black_box;
use core::ptr;
use psp::Align16;
use psp::sys::*;

psp::module!("psp-peer", 1, 0);

const SPRITES: usize = 1000;
const SIDE: i32 = 16;
const AREA: (i32, i32) = (400, 240);
const SCREEN: (i32, i32) = (480, 272);
const STRIDE: i32 = 512;
const ATLAS_SIDE: i32 = 256;
const MEGAHERTZ: i32 = 333;
const FRAMES: u32 = 16;
/// Adding this rounds to a whole number, left in the low bits. A cast would cost twenty instructions.
const ROUNDING_BIAS: f32 = 12_582_912.0;

static mut LIST: Align16<[u32; 8192]> = Align16([0; 8192]);
static mut ATLAS: Align16<[u32; (ATLAS_SIDE * ATLAS_SIDE) as usize]> = Align16([0; _]);

struct Actor {
    at: [f32; 2],
    picture: u8,
}

#[repr(C)]
struct Vertex {
    u: u16,
    v: u16,
    x: i16,
    y: i16,
    z: i16,
}

/// The benchmark's, from the same seed.
fn actors() -> Vec<Actor> {
    let mut random = fastrand::Rng::with_seed(1);
    let actor = |_| {
        let actor = Actor { at: [random.f32() * 424.0 - 12.0, random.f32() * 264.0 - 12.0], picture: random.u8(..) };
        let _style = (random.f32(), random.f32(), random.u32(..));
        actor
    };
    (0..SPRITES).map(actor).collect()
}

fn say(line: &str) {
    // SAFETY: the text is readable for that length.
    unsafe { sceIoWrite(sceKernelStdout(), line.as_ptr().cast(), line.len()) };
}

/// # Safety
///
/// Call it once, before any drawing.
unsafe fn start() {
    // SAFETY: the statics are used by this thread alone, and are as large and aligned as the calls need.
    unsafe {
        scePowerSetClockFrequency(MEGAHERTZ, MEGAHERTZ, MEGAHERTZ / 2);
        let file = sceIoOpen(c"atlas.raw".as_ptr().cast(), IoOpenFlags::RD_ONLY, 0);
        let len = 4 * ATLAS_SIDE * ATLAS_SIDE;
        assert!(sceIoRead(file, (&raw mut ATLAS).cast(), len as u32) == len, "atlas.raw is missing or cut off");
        sceIoClose(file);
        sceKernelDcacheWritebackInvalidateAll();

        sceGuInit();
        sceGuStart(GuContextType::Direct, (&raw mut LIST).cast());
        sceGuDrawBuffer(DisplayPixelFormat::Psm8888, ptr::null_mut(), STRIDE);
        sceGuDispBuffer(SCREEN.0, SCREEN.1, ptr::without_provenance_mut((4 * STRIDE * SCREEN.1) as usize), STRIDE);
        sceGuEnable(GuState::ScissorTest);
        sceGuEnable(GuState::Texture2D);
        sceGuEnable(GuState::Blend);
        sceGuBlendFunc(BlendOp::Add, BlendFactor::SrcAlpha, BlendFactor::OneMinusSrcAlpha, 0, 0);
        sceGuTexMode(TexturePixelFormat::Psm8888, 0, 0, 0);
        sceGuTexImage(MipmapLevel::None, ATLAS_SIDE, ATLAS_SIDE, ATLAS_SIDE, (&raw const ATLAS).cast());
        sceGuTexFunc(TextureEffect::Modulate, TextureColorComponent::Rgba);
        sceGuColor(u32::MAX);
        sceGuClearColor(0);
        sceGuFinish();
        sceGuSync(GuSyncMode::Finish, GuSyncBehavior::Wait);
        sceGuDisplay(true);
    }
}

/// # Safety
///
/// A display list is open, with room for every actor.
#[inline(never)]
unsafe fn draw_sprites(actors: &[Actor]) {
    // SAFETY: the caller vouches for the list, and at most two vertices are written for each actor.
    unsafe {
        let first = sceGuGetMemory((actors.len() * size_of::<[Vertex; 2]>()) as i32).cast::<[Vertex; 2]>();
        let mut next = first;
        for Actor { at, picture } in actors {
            let [x, y] = at.map(|at| (at + ROUNDING_BIAS).to_bits().wrapping_sub(ROUNDING_BIAS.to_bits()) as i32);
            let (left, top, right, bottom) = (x - SIDE / 2, y - SIDE / 2, x + SIDE / 2, y + SIDE / 2);
            if right as u32 <= (AREA.0 + SIDE) as u32 && bottom as u32 <= (AREA.1 + SIDE) as u32 {
                let (u, v) = (u16::from(picture & 0x0f) << 4, u16::from(picture & 0xf0));
                next.write([
                    Vertex { u, v, x: left as i16, y: top as i16, z: 0 },
                    Vertex { u: u + SIDE as u16, v: v + SIDE as u16, x: right as i16, y: bottom as i16, z: 0 },
                ]);
                next = next.add(1);
            }
        }
        let format = VertexType::TEXTURE_16BIT | VertexType::VERTEX_16BIT | VertexType::TRANSFORM_2D;
        sceGuDrawArray(GuPrimitive::Sprites, format, 2 * next.offset_from(first) as i32, ptr::null(), first.cast());
    }
}

/// Draws a frame, and returns the microseconds that the CPU took to send it.
fn frame(actors: &[Actor]) -> u32 {
    // SAFETY: `start` has run, the list holds every actor, and the GE is done with it when this returns.
    unsafe {
        let started = sceKernelGetSystemTimeLow();
        sceGuStart(GuContextType::Direct, (&raw mut LIST).cast());
        sceGuScissor(0, 0, SCREEN.0, SCREEN.1);
        sceGuClear(ClearBuffer::COLOR_BUFFER_BIT);
        sceGuScissor(0, 0, AREA.0, AREA.1);
        if !actors.is_empty() {
            draw_sprites(black_box(actors));
        }
        sceGuFinish();
        let took = sceKernelGetSystemTimeLow().wrapping_sub(started);
        sceGuSync(GuSyncMode::Finish, GuSyncBehavior::Wait);
        sceDisplayWaitVblankStart();
        sceGuSwapBuffers();
        took
    }
}

fn psp_main() {
    psp::enable_home_button();
    // SAFETY: this is the one call.
    unsafe { start() };
    let actors = actors();
    let [empty, full] = [&[][..], &actors].map(|actors| (0..FRAMES).map(|_| frame(actors)).sum::<u32>());
    let tenths = (full - empty) * MEGAHERTZ as u32 * 10 / (FRAMES * SPRITES as u32);
    say(&format!("figure sprite_plain_scegu cycles {}.{}\n", tenths / 10, tenths % 10));
    say("@done\n");
    loop {
        frame(&actors);
    }
}
