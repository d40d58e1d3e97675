//! Single keys and lines from the terminal, for the verbs that walk through a queue.

use std::io::{IsTerminal, Write};

use rustix::termios::{self, OptionalActions, QueueSelector};

use crate::App;
use crate::output::{BOLD, paint};

/// What Ctrl-C, Ctrl-D and the end of the input count as.
pub const QUIT: char = 'q';

/// Whether someone is there to be asked.
pub fn is_attended(app: &App) -> bool {
    !app.out.json
        && !app.client.origin.automated
        && std::io::stdin().is_terminal()
        && std::io::stdout().is_terminal()
}

/// Offers the keys, and waits for one of them. `offers` pairs each group of keys with what it does.
///
/// What was typed before the offer was shown is dropped, and so is a paste, so that no key acts on something unread.
pub fn choose(offers: &[(&str, &str)]) -> char {
    let shown = |(keys, what): &(&str, &str)| {
        let keys = match keys.len() {
            _ if *keys == "\r" => "Enter".into(),
            0 | 1 => keys.to_string(),
            last => format!("{}-{}", &keys[..1], &keys[last - 1..]),
        };
        format!("{} {what}", paint(BOLD, format!("[{keys}]")))
    };
    let offers: Vec<_> = offers.iter().filter(|(keys, _)| !keys.is_empty()).collect();
    let stdin = std::io::stdin();
    let Ok(before) = termios::tcgetattr(&stdin) else { return QUIT };
    let mut raw = before.clone();
    raw.make_raw();
    let _ = termios::tcsetattr(&stdin, OptionalActions::Now, &raw);
    let _ = termios::tcflush(&stdin, QueueSelector::IFlush);
    print(&format!("{} ", offers.iter().map(|offer| shown(offer)).collect::<Vec<_>>().join("  ")));
    let key = loop {
        let mut typed = [0; 4096];
        match rustix::io::read(&stdin, &mut typed).map(|length| &typed[..length]) {
            Ok([] | [3 | 4, ..]) | Err(_) => break QUIT,
            Ok([key] | [key, b'\r' | b'\n'])
                if offers.iter().any(|(keys, _)| keys.contains(char::from(*key))) =>
            {
                break char::from(*key);
            }
            Ok(_) => {}
        }
    };
    let _ = termios::tcsetattr(&stdin, OptionalActions::Now, &before);
    print("\n");
    key
}

/// `None` if nothing is typed.
pub fn line(prompt: &str) -> Option<String> {
    print(&format!("{prompt} "));
    let mut typed = String::new();
    std::io::stdin().read_line(&mut typed).ok()?;
    Some(typed.trim().to_owned()).filter(|typed| !typed.is_empty())
}

fn print(words: &str) {
    let mut stdout = anstream::stdout();
    let _ = write!(stdout, "{words}").and_then(|()| stdout.flush());
}
