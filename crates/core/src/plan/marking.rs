//! Marks a plan as done, in the way that its file already writes a status.
//!
//! A line that looks like a status may be an example, or be about one part of the plan. So each edit is kept only if
//! the plan then reads as done.

use std::ops::Range;

use super::front_matter::{self, key};
use super::status::KEYS;
use super::{Status, parse};
use crate::text::{self, NotText};

/// Each try reads the whole plan again.
const MOST_TRIES: usize = 20;
/// What may stand around a status without being a part of it.
const WRAPPING: [char; 9] = [' ', '\t', '*', '_', '`', '"', '\'', '\r', '\n'];

/// The file's encoding and line ends are kept.
pub fn mark_done(bytes: &[u8]) -> Result<Vec<u8>, NotText> {
    text::edit(bytes, |text| {
        let (front, body) = front_matter::split(text);
        let head = &text[..text.len() - body.len()];
        // Both are marked where both have a status, so that they do not disagree.
        let new_head = first_that_works(head, front_places(head));
        let new_body = first_that_works(body, body_places(body));
        let marked =
            format!("{}{}", new_head.as_deref().unwrap_or(head), new_body.as_deref().unwrap_or(body));
        if is_done(&marked) { marked } else { with_new_key(head, front, new_body.as_deref().unwrap_or(body)) }
    })
}

/// `None` unless the text has a status of its own to change.
pub(crate) fn mark_stated(text: &str) -> Option<String> {
    first_that_works(text, body_places(text))
}

fn is_done(text: &str) -> bool {
    parse("", text.as_bytes()).is_ok_and(|plan| plan.status == Status::Done)
}

fn first_that_works(text: &str, places: Vec<Range<usize>>) -> Option<String> {
    if is_done(text) {
        return None;
    }
    let edit = |place: Range<usize>| {
        let word = word_like(&text[place.clone()]);
        let space = if text[..place.start].ends_with(':') && place.is_empty() { " " } else { "" };
        format!("{}{space}{word}{}", &text[..place.start], &text[place.end..])
    };
    places.into_iter().take(MOST_TRIES).map(edit).find(|edited| is_done(edited))
}

/// The word for "done", in the letter case and the language of the status that it replaces.
fn word_like(old: &str) -> String {
    let letters: String = old.chars().filter(|c| c.is_alphabetic()).collect();
    let word = match letters.as_str() {
        "false" | "no" => "true",
        "未着手" | "進行中" => "完了",
        "进行中" | "待办" | "未开始" => "已完成",
        _ if letters.starts_with(char::is_uppercase) && !letters.contains(char::is_lowercase) => "DONE",
        _ if letters.starts_with(char::is_uppercase) => "Done",
        _ => "done",
    };
    let has_picture = old.starts_with(|c: char| !c.is_ascii() && !c.is_alphanumeric());
    if has_picture { format!("✅ {word}") } else { word.into() }
}

/// Where `part`, a slice of `text`, is without its wrapping.
fn place(text: &str, part: &str) -> Range<usize> {
    let inner = part.trim_start_matches(WRAPPING);
    let value = inner.trim_end_matches(WRAPPING);
    let start = part.as_ptr() as usize - text.as_ptr() as usize;
    let start = if value.is_empty() { start } else { start + part.len() - inner.len() };
    start..start + value.len()
}

fn front_places(head: &str) -> Vec<Range<usize>> {
    let value = |line| {
        let (name, value) = str::split_once(line, [':', '='])?;
        let name = key(name);
        let is_status = strsim::osa_distance(&name, "status") <= 1
            || ["state", "done", "complete", "completed", "implemented"].contains(&name.as_str());
        is_status.then(|| place(head, value.split(" #").next().unwrap_or(value)))
    };
    head.lines().filter_map(value).collect()
}

fn body_places(body: &str) -> Vec<Range<usize>> {
    let is_key = |name: &str| KEYS.contains(&key(name).as_str());
    let lines: Vec<_> = body.lines().filter(|line| !line.trim().is_empty()).collect();
    let mut places = Vec::new();
    for (index, line) in lines.iter().enumerate() {
        let cells: Vec<_> = line.split(['|', '·', '•']).collect();
        for (column, cell) in cells.iter().enumerate() {
            match cell.split_once([':', '：']) {
                Some((name, value)) if is_key(name) && !place(body, value).is_empty() => {
                    places.push(place(body, value))
                }
                _ if !is_key(cell) => {}
                // In a table, the value is below its header and the rule, or else beside its name.
                _ if cells.len() > 1 => {
                    let is_header = lines.get(index + 1).is_some_and(|rule| rule.contains("--"));
                    let below =
                        lines.get(index + 2).filter(|_| is_header).and_then(|row| row.split('|').nth(column));
                    let below = below.filter(|cell| !matches!(Status::read(cell), Status::Unclear(_)));
                    places.extend(below.or(cells.get(column + 1).copied()).map(|cell| place(body, cell)));
                }
                _ => places.extend(lines.get(index + 1).filter(|next| !next.starts_with('#')).map(|next| {
                    let value = next.trim_start_matches(['-', ' ']);
                    place(body, value.split_once(':').map_or(value, |(_, value)| value))
                })),
            }
        }
    }
    let title = lines.iter().find(|line| line.starts_with("# "));
    let label = title.and_then(|title| Some(title.split_once('[')?.1.split_once(']')?.0));
    places.extend(label.filter(|label| Status::read(label) == Status::Ready).map(|label| place(body, label)));
    places
}

/// For a plan that states no status.
fn with_new_key(head: &str, front: &str, body: &str) -> String {
    let end = if head.contains("\r\n") || body.contains("\r\n") { "\r\n" } else { "\n" };
    if head.is_empty() {
        return format!("---{end}status: done{end}---{end}{end}{body}");
    }
    let start = front.as_ptr() as usize - head.as_ptr() as usize;
    let (before, after) = (&head[..start], &head[start + front.len()..]);
    let is_status = |line: &&str| {
        line.split_once([':', '=']).is_some_and(|(name, _)| name.trim_end().eq_ignore_ascii_case("status"))
    };
    let others: String = front.split_inclusive('\n').filter(|line| !is_status(line)).collect();
    match front_matter::is_toml(front) {
        true => format!("{before}status = \"done\"{end}{others}{after}{body}"),
        false => format!("{before}{others}status: done{end}{after}{body}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_status_is_rewritten_where_and_as_the_file_has_it() {
        for (before, after) in [
            ("---\nStatus: open # soon\nx: 1\n---\n# A\n", "---\nStatus: done # soon\nx: 1\n---\n# A\n"),
            ("---\nstate: \"In Progress\"\n---\n# A\n", "---\nstate: \"Done\"\n---\n# A\n"),
            ("---\nstatus:\n---\n# A\n", "---\nstatus: done\n---\n# A\n"),
            ("---\ndone: false\n---\n# A\n", "---\ndone: true\n---\n# A\n"),
            ("+++\ntitle = \"A\"\nstatus = \"todo\"\n+++\n", "+++\ntitle = \"A\"\nstatus = \"done\"\n+++\n"),
            ("# A\n\n**Status:** 🚧 Planned\n", "# A\n\n**Status:** ✅ Done\n"),
            ("# A\r\n- **Status**: `TODO` | Size: 3\r\n", "# A\r\n- **Status**: `DONE` | Size: 3\r\n"),
            ("# A\n## Status\n\nProposed\n\n## Why\n", "# A\n## Status\n\nDone\n\n## Why\n"),
            ("# A\n## Status\n- Size: 3\n- Status: Ready\n", "# A\n## Status\n- Size: 3\n- Status: Done\n"),
            (
                "# A\n| Field | Value |\n|---|---|\n| Status | Todo |\n",
                "# A\n| Field | Value |\n|---|---|\n| Status | Done |\n",
            ),
            (
                "# A\n| Status | Size |\n|---|---|\n| Todo | 3 |\n",
                "# A\n| Status | Size |\n|---|---|\n| Done | 3 |\n",
            ),
            ("# [TODO] A\n", "# [DONE] A\n"),
            ("---\nstatus: todo\n---\n# A\nStatus: Todo\n", "---\nstatus: done\n---\n# A\nStatus: Done\n"),
            ("---\nid: a\n---\n# A\nStatus: Todo\n", "---\nid: a\n---\n# A\nStatus: Done\n"),
            ("# A\nStatus: Shipped\n", "# A\nStatus: Shipped\n"),
        ] {
            assert_eq!(String::from_utf8(mark_done(before.as_bytes()).unwrap()).unwrap(), after);
        }
    }

    #[test]
    fn an_example_or_a_parts_status_is_left_alone() {
        for body in ["# A\n```yaml\nstatus: todo\n```\n", "# A\n## One\nStatus: Todo\n## Two\nStatus: Todo\n"]
        {
            assert_eq!(
                mark_done(body.as_bytes()).unwrap(),
                format!("---\nstatus: done\n---\n\n{body}").as_bytes()
            );
        }
    }

    #[test]
    fn the_encoding_and_the_line_ends_are_kept() {
        assert_eq!(
            mark_done(b"\xEF\xBB\xBF# A\r\n").unwrap(),
            b"\xEF\xBB\xBF---\r\nstatus: done\r\n---\r\n\r\n# A\r\n"
        );
        assert_eq!(
            mark_done(b"---\nx: caf\xE9\n---\nbody").unwrap(),
            b"---\nx: caf\xE9\nstatus: done\n---\nbody"
        );
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
        assert_eq!(
            mark_done(&wide("\u{feff}# É\nStatus: new\n")).unwrap(),
            wide("\u{feff}# É\nStatus: done\n")
        );
    }
}
