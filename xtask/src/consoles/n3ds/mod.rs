pub const CONSOLE: &dyn super::Console = super::desktop::CONSOLE;
