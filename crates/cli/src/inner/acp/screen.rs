//! Draws the conversation in the terminal, and writes it down for the window.

use std::io::Write;
use std::path::PathBuf;

use coppice_api::Turn;
use coppice_core::{Speaker, text};

use super::keyboard::Key;
use crate::output::{BLUE, DIM, paint};

const PROMPT: &str = "› ";

pub struct Screen {
    transcript: PathBuf,
    /// What the agent has said since the last tool or prompt.
    saying: String,
    /// The last thing that it said in this turn.
    reply: Option<String>,
    draft: String,
}

pub fn print(words: &str) {
    let mut stdout = std::io::stdout();
    let _ = write!(stdout, "{words}").and_then(|()| stdout.flush());
}

fn draw(Turn { from, text }: &Turn) {
    print(&match from {
        Speaker::User => format!("{}\n\n", paint(BLUE, format!("{PROMPT}{text}"))),
        Speaker::Agent => format!("{}\n\n", text::inert(text)),
        Speaker::Tool => format!("{}\n\n", paint(DIM, format!("● {text}"))),
    });
}

impl Screen {
    /// It starts with what was said in earlier runs.
    pub fn open(transcript: PathBuf) -> Self {
        let earlier = std::fs::read_to_string(&transcript).unwrap_or_default();
        earlier.lines().filter_map(|line| serde_json::from_str(line).ok()).for_each(|turn| draw(&turn));
        Self { transcript, saying: String::new(), reply: None, draft: String::new() }
    }

    fn write_down(&self, turn: &Turn) {
        let file = std::fs::File::options().create(true).append(true).open(&self.transcript);
        let line = format!("{}\n", serde_json::json!(turn));
        if let Err(cause) = file.and_then(|mut file| file.write_all(line.as_bytes())) {
            print(&format!("The conversation could not be written down: {cause}\n"));
        }
    }

    pub fn add(&mut self, from: Speaker, text: &str) {
        self.end_words();
        let turn = Turn { from, text: text.trim().into() };
        draw(&turn);
        self.write_down(&turn);
    }

    /// The agent's words come a few at a time.
    pub fn add_words(&mut self, words: &str) {
        print(&text::inert(words));
        self.saying += words;
    }

    pub fn end_words(&mut self) {
        let text = std::mem::take(&mut self.saying);
        if !text.trim().is_empty() {
            print("\n\n");
            self.write_down(&Turn { from: Speaker::Agent, text: text.trim().into() });
            self.reply = Some(text);
        }
    }

    pub fn end_turn(&mut self) -> Option<String> {
        self.end_words();
        self.reply.take()
    }

    /// The end of the draft, on one line, so that it can be drawn over.
    pub fn draw_draft(&self) {
        let columns =
            rustix::termios::tcgetwinsize(std::io::stdout()).map_or(80, |size| usize::from(size.ws_col));
        let shown =
            text::inert(text::tail(&self.draft, columns.saturating_sub(4))).replace(['\n', '\t'], " ");
        print(&format!("\r\x1b[K{}{shown}", paint(BLUE, PROMPT)));
    }

    /// Returns the draft once it is sent.
    pub fn edit(&mut self, key: Key) -> Option<String> {
        match key {
            Key::Typed(text) | Key::Pasted(text) => self.draft += &text,
            Key::Backspace => drop(self.draft.pop()),
            Key::Clear | Key::Interrupt => self.draft.clear(),
            Key::Enter => {
                return Some(std::mem::take(&mut self.draft)).filter(|draft| !draft.trim().is_empty());
            }
        }
        None
    }
}
