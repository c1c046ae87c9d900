//! Wires the PSP back end into a program.
#![no_std]
