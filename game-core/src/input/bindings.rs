use alloc::vec::Vec;
use core::ops::Index;
use retrohal_hal::input::{Buttons, Device};
use serde::{Deserialize, Serialize};

/// Which buttons do each of a game's actions. Players can change them, and they can go in a save.
///
/// Indexing gives an action's buttons: `pad.pressed(bindings[Action::Jump])`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Bindings<A>(Vec<(A, Buttons)>);

impl<A: PartialEq> Bindings<A> {
    /// The game's defaults.
    pub fn new(defaults: impl IntoIterator<Item = (A, Buttons)>) -> Self {
        Self(defaults.into_iter().collect())
    }

    /// Makes `buttons` do `action` and nothing else. An action that would be left with no button gets the
    /// ones that `action` had.
    pub fn rebind(&mut self, action: A, buttons: Buttons) {
        let freed = self.buttons(&action).difference(buttons);
        for (_, bound) in self.0.iter_mut().filter(|(_, bound)| bound.intersects(buttons)) {
            *bound = if buttons.contains(*bound) { freed } else { bound.difference(buttons) };
        }
        match self.0.iter_mut().find(|(known, _)| *known == action) {
            Some((_, bound)) => *bound = buttons,
            None => self.0.push((action, buttons)),
        }
    }

    /// The name to show in a prompt for `action` on this controller, if it has a button for it.
    pub fn label(&self, action: A, device: &Device) -> Option<&'static str> {
        self[action].iter().find_map(|button| device.label(button))
    }

    fn buttons(&self, action: &A) -> &Buttons {
        const NONE: &Buttons = &Buttons::empty();
        self.0.iter().find(|(known, _)| known == action).map_or(NONE, |(_, buttons)| buttons)
    }
}

impl<A: PartialEq> Index<A> for Bindings<A> {
    type Output = Buttons;

    fn index(&self, action: A) -> &Buttons {
        self.buttons(&action)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn taking_another_actions_only_button_swaps_them() {
        let mut bindings =
            Bindings::new([("jump", Buttons::A), ("fire", Buttons::B), ("run", Buttons::L | Buttons::R)]);
        bindings.rebind("jump", Buttons::B);
        assert_eq!((bindings["jump"], bindings["fire"]), (Buttons::B, Buttons::A));
        bindings.rebind("duck", Buttons::L);
        assert_eq!((bindings["duck"], bindings["run"], bindings["other"]), (Buttons::L, Buttons::R, Buttons::empty()));
    }

    #[test]
    fn a_prompt_names_a_button_that_the_controller_has() {
        let device = Device { name: "Pad", buttons: &[(Buttons::R, "Trigger")], sticks: 0 };
        let bindings = Bindings::new([(1, Buttons::L | Buttons::R), (2, Buttons::X)]);
        assert_eq!([bindings.label(1, &device), bindings.label(2, &device)], [Some("Trigger"), None]);
    }
}
