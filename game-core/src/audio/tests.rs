use super::mixer::Command;
use super::stream::Pcm;
use super::*;
use crate::pack::format::Blob;

/// So that a block of 480 samples is 10 ms.
const RATE: u32 = 48_000;

struct Rig(Audio, Mixer);

fn description(len: usize) -> SoundDescription {
    let samples = Blob { len: 2 * len as u32, ..Blob::default() };
    SoundDescription { rate: RATE, is_stereo: false, repeat: 0..len as u32, samples }
}

fn steady(level: i16) -> Sound {
    let fill = |samples: &mut [i16]| {
        samples.fill(level);
        Ok(())
    };
    Sound::new(&description(5000), fill).unwrap()
}

impl Rig {
    fn new() -> Self {
        let mut audio = Audio::new();
        let mixer = audio.connect(RATE);
        Self(audio, mixer)
    }

    /// A second of music.
    fn music(&mut self, level: impl Fn(u32) -> i16, cue: Cue) {
        let bytes: &[u8] = (0..RATE).flat_map(|at| level(at).to_ne_bytes()).collect::<Vec<_>>().leak();
        self.0.tracks.play(Box::new(Pcm::open(bytes, description(RATE as usize)).unwrap()), cue);
    }

    /// The last left sample of this many more milliseconds.
    fn after(&mut self, millis: u32) -> i16 {
        let mut out = [[0; 2]; 480];
        for _ in 0..millis / 10 {
            self.0.feed();
            self.1.render(&mut out);
        }
        out[479][0]
    }
}

#[test]
fn a_loud_mix_saturates() {
    for (level, most) in [(30_000, i16::MAX), (-30_000, i16::MIN)] {
        let (mut rig, sound) = (Rig::new(), steady(level));
        (0..VOICES).for_each(|_| _ = rig.0.play(&sound, Playing::new()));
        assert_eq!(rig.after(10), most);
    }
}

#[test]
fn a_new_sound_replaces_only_one_of_no_higher_priority() {
    let (mut rig, quiet, loud) = (Rig::new(), steady(1), steady(1000));
    (0..VOICES).for_each(|_| _ = rig.0.play(&quiet, Playing::new()));
    rig.0.play(&loud, Playing::new().priority(-1));
    assert_eq!(rig.after(20), 32);
    rig.0.play(&loud, Playing::new());
    assert_eq!(rig.after(20), 1031);
    assert_eq!(rig.after(100), 0);
}

#[test]
fn a_loop_ends_when_it_is_dropped_or_stopped_through_a_full_queue() {
    let (mut rig, sound) = (Rig::new(), steady(1000));
    let voice = rig.0.play(&sound, Playing::new().looping());
    assert_eq!(rig.after(300), 1000);
    (0..2000).for_each(|_| rig.0.send(Command::Stop(Voice::default())));
    rig.0.send(Command::Stop(voice));
    assert_eq!(rig.after(20), 0);
    rig.0.play(&sound, Playing::new().looping());
    drop(sound);
    assert_eq!(rig.after(20), 0);
}

#[test]
fn music_pauses_seeks_and_ends() {
    let mut rig = Rig::new();
    rig.music(|at| (at / 480) as i16 + 1, Cue::new().once());
    assert_eq!(rig.after(100), 10);
    rig.0.tracks.set_paused(true);
    assert_eq!(rig.after(500), 0);
    rig.0.tracks.set_paused(false);
    assert_eq!(rig.after(20), 13);
    rig.0.tracks.seek(800);
    assert_eq!(rig.after(30), 82);
    assert_eq!(rig.after(200), 0);
}

#[test]
fn music_cross_fades_loops_and_fades_out() {
    let mut rig = Rig::new();
    rig.music(|_| 1000, Cue::new());
    assert_eq!(rig.after(2500), 1000);
    rig.music(|_| 3000, Cue::new().fade(200));
    // Gains are rounded to a thousandth.
    assert!(rig.after(100).abs_diff(2000) <= 3);
    assert_eq!(rig.after(100), 3000);
    rig.0.tracks.stop(200);
    assert!(rig.after(100).abs_diff(1500) <= 3);
    assert_eq!(rig.after(110), 0);
}
