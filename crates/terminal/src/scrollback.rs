//! The lines that have left the screen, kept as the bytes that would draw them.
//!
//! A grid takes 24 bytes for every cell, blank or not, which is 3 MB for 1,000 lines. These take about
//! as much as their text, and wrap afresh at whatever width they are next drawn.

const MOST_LINES: usize = 10_000;
const MOST_BYTES: usize = 1024 * 1024;

#[derive(Default)]
pub struct Scrollback {
    /// Each line starts with the default pen. The last may be unfinished, and go on on the screen.
    drawing: String,
}

impl Scrollback {
    pub fn append(&mut self, drawing: &str) {
        self.drawing += drawing;
        let ends = memchr::memrchr_iter(b'\n', self.drawing.as_bytes());
        let mut ends = ends.enumerate().map(|(lines, at)| (lines, self.drawing.len() - at - 1));
        let mut kept = 0;
        let is_cut = ends.any(|(lines, bytes)| {
            kept = if bytes <= MOST_BYTES { bytes } else { kept };
            lines >= MOST_LINES || bytes > MOST_BYTES
        });
        if is_cut || self.drawing.len() > MOST_BYTES {
            self.drawing.drain(..self.drawing.len() - kept);
        }
        self.drawing.shrink_to_fit();
    }

    pub fn clear(&mut self) {
        *self = Self::default();
    }

    /// Ends at the start of a line, whatever the width has become.
    pub fn drawing(&self) -> String {
        let is_open = !self.drawing.is_empty() && !self.drawing.ends_with('\n');
        format!("{}{}", self.drawing, if is_open { "\r\n" } else { "" })
    }

    pub fn text(&self) -> String {
        anstream::adapter::strip_str(&self.drawing).to_string()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_whole_lines_are_kept() {
        let mut scrollback = Scrollback::default();
        scrollback.append(&(0..12_000).map(|number| format!("{number}\r\n")).collect::<String>());
        assert_eq!(
            (scrollback.text().lines().count(), scrollback.text().lines().next()),
            (10_000, Some("2000"))
        );
        scrollback.append(&("x".repeat(2 * MOST_BYTES) + "\r\nlast\r\n"));
        assert_eq!(scrollback.drawing(), "last\r\n");
    }
}
