use super::{Targets, parse_targets};
use crate::{compile, consoles};
use anyhow::{Result, ensure};

#[derive(clap::Args)]
pub struct Arguments {
    /// wii, psp, 3ds, desktop or all
    #[arg(long, default_value = "all", value_parser = parse_targets)]
    target: Targets,
}

pub fn run(arguments: Arguments) -> Result<()> {
    let mut missing = 0;
    for target in arguments.target.0 {
        let console = consoles::of(target);
        let build = console.cross().map_or(Ok(()), |_| compile::check_rust_src());
        let checks = [
            ("build", build, true),
            ("headless runs", console.check_runner(), true),
            ("play", console.check_player(), false),
        ];
        for (purpose, check, is_needed) in checks {
            match check {
                Ok(()) => eprintln!("{target:8} {purpose:14} ready"),
                Err(error) => {
                    eprintln!("{target:8} {purpose:14} {error:#}");
                    missing += usize::from(is_needed);
                }
            }
        }
    }
    ensure!(
        missing == 0,
        "{missing} of the things that builds and headless runs need are missing; each line above has its fix"
    );
    Ok(())
}
