use super::*;
use alloc::collections::BTreeMap;
use alloc::vec;
use retrohal_hal as hal;
use serde::Deserialize;

/// A card whose power fails after `budget` more bytes.
#[derive(Clone, Default)]
struct Card {
    files: BTreeMap<String, Vec<u8>>,
    budget: Option<usize>,
    /// Whether a cut write leaves the rest of the old file in place, as a card that overwrites would.
    keeps_tail: bool,
    is_missing: bool,
}

struct Opened(Vec<u8>);

impl File for Opened {
    fn size(&self) -> u32 {
        self.0.len() as u32
    }

    fn read_at(&mut self, offset: u32, buffer: &mut [u8]) -> hal::Result<()> {
        buffer.copy_from_slice(&self.0[offset as usize..][..buffer.len()]);
        Ok(())
    }
}

impl Storage for Card {
    type File = Opened;

    fn open_pack(&mut self) -> hal::Result<Opened> {
        Err(NotFound)
    }

    fn open(&mut self, name: &str) -> hal::Result<Opened> {
        if self.is_missing {
            Err(hal::Error::NoCard)
        } else {
            self.files.get(name).cloned().map(Opened).ok_or(NotFound)
        }
    }

    fn write(&mut self, name: &str, bytes: &[u8], _: WriteMode) -> hal::Result<()> {
        let kept = self.budget.unwrap_or(usize::MAX).min(bytes.len());
        let file = self.files.entry(name.into()).or_default();
        let tail = if self.keeps_tail && kept < bytes.len() { file.get(kept..).unwrap_or_default() } else { &[] };
        *file = [&bytes[..kept], tail].concat();
        if kept < bytes.len() { Err(hal::Error::NoCard) } else { Ok(()) }
    }

    fn remove(&mut self, name: &str) -> hal::Result<()> {
        self.files.remove(name).map(drop).ok_or(NotFound)
    }

    fn list(&mut self, _: &mut dyn FnMut(&str)) -> hal::Result<()> {
        Ok(())
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct First(Vec<u32>);

impl Save for First {
    const VERSION: u16 = 1;
}

#[derive(Debug, PartialEq, Serialize, Deserialize)]
struct Second(Vec<u32>, bool);

impl Save for Second {
    const VERSION: u16 = 2;

    fn upgrade(old: OldSave) -> Result<Self> {
        old.read().map(|First(scores)| Self(scores, true))
    }
}

fn kind<T>(result: Result<T>) -> Option<ErrorKind> {
    result.err().map(|error| error.kind())
}

#[test]
fn a_write_cut_at_any_byte_leaves_the_old_save_or_the_new() {
    for keeps_tail in [false, true] {
        let (mut card, mut old) = (Card { keeps_tail, ..Card::default() }, None);
        for round in 0..5 {
            let new = First(vec![round * 70_000; [3, 9, 2, 2, 12][round as usize]]);
            for budget in 0..HEADER_LEN + 50 {
                let mut cut = Card { budget: Some(budget), ..card.clone() };
                let is_whole = store(&mut cut, "slot", &new).is_ok();
                let loaded = load::<First>(&mut cut, "slot").unwrap();
                assert!(loaded == Some(new.clone()) || (!is_whole && loaded == old), "round {round}, byte {budget}");
                // A second cut, straight after the first, must not reach the good file either.
                cut.budget = Some(7);
                assert!(store(&mut cut, "slot", &First(vec![])).is_err());
                assert_eq!(load::<First>(&mut cut, "slot").unwrap(), loaded);
            }
            store(&mut card, "slot", &new).unwrap();
            old = Some(new);
        }
    }
}

#[test]
fn an_older_save_is_upgraded_and_a_newer_one_is_refused_and_kept() {
    let mut card = Card::default();
    store(&mut card, "slot", &First(vec![5])).unwrap();
    assert_eq!(load(&mut card, "slot").unwrap(), Some(Second(vec![5], true)));
    store(&mut card, "slot", &Second(vec![6], false)).unwrap();
    let before = card.files.clone();
    assert_eq!(kind(load::<First>(&mut card, "slot")), Some(ErrorKind::NewerSave));
    assert_eq!(kind(store(&mut card, "slot", &First(vec![]))), Some(ErrorKind::NewerSave));
    assert_eq!(card.files, before);
}

#[test]
fn no_changed_bit_gives_a_wrong_value() {
    let mut card = Card::default();
    store(&mut card, "slot", &First(vec![1, 2, 3])).unwrap();
    for bit in 0..card.files["slot.sva"].len() * 8 {
        let mut damaged = card.clone();
        damaged.files.get_mut("slot.sva").unwrap()[bit / 8] ^= 1 << (bit % 8);
        // A longer length looks like a write that was cut.
        let is_length = (8..12).contains(&(bit / 8));
        let loaded = load::<First>(&mut damaged, "slot");
        assert!((is_length && loaded == Ok(None)) || kind(loaded) == Some(ErrorKind::DamagedSave), "bit {bit}");
    }
}

#[test]
fn a_missing_card_is_not_taken_for_an_empty_slot() {
    let mut card = Card { is_missing: true, ..Card::default() };
    assert_eq!(kind(load::<First>(&mut card, "slot")), Some(ErrorKind::Console(hal::Error::NoCard)));
}

#[test]
fn a_deleted_slot_is_empty_and_a_bad_name_is_refused() {
    let mut card = Card::default();
    (0..3).for_each(|score| store(&mut card, "slot", &First(vec![score])).unwrap());
    delete(&mut card, "slot").unwrap();
    assert!(card.files.is_empty());
    for slot in ["", "../up", "ninechars", "a.b", "nul"] {
        assert_eq!(
            kind(store(&mut card, slot, &First(vec![]))),
            Some(ErrorKind::Console(hal::Error::BadName)),
            "{slot}"
        );
    }
}
