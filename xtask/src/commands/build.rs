use super::{Targets, parse_targets};
use crate::compile::{Program, Use};
use crate::cooking;
use crate::game::Game;
use crate::process::write_if_changed;
use anyhow::Result;
use retrohal_cook::Target;
use retrohal_cook::budget::Amount;
use retrohal_core::launch::Launch;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// wii, psp, 3ds, desktop or all
    #[arg(long, value_parser = parse_targets)]
    target: Targets,
    /// The game's folder [default: the current game, or the showcase]
    #[arg(long, value_name = "DIR")]
    game: Option<PathBuf>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let game = Game::find(arguments.game.as_deref())?;
    for target in arguments.target.0 {
        let assets = game.cook(target)?;
        let program = Program::compile(&game, target, Use::Playing)?;
        let binary = program.package(&assets, Launch::default(), &Path::new("dist").join(target.name()))?;
        if target != Target::Desktop {
            // Kept off the card, for reading players' crash reports.
            let symbols = format!("dist/symbols/{}-{}-{target}.elf", game.about.name, game.about.version);
            write_if_changed(Path::new(&symbols), &std::fs::read(&program.path)?)?;
        }
        eprintln!("{target}: {}, {}", binary.display(), Amount(binary.metadata()?.len()));
        cooking::print_budget(&assets, target);
    }
    Ok(())
}
