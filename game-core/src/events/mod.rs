//! Events: the 32-bit words that say what stands in a level's cells.
//!
//! Bits 0 to 7 are the event's id, 8 and 9 its difficulty, 10 whether it gives light, and 11 whether it is
//! active. The other twenty are its parameters, which [`event_fields!`](crate::event_fields) declares.
//! [`event_table!`](crate::event_table) gives ids their names.

pub mod battery_check;
pub mod jj2;

use bytemuck::{Pod, Zeroable};
use serde::{Deserialize, Serialize};

/// The first bit of the parameters.
pub const FIRST_PARAMETER_BIT: u32 = 12;

/// One cell's event. It is taken apart with shifts, so it means the same in either byte order.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub struct EventWord(pub u32);

impl EventWord {
    /// No event.
    pub const NONE: Self = Self(0);
    const ACTIVE: u32 = 1 << 11;

    /// An event with these parameters.
    pub fn new(id: u8, parameters: impl Parameters) -> Self {
        Self(u32::from(id) | parameters.to_bits())
    }

    /// Which event it is; 0 is none, whatever the other bits hold.
    pub const fn id(self) -> u8 {
        self.0 as u8
    }

    /// 0 for always, 1 for easy games only, 2 for hard ones and 3 for multiplayer.
    pub const fn difficulty(self) -> u8 {
        (self.0 >> 8 & 3) as u8
    }

    /// Whether the object that it makes is awake.
    pub const fn is_active(self) -> bool {
        self.0 & Self::ACTIVE != 0
    }

    /// The same, awake or asleep.
    pub const fn with_active(self, is_active: bool) -> Self {
        Self(self.0 & !Self::ACTIVE | if is_active { Self::ACTIVE } else { 0 })
    }

    /// Its parameters, read as `T` lays them out.
    pub fn parameters<T: Parameters>(self) -> T {
        T::from_word(self)
    }
}

/// A layout of parameters. [`event_fields!`](crate::event_fields) implements it.
pub trait Parameters {
    /// Its fields, from the lowest bit up.
    const FIELDS: &'static [Field];
    /// Reads it from a word.
    fn from_word(word: EventWord) -> Self;
    /// Its bits, in their place in a word.
    fn to_bits(&self) -> u32;
}

/// One parameter.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Field {
    /// Its name.
    pub name: &'static str,
    /// Its width.
    pub bits: u32,
    /// Whether it is in two's complement.
    pub is_signed: bool,
}

impl Field {
    /// Its value, if it starts at bit `shift` of `word`.
    #[inline]
    pub const fn read(self, word: EventWord, shift: u32) -> i32 {
        let (top, down) = (word.0 << (32 - shift - self.bits), 32 - self.bits);
        if self.is_signed { top as i32 >> down } else { (top >> down) as i32 }
    }

    /// The low bits of `value`, starting at bit `shift`.
    #[inline]
    pub const fn write(self, value: i32, shift: u32) -> u32 {
        (value as u32 & ((1 << self.bits) - 1)) << shift
    }
}

/// A type that a parameter can have.
pub trait FieldType: Copy + Into<i32> {
    /// Whether it can be negative.
    const IS_SIGNED: bool;
    /// The widest field that it holds.
    const BITS: u32;
    /// From a value that fits.
    fn from_i32(value: i32) -> Self;
}

impl FieldType for bool {
    const IS_SIGNED: bool = false;
    const BITS: u32 = 1;

    fn from_i32(value: i32) -> Self {
        value != 0
    }
}

macro_rules! whole_numbers {
    ($($type:ty),*) => {$(
        impl FieldType for $type {
            const IS_SIGNED: bool = <$type>::MIN != 0;
            const BITS: u32 = <$type>::BITS;

            fn from_i32(value: i32) -> Self {
                value as Self
            }
        }
    )*};
}
whole_numbers!(u8, i8, u16, i16);

/// A line of an event table.
#[derive(Clone, Copy, Debug)]
pub struct EventKind {
    /// Its id.
    pub id: u8,
    /// Its constant's name.
    pub name: &'static str,
    /// Its parameters.
    pub fields: &'static [Field],
}

/// Which game's table a level's ids belong to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum EventSet {
    /// [`jj2`].
    #[default]
    Jj2,
    /// [`battery_check`].
    BatteryCheck,
}

impl EventSet {
    /// Its events.
    pub fn table(self) -> &'static [EventKind] {
        match self {
            Self::Jj2 => jj2::TABLE,
            Self::BatteryCheck => battery_check::TABLE,
        }
    }
}

/// Declares layouts of event parameters, each field once, with its type and its width in bits.
///
/// ```
/// use retrohal_core::events::EventWord;
/// retrohal_core::event_fields! {
///     /// A fan.
///     Fan { force: i8 = 5, is_on: bool = 1 }
/// }
/// assert_eq!(EventWord(0b1_11101 << 12).parameters::<Fan>(), Fan { force: -3, is_on: true });
/// ```
///
/// A layout that does not fit the word does not compile:
///
/// ```compile_fail,E0080
/// retrohal_core::event_fields! {
///     /// With the word's first twelve bits, this has 34.
///     Elevator { trigger: u8 = 6, moves: u8 = 3, direction: u8 = 3, speed: u8 = 4, more: u8 = 3, most: u8 = 3 }
/// }
/// ```
#[macro_export]
macro_rules! event_fields {
    ($($(#[$attribute:meta])* $name:ident { $($field:ident: $type:ty = $bits:literal),+ $(,)? })*) => {$(
        $(#[$attribute])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
        pub struct $name {$(
            #[doc = concat!("A field of ", stringify!($bits), " bits.")]
            pub $field: $type,
        )+}

        const _: () = {
            use $crate::events::{EventWord, FIRST_PARAMETER_BIT, Field, FieldType, Parameters};
            let bits = FIRST_PARAMETER_BIT $(+ $bits)+;
            assert!(bits <= 32, "these fields do not fit an event's 32 bits");
            $(assert!($bits - 1 < <$type as FieldType>::BITS, "a field does not fit its type");)+

            impl Parameters for $name {
                const FIELDS: &'static [Field] =
                    &[$(Field { name: stringify!($field), bits: $bits, is_signed: <$type as FieldType>::IS_SIGNED }),+];

                #[inline]
                fn from_word(word: EventWord) -> Self {
                    let mut places = $crate::events::places(Self::FIELDS);
                    Self { $($field: FieldType::from_i32(places.next().map_or(0, |(field, at)| field.read(word, at)))),+ }
                }

                fn to_bits(&self) -> u32 {
                    let places = $crate::events::places(Self::FIELDS).zip([$(self.$field.into()),+]);
                    places.map(|((field, at), value)| field.write(value, at)).sum()
                }
            }
        };
    )*};
}

/// Each field, with the bit that it starts at.
#[inline]
pub fn places(fields: &[Field]) -> impl Iterator<Item = (Field, u32)> {
    fields.iter().scan(FIRST_PARAMETER_BIT, |next, &field| Some((field, core::mem::replace(next, *next + field.bits))))
}

/// Declares a constant for each event's id, and `TABLE`, which lists them with their parameters:
/// `event_table! { 1 LADDER, 2 FAN(Fan) }`.
#[macro_export]
macro_rules! event_table {
    ($($id:literal $name:ident $(($parameters:ty))?),* $(,)?) => {
        $(
            #[doc = concat!("Event ", stringify!($id), $(", with [`", stringify!($parameters), "`]",)? ".")]
            pub const $name: u8 = $id;
        )*
        /// Every event of this table.
        pub const TABLE: &[$crate::events::EventKind] = &[$($crate::events::EventKind {
            id: $id,
            name: stringify!($name),
            fields: [$(<$parameters as $crate::events::Parameters>::FIELDS,)? &[]][0],
        }),*];
    };
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn signed_and_unsigned_fields_come_from_their_own_bits() {
        let tube = jj2::Tube { x_speed: -64, y_speed: 63, sound: 5, wait: 2 };
        assert_eq!(EventWord::new(jj2::SUCKER_TUBE, tube), EventWord(0x55fc_00ce));
        assert_eq!(EventWord(0x55fc_0fce).parameters::<jj2::Tube>(), tube);
        let elevator = EventWord(0xf5c0_1026).parameters::<battery_check::Mover>();
        assert_eq!(
            (elevator.trigger, elevator.moves, elevator.goes_right, elevator.speed, elevator.more_moves),
            (1, 0, false, 7, 5)
        );
    }

    #[test]
    fn tables_name_each_id_once() {
        for (table, len) in [(jj2::TABLE, 251), (battery_check::TABLE, 33)] {
            assert!(table.is_sorted_by(|a, b| a.id < b.id));
            assert_eq!(table.len(), len);
        }
    }
}
