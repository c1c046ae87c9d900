//! Hardware registers.

use core::marker::PhantomData;
use core::ptr;

/// A register that holds a `T`: a 16-bit or 32-bit number, or a bit field of one.
#[derive(Clone, Copy)]
pub struct Register<T>(usize, PhantomData<T>);

impl<T: Copy> Register<T> {
    /// For constants: one outside the hardware's own addresses does not compile.
    pub const fn at(address: usize) -> Self {
        assert!(address >> 25 == 0xcc00_0000 >> 25 && address.is_multiple_of(size_of::<T>()));
        Self(address, PhantomData)
    }

    /// The register `bytes` further on.
    pub const fn offset(self, bytes: usize) -> Self {
        Self::at(self.0 + bytes)
    }

    pub fn read(self) -> T {
        // SAFETY: the address is an aligned register, and every bit pattern is a `T`.
        unsafe { ptr::with_exposed_provenance::<T>(self.0).read_volatile() }
    }

    pub fn write(self, value: T) {
        // SAFETY: the address is an aligned register. Drivers give devices only memory that they own.
        unsafe { ptr::with_exposed_provenance_mut::<T>(self.0).write_volatile(value) }
    }

    pub fn modify(self, change: impl FnOnce(T) -> T) {
        self.write(change(self.read()));
    }
}
