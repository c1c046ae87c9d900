use anyhow::{Context, Result};

/// What to say when a file's own lengths or offsets lead outside it.
pub const CUT_OFF: &str = "the file is cut off or damaged; copy or save it again";

/// Reads fields one after another, and fails where the bytes end.
#[derive(Clone, Copy)]
pub struct Reader<'a> {
    rest: &'a [u8],
    is_big_endian: bool,
}

macro_rules! numbers {
    ($($name:ident: $type:ty),*) => {$(
        pub fn $name(&mut self) -> Result<$type> {
            self.array().map(if self.is_big_endian { <$type>::from_be_bytes } else { <$type>::from_le_bytes })
        }
    )*};
}

impl<'a> Reader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { rest: bytes, is_big_endian: false }
    }

    pub fn big_endian(self) -> Self {
        Self { is_big_endian: true, ..self }
    }

    pub fn rest(&mut self) -> &'a [u8] {
        std::mem::take(&mut self.rest)
    }

    /// Starts at `offset` of `bytes`.
    pub fn at(bytes: &'a [u8], offset: usize) -> Result<Self> {
        let mut reader = Self::new(bytes);
        reader.take(offset)?;
        Ok(reader)
    }

    pub fn take(&mut self, len: usize) -> Result<&'a [u8]> {
        self.rest.split_off(..len).context(CUT_OFF)
    }

    pub fn array<const N: usize>(&mut self) -> Result<[u8; N]> {
        Ok(self.take(N)?.try_into()?)
    }

    numbers!(u8: u8, u16: u16, u32: u32, i32: i32);

    /// `count` values in a row.
    pub fn many<T>(&mut self, count: usize, mut read: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        (0..count).map(|_| read(self)).collect()
    }
}
