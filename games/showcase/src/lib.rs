//! The showcase: fly a robin over a Jazz Jackrabbit 2 level, and gather its stars.
#![no_std]

use core::f32::consts::TAU;
use retrohal::math::direction;
use retrohal::prelude::*;

const STARS: usize = 40;
const THRUST: f32 = 0.45;
/// The share of its speed that the robin keeps from one tick to the next.
const GLIDE: f32 = 0.9;
const REACH: f32 = 22.0;
/// Ticks for which a gathered star flares.
const FLARE_TICKS: u8 = 20;

struct Star {
    at: Vec2,
    /// Ticks since it was gathered.
    gathered: Option<u8>,
}

struct Showcase {
    level: TileLevel,
    robin: Animation,
    font: Font,
    star: Picture,
    stars: [Star; STARS],
    at: Vec2,
    velocity: Vec2,
    faces_left: bool,
    millis: u32,
}

impl Game for Showcase {
    fn load(console: &mut Console) -> Result<Self> {
        let level = console.load(assets::MEADOW)?;
        let at = level.start().ok_or("the level has no start")? - vec2(0.0, 64.0);
        let stars = core::array::from_fn(|index| {
            let along = index as f32;
            Star {
                at: at + vec2(96.0 + 70.0 * along, -60.0 - 3.0 * along + 50.0 * direction(along * 0.55).x),
                gathered: None,
            }
        });
        let (robin, star) = (console.load(assets::ROBIN)?.animation("fly")?, console.load(assets::STAR)?.centred());
        Ok(Self {
            level,
            robin,
            font: console.built_in_font()?,
            star,
            stars,
            at,
            velocity: Vec2::ZERO,
            faces_left: false,
            millis: 0,
        })
    }

    fn update(&mut self, console: &mut Console) {
        let push = console.pad(0).direction();
        self.velocity = (self.velocity + push * THRUST) * GLIDE;
        self.at = (self.at + self.velocity).clamp(Vec2::ZERO, self.level.size().as_vec2());
        self.faces_left = push.x < 0.0 || (self.faces_left && push.x == 0.0);
        self.millis = console.millis();
        for star in &mut self.stars {
            let is_near = star.at.distance_squared(self.at) < REACH * REACH;
            star.gathered = star.gathered.map(|ticks| ticks.saturating_add(1)).or(is_near.then_some(0));
        }
        if console.pad(0).pressed(Buttons::START) {
            console.quit();
        }
    }

    fn draw(&self, frame: &mut Frame) {
        let camera = self.level.camera_on(self.at, frame.size());
        self.level.draw_background(frame, camera);
        frame.set_camera(camera);
        for star in self.stars.iter().filter(|star| star.gathered.is_none()) {
            frame.sprite(
                &self.star,
                star.at + vec2(0.0, 3.0 * direction((self.millis % 60_000) as f32 * (TAU / 1500.0) + star.at.x).y),
            );
        }
        let robin = self.robin.at(self.millis);
        frame.sprite(if self.faces_left { robin.flipped_x() } else { robin }, self.at);

        frame.set_blend(Blend::Additive);
        for star in &self.stars {
            if let Some(ticks @ ..FLARE_TICKS) = star.gathered {
                let (age, alpha) = (f32::from(ticks), (FLARE_TICKS - ticks) * (255 / FLARE_TICKS));
                frame.styled_sprite(
                    &self.star,
                    star.at,
                    Style::new().rotate(age * 0.2).scale(1.0 + age * 0.12).alpha(alpha),
                );
            }
        }
        frame.set_blend(Blend::Alpha);
        self.level.draw_foreground(frame, camera);

        frame.set_camera(Vec2::ZERO);
        let (corner, gathered) =
            (frame.safe_area().min() + 8, self.stars.iter().filter(|star| star.gathered.is_some()).count());
        frame.rect(Rect::new(corner.x + 10, corner.y + 3, 62, 16), Color::hex(0x281c38).with_alpha(160));
        frame.sprite(&self.star, (corner + 10).as_vec2());
        frame.text(&self.font, format_args!("{gathered:2} / {STARS}"), (corner + ivec2(24, 6)).as_vec2());
    }
}

retrohal::game!(Showcase);
