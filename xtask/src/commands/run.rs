use super::parse_target;
use crate::compile::{Program, Use};
use crate::game::Game;
use crate::{consoles, headless, script};
use anyhow::{Result, ensure};
use retrohal_cook::pack::Cooked;
use retrohal_cook::{Kind, Source, Target};
use retrohal_core::launch::Launch;
use std::path::{Path, PathBuf};

#[derive(clap::Args)]
pub struct Arguments {
    /// The game's folder [default: the current game, or the showcase]
    #[arg(long, value_name = "DIR")]
    game: Option<PathBuf>,
    /// Play this Jazz Jackrabbit 2 or Tiled level with the showcase's hero
    #[arg(long, value_name = "FILE", conflicts_with_all = ["game", "arguments"])]
    level: Option<PathBuf>,
    /// Text for the game's `Console::arguments`; may be repeated
    #[arg(long = "arg", value_name = "TEXT")]
    arguments: Vec<String>,
    #[command(flatten)]
    how: How,
}

/// What `run` and `view` share.
#[derive(clap::Args)]
pub struct How {
    /// wii, psp, 3ds or desktop
    #[arg(long, value_parser = parse_target)]
    pub target: Target,
    /// Run with no window, and write frame.png, audio.wav, log.txt and stats.json
    #[arg(long, requires = "out")]
    headless: bool,
    /// How many frames a headless run lasts
    #[arg(long, value_name = "N", default_value_t = 60, requires = "headless", value_parser = clap::value_parser!(u32).range(1..))]
    frames: u32,
    /// Where a headless run writes
    #[arg(long, value_name = "DIR", requires = "headless")]
    out: Option<PathBuf>,
    /// Play this input script in place of the controllers
    #[arg(long, value_name = "SCRIPT")]
    input: Option<PathBuf>,
    /// A folder that a headless run uses as the memory card, and leaves its writes in [default: an empty one]
    #[arg(long, value_name = "DIR", requires = "headless")]
    card: Option<PathBuf>,
    /// A setting of the emulated console for a headless run, such as no-card; may be repeated
    #[arg(long = "setting", value_name = "NAME", requires = "headless")]
    settings: Vec<String>,
}

pub fn run(arguments: Arguments) -> Result<()> {
    if let Some(level) = &arguments.level {
        let (game, sources) = showcase_with(level)?;
        let assets = game.cook_sources(&sources, arguments.how.target)?;
        return play(&game, &assets, vec![sources[0].name.clone()], arguments.how);
    }
    let game = Game::find(arguments.game.as_deref())?;
    play(&game, &game.cook(arguments.how.target)?, arguments.arguments, arguments.how)
}

/// The showcase, and its assets with `level` first, in place of its own levels.
pub fn showcase_with(level: &Path) -> Result<(Game, Vec<Source>)> {
    let (game, mut sources) = (Game::in_checkout("games/showcase")?, retrohal_cook::scan_file(level)?);
    ensure!(sources[0].kind == Kind::TileLevel, "{} is not a level; give a .j2l or a .tmx", level.display());
    let own = retrohal_cook::scan(&game.assets_folder())?;
    sources.extend(own.into_iter().filter(|source| !matches!(source.kind, Kind::TileLevel | Kind::TileSet)));
    Ok((game, sources))
}

pub fn play(game: &Game, assets: &[Cooked], arguments: Vec<String>, how: How) -> Result<()> {
    let script = how.input.as_deref().map(script::read).transpose()?;
    let launch = Launch { frames: how.headless.then_some(how.frames), script, arguments };
    let Some(out) = &how.out else {
        let program = Program::compile(game, how.target, Use::Playing)?;
        let binary = program.package(assets, launch, &game.work_folder.join("play").join(how.target.name()))?;
        return consoles::of(how.target).open(&binary);
    };
    let program = Program::compile(game, how.target, Use::Headless)?;
    let run = headless::Run { out, card: how.card.as_deref(), settings: &how.settings };
    let report = run.start(&program, assets, launch)?;
    report.log.iter().filter(|line| !line.starts_with('@')).for_each(|line| eprintln!("{line}"));
    report.check()?;
    eprintln!("{}: ran {} frames in {}; see {}", how.target, how.frames, report.emulator, out.display());
    Ok(())
}
