//! Where a remote points, from the sensor bar's two lights as its camera sees them.

use crate::gpu::SCREEN;
use retrohal_hal::glam::Vec3;
use retrohal_hal::{Vec2, vec2};

const CAMERA: Vec2 = vec2(1024.0, 768.0);
/// The part of the camera's view that spans the screen: about 25 by 20 degrees.
const SPAN: Vec2 = vec2(600.0, 480.0);
/// From the bar to the middle of the screen, in camera pixels.
const BAR_OFFSET: f32 = 70.0;
/// The pointer stays on the screen's edge until it is this many pixels past it.
const MARGIN: f32 = 48.0;
/// Movements under this many pixels a frame are smoothed, because hands shake.
const STEADY: f32 = 6.0;

pub struct Tracker {
    bar_offset: f32,
    /// The left and the right light, when both were last known.
    lights: Option<[Vec2; 2]>,
    shown: Option<Vec2>,
}

impl Tracker {
    pub fn new(bar_on_top: bool) -> Self {
        Self { bar_offset: if bar_on_top { BAR_OFFSET } else { -BAR_OFFSET }, lights: None, shown: None }
    }

    /// `force` is the HAL's acceleration, which tells which way up the remote is.
    pub fn follow(&mut self, report: &[u8; 10], force: Vec3) -> Option<Vec2> {
        self.lights = self.find_lights(&dots(report), vec2(force.y, force.x));
        let aim = self.lights.and_then(|lights| self.aim(lights));
        self.shown = aim.map(|aim| {
            let from = self.shown.unwrap_or(aim);
            from.lerp(aim, ((aim - from).abs().max_element() / STEADY).clamp(0.25, 1.0))
        });
        self.shown
    }

    /// `level` is the way that the bar should run.
    fn find_lights(&self, dots: &[Vec2], level: Vec2) -> Option<[Vec2; 2]> {
        if let [only] = *dots {
            // The other has left the view. It is as far away as it was, in the direction that gravity gives.
            let [left, right] = self.lights?;
            let bar = level.try_normalize()? * left.distance(right);
            let is_left = only.distance_squared(left) < only.distance_squared(right);
            return Some(if is_left { [only, only + bar] } else { [only - bar, only] });
        }
        // Lamps and reflections show too: take the pair that lies most level.
        let levelness = |&[a, b]: &[Vec2; 2]| (b - a).dot(level) * (b - a).dot(level).abs() / a.distance_squared(b);
        let pairs = dots.iter().flat_map(|&a| dots.iter().filter(move |&&b| b != a).map(move |&b| [a, b]));
        pairs.max_by(|a, b| levelness(a).total_cmp(&levelness(b)))
    }

    fn aim(&self, [left, right]: [Vec2; 2]) -> Option<Vec2> {
        let (across, from_bar) = ((right - left).try_normalize()?, left.midpoint(right));
        let upright = vec2(from_bar.dot(across), from_bar.dot(across.perp()) - self.bar_offset);
        let at = (upright / SPAN + 0.5) * SCREEN.as_vec2();
        let on_screen = at.clamp(Vec2::ZERO, SCREEN.as_vec2() - 1.0);
        at.abs_diff_eq(on_screen, MARGIN).then_some(on_screen)
    }
}

/// For each dot, where the remote points from it: x right and y down, as the remote is held.
fn dots(report: &[u8; 10]) -> heapless::Vec<Vec2, 4> {
    let pairs = report.as_chunks().0.iter();
    let packed = pairs.flat_map(|&[x0, y0, high, x1, y1]| [(x0, y0, high >> 4), (x1, y1, high & 0xf)]);
    let join = |low, high| f32::from(u16::from_le_bytes([low, high]));
    let all = packed.map(|(x, y, high)| vec2(join(x, high & 3), join(y, high >> 2)));
    all.filter(|dot| dot.y < CAMERA.y).map(|dot| (dot - CAMERA / 2.0) * vec2(-1.0, 1.0)).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use retrohal_hal::glam::vec3;

    const UNSEEN: [u16; 2] = [1023; 2];

    fn report(dots: [[u16; 2]; 4]) -> [u8; 10] {
        let pair = |&[[x0, y0], [x1, y1]]: &[[u16; 2]; 2]| {
            [x0, y0, (y0 >> 8) << 6 | (x0 >> 8) << 4 | (y1 >> 8) << 2 | x1 >> 8, x1, y1].map(|part| part as u8)
        };
        bytemuck::cast([0, 1].map(|index| pair(&dots.as_chunks().0[index])))
    }

    #[test]
    fn the_aim_is_the_same_however_the_remote_is_rolled() {
        // 150 camera pixels right of the bar, and 70 below it.
        let poses = [
            ([[302, 454], [422, 454]], Vec3::Y),
            ([[442, 294], [442, 174]], vec3(-1.0, 0.0, 0.0)),
            ([[722, 314], [602, 314]], -Vec3::Y),
        ];
        for ([a, b], force) in poses {
            let aim = Tracker::new(true).follow(&report([a, UNSEEN, [20, 20], b]), force);
            assert_eq!(aim, Some(vec2(480.0, 240.0)), "{force}");
        }
    }

    #[test]
    fn one_light_is_enough_once_both_were_seen() {
        let (mut tracker, one) = (Tracker::new(true), report([[407, 454], UNSEEN, UNSEEN, UNSEEN]));
        assert_eq!(tracker.follow(&one, Vec3::Y), None);
        assert_eq!(
            tracker.follow(&report([[452, 454], [572, 454], UNSEEN, UNSEEN]), Vec3::Y),
            Some(vec2(320.0, 240.0))
        );
        assert!(tracker.follow(&one, Vec3::Y).unwrap().abs_diff_eq(vec2(368.0, 240.0), 0.01));
        assert_eq!(tracker.follow(&report([UNSEEN; 4]), Vec3::Y), None);
    }
}
