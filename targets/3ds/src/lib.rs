//! Wires the 3DS back end into a program.
#![no_std]
