//! An Ogg Vorbis decoder for small machines, written from the Vorbis I specification.
//!
//! A [`Decoder`] reads its file a few kilobytes at a time, and allocates only while it opens. A damaged page
//! plays as silence, so the samples after it keep their positions.
//!
//! # Limits
//!
//! - One or two channels, and 2³² − 1 samples.
//! - 256 chained streams. The track ends before any more, and before one that cannot be played.
//! - 256 KiB of setup header and 2²⁰ codebook entries for each stream, and 8 MiB of tables in all.
//! - An audio packet is cut, as Vorbis allows, at 16 bits for each sample or 4 KiB, whichever is more.
#![no_std]

extern crate alloc;

mod bits;
mod block;
mod bulk;
mod chain;
mod codebook;
mod comments;
mod decoder;
mod error;
mod fft;
mod floor0;
mod floor1;
mod huffman;
mod memory;
mod overlap;
mod packets;
mod pages;
mod residue;
mod setup;
mod trigonometry;

pub use decoder::Decoder;
pub use error::Error;

type Result<T> = core::result::Result<T, Error>;
