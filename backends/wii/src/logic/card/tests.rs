use super::*;
use alloc::rc::Rc;
use alloc::vec;
use alloc::vec::Vec;
use core::cell::RefCell;
use hadris_storage::{BlockSize, MemDevice};
use retrohal_hal::storage::WriteMode::{Append, Replace};

#[derive(Default)]
struct State {
    bytes: Vec<u8>,
    is_out: bool,
    is_started: bool,
    is_locked: bool,
    /// The card is pulled out after this many more writes.
    writes_left: Option<usize>,
}

#[derive(Clone)]
struct Slot(Rc<RefCell<State>>);

impl Slot {
    fn formatted() -> Self {
        let mut bytes = vec![0; 2 << 20];
        let mut device = MemDevice::new(&mut bytes[..], BlockSize::new(512).unwrap());
        hadris_fat::sync::format(&mut device, &hadris_fat::FatOptions::new()).unwrap();
        Self(Rc::new(RefCell::new(State { bytes, ..State::default() })))
    }

    fn card(&self) -> Card<Self> {
        Card::new(self.clone(), "apps/A Game With A Long Name".into())
    }

    fn set_out(&self, is_out: bool) {
        let mut state = self.0.borrow_mut();
        (state.is_out, state.is_started, state.writes_left) = (is_out, false, None);
    }

    fn transfer(&self, first: u32, len: usize, work: impl FnOnce(&mut [u8])) -> Result<()> {
        let mut state = self.0.borrow_mut();
        if !state.is_started {
            return Err(Error::NoCard);
        }
        let start = first as usize * SECTOR;
        state.bytes.get_mut(start..start + len).map(work).ok_or(Error::CardUnreadable)
    }
}

impl Sectors for Slot {
    fn start(&self) -> Result<()> {
        let mut state = self.0.borrow_mut();
        state.is_started = !state.is_out;
        if state.is_out { Err(Error::NoCard) } else { Ok(()) }
    }

    fn check_writable(&self) -> Result<()> {
        if self.0.borrow().is_locked { Err(Error::CardLocked) } else { Ok(()) }
    }

    fn read(&self, first: u32, sectors: &mut [u8]) -> Result<()> {
        self.transfer(first, sectors.len(), |bytes| sectors.copy_from_slice(bytes))
    }

    fn write(&self, first: u32, sectors: &[u8]) -> Result<()> {
        let left = self.0.borrow().writes_left;
        match left {
            Some(0) => self.set_out(true),
            _ => self.0.borrow_mut().writes_left = left.map(|left| left - 1),
        }
        self.transfer(first, sectors.len(), |bytes| bytes.copy_from_slice(sectors))
    }
}

fn read_all(card: &mut Card<Slot>, name: &str) -> Result<Vec<u8>> {
    let mut file = card.open(name)?;
    let mut bytes = vec![0; file.size() as usize];
    let read = card.read(&mut file, 0, &mut bytes);
    card.close(&mut file);
    read.map(|()| bytes)
}

#[test]
fn the_folder_is_the_programs_own_when_that_is_on_the_card() {
    let programs = ["sd:/apps/Hop 2/boot.dol", "/games/hop.dol", "sd:/boot.dol", "usb:/apps/x/boot.dol", "hop.dol", ""];
    let folders = ["apps/Hop 2", "games", "", "apps/hop", "apps/hop", "apps/hop"];
    assert_eq!(programs.map(|program| game_folder(program, "hop")), folders);
}

#[test]
fn a_locked_or_full_card_says_so_and_keeps_its_files() {
    let slot = Slot::formatted();
    let mut card = slot.card();
    card.write("a.txt", b"one", Replace).unwrap();
    assert_eq!(card.write("big", &vec![1; 3 << 20], Replace), Err(Error::CardFull));
    card.write("A.TXT", b" two", Append).unwrap();
    slot.0.borrow_mut().is_locked = true;
    assert_eq!([card.write("a.txt", b"", Replace), card.remove("a.txt")], [Err(Error::CardLocked); 2]);
    assert_eq!(read_all(&mut card, "a.txt").unwrap(), b"one two");
}

#[test]
fn an_open_file_survives_the_card_being_out() {
    let slot = Slot::formatted();
    let (mut card, bytes) = (slot.card(), Vec::from_iter((0..50_000).map(|at| (at % 251) as u8)));
    card.write("pack", &bytes, Replace).unwrap();
    let (mut file, mut part) = (card.open("pack").unwrap(), [0; 9000]);
    slot.set_out(true);
    assert_eq!(card.read(&mut file, 100, &mut part), Err(Error::NoCard));
    for offset in [30_000, 7] {
        slot.set_out(false);
        card.read(&mut file, offset, &mut part).unwrap();
        assert_eq!(part, bytes[offset as usize..][..9000]);
    }
}

#[test]
fn pulling_the_card_at_any_write_leaves_other_files_whole() {
    for writes in 0.. {
        let slot = Slot::formatted();
        let mut card = slot.card();
        ["old", "new"].into_iter().for_each(|name| card.write(name, &[7; 3000], Replace).unwrap());
        slot.0.borrow_mut().writes_left = Some(writes);
        let result = card.write("new", &[8; 5000], Replace);
        slot.set_out(false);
        card.write("later", &[9; 9000], Replace).unwrap();
        assert_eq!(read_all(&mut card, "old").unwrap(), [7; 3000]);
        if result.is_ok() {
            assert_eq!((read_all(&mut card, "new").unwrap(), writes > 3), (vec![8; 5000], true));
            break;
        }
    }
}

#[test]
fn a_card_of_noise_is_unreadable() {
    let (slot, mut random) = (Slot::formatted(), fastrand::Rng::with_seed(1));
    for _ in 0..200 {
        random.fill(&mut slot.0.borrow_mut().bytes[..SECTOR]);
        assert_eq!(slot.card().list(&mut |_| {}), Err(Error::CardUnreadable));
    }
}
