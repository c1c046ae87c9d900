/* Adds the bounds of the code, for backtraces, to the script of Rust's own mipsel-sony-psp target. */
__text_start = ADDR(.text);
__text_end = ADDR(.text) + SIZEOF(.text);
