use super::window::failure;
use gilrs::ff::{BaseEffect, BaseEffectType, Effect, EffectBuilder};
use gilrs::{Axis, Button, Gamepad, GamepadId, Gilrs};
use retrohal_hal::input::{Buttons, Device, PLAYERS, PadState};

static GAMEPAD: Device = Device {
    name: "Gamepad",
    buttons: &[
        (Buttons::A, "A"),
        (Buttons::B, "B"),
        (Buttons::X, "X"),
        (Buttons::Y, "Y"),
        (Buttons::L, "LB"),
        (Buttons::R, "RB"),
        (Buttons::ZL, "LT"),
        (Buttons::ZR, "RT"),
        (Buttons::START, "Start"),
        (Buttons::SELECT, "Back"),
    ],
    sticks: 2,
};

const BUTTONS: [(Button, Buttons); 14] = [
    (Button::DPadUp, Buttons::UP),
    (Button::DPadDown, Buttons::DOWN),
    (Button::DPadLeft, Buttons::LEFT),
    (Button::DPadRight, Buttons::RIGHT),
    (Button::South, Buttons::A),
    (Button::East, Buttons::B),
    (Button::West, Buttons::X),
    (Button::North, Buttons::Y),
    (Button::LeftTrigger, Buttons::L),
    (Button::RightTrigger, Buttons::R),
    (Button::LeftTrigger2, Buttons::ZL),
    (Button::RightTrigger2, Buttons::ZR),
    (Button::Start, Buttons::START),
    (Button::Select, Buttons::SELECT),
];

/// Gamepads keep their player for as long as they stay connected.
pub struct Gamepads {
    library: Option<Gilrs>,
    players: [Option<GamepadId>; PLAYERS],
    rumbles: [Option<Effect>; PLAYERS],
}

impl Gamepads {
    pub fn open() -> Self {
        let library = Gilrs::new().map_err(failure("finding gamepads")).ok();
        Self { library, players: [None; PLAYERS], rumbles: Default::default() }
    }

    pub fn poll(&mut self) -> [PadState; PLAYERS] {
        let Some(library) = &mut self.library else { return Default::default() };
        while library.next_event().is_some() {}
        self.players = self.players.map(|player| player.filter(|&id| library.connected_gamepad(id).is_some()));
        for (id, _) in library.gamepads() {
            if !self.players.contains(&Some(id))
                && let Some(free) = self.players.iter_mut().find(|player| player.is_none())
            {
                *free = Some(id);
            }
        }
        self.players.map(|player| player.map(|id| state(library.gamepad(id))).unwrap_or_default())
    }

    pub fn set_rumble(&mut self, player: usize, on: bool) {
        // Dropping an effect stops it.
        self.rumbles[player] =
            self.library.as_mut().zip(self.players[player]).filter(|_| on).and_then(|(library, id)| {
                let motor =
                    BaseEffect { kind: BaseEffectType::Strong { magnitude: u16::MAX / 2 }, ..BaseEffect::default() };
                EffectBuilder::new()
                    .add_effect(motor)
                    .gamepads(&[id])
                    .finish(library)
                    .ok()
                    .filter(|effect| effect.play().is_ok())
            });
    }
}

fn state(pad: Gamepad) -> PadState {
    let stick = |x, y| [pad.value(x), -pad.value(y)].map(|travel| (travel * 127.0) as i8);
    PadState {
        device: Some(&GAMEPAD),
        buttons: BUTTONS.iter().filter(|(theirs, _)| pad.is_pressed(*theirs)).map(|&(_, ours)| ours).collect(),
        sticks: [stick(Axis::LeftStickX, Axis::LeftStickY), stick(Axis::RightStickX, Axis::RightStickY)],
        ..PadState::default()
    }
}
