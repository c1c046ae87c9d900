//! The peer: stb_vorbis, reading from memory.

use alloc::vec;
use alloc::vec::Vec;
use core::ffi::{c_int, c_void};
use core::ptr::NonNull;

const ARENA_SIZE: usize = 512 << 10;

#[repr(C)]
struct Arena {
    start: *mut u64,
    size: c_int,
}

unsafe extern "C" {
    fn stb_vorbis_open_memory(
        file: *const u8,
        size: c_int,
        error: &mut c_int,
        arena: &Arena,
    ) -> Option<NonNull<c_void>>;
    fn stb_vorbis_get_samples_short_interleaved(
        decoder: NonNull<c_void>,
        channels: c_int,
        out: *mut [i16; 2],
        values: c_int,
    ) -> c_int;
}

pub struct Stb<'a> {
    decoder: NonNull<c_void>,
    _memory: (&'a [u8], Vec<u64>),
}

impl<'a> Stb<'a> {
    pub fn open(file: &'a [u8]) -> Self {
        let (mut memory, mut error) = (vec![0; ARENA_SIZE / size_of::<u64>()], 0);
        let arena = Arena { start: memory.as_mut_ptr(), size: ARENA_SIZE as c_int };
        // SAFETY: the sizes are right, and `Self` keeps the file and the arena for as long as the decoder.
        let decoder = unsafe { stb_vorbis_open_memory(file.as_ptr(), file.len() as c_int, &mut error, &arena) };
        Self { decoder: decoder.unwrap_or_else(|| panic!("stb_vorbis gave error {error}")), _memory: (file, memory) }
    }

    pub fn decode(&mut self, out: &mut [[i16; 2]]) -> usize {
        // SAFETY: the decoder is open, and `out` has room for that many values.
        unsafe {
            stb_vorbis_get_samples_short_interleaved(self.decoder, 2, out.as_mut_ptr(), 2 * out.len() as c_int) as usize
        }
    }
}

macro_rules! export {
    ($($name:ident = $function:ident($($argument:ident: $kind:ty),*);)*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name($($argument: $kind),*) -> f64 {
            libm::$function($($argument),*)
        }
    )*};
}

export! {
    peer_cos = cos(x: f64);
    peer_exp = exp(x: f64);
    peer_floor = floor(x: f64);
    peer_ldexp = ldexp(x: f64, exponent: c_int);
    peer_log = log(x: f64);
    peer_pow = pow(x: f64, exponent: f64);
    peer_sin = sin(x: f64);
}
