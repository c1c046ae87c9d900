//! Allocation that fails with an error, and that a file cannot ask too much of.

use crate::{Error, Result};
use alloc::vec::Vec;

/// The bytes that opening a file may still allocate.
pub struct Allowance(usize);

impl Allowance {
    pub fn new() -> Self {
        Self(8 << 20)
    }

    /// An empty list with room for `count` items.
    pub fn room<T>(&mut self, count: usize) -> Result<Vec<T>> {
        self.0 = self.0.checked_sub(count.saturating_mul(size_of::<T>())).ok_or(Error::OutOfMemory)?;
        let mut list = Vec::new();
        list.try_reserve_exact(count).map_err(|_| Error::OutOfMemory)?;
        Ok(list)
    }

    pub fn filled<T: Clone>(&mut self, count: usize, item: T) -> Result<Vec<T>> {
        let mut list = self.room(count)?;
        list.resize(count, item);
        Ok(list)
    }

    pub fn table<T>(&mut self, count: usize, item: impl FnMut(usize) -> T) -> Result<Vec<T>> {
        let mut list = self.room(count)?;
        list.extend((0..count).map(item));
        Ok(list)
    }

    /// Like [`table`](Self::table), for items that can fail or allocate.
    pub fn list<T>(&mut self, count: usize, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut list = self.room(count)?;
        for _ in 0..count {
            list.push(item(self)?);
        }
        Ok(list)
    }
}

/// Adds to a list whose final length is not known, and returns the item's index.
pub fn push<T>(list: &mut Vec<T>, item: T) -> Result<usize> {
    list.try_reserve_exact(1).map_err(|_| Error::OutOfMemory)?;
    list.push(item);
    Ok(list.len() - 1)
}
