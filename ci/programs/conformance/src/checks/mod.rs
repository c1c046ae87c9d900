//! Checks that judge themselves.

mod memory;
pub mod storage;

use alloc::string::{String, ToString};
use retrohal::glam::{Mat4, Quat, Vec3};
use retrohal::math::direction;
use retrohal::prelude::*;

pub enum Passed {
    Yes,
    /// It needs a file that only the test runner provides.
    NotTried,
}

/// Why a check failed.
pub struct Reason(String);

impl<E: core::error::Error> From<E> for Reason {
    fn from(error: E) -> Self {
        Self(error.to_string())
    }
}

impl core::fmt::Display for Reason {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        f.write_str(&self.0)
    }
}

type Check = fn(&mut Console) -> Result<Passed, Reason>;

/// Fails the check unless two values are equal.
macro_rules! same {
    ($got:expr, $wanted:expr) => {
        match (&$got, &$wanted) {
            (got, wanted) if got == wanted => {}
            (got, wanted) => {
                return Err($crate::checks::Reason(alloc::format!("line {}: {got:?}, not {wanted:?}", line!())))
            }
        }
    };
}
use same;

pub const ALL: [(&str, Check); 8] = [
    ("aligned memory", memory::aligned),
    ("running out of memory", memory::exhausted),
    ("release waits for the GPU", memory::deferred_release),
    ("files", storage::files),
    ("a player's file", storage::players_file),
    ("saves", storage::saves),
    ("saves from other targets", storage::released_save),
    ("arithmetic", arithmetic),
];

/// Game logic must give the same bits everywhere.
fn arithmetic(_: &mut Console) -> Result<Passed, Reason> {
    let (mut point, mut hash) = (core::hint::black_box(Vec3::new(1.0, 0.3, -2.0)), crc32fast::Hasher::new());
    for step in 0..200u8 {
        let turn = Quat::from_axis_angle(point.normalize(), f32::from(step) * 0.37);
        point = Mat4::from_quat(turn).transform_point3(direction(point.x).extend(point.length() / 3.0)) + point * 0.5;
        point.to_array().iter().for_each(|value| hash.update(&value.to_le_bytes()));
    }
    // What the desktop computes.
    same!(hash.finalize(), 0x3e07_db00);
    Ok(Passed::Yes)
}
