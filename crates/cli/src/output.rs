//! Printing. Colour appears only on a terminal, and text from agents can never act on one.

use std::io::{IsTerminal, Write};

use anstyle::{AnsiColor, Style};
use coppice_api::{Error, Result};
use coppice_core::text;
use serde::Serialize;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default();
pub const GREEN: Style = AnsiColor::Green.on_default();
pub const YELLOW: Style = AnsiColor::Yellow.on_default();
pub const BLUE: Style = AnsiColor::Blue.on_default();
pub const MAGENTA: Style = AnsiColor::Magenta.on_default();

/// `words` made inert, in `style`.
pub fn paint(style: Style, words: impl std::fmt::Display) -> String {
    format!("{style}{}{style:#}", text::inert(&words.to_string()))
}

#[derive(Clone, Copy)]
pub struct Output {
    pub json: bool,
}

impl Output {
    /// Prints `value` with `--json`, and otherwise what `describe` makes of it.
    pub fn print<T: Serialize>(self, value: &T, describe: impl FnOnce(&T) -> String) -> Result<()> {
        if self.json {
            return self.json(value);
        }
        self.say(&describe(value));
        Ok(())
    }

    pub fn json(self, value: &impl Serialize) -> Result<()> {
        let json = serde_json::to_string_pretty(value).map_err(coppice_api::wire::malformed)?;
        let _ = std::io::stdout().write_all((json + "\n").as_bytes());
        Ok(())
    }

    /// One of a stream of values, which with `--json` takes one line.
    pub fn line(self, value: &impl Serialize, describe: impl FnOnce() -> String) {
        match self.json {
            true => drop(writeln!(std::io::stdout(), "{}", serde_json::json!(value))),
            false => self.say(&describe()),
        }
    }

    /// A line for people; nothing with `--json`. A closed pipe is not an error.
    pub fn say(self, line: &str) {
        if !self.json && !line.is_empty() {
            let _ = writeln!(anstream::stdout(), "{}", line.trim_end_matches('\n'));
        }
    }

    /// Someone else's text: exact in a pipe, where it may be a patch, and inert on a terminal.
    pub fn verbatim(self, words: &str) {
        let mut stdout = std::io::stdout();
        let words = if stdout.is_terminal() { &text::inert(words) } else { words };
        let _ =
            write!(stdout, "{words}{}", if words.is_empty() || words.ends_with('\n') { "" } else { "\n" });
    }

    pub fn error(self, error: &Error) {
        if self.json {
            let _ = writeln!(std::io::stdout(), "{}", serde_json::json!({ "error": error }));
        }
        complain(error);
    }
}

pub fn complain(error: &Error) {
    let message = text::inert(&error.message);
    let hint = text::inert(&error.hint);
    let _ = writeln!(
        anstream::stderr(),
        "{} {message}\n{} {hint}",
        paint(RED.bold(), "error:"),
        paint(DIM, " hint:")
    );
}

/// It goes to standard error, so that it is seen with `--json` too.
pub fn warn(warning: &str) {
    let _ = writeln!(anstream::stderr(), "{} {}", paint(YELLOW.bold(), "warning:"), text::inert(warning));
}

/// Asks, but only on a terminal. Anywhere else the answer is no.
pub fn confirm(question: &str) -> bool {
    if !std::io::stdin().is_terminal() || !std::io::stderr().is_terminal() {
        return false;
    }
    let _ = write!(std::io::stderr(), "{} [y/N] ", text::inert(question));
    let mut answer = String::new();
    std::io::stdin().read_line(&mut answer).is_ok()
        && matches!(answer.trim().to_lowercase().as_str(), "y" | "yes")
}
