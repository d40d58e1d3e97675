//! Whether the program's input box may hold unsent text, judged from the keys that were typed.
//!
//! It errs towards "yes": a message that waits is a nuisance, one glued to half a sentence is
//! a fault. No timer ever clears it.

use crate::scan::sequence_length;

#[derive(Debug, Default)]
pub struct Draft {
    characters: usize,
    /// A key with an unknown effect was pressed, so backspaces can no longer be counted.
    uncounted: bool,
    in_paste: bool,
    after_backslash: bool,
}

impl Draft {
    pub fn exists(&self) -> bool {
        self.characters > 0 || self.uncounted
    }

    /// Something other than keys may have put text in the box.
    pub fn suspect(&mut self) {
        self.uncounted = true;
    }

    /// Returns true if the keys submitted a draft.
    pub fn keys(&mut self, mut keys: &[u8]) -> bool {
        let mut submitted = false;
        while let Some(&byte) = keys.first() {
            let length = key_length(keys);
            match &keys[..length] {
                b"\x1b[200~" => self.in_paste = true,
                b"\x1b[201~" => self.in_paste = false,
                // An agent may fold a paste into one token, which one backspace removes; that errs safely.
                _ if self.in_paste => self.characters += usize::from(byte & 0xc0 != 0x80),
                b"\r" if !self.after_backslash => {
                    submitted |= self.exists();
                    *self = Self::default();
                }
                b"\x03" => *self = Self::default(),
                b"\x15" if !self.uncounted => self.characters = 0,
                b"\x7f" | b"\x08" => self.characters = self.characters.saturating_sub(1),
                key if is_report(key) => {}
                // History, yank, an external editor and new lines fill an empty box.
                b"\x1b[A" | b"\x1bOA" | b"\x10" | b"\x12" | b"\x19" | b"\x07" | b"\x16" | b"\x1b\r"
                | b"\n" => {
                    self.suspect();
                }
                // Other control keys move the cursor or edit, which matters only if there is text.
                _ if byte < 0x20 => self.uncounted |= self.exists(),
                _ => self.characters += usize::from(byte & 0xc0 != 0x80),
            }
            self.after_backslash = byte == b'\\';
            keys = &keys[length..];
        }
        submitted
    }
}

/// Focus and mouse events, which a terminal sends without the human pressing a key.
pub fn is_report(keys: &[u8]) -> bool {
    matches!(keys, b"\x1b[I" | b"\x1b[O") || keys.starts_with(b"\x1b[<")
}

fn key_length(keys: &[u8]) -> usize {
    match keys {
        [0x1b, b'[', ..] => sequence_length(keys).unwrap_or(keys.len()),
        [0x1b, b'O', _, ..] => 3,
        [0x1b, _, ..] => 2,
        _ => 1,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_draft_lasts_until_it_is_sent_or_cleared() {
        let cases = [
            ("half a", true),
            ("sent\r", false),
            ("é日\x7f\x7f", false),
            ("ab\x7f", true),
            ("ab\x1b[D\x7f\x7f", true),
            ("gone\x03", false),
            ("gone\x15", false),
            ("more\\\r", true),
            ("more\x1b\r", true),
            ("\x1b[200~pasted\r\x1b[201~", true),
            ("\x1b[A", true),
            ("\x1b[I\x1b[<0;3;4M\x1b[Z\x1b", false),
        ];
        for (keys, expected) in cases {
            let mut draft = Draft::default();
            draft.keys(keys.as_bytes());
            assert_eq!(draft.exists(), expected, "{keys:?}");
        }
    }
}
