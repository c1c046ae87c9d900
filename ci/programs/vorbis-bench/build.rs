//! Compiles the system's copy of stb_vorbis for the target.

use std::env;
use std::process::{Command, ExitCode};

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=src/stb.c");
    println!("cargo::rerun-if-env-changed=RETROHAL_ASSETS");
    // The tool sets this when it links a program. Checking and packaging need no C compiler.
    if env::var_os("RETROHAL_ASSETS").is_none() {
        return ExitCode::SUCCESS;
    }
    let variable = |name| env::var(name).expect("Cargo sets this");
    let machine = match &*variable("CARGO_CFG_TARGET_OS") {
        "none" => "--target=powerpc-unknown-eabi -mcpu=750 -fno-pic -DSTB_VORBIS_BIG_ENDIAN",
        "psp" => {
            "--target=mipsel-unknown-elf -march=mips2 -msingle-float -mno-abicalls -mno-check-zero-division -G0 -fno-pic"
        }
        "horizon" => "--target=armv6k-none-eabihf -mcpu=mpcore -mfpu=vfpv2 -fno-pic",
        _ => "-fPIC",
    };
    let out = variable("OUT_DIR");
    // The consoles have no C library, so stb.c declares what these would.
    for header in ["alloca", "assert", "math", "stdlib", "string"] {
        std::fs::write(format!("{out}/{header}.h"), "").expect("OUT_DIR is writable");
    }
    let object = format!("{out}/stb.o");
    let mut clang = Command::new("clang");
    clang.args(machine.split(' ')).args(["-O2", "-nostdlibinc", "-isystem", &out, "-isystem", "/usr/include/stb"]);
    if !clang.args(["-c", "src/stb.c", "-o", &object]).status().is_ok_and(|status| status.success()) {
        eprintln!("cannot compile stb_vorbis for the benchmark; install the Debian packages clang and libstb-dev");
        return ExitCode::FAILURE;
    }
    println!("cargo::rustc-link-arg={object}");
    ExitCode::SUCCESS
}
