use crate::symbols;
use anyhow::{Context, Result};
use std::path::PathBuf;

#[derive(clap::Args)]
pub struct Arguments {
    /// crash.txt from the card, or the addresses typed from the screen
    report: PathBuf,
    /// The file in dist/symbols from the build that crashed
    elf: PathBuf,
}

pub fn run(Arguments { report, elf }: Arguments) -> Result<()> {
    let text = retrohal_cook::read_text(&report).with_context(|| report.display().to_string())?;
    symbols::annotate(&text, &elf)?.iter().for_each(|line| println!("{line}"));
    Ok(())
}
