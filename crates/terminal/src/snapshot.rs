//! Writes a terminal's state as the escape sequences that recreate it in a freshly reset one.

use alacritty_terminal::grid::{Cursor, Dimensions, Grid};
use alacritty_terminal::index::{Column, Line};
use alacritty_terminal::term::cell::{Cell, Flags};
use alacritty_terminal::term::{Term, TermMode};
use alacritty_terminal::vte::ansi::{CharsetIndex, Color, StandardCharset};

const ATTRIBUTES: [(Flags, &str); 11] = [
    (Flags::BOLD, ";1"),
    (Flags::DIM, ";2"),
    (Flags::ITALIC, ";3"),
    (Flags::UNDERLINE, ";4"),
    (Flags::DOUBLE_UNDERLINE, ";4:2"),
    (Flags::UNDERCURL, ";4:3"),
    (Flags::DOTTED_UNDERLINE, ";4:4"),
    (Flags::DASHED_UNDERLINE, ";4:5"),
    (Flags::INVERSE, ";7"),
    (Flags::HIDDEN, ";8"),
    (Flags::STRIKEOUT, ";9"),
];

/// Each mode, whether a reset terminal has it, and the sequence that switches it.
const MODES: [(TermMode, bool, &str); 12] = [
    (TermMode::SHOW_CURSOR, true, "\x1b[?25l"),
    (TermMode::LINE_WRAP, true, "\x1b[?7l"),
    (TermMode::APP_CURSOR, false, "\x1b[?1h"),
    (TermMode::APP_KEYPAD, false, "\x1b="),
    (TermMode::INSERT, false, "\x1b[4h"),
    (TermMode::LINE_FEED_NEW_LINE, false, "\x1b[20h"),
    (TermMode::MOUSE_REPORT_CLICK, false, "\x1b[?1000h"),
    (TermMode::MOUSE_DRAG, false, "\x1b[?1002h"),
    (TermMode::MOUSE_MOTION, false, "\x1b[?1003h"),
    (TermMode::FOCUS_IN_OUT, false, "\x1b[?1004h"),
    (TermMode::SGR_MOUSE, false, "\x1b[?1006h"),
    (TermMode::BRACKETED_PASTE, false, "\x1b[?2004h"),
];

pub fn of<T>(term: &mut Term<T>, region: &str) -> String {
    let mut out = Drawing::default();
    if term.mode().contains(TermMode::ALT_SCREEN) {
        // The main screen is reachable only by swapping, and swapping back wipes the other.
        let alternate = term.grid().clone();
        term.swap_alt();
        out.grid(term.grid());
        out.cursor(term.grid(), &term.grid().cursor, 0);
        term.swap_alt();
        *term.grid_mut() = alternate;
        out.text += "\x1b[?1049h\x1b(B";
        out.style(&Cell::default());
        out.text += "\x1b[H\x1b[2J";
    }
    let grid = term.grid();
    out.grid(grid);
    out.cursor(grid, &grid.saved_cursor, 0);
    out.text += "\x1b7\x1b(B";
    let mut top = 0;
    if !region.is_empty() {
        out.text += &format!("\x1b[{region}r");
    }
    if term.mode().contains(TermMode::ORIGIN) {
        out.text += "\x1b[?6h";
        top = region.split(';').next().and_then(|top| top.parse().ok()).map_or(0, |top: i32| top.max(1) - 1);
    }
    out.cursor(grid, &grid.cursor, top);
    for (mode, initially, switch) in MODES {
        if term.mode().contains(mode) != initially {
            out.text += switch;
        }
    }
    out.text
}

/// The lines above the screen, ending with the default pen.
pub fn history(grid: &Grid<Cell>) -> String {
    let mut out = Drawing::default();
    out.lines(grid, -1);
    out.style(&Cell::default());
    out.text
}

#[derive(Default)]
struct Drawing {
    text: String,
    pen: Cell,
}

impl Drawing {
    fn grid(&mut self, grid: &Grid<Cell>) {
        self.lines(grid, grid.bottommost_line().0);
    }

    fn lines(&mut self, grid: &Grid<Cell>, through: i32) {
        let blank = Cell::default();
        let last = grid.bottommost_line().0;
        let mut wrapped_into = false;
        for line in grid.topmost_line().0..=through {
            let row = &grid[Line(line)][..];
            let wraps = line < last && row.last().is_some_and(|cell| cell.flags.contains(Flags::WRAPLINE));
            let used = row.iter().rposition(|cell| *cell != blank).map_or(0, |at| at + 1);
            // A wrap happens only when the next character is written.
            let cells = &row[..used.max(usize::from(wrapped_into))];
            for (at, cell) in cells.iter().enumerate() {
                let covered = at > 0 && cells[at - 1].flags.contains(Flags::WIDE_CHAR);
                if !covered {
                    self.cell(cell);
                }
            }
            if !wraps {
                self.style(&blank);
                // A line that a wrap scrolled in has the pen's background.
                if wrapped_into && cells.len() < row.len() {
                    self.text += "\x1b[K";
                }
                if line < last {
                    self.text += "\r\n";
                }
            }
            wrapped_into = wraps;
        }
    }

    fn cell(&mut self, cell: &Cell) {
        self.style(cell);
        self.text.push(if cell.c == '\t' { ' ' } else { cell.c });
        self.text.extend(cell.zerowidth().unwrap_or_default());
    }

    fn cursor(&mut self, grid: &Grid<Cell>, cursor: &Cursor<Cell>, top: i32) {
        let line = cursor.point.line.min(grid.bottommost_line());
        let mut column = cursor.point.column.min(grid.last_column());
        let wide = column > Column(0) && grid[line][column - 1].flags.contains(Flags::WIDE_CHAR);
        if cursor.input_needs_wrap && wide {
            column -= 1;
        }
        self.text += &format!("\x1b[{};{}H", (line.0 - top).max(0) + 1, column.0 + 1);
        // No sequence puts the cursor past the last column; writing that cell again does.
        if cursor.input_needs_wrap {
            self.cell(&grid[line][column]);
        }
        self.style(&cursor.template);
        if cursor.charsets[CharsetIndex::G0] != StandardCharset::Ascii {
            self.text += "\x1b(0";
        }
    }

    fn style(&mut self, cell: &Cell) {
        let layout =
            Flags::WRAPLINE | Flags::WIDE_CHAR | Flags::WIDE_CHAR_SPACER | Flags::LEADING_WIDE_CHAR_SPACER;
        let is_restyled =
            (cell.fg, cell.bg, cell.flags - layout) != (self.pen.fg, self.pen.bg, self.pen.flags - layout);
        if !is_restyled && cell.extra.is_none() && self.pen.extra.is_none() {
            return;
        } else if is_restyled {
            self.text += "\x1b[0";
            self.text.extend(
                ATTRIBUTES.iter().filter(|(flag, _)| cell.flags.contains(*flag)).map(|(_, code)| *code),
            );
            self.text += &format!("{}{}m", colour(cell.fg, 30), colour(cell.bg, 40));
        }
        if cell.hyperlink() != self.pen.hyperlink() {
            self.text +=
                &format!("\x1b]8;;{}\x1b\\", cell.hyperlink().as_ref().map_or("", |link| link.uri()));
        }
        self.pen = cell.clone();
    }
}

fn colour(colour: Color, base: usize) -> String {
    match colour {
        Color::Named(name) => match name as usize {
            index @ 0..8 => format!(";{}", base + index),
            index @ 8..16 => format!(";{}", base + 52 + index),
            _ => String::new(),
        },
        Color::Indexed(index) => format!(";{};5;{index}", base + 8),
        Color::Spec(rgb) => format!(";{};2;{};{};{}", base + 8, rgb.r, rgb.g, rgb.b),
    }
}
