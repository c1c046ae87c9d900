//! Puts the linker script where the linker finds it.

use std::{env, fs, path::PathBuf};

const SCRIPT: &str = "retrohal-psp.ld";

fn main() -> std::io::Result<()> {
    let out = PathBuf::from(env::var_os("OUT_DIR").expect("Cargo sets it"));
    println!("cargo::rerun-if-changed={SCRIPT}");
    println!("cargo::rustc-link-search={}", out.display());
    fs::copy(SCRIPT, out.join(SCRIPT)).map(drop)
}
