//! Follows a commented line from one version of a file to another.

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Anchor {
    pub line: u32,
    /// The line itself is gone, and this is what replaced it.
    pub has_changed: bool,
}

/// Where `line` of `old`, which read `quote`, belongs in `new`. `hunks` is the unified diff of the two.
pub fn follow(old: &str, new: &str, hunks: &str, line: u32, quote: &str) -> Anchor {
    if line == 0 {
        return Anchor { line, has_changed: false };
    }
    let is_quoted = |text: &str| text.trim() == quote.trim();
    // A comment on a removed line of a second look names a version other than `old`.
    let is_in_old = quote.is_empty() || old.lines().nth(line as usize - 1).is_some_and(is_quoted);
    let found = if is_in_old { through(hunks, line, quote) } else { Anchor { line, has_changed: true } };
    if !found.has_changed {
        return found;
    }
    // It may only have been moved or indented. A line such as `}` is everywhere, and proves nothing.
    let copies: Vec<_> = new.lines().zip(1..).filter(|(text, _)| is_quoted(text)).collect();
    let had_others = old.lines().filter(|text| is_quoted(text)).count() > 1;
    match copies[..] {
        [(_, line)] if !had_others => Anchor { line, has_changed: false },
        _ => Anchor { line: found.line.min(new.lines().count() as u32), has_changed: true },
    }
}

fn through(hunks: &str, wanted: u32, quote: &str) -> Anchor {
    // The numbers of the next line on each side, and of the first new line of the change that is being read.
    let mut old = 1;
    let mut new = 1;
    let mut change_starts = 1;
    let mut lines = hunks.lines();
    while let Some(text) = lines.next() {
        match text.as_bytes().first() {
            Some(b'@') => {
                let start = text.trim_start_matches("@@ -").split([',', ' ']).next();
                let start = start.and_then(|start| start.parse().ok()).unwrap_or(old).max(old);
                if start > wanted {
                    break;
                }
                new += start - old;
                old = start;
                change_starts = new;
            }
            Some(b'-') if old == wanted => {
                return Anchor { line: change_starts + most_like(quote, lines), has_changed: true };
            }
            Some(b'-') => old += 1,
            Some(b'+') => new += 1,
            Some(b'\\') => {}
            _ if old == wanted => break,
            _ => {
                old += 1;
                new += 1;
                change_starts = new;
            }
        }
    }
    Anchor { line: new + (wanted - old), has_changed: false }
}

/// Which of the lines that the rest of a change adds is most like `quote`. It is the first, if none is much like it.
fn most_like<'a>(quote: &str, rest: impl Iterator<Item = &'a str>) -> u32 {
    let added =
        rest.take_while(|text| text.starts_with(['-', '+', '\\'])).filter_map(|text| text.strip_prefix('+'));
    let mut best = (0.5, 0);
    for (text, place) in added.zip(0..) {
        let likeness = strsim::sorensen_dice(text, quote);
        if likeness > best.0 {
            best = (likeness, place);
        }
    }
    best.1
}

#[cfg(test)]
mod tests {
    use super::*;

    const OLD: &str = "a\nb\nc\n}\nd\n}\n";

    #[test]
    fn of_several_new_lines_it_takes_the_one_most_like_its_own() {
        let hunks = "@@ -1 +1,2 @@\n-let loud = true;\n+// How we greet.\n+let loud = false;\n";
        let found = follow(
            "let loud = true;\n",
            "// How we greet.\nlet loud = false;\n",
            hunks,
            1,
            "let loud = true;",
        );
        assert_eq!(found, Anchor { line: 2, has_changed: true });
    }

    #[test]
    fn a_comment_follows_its_line_or_stays_beside_what_replaced_it() {
        for (new, hunks, line, quote, expected) in [
            (OLD, "", 3, "c", (3, false)),
            ("x\ny\na\nb\nc\n}\nd\n}\n", "@@ -1,2 +1,4 @@\n+x\n+y\n a\n b\n", 5, "d", (7, false)),
            ("a\nb\nc\n}\nd\nx\n}\n", "@@ -5,2 +5,3 @@\n d\n+x\n }\n", 2, "b", (2, false)),
            ("x\na\nB\nC\n}\nd\n}\n", "@@ -1,4 +1,5 @@\n+x\n a\n-b\n-c\n+B\n+C\n }\n", 3, "c", (3, true)),
            ("a\nc\n}\nd\n  b\n}\n", "@@ -1,6 +1,6 @@\n a\n-b\n c\n }\n d\n+  b\n }\n", 2, "b", (5, false)),
            ("a\nb\nc\n}\n", "@@ -4,3 +4 @@\n }\n-d\n-}\n", 6, "}", (4, true)),
            (OLD, "", 1, "d", (5, false)),
            (OLD, "", 90, "gone", (6, true)),
            ("", "@@ -1,6 +0,0 @@\n-a\n-b\n-c\n-}\n-d\n-}\n", 2, "b", (0, true)),
            ("x\n", "@@ -1,6 +1 @@\n-a\n", 0, "", (0, false)),
        ] {
            let found = follow(OLD, new, hunks, line, quote);
            assert_eq!((found.line, found.has_changed), expected, "{quote} in {new:?}");
        }
    }
}
