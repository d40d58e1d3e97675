//! What is typed or pasted into the terminal.

use std::io::Read;

use rustix::termios::{self, InputModes, LocalModes, OptionalActions};
use tokio::sync::mpsc;

const PASTE_START: &[u8] = b"\x1b[200~";
const PASTE_END: &[u8] = b"\x1b[201~";
const ESCAPE: u8 = 0x1b;

#[derive(Debug, PartialEq)]
pub enum Key {
    Typed(String),
    /// It never answers a dialog.
    Pasted(String),
    Enter,
    Backspace,
    /// Ctrl-U.
    Clear,
    /// Esc or Ctrl-C.
    Interrupt,
}

/// Takes the terminal's keys one by one, without echo, for as long as the process lives.
pub fn listen() -> mpsc::UnboundedReceiver<Key> {
    if let Ok(mut modes) = termios::tcgetattr(std::io::stdin()) {
        modes.local_modes -= LocalModes::ICANON | LocalModes::ECHO | LocalModes::ISIG | LocalModes::IEXTEN;
        modes.input_modes -= InputModes::ICRNL | InputModes::IXON;
        let _ = termios::tcsetattr(std::io::stdin(), OptionalActions::Now, &modes);
    }
    print!("\x1b[?2004h");
    let (sender, receiver) = mpsc::unbounded_channel();
    std::thread::spawn(move || {
        let mut unread = Vec::new();
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = std::io::stdin().read(&mut buffer) {
            unread.extend(&buffer[..length]);
            while let Some((key, length)) = first_key(&unread) {
                unread.drain(..length);
                key.into_iter().for_each(|key| drop(sender.send(key)));
            }
        }
    });
    receiver
}

/// The first key, if it means anything here, and its length. `None` if more is to come.
fn first_key(bytes: &[u8]) -> Option<(Option<Key>, usize)> {
    let text = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned();
    if let Some(rest) = bytes.strip_prefix(PASTE_START) {
        let end = rest.windows(PASTE_END.len()).position(|window| window == PASTE_END)?;
        let pasted = text(&rest[..end]).replace("\r\n", "\n").replace('\r', "\n");
        return Some((Some(Key::Pasted(pasted)), PASTE_START.len() + end + PASTE_END.len()));
    }
    Some(match bytes {
        [] => return None,
        [ESCAPE, b'[' | b'O', rest @ ..] => {
            (None, 3 + rest.iter().position(|byte| (b'@'..=b'~').contains(byte))?)
        }
        [ESCAPE | 0x03, ..] => (Some(Key::Interrupt), 1),
        [b'\r' | b'\n', ..] => (Some(Key::Enter), 1),
        [0x7f | 0x08, ..] => (Some(Key::Backspace), 1),
        [0x15, ..] => (Some(Key::Clear), 1),
        [0..0x20, ..] => (None, 1),
        _ => {
            let length = bytes.iter().position(u8::is_ascii_control).unwrap_or(bytes.len());
            (Some(Key::Typed(text(&bytes[..length]))), length)
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_paste_is_one_key_once_it_is_whole_and_an_arrow_is_none() {
        assert_eq!(first_key(b"\x1b[200~1\r2"), None);
        assert_eq!(first_key(b"\x1b[200~1\r2\x1b[201~\r"), Some((Some(Key::Pasted("1\n2".into())), 15)));
        assert_eq!(first_key(b"\x1b[1;5Ax"), Some((None, 6)));
        assert_eq!(first_key(b"\x1b"), Some((Some(Key::Interrupt), 1)));
        assert_eq!(first_key("né\r".as_bytes()), Some((Some(Key::Typed("né".into())), 3)));
    }
}
