//! The desktop back end: the preview, and the reference picture for the consoles.
//!
//! [`gpu`] is a software renderer. The system half runs either in a window or headless.

pub mod gpu;
mod system;

pub use system::{Desktop, DesktopMemory, DesktopSystem};
