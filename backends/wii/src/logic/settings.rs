//! The console's own settings, from two files in its flash memory. Damaged files give the defaults.

pub const SYSCONF_PATH: &str = "/shared2/sys/SYSCONF";
pub const SYSCONF_BYTES: usize = 0x4000;
pub const FACTORY_PATH: &str = "/title/00000001/00000002/data/setting.txt";
pub const FACTORY_BYTES: usize = 0x100;

const FACTORY_KEY: u32 = 0x73b5_dbfa;
const MOST_PAIRED: usize = 10;
/// An address and a name.
const PAIRED_BYTES: usize = 6 + 64;

/// A Bluetooth address, least significant byte first.
pub type Address = [u8; 6];

/// The colour standard that the console was made for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Standard {
    #[default]
    Ntsc,
    Pal,
    PalM,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Settings {
    pub standard: Standard,
    pub pal60: bool,
    pub progressive: bool,
    pub widescreen: bool,
    pub sensor_bar_on_top: bool,
    /// From 1 to 5.
    pub camera_sensitivity: u8,
    pub rumble: bool,
    pub paired: heapless::Vec<Address, MOST_PAIRED>,
}

impl Settings {
    pub fn parse(sysconf: &[u8], factory: &[u8]) -> Self {
        let flag = |name| item(sysconf, name).map(|value| value.iter().any(|&byte| byte != 0));
        let (count, paired) = item(sysconf, "BT.DINF").and_then(<[u8]>::split_first).unwrap_or((&0, &[]));
        let paired = paired.as_chunks::<PAIRED_BYTES>().0.iter().take(usize::from(*count).min(MOST_PAIRED));
        Self {
            standard: standard(factory),
            pal60: flag("IPL.E60").unwrap_or(false),
            progressive: flag("IPL.PGS").unwrap_or(false),
            widescreen: flag("IPL.AR").unwrap_or(false),
            sensor_bar_on_top: flag("BT.BAR").unwrap_or(false),
            camera_sensitivity: item(sysconf, "BT.SENS").and_then(<[u8]>::last).map_or(3, |&level| level.clamp(1, 5)),
            rumble: flag("BT.MOT").unwrap_or(true),
            paired: paired.map(|entry| [5, 4, 3, 2, 1, 0].map(|i| entry[i])).collect(),
        }
    }
}

fn standard(factory: &[u8]) -> Standard {
    let plain = (0..).zip(factory).map(|(index, byte)| byte ^ FACTORY_KEY.rotate_left(index) as u8);
    let text: heapless::Vec<u8, FACTORY_BYTES> = plain.take(FACTORY_BYTES).collect();
    match text.split(|byte| b"\r\n".contains(byte)).find_map(|line| line.strip_prefix(b"VIDEO=")) {
        Some(b"PAL") => Standard::Pal,
        Some(b"MPAL") => Standard::PalM,
        _ => Standard::Ntsc,
    }
}

/// The file is a table of offsets. An item is its type and the length of its name, the name, and the value.
fn item<'a>(sysconf: &'a [u8], name: &str) -> Option<&'a [u8]> {
    const LONG_ARRAY: u8 = 1;
    const SHORT_ARRAY: u8 = 2;
    const U16: u8 = 4;
    const U32: u8 = 5;
    let (count, offsets) = sysconf.strip_prefix(b"SCv0")?.split_first_chunk()?;
    offsets.as_chunks().0.iter().take(u16::from_be_bytes(*count).into()).find_map(|offset| {
        let (header, rest) = sysconf.get(u16::from_be_bytes(*offset).into()..)?.split_first()?;
        let (found, value) = rest.split_at_checked(usize::from(header & 0x1f) + 1)?;
        match header >> 5 {
            _ if found != name.as_bytes() => None,
            LONG_ARRAY => {
                value.split_first_chunk().and_then(|(last, rest)| rest.get(..=u16::from_be_bytes(*last).into()))
            }
            SHORT_ARRAY => value.split_first().and_then(|(last, rest)| rest.get(..=usize::from(*last))),
            U16 => value.get(..2),
            U32 => value.get(..4),
            _ => value.get(..1),
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use alloc::vec::Vec;

    fn sysconf() -> Vec<u8> {
        let paired = [b"\x26BT.DINF\x00\x8c\x01\x01\x02\x03\x04\x05\x06".as_slice(), &[9; 134]].concat();
        let items: [&[u8]; 4] = [b"\x65IPL.AR\x01", b"\x66IPL.PGS\x00", b"\xa6BT.SENS\0\0\0\x05", &paired];
        let (mut file, mut offset) = (b"SCv0\0\x04".to_vec(), 14);
        for item in items {
            file.extend([0, offset]);
            offset = offset.wrapping_add(item.len() as u8);
        }
        [file, items.concat()].concat()
    }

    #[test]
    fn both_files_are_read() {
        let text = b"AREA=EUR\r\nVIDEO=PAL\r\nGAME=EU\r\n";
        let factory: Vec<u8> = (0..).zip(text).map(|(i, byte)| byte ^ FACTORY_KEY.rotate_left(i) as u8).collect();
        assert_eq!(factory[..4], [0xbb, 0xa6, 0xac, 0x92]);
        let settings = Settings::parse(&sysconf(), &factory);
        assert_eq!((settings.standard, settings.widescreen, settings.progressive), (Standard::Pal, true, false));
        assert_eq!((settings.camera_sensitivity, &*settings.paired), (5, &[[6, 5, 4, 3, 2, 1]][..]));
    }

    #[test]
    fn damaged_files_give_usable_settings() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let mut file = sysconf();
            (0..3).for_each(|_| file[random.usize(..60)] = random.u8(..));
            file.truncate(random.usize(..=2 * file.len()));
            assert!((1..=5).contains(&Settings::parse(&file, &file).camera_sensitivity));
        }
    }
}
