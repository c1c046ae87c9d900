use super::*;
use alloc::vec::Vec;

const KEY: [u8; 16] = [7; 16];

fn event(host: &mut Host, code: u8, parts: &[&[u8]]) {
    host.receive_event(&[&[code, 0], &parts.concat()[..]].concat());
}

/// Answers every command that is waiting, as a radio with four buffers and one stored key, and returns them.
fn commands(host: &mut Host) -> Vec<Packet> {
    let mut all = Vec::new();
    while let Some(command) = host.next_command() {
        assert_eq!(host.next_command(), None, "one command at a time");
        if command[..2] == [0x0d, 0x0c] {
            event(host, event::STORED_KEYS, &[&[1], &[1; 6], &KEY]);
        }
        event(host, event::COMMAND_DONE, &[&[1], &command[..2], &[0, 0x53, 1, 64, 4, 0, 0, 0]]);
        all.push(command);
    }
    all
}

fn started() -> Host {
    let mut host = Host::new(Settings { camera_sensitivity: 3, ..Settings::default() }, 0);
    assert_eq!(commands(&mut host).last().unwrap(), &[0x1a, 0x0c, 1, CONNECTABLE]);
    host
}

fn call(host: &mut Host, remote: u8) -> Packet {
    event(host, event::CALLING, &[&[remote; 6], &[0x04, 0x25, 0, 1]]);
    commands(host).remove(0)
}

fn connected(host: &mut Host, remote: u8) {
    event(host, event::CONNECTED, &[&[0, remote, 0], &[remote; 6]]);
    commands(host);
}

fn signal(host: &mut Host, remote: u8, code: u8, words: &[u8]) {
    host.receive_data(&[&[remote, 0x20, 0, 0, 0, 0, 1, 0, code, 9, words.len() as u8, 0], words].concat());
}

/// Sends every data packet that is waiting, and returns each one's channel and body.
fn frames(host: &mut Host) -> Vec<Vec<u8>> {
    let mut all = Vec::new();
    while let Some(data) = host.next_data() {
        event(host, event::PACKETS_SENT, &[&[1, data[0], 0, 1, 0]]);
        all.push(data[6..].into());
    }
    all
}

fn open_channels(host: &mut Host, remote: u8) -> Vec<Vec<u8>> {
    for (service, ours, theirs) in [(0x11, 0x40, 0x70), (0x13, 0x41, 0x71)] {
        signal(host, remote, 2, &[service, 0, theirs, 0]);
        signal(host, remote, 4, &[ours, 0, 0, 0]);
        signal(host, remote, 5, &[ours, 0, 0, 0, 0, 0]);
    }
    frames(host)
}

fn with_remote() -> Host {
    let mut host = started();
    assert_eq!(call(&mut host, 1), [0x09, 0x04, 7, 1, 1, 1, 1, 1, 1, 0]);
    connected(&mut host, 1);
    let frames = open_channels(&mut host, 1);
    assert_eq!(frames[0], [1, 0, 3, 9, 8, 0, 0x40, 0, 0x70, 0, 0, 0, 0, 0]);
    assert_eq!((frames.len(), &frames[6][..3]), (7, &[0x71, 0, 0xa2][..]));
    host
}

#[test]
fn a_fifth_remote_waits_until_one_leaves() {
    let mut host = with_remote();
    for remote in 2..=4 {
        assert_eq!(call(&mut host, remote)[0], 0x09);
        connected(&mut host, remote);
    }
    assert_eq!(call(&mut host, 5)[0], 0x0a);
    event(&mut host, event::DISCONNECTED, &[&[0, 2, 0, 0x08]]);
    assert!(host.remote(1).is_none() && !host.take_power_press());
    assert_eq!(call(&mut host, 5)[0], 0x09);
    assert!(host.remote(1).is_some());
}

#[test]
fn the_power_button_is_told_from_other_goodbyes() {
    let mut host = with_remote();
    signal(&mut host, 1, 6, &[0x41, 0, 0x71, 0]);
    assert_eq!(frames(&mut host), [[1, 0, 7, 9, 4, 0, 0x41, 0, 0x71, 0]]);
    event(&mut host, event::DISCONNECTED, &[&[0, 1, 0, reason::POWER_OFF]]);
    assert_eq!([host.take_power_press(), host.take_power_press()], [true, false]);
}

#[test]
fn only_stored_keys_are_given() {
    let mut host = started();
    [1, 2].into_iter().for_each(|remote| event(&mut host, event::KEY_WANTED, &[&[remote; 6]]));
    let expected = [packet(&[&[0x0b, 0x04, 22], &[1; 6], &KEY]), packet(&[&[0x0c, 0x04, 6], &[2; 6]])];
    assert_eq!(commands(&mut host), expected);
}

#[test]
fn data_waits_for_its_link_and_for_a_free_buffer() {
    let mut host = started();
    call(&mut host, 1);
    signal(&mut host, 1, 2, &[0x11, 0, 0x70, 0]);
    assert_eq!(host.next_data(), None);
    connected(&mut host, 1);
    assert_eq!([host.next_data().is_some(), host.next_data().is_some()], [true, false]);
    event(&mut host, event::PACKETS_SENT, &[&[1, 1, 0, 1, 0]]);
    assert!(host.next_data().is_some());
}

#[test]
fn a_caller_that_opens_no_channels_is_dropped_and_closing_drops_all() {
    let mut host = with_remote();
    call(&mut host, 2);
    connected(&mut host, 2);
    host.advance(PATIENCE_MS + 1);
    assert_eq!(commands(&mut host), [[0x06, 0x04, 3, 2, 0, reason::USER_ENDED]]);
    host.close();
    host.advance(PATIENCE_MS + 2);
    assert_eq!(commands(&mut host)[1], [0x06, 0x04, 3, 1, 0, reason::USER_ENDED]);
    assert!(!host.is_closed());
    [1, 2].into_iter().for_each(|remote| event(&mut host, event::DISCONNECTED, &[&[0, remote, 0, 0x16]]));
    assert!(host.is_closed());
}

#[test]
fn noise_gives_only_well_formed_packets() {
    let (mut host, mut random) = (with_remote(), fastrand::Rng::with_seed(1));
    for now in 0..50_000 {
        let byte = |random: &mut fastrand::Rng| if random.bool() { random.u8(..4) } else { random.u8(..0x48) };
        let noise: Vec<u8> = (0..random.usize(..40)).map(|_| byte(&mut random)).collect();
        match now % 3 {
            0 => host.receive_event(&noise),
            1 => host.receive_data(&[&[1, 0x20, 0, 0, 0, 0, 1, 0], &noise[..]].concat()),
            _ => host.receive_data(&[&[1, 0x20, 0, 0, 0, 0, 0x41, 0, 0xa1], &noise[..]].concat()),
        }
        host.advance(now);
        assert!(commands(&mut host).iter().all(|command| usize::from(command[2]) == command.len() - 3));
        assert!(host.next_data().is_none_or(|data| usize::from(data[2]) == data.len() - 4));
        if now % 200 == 0 {
            host = with_remote();
        }
    }
}
