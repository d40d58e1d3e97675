//! Splits a program's output into what viewers may see and what is the holder's business.
//!
//! An unfinished escape sequence or character is held back until it is whole, so a snapshot
//! can be taken between any two calls.

const ESC: u8 = 0x1b;
/// A longer sequence is dropped, so that a program cannot grow the holder's memory.
const LONGEST_SEQUENCE: usize = 256 * 1024;
const LONGEST_LINK: usize = 2048;

#[derive(Debug, PartialEq)]
pub enum Piece<'a> {
    /// For the screen and for viewers.
    Output(&'a [u8]),
    /// For the screen alone: a viewer's terminal would answer it a second time, or act on it.
    Private(&'a [u8]),
    /// The body of an OSC 7501 sequence.
    Report(&'a [u8]),
    /// Comes after the output that set this scroll region; empty after a reset.
    Region(&'a [u8]),
    /// Comes after the output that erased the scrollback.
    Forget,
}

#[derive(Default)]
pub struct Scanner {
    held: Vec<u8>,
}

impl Scanner {
    pub fn feed(&mut self, bytes: &[u8], mut take: impl FnMut(Piece)) {
        let mut joined = std::mem::take(&mut self.held);
        let bytes = if joined.is_empty() {
            bytes
        } else {
            joined.extend_from_slice(bytes);
            &joined
        };
        let mut sent = 0;
        let mut at = 0;
        let whole = loop {
            let Some(found) = memchr::memchr(ESC, &bytes[at..]) else {
                break at + whole_characters(&bytes[at..]);
            };
            let start = at + found;
            let Some(length) = sequence_length(&bytes[start..]) else { break start };
            at = start + length;
            if let Some(piece) = classify(&bytes[start..at]) {
                let shown = if matches!(piece, Piece::Region(_) | Piece::Forget) { at } else { start };
                take(Piece::Output(&bytes[sent..shown]));
                if &bytes[start..at] == b"\x1bc" {
                    take(Piece::Forget);
                }
                take(piece);
                sent = at;
            }
        };
        take(Piece::Output(&bytes[sent..whole]));
        if bytes.len() - whole <= LONGEST_SEQUENCE {
            self.held = bytes[whole..].to_vec();
        }
    }
}

fn whole_characters(bytes: &[u8]) -> usize {
    let cut_short = |back: &usize| bytes[bytes.len() - back].leading_ones() as usize > *back;
    let lead = (1..=bytes.len().min(3)).find(|back| bytes[bytes.len() - back] & 0xc0 != 0x80);
    bytes.len() - lead.filter(cut_short).unwrap_or(0)
}

/// The length of the escape sequence that `bytes` begin with; `None` if it is unfinished.
pub fn sequence_length(bytes: &[u8]) -> Option<usize> {
    let cancels = |byte: u8| matches!(byte, 0x18 | 0x1a | ESC);
    let end = |from: usize, ends: fn(u8) -> bool| {
        Some(from + bytes[from..].iter().position(|byte| ends(*byte) || cancels(*byte))?)
    };
    let last = match *bytes.get(1)? {
        b'[' => end(2, |byte| (0x40..=0x7e).contains(&byte))?,
        kind @ (b']' | b'P' | b'X' | b'^' | b'_') => {
            let last = if kind == b']' { end(2, |byte| byte == 0x07)? } else { end(2, |_| false)? };
            last + usize::from(bytes[last] == ESC && *bytes.get(last + 1)? == b'\\')
        }
        _ => end(1, |byte| (0x30..=0x7e).contains(&byte))?,
    };
    Some(last + usize::from(bytes[last] != ESC))
}

fn classify(sequence: &[u8]) -> Option<Piece<'_>> {
    let private = match &sequence[1..] {
        [b'c'] => return Some(Piece::Region(b"")),
        b"[3J" => return Some(Piece::Forget),
        // Every cell under a link keeps its address.
        [b']', b'8', b';', link @ ..] if link.len() > LONGEST_LINK => return Some(Piece::Private(b"")),
        [b'[', region @ .., b'r'] if region.iter().all(|byte| byte.is_ascii_digit() || *byte == b';') => {
            return Some(Piece::Region(region));
        }
        // Attributes, status, window and mode reports; the terminal's version.
        [b'[', .., b'c' | b'n' | b't'] | [b'[', .., b'$', b'p'] | [b'[', b'>', .., b'q'] | [b'Z'] => true,
        // Extended keyboard protocols. Viewers keep to plain keys, which is what drafts are read from.
        [b'[', b'?' | b'>' | b'<' | b'=', .., b'u'] | [b'[', b'>' | b'?', .., b'm'] => true,
        [b']', rest @ ..] => {
            let body = rest.strip_suffix(b"\x1b\\").or(rest.strip_suffix(b"\x07")).unwrap_or(rest);
            if let Some(report) = body.strip_prefix(b"7501;") {
                return Some(Piece::Report(report));
            }
            body.ends_with(b";?") || body.starts_with(b"99;")
        }
        [b'P' | b'X' | b'^' | b'_', ..] => true,
        _ => false,
    };
    private.then_some(Piece::Private(sequence))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn queries_and_reports_never_reach_viewers_wherever_the_stream_is_cut() {
        let stream = "a\x1b[6né\x1b]7501;state=idle\x1b\\\x1b[1m日\x1b]11;?\x07\x1b]0;title\x07".as_bytes();
        for cut in 0..stream.len() {
            let mut scanner = Scanner::default();
            let mut shown = Vec::new();
            let mut reports = Vec::new();
            for part in [&stream[..cut], &stream[cut..]] {
                scanner.feed(part, |piece| match piece {
                    Piece::Output(bytes) => shown.push(String::from_utf8(bytes.to_vec()).unwrap()),
                    Piece::Report(body) => reports.push(body.to_vec()),
                    _ => {}
                });
            }
            assert_eq!(shown.concat(), "aé\x1b[1m日\x1b]0;title\x07");
            assert_eq!(reports, [b"state=idle"]);
        }
    }

    #[test]
    fn an_endless_sequence_is_not_kept() {
        let mut scanner = Scanner::default();
        scanner.feed(b"\x1b]0;", |_| {});
        for _ in 0..20 {
            scanner.feed(&[b'x'; 65536], |_| {});
            assert!(scanner.held.len() <= LONGEST_SEQUENCE);
        }
    }
}
