//! Wires the Wii back end into a program.
#![no_std]
