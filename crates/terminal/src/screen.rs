//! The headless terminal: it keeps the screen, and answers the program's queries.

use std::sync::mpsc;
use std::time::Duration;

use alacritty_terminal::event::{Event, EventListener};
use alacritty_terminal::grid::Dimensions;
use alacritty_terminal::index::{Column, Line, Point};
use alacritty_terminal::term::test::TermSize;
use alacritty_terminal::term::{Config, Term, TermMode};
use alacritty_terminal::vte::ansi::{NamedColor, Processor, Rgb, Timeout};

use crate::protocol::{Frame, Size};
use crate::scan::Piece;
use crate::scrollback::Scrollback;
use crate::snapshot;

/// The lines that the grid can hold until [`Screen::compact`] is next called.
const HISTORY: usize = 5000;
const MOST_MARKS: usize = 32;
const CHECK_MARKS_EVERY: usize = 256 * 1024;
/// Programs choose their theme from these, often before any viewer is attached, so the
/// window's terminals use the same two.
const FOREGROUND: Rgb = Rgb { r: 0xd7, g: 0xda, b: 0xe0 };
const BACKGROUND: Rgb = Rgb { r: 0x14, g: 0x16, b: 0x1a };

pub enum Effect {
    Answer(String),
    Title(String),
}

pub struct Screen {
    term: Term<Listener>,
    parser: Processor<Unbuffered>,
    effects: mpsc::Receiver<Effect>,
    listener: Listener,
    /// `Term` does not expose its scroll region.
    region: Vec<u8>,
    scrollback: Scrollback,
    /// Bytes that may have held combining marks, since they were last trimmed.
    unchecked: usize,
}

impl Screen {
    pub fn new(size: Size) -> Self {
        let (sender, effects) = mpsc::channel();
        let listener = Listener(sender);
        let config = Config { scrolling_history: HISTORY, ..Config::default() };
        let term = Term::new(config, &dimensions(size), listener.clone());
        Self {
            term,
            parser: Processor::new(),
            effects,
            listener,
            region: Vec::new(),
            scrollback: Scrollback::default(),
            unchecked: 0,
        }
    }

    pub fn take(&mut self, piece: &Piece) {
        match piece {
            Piece::Private(b"\x1b[>q" | b"\x1b[>0q") => self.listener.answer("\x1bP>|Coppice\x1b\\".into()),
            Piece::Report(b"?") => self.listener.answer("\x1b]7501;?\x1b\\".into()),
            // Saved titles would be kept by the thousand.
            Piece::Private([0x1b, b'[', b'2', b'2', .., b't']) => {}
            Piece::Forget if self.term.mode().contains(TermMode::ALT_SCREEN) => {}
            Piece::Forget => self.scrollback.clear(),
            Piece::Output(bytes) | Piece::Private(bytes) => {
                self.parser.advance(&mut self.term, bytes);
                self.unchecked += if bytes.is_ascii() { 0 } else { bytes.len() };
                if self.unchecked > CHECK_MARKS_EVERY {
                    self.trim_marks();
                }
            }
            Piece::Region(region) => self.region = region.to_vec(),
            Piece::Report(_) => {}
        }
    }

    /// A cell keeps every combining mark that is printed on it, without limit.
    fn trim_marks(&mut self) {
        self.unchecked = 0;
        for line in 0..self.term.screen_lines() as i32 {
            for cell in &mut self.term.grid_mut()[Line(line)] {
                if cell.zerowidth().is_some_and(|marks| marks.len() > MOST_MARKS) {
                    cell.extra = None;
                }
            }
        }
    }

    pub fn can_compact(&self) -> bool {
        self.term.history_size() > 0
    }

    /// Moves the grid's history to the scrollback, and frees it.
    pub fn compact(&mut self) {
        self.forget_if_overrun();
        self.scrollback.append(&snapshot::history(self.term.grid()));
        self.term.grid_mut().clear_history();
        self.term.grid_mut().truncate();
        // The rows that are still on the screen lie among the freed ones.
        coppice_platform::allocator::return_free_pages();
    }

    /// A flood has pushed lines out of the grid, so the older ones no longer lead up to those that are left.
    fn forget_if_overrun(&mut self) {
        if self.term.history_size() >= HISTORY {
            self.scrollback.clear();
        }
    }

    /// What the output since the last call asks for, in order.
    pub fn effects(&self) -> Vec<Effect> {
        self.effects.try_iter().collect()
    }

    pub fn size(&self) -> Size {
        Size { cols: self.term.columns() as u16, rows: self.term.screen_lines() as u16 }
    }

    pub fn resize(&mut self, size: Size) {
        self.term.resize(dimensions(size));
        self.region.clear();
    }

    pub fn takes_pastes(&self) -> bool {
        self.term.mode().contains(TermMode::BRACKETED_PASTE)
    }

    fn text_from(&self, line: Line) -> String {
        let end = Point::new(Line(self.term.screen_lines() as i32 - 1), self.term.last_column());
        self.term.bounds_to_string(Point::new(line, Column(0)), end)
    }

    /// The screen without its history.
    pub fn visible(&self) -> String {
        self.text_from(Line(0))
    }

    /// The history and the screen, with wrapped lines joined.
    pub fn text(&mut self) -> String {
        self.forget_if_overrun();
        let earlier = if self.term.mode().contains(TermMode::ALT_SCREEN) {
            String::new()
        } else {
            self.scrollback.text()
        };
        let text = earlier + &self.text_from(self.term.topmost_line());
        text.lines().map(str::trim_end).collect::<Vec<_>>().join("\n").trim_matches('\n').to_owned()
    }

    pub fn snapshot(&mut self) -> Frame {
        self.forget_if_overrun();
        let bytes =
            self.scrollback.drawing() + &snapshot::of(&mut self.term, &String::from_utf8_lossy(&self.region));
        Frame::Snapshot(self.size(), bytes.into_bytes())
    }
}

fn dimensions(size: Size) -> TermSize {
    let size = size.bounded();
    TermSize::new(size.cols.into(), size.rows.into())
}

#[derive(Clone)]
struct Listener(mpsc::Sender<Effect>);

impl Listener {
    fn answer(&self, text: String) {
        let _ = self.0.send(Effect::Answer(text));
    }
}

impl EventListener for Listener {
    fn send_event(&self, event: Event) {
        match event {
            Event::PtyWrite(text) => self.answer(text),
            Event::ColorRequest(index, spell) if index == NamedColor::Background as usize => {
                self.answer(spell(BACKGROUND));
            }
            Event::ColorRequest(index, spell) if index >= NamedColor::Foreground as usize => {
                self.answer(spell(FOREGROUND));
            }
            Event::Title(title) => drop(self.0.send(Effect::Title(title))),
            _ => {}
        }
    }
}

/// Applies synchronised updates at once. Nothing is drawn here, and a snapshot must include
/// every byte that viewers were sent.
#[derive(Default)]
struct Unbuffered;

impl Timeout for Unbuffered {
    fn set_timeout(&mut self, _: Duration) {}

    fn clear_timeout(&mut self) {}

    fn pending_timeout(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;
    use crate::record::replay;
    use crate::scan::Scanner;

    const SIZE: Size = Size { cols: 20, rows: 5 };
    const PARTS: &[&str] = &[
        "word ",
        "0123456789abcdefghij",
        "日本語",
        "e\u{301}",
        "\r\n",
        "\r\n\r\n\r\n",
        "\x1b[1;31m",
        "\x1b[0m",
        "\x1b[44m",
        "\x1b[38;2;1;2;3;4m",
        "\x1b[2;4r",
        "\x1b[r",
        "\x1b[H",
        "\x1b[3;7H",
        "\x1b[K",
        "\x1b[3J",
        "\x1b[?1049h",
        "\x1b[?1049l",
        "\x1b[?25l",
        "\x1b[?2004h",
        "\x1b[?1002h\x1b[?1006h",
        "\x1b(0",
        "\x1b(B",
        "\x1b7",
        "\x1b8",
        "\x1b[?2026h",
        "\x1b[?2026l",
        "\x1b[6n",
    ];

    fn looks(screen: &mut Screen) -> impl PartialEq + std::fmt::Debug + use<> {
        let text = screen.text().replace(['\n', ' '], "");
        let grid = screen.term.grid();
        let cells: Vec<_> =
            grid.display_iter().map(|cell| (cell.c, cell.bg, (cell.c != ' ').then_some(cell.fg))).collect();
        (text, grid.cursor.point, *screen.term.mode(), cells)
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_snapshot_and_the_rest_give_the_same_screen_as_the_whole_stream(
            parts in prop::collection::vec(prop::sample::select(PARTS), 1..25),
            compacts in any::<bool>(),
            cut in any::<prop::sample::Index>(),
        ) {
            let stream = parts.concat().into_bytes();
            let (before, after) = stream.split_at(cut.index(stream.len()));
            let mut whole = Screen::new(SIZE);
            let mut scanner = Scanner::default();
            scanner.feed(before, |piece| whole.take(&piece));
            if compacts {
                whole.compact();
            }
            let Frame::Snapshot(size, bytes) = whole.snapshot() else { unreachable!() };
            let mut viewer = replay(size, &bytes);
            scanner.feed(after, |piece| {
                whole.take(&piece);
                viewer.take(&piece);
            });
            prop_assert_eq!(looks(&mut viewer), looks(&mut replay(SIZE, &stream)));
            prop_assert_eq!(looks(&mut whole), looks(&mut viewer));
        }
    }
}
