//! The compression schemes that Nintendo's handhelds share, which T3X files use.

use crate::reader::{CUT_OFF, Reader};
use anyhow::{Context, Result, bail, ensure};

const STORED: u8 = 0x00;
const LZ10: u8 = 0x10;
const LZ11: u8 = 0x11;
const HUFFMAN4: u8 = 0x24;
const HUFFMAN8: u8 = 0x28;
const RUN_LENGTH: u8 = 0x30;
const LONG_HEADER: u8 = 0x80;

/// The first `len` bytes of a compressed stream.
pub fn decompress(mut reader: Reader, len: usize) -> Result<Vec<u8>> {
    let header = reader.u32()?;
    if header as u8 & LONG_HEADER != 0 {
        reader.u32()?;
    }
    let mut out = Vec::with_capacity(len);
    match header as u8 & !LONG_HEADER {
        STORED => out.extend(reader.take(len)?),
        scheme @ (LZ10 | LZ11) => lz(reader, scheme == LZ11, len, &mut out)?,
        scheme @ (HUFFMAN4 | HUFFMAN8) => huffman(reader, scheme == HUFFMAN4, len, &mut out)?,
        RUN_LENGTH => {
            while out.len() < len {
                match reader.u8()? {
                    code @ 0x80.. => out.resize(out.len() + usize::from(code - 0x80) + 3, reader.u8()?),
                    code => out.extend(reader.take(usize::from(code) + 1)?),
                }
            }
        }
        scheme => bail!("its compression, {scheme:#x}, is unknown; is it a T3X file?"),
    }
    out.truncate(len);
    Ok(out)
}

/// Each bit of a flag byte, highest first, says whether a copy or a plain byte follows.
fn lz(mut reader: Reader, has_long_copies: bool, len: usize, out: &mut Vec<u8>) -> Result<()> {
    let mut next = || reader.u8().map(usize::from);
    while out.len() < len {
        let flags = next()?;
        for bit in (0..8).rev() {
            if out.len() >= len {
                break;
            }
            let mut code = next()?;
            if flags >> bit & 1 == 0 {
                out.push(code as u8);
                continue;
            }
            let (more_bytes, least) = match code >> 4 {
                _ if !has_long_copies => (0, 3),
                0 => (1, 0x11),
                1 => (2, 0x111),
                _ => (0, 1),
            };
            if more_bytes > 0 {
                code = (0..more_bytes).try_fold(code & 15, |code, _| next().map(|byte| code << 8 | byte))?;
            }
            let start = out.len().checked_sub(((code & 15) << 8 | next()?) + 1).context(CUT_OFF)?;
            (start..start + (code >> 4) + least).for_each(|at| out.push(out[at]));
        }
    }
    Ok(())
}

/// A node's low six bits lead to its pair of children, and its top two say which of those are leaves.
fn huffman(mut reader: Reader, has_nibbles: bool, len: usize, out: &mut Vec<u8>) -> Result<()> {
    const ROOT: usize = 1;
    let tree = reader.take((usize::from({ reader }.u8()?) + 1) * 2)?;
    let (wanted, mut node) = (len << usize::from(has_nibbles), ROOT);
    while out.len() < wanted {
        let word = reader.u32()?;
        for side in (0..32).rev().map(|bit| (word >> bit & 1) as usize) {
            let child = (node & !1) + usize::from(tree[node] & 0x3f) * 2 + 2 + side;
            ensure!(child < tree.len() || out.len() >= wanted, CUT_OFF);
            if out.len() >= wanted {
                break;
            }
            let is_leaf = tree[node] << side & 0x80 != 0;
            out.extend(is_leaf.then_some(tree[child]));
            node = if is_leaf { ROOT } else { child };
        }
    }
    if has_nibbles {
        *out = out.chunks_exact(2).map(|pair| pair[0] & 15 | pair[1] << 4).collect();
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_scheme_gives_its_bytes() {
        let streams: [(&[u8], &[u8]); 6] = [
            (&[STORED, 2, 0, 0, 7, 8], &[7, 8]),
            (&[RUN_LENGTH | LONG_HEADER, 6, 0, 0, 0, 0, 0, 0, 0x81, 9, 1, 4, 5], &[9, 9, 9, 9, 4, 5]),
            (&[LZ10, 6, 0, 0, 0b0010_0000, 1, 2, 0x10, 1], &[1, 2, 1, 2, 1, 2]),
            (&[LZ11, 19, 0, 0, 0b0100_0000, 3, 0x00, 0x10, 0], &[3; 19]),
            (&[HUFFMAN8, 4, 0, 0, 3, 0x80, 5, 0xc0, 6, 7, 0, 0, 0, 0, 0, 0b0101_1000], &[5, 6, 7, 5]),
            (&[HUFFMAN4, 2, 0, 0, 3, 0x80, 5, 0xc0, 6, 7, 0, 0, 0, 0, 0, 0b0101_1000], &[0x65, 0x57]),
        ];
        for (stream, expected) in streams {
            assert_eq!(decompress(Reader::new(stream), expected.len()).unwrap(), expected, "{:#x}", stream[0]);
        }
    }
}
