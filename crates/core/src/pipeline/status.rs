//! The line in which a step says how it went. Its other words decide nothing.

/// What a step with no gate is asked for.
pub const REQUEST: &str = "End your summary with the line `STATUS: success`, or `STATUS: failure` if you could not do \
    this or if what you were asked to test does not pass.";

/// Whether the last `STATUS:` line says that the step succeeded. `None` if there is no such line.
pub fn succeeded(words: &str) -> Option<bool> {
    let words = crate::text::tail(words, 32_000).to_lowercase().replace(['*', '`', '#'], "");
    words.lines().rev().find_map(|line| {
        let value = line.trim_start_matches([' ', '\t', '-', '>']).strip_prefix("status:")?;
        match value.split(|c: char| !c.is_alphabetic()).find(|word| !word.is_empty())? {
            "success" | "succeeded" | "passed" => Some(true),
            "failure" | "failed" | "fail" => Some(false),
            _ => None,
        }
    })
}

#[cfg(test)]
mod tests {
    use super::succeeded;

    #[test]
    fn the_last_status_line_decides() {
        assert_eq!(succeeded("ok\n**STATUS: failure** - could not compile"), Some(false));
        assert_eq!(succeeded("STATUS: failure\nThe new test fails\r\n- Status: success.\r\n"), Some(true));
    }

    #[test]
    fn prose_is_no_verdict() {
        for words in [
            "The tests now fail.",
            "3 tests failed before I gave up.",
            "All tests pass.",
            "STATUS: mixed",
            super::REQUEST,
            "",
        ] {
            assert_eq!(succeeded(words), None, "{words}");
        }
    }
}
