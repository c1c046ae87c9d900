//! The showcase.
#![no_std]
