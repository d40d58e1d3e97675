//! Reads a Markdown plan: its title, and the few front matter keys that Coppice knows.
//!
//! Front matter is read loosely, because people write it by hand and most of it is not
//! meant for Coppice: keys in any case, unknown keys ignored, lists in any of YAML's forms.

use std::cmp::Ordering;

use crate::text;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Plan {
    pub title: String,
    /// The whole file, decoded.
    pub text: String,
    pub after: Vec<String>,
    pub agent: Option<String>,
    pub model: Option<String>,
    pub writes: Vec<String>,
    pub resources: Vec<String>,
    pub needs_human: bool,
    /// The front matter says `status: done`.
    pub done: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, thiserror::Error)]
pub enum NotAPlan {
    #[error("the file is empty")]
    Empty,
    #[error("the file is binary, not text")]
    Binary,
}

pub fn is_plan_file(name: &str) -> bool {
    let name = name.to_lowercase();
    !name.starts_with('.') && (name.ends_with(".md") || name.ends_with(".markdown"))
}

/// Natural order: 1.9 before 1.10, whatever the letter case.
pub fn order(left: &str, right: &str) -> Ordering {
    alphanumeric_sort::compare_str(left.to_lowercase(), right.to_lowercase()).then_with(|| left.cmp(right))
}

/// `stem` is the file's name without its extension: the title of a plan that has no heading.
pub fn parse(stem: &str, bytes: &[u8]) -> Result<Plan, NotAPlan> {
    let text = text::decode(bytes).ok_or(NotAPlan::Binary)?;
    let (front, body) = split_front_matter(&text);
    if text.trim().is_empty() {
        return Err(NotAPlan::Empty);
    }
    let title = scalar(front, "title").or_else(|| heading(body)).unwrap_or_else(|| stem.to_owned());
    Ok(Plan {
        title: text::one_line(&title, 200),
        after: list(front, "after"),
        agent: scalar(front, "agent"),
        model: scalar(front, "model"),
        writes: list(front, "writes"),
        resources: list(front, "resources"),
        needs_human: scalar(front, "needs_human")
            .is_some_and(|flag| matches!(&*flag.to_lowercase(), "true" | "yes")),
        done: scalar(front, "status").is_some_and(|status| status.eq_ignore_ascii_case("done")),
        text,
    })
}

/// The file with `status: done` in its front matter. Its encoding and line ends are kept.
pub fn mark_done(bytes: &[u8]) -> Vec<u8> {
    text::edit(bytes, |text| {
        let end = if text.contains("\r\n") { "\r\n" } else { "\n" };
        let (front, body) = split_front_matter(text);
        if body.len() == text.len() {
            return format!("---{end}status: done{end}---{end}{text}");
        }
        let (before, after) =
            text.split_at(text.len() - text.trim_start().split_once('\n').map_or(0, |(_, rest)| rest.len()));
        let is_status = |line: &&str| {
            line.split_once(':').is_some_and(|(key, _)| key.trim_end().eq_ignore_ascii_case("status"))
        };
        let others: String = front.split_inclusive('\n').filter(|line| !is_status(line)).collect();
        format!("{before}{others}status: done{end}{}", &after[front.len()..])
    })
}

fn split_front_matter(text: &str) -> (&str, &str) {
    let fenced = || {
        let (first, rest) = text.trim_start().split_once('\n')?;
        (first.trim_end() == "---").then_some(())?;
        let mut at = 0;
        for line in rest.split_inclusive('\n') {
            if matches!(line.trim_end(), "---" | "...") {
                return Some((&rest[..at], &rest[at + line.len()..]));
            }
            at += line.len();
        }
        None
    };
    fenced().unwrap_or(("", text))
}

/// The text after `key:`, and the lines that follow it.
fn entry<'a>(front: &'a str, key: &str) -> Option<(&'a str, std::str::Lines<'a>)> {
    let indent = |line: &str| line.len() - line.trim_start().len();
    let top = front.lines().filter(|line| !line.trim().is_empty()).map(indent).min()?;
    let mut lines = front.lines();
    let value = lines.find_map(|line| {
        let (name, value) = line.split_once(':')?;
        (indent(line) == top && name.trim().eq_ignore_ascii_case(key)).then_some(value.trim())
    })?;
    Some((value, lines))
}

fn bare(value: &str) -> Option<String> {
    let value = value.trim();
    let quoted = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')]
        .iter()
        .find_map(|(open, close)| Some(value.strip_prefix(*open)?.rsplit_once(*close)?.0));
    let value = quoted.unwrap_or_else(|| uncommented(value));
    (!matches!(value, "" | "~" | "null")).then(|| value.to_owned())
}

fn uncommented(value: &str) -> &str {
    value.split(" # ").next().unwrap_or(value).trim()
}

fn scalar(front: &str, key: &str) -> Option<String> {
    bare(entry(front, key)?.0)
}

fn list(front: &str, key: &str) -> Vec<String> {
    let Some((value, following)) = entry(front, key) else { return Vec::new() };
    if value.is_empty() {
        let items = following.map(str::trim).filter(|line| !line.is_empty());
        return items.map_while(|line| line.strip_prefix('-')).filter_map(bare).collect();
    }
    let mut value = uncommented(value).to_owned();
    if value.starts_with('[') && !value.contains(']') {
        value.extend(following);
    }
    let inner = value.strip_prefix('[').and_then(|rest| rest.split(']').next()).unwrap_or(&value);
    inner.split(',').filter_map(bare).collect()
}

fn heading(body: &str) -> Option<String> {
    let mut in_code = false;
    let mut lines = body.lines().map(str::trim).peekable();
    while let Some(line) = lines.next() {
        in_code ^= line.starts_with("```") || line.starts_with("~~~");
        let underlined = lines.peek().is_some_and(|next| next.len() > 1 && next.chars().all(|c| c == '='));
        let title = line.strip_prefix("# ").map(|title| title.trim_end_matches(" #").trim());
        match title.or(underlined.then_some(line)) {
            Some(title) if !in_code && !title.is_empty() => return Some(title.to_owned()),
            _ => {}
        }
    }
    // With no top-level heading, a lesser one is the title only if the plan opens with it.
    let first = body.trim_start().lines().next()?.strip_prefix('#')?.trim_start_matches('#').trim();
    (!first.is_empty()).then(|| first.to_owned())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(text: &str) -> Plan {
        parse("1.2-file", text.as_bytes()).unwrap()
    }

    #[test]
    fn plans_sort_as_people_number_them() {
        let mut names = ["1.10-b.md", "10-a.md", "1.9-z.md", "2-a.md", "B.md", "a.md"];
        names.sort_by(|left, right| order(left, right));
        assert_eq!(names, ["1.9-z.md", "1.10-b.md", "2-a.md", "10-a.md", "a.md", "B.md"]);
    }

    #[test]
    fn the_title_comes_from_front_matter_then_a_heading_then_the_name() {
        assert_eq!(read("---\nTitle: \"A: b\"\n---\n# Other").title, "A: b");
        assert_eq!(read("```sh\n# comment\n```\n# Real\n").title, "Real");
        assert_eq!(read("Underlined\n====\n").title, "Underlined");
        assert_eq!(read("## Small\ntext").title, "Small");
        assert_eq!(read("text\n## Steps").title, "1.2-file");
    }

    #[test]
    fn lists_are_read_in_every_form() {
        for front in [
            "after: [1.9, '1.10']",
            "After : 1.9, 1.10 # why",
            "after:\n  - 1.9\n  - \"1.10\"\nx: y",
            "after: [\n  1.9,\n  1.10\n]",
        ] {
            assert_eq!(read(&format!("\n--- \n{front}\n---\nbody")).after, ["1.9", "1.10"], "{front}");
        }
        assert!(read("---\nmeta:\n  after: x\n---\nbody").after.is_empty());
    }

    #[test]
    fn marking_done_changes_nothing_else() {
        assert_eq!(mark_done(b"\xEF\xBB\xBF# A\r\n"), b"\xEF\xBB\xBF---\r\nstatus: done\r\n---\r\n# A\r\n");
        assert_eq!(
            mark_done(b"---\nStatus: open\nx: \xE9\n---\nbody"),
            b"---\nx: \xE9\nstatus: done\n---\nbody"
        );
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        assert_eq!(mark_done(&wide("\u{feff}# É\n")), wide("\u{feff}---\nstatus: done\n---\n# É\n"));
    }

    #[test]
    fn empty_and_binary_files_are_not_plans() {
        assert_eq!(parse("a", b"\xEF\xBB\xBF \r\n"), Err(NotAPlan::Empty));
        assert_eq!(parse("a", b"PK\x03\x04\0\0\0\0\x08\x01\x02"), Err(NotAPlan::Binary));
    }
}
