//! Whether an agent's last words say that its step failed. An agent exits 0 whatever it found.

const FAILING: [&str; 8] =
    ["failed", "fail", "fails", "failing", "are failing", "is failing", "still fail", "did not pass"];
const SUBJECTS: [&str; 7] = ["test", "tests", "suite", "build", "check", "checks", "still"];
/// In the same sentence, these make it a story of what used to fail.
const MENDED: [&str; 9] =
    ["fixed", "now", "previously", "before", "earlier", "initially", "if", "expected", "longer"];

/// A `STATUS:` line decides. Without one, the last few lines are searched for a plain statement of failure.
pub fn failure(words: &str) -> bool {
    let words = crate::text::tail(words, 4000).to_lowercase().replace(['*', '`', '#'], "");
    let lines: Vec<_> = words.lines().map(str::trim).filter(|line| !line.is_empty()).collect();
    let status = lines.iter().rev().find_map(|line| {
        match line
            .strip_prefix("status:")?
            .split(|c: char| !c.is_alphabetic())
            .find(|word| !word.is_empty())?
        {
            "failure" | "failed" | "fail" => Some(true),
            "success" | "succeeded" | "passed" => Some(false),
            _ => None,
        }
    });
    // The last sentence that says either way counts.
    let sentences = lines.iter().rev().take(5).flat_map(|line| line.rsplit(['.', '!']));
    status.or_else(|| sentences.into_iter().find_map(reading)).unwrap_or(false)
}

fn reading(sentence: &str) -> Option<bool> {
    let words: Vec<_> =
        sentence.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty()).collect();
    if words.iter().any(|word| MENDED.contains(word)) {
        return Some(false);
    }
    let is_none = |word: &str| matches!(word, "0" | "no" | "zero");
    let fails_at = |at: usize| {
        let rest = words[at + 1..].join(" ") + " ";
        let is_subject = SUBJECTS.contains(&words[at]) || words[at].parse::<u32>().is_ok();
        is_subject
            && !words[at.saturating_sub(1)..=at].iter().any(|word| is_none(word))
            && FAILING.iter().any(|phrase| rest.starts_with(&format!("{phrase} ")))
            && words.get(at + 2) != Some(&"0")
    };
    match (0..words.len()).any(fails_at) {
        true => Some(true),
        false => {
            (words.contains(&"all") && words.iter().any(|word| word.starts_with("pass"))).then_some(false)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::failure;

    #[test]
    fn a_plain_statement_of_failure_counts() {
        for words in [
            "the tests failed",
            "STATUS: failure - could not compile",
            "Ran them. 3 passed, 2 failed.",
            "The build is failing",
            "ok\n**STATUS: failure**",
        ] {
            assert!(failure(words), "{words}");
        }
    }

    #[test]
    fn talk_of_failure_does_not() {
        for words in [
            "12 passed, 0 failed",
            "passed: 12, failed: 0",
            "No tests failed",
            "Fixed the two tests failing in CI",
            "The tests failed. I mended it. All tests pass.",
            "The new test fails\nSTATUS: success",
            "",
        ] {
            assert!(!failure(words), "{words}");
        }
    }
}
