//! What a plan says that it depends on.

use super::front_matter::FrontMatter;
use super::outline::Outline;

#[derive(Debug, Clone, PartialEq)]
pub struct Dependency {
    pub text: String,
    pub kind: Kind,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Kind {
    /// From `after`, which is Coppice's own key. It may name a task too, and must name something.
    After,
    /// It is meant as a plan's name.
    Plan,
    /// It may as well be a library, or a sentence.
    Unsure,
    /// It is an id that its backlog does not have.
    Absent,
}

const PLAN_KEYS: [&str; 4] = ["dependson", "depends", "blockedby", "dependsupon"];
const OTHER_KEYS: [&str; 6] =
    ["dependencies", "dependency", "deps", "requires", "prerequisites", "prerequisite"];
/// Words that come before a plan's number.
const NOUNS: [&str; 9] = ["plan", "plans", "task", "tasks", "phase", "phases", "step", "story", "spec"];

pub(super) fn is_key(key: &str) -> bool {
    key == "after" || PLAN_KEYS.contains(&key) || OTHER_KEYS.contains(&key)
}

pub(super) fn read(front: &FrontMatter, outline: &Outline) -> Vec<Dependency> {
    let mut found: Vec<_> =
        front.list("after").into_iter().map(|text| Dependency { text, kind: Kind::After }).collect();
    for key in PLAN_KEYS.iter().chain(&OTHER_KEYS) {
        for text in front.list(key).into_iter().filter(|text| !is_nothing(text)) {
            let is_plan = PLAN_KEYS.contains(key) || is_reference(&text);
            found.push(Dependency { text, kind: if is_plan { Kind::Plan } else { Kind::Unsure } });
        }
    }
    for (line, value) in outline.fields(&[&PLAN_KEYS[..], &OTHER_KEYS].concat()) {
        if line.is_in_header && !is_nothing(&value) && !is_about_others(&value) {
            for text in pieces(&value) {
                let kind = if is_reference(&text) && !line.is_doubtful { Kind::Plan } else { Kind::Unsure };
                found.push(Dependency { text, kind });
            }
        }
    }
    found.dedup_by(|later, earlier| later.text == earlier.text);
    found
}

fn is_nothing(text: &str) -> bool {
    let lower = text.to_lowercase();
    let first = lower.split(|c: char| !c.is_alphanumeric() && c != '/').find(|word| !word.is_empty());
    first.is_none_or(|word| ["none", "nothing", "n/a", "na", "no", "nil", "tbd"].contains(&word))
}

/// A section on dependencies often lists what waits for this plan too.
fn is_about_others(text: &str) -> bool {
    let label = text.split_once(':').map(|(label, _)| super::front_matter::key(label));
    label.is_some_and(|label| {
        label.starts_with(char::is_alphabetic) && !NOUNS.iter().any(|noun| label.starts_with(noun))
    }) || ["blocks", "unblocks", "enables"].iter().any(|word| text.to_lowercase().starts_with(word))
}

/// "1.2 (the schema, at last) and 1.3" is "1.2" and "1.3".
fn pieces(sentence: &str) -> Vec<String> {
    let mut depth = 0_u32;
    let mut outside = String::new();
    for c in sentence.chars() {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ if depth == 0 => outside.push(c),
            _ => {}
        }
    }
    let listed = outside.replace(" and ", ",").replace(" & ", ",").replace(" + ", ",");
    let pieces = listed.split([',', ';']).map(|piece| piece.trim().trim_end_matches('.').trim());
    pieces.filter(|piece| !piece.is_empty()).flat_map(expand_range).collect()
}

/// "1.2–1.4" is three plans.
fn expand_range(piece: &str) -> Vec<String> {
    let range = || {
        let plain = without_noun(piece).replace(" to ", "–").replace(" through ", "–");
        let (from, to) = plain.split_once('–').or(plain.split_once('-').filter(|_| plain.contains('.')))?;
        let parts = |end: &str| {
            let (group, number) = end.trim().rsplit_once('.').unwrap_or(("", end.trim()));
            Some((group.to_owned(), number.parse::<u32>().ok()?))
        };
        let (group, first) = parts(from)?;
        let (same, last) = parts(to)?;
        let name = |number| format!("{group}.{number}").trim_start_matches('.').to_owned();
        (group == same && first < last && last - first < 100).then(|| (first..=last).map(name).collect())
    };
    range().unwrap_or_else(|| vec![piece.to_owned()])
}

fn without_noun(text: &str) -> &str {
    let rest = text.split_once(' ').filter(|(noun, _)| NOUNS.contains(&noun.to_lowercase().as_str()));
    rest.map_or(text, |(_, rest)| rest).trim_start_matches(['#', ' '])
}

fn first_word(text: &str) -> &str {
    text.split_whitespace().next().unwrap_or_default().trim_end_matches([':', '.'])
}

fn is_reference(text: &str) -> bool {
    let word = first_word(without_noun(text));
    let is_number = word.starts_with(|c: char| c.is_ascii_digit())
        && word.chars().all(|c| c.is_ascii_digit() || ".-".contains(c));
    is_number || super::is_plan_file(word)
}

impl Dependency {
    /// The names that it may stand for, the most exact first.
    pub fn names(&self) -> Vec<&str> {
        let text = self.text.trim_matches(['[', ']']);
        let file =
            text.split_whitespace().find(|word| super::is_plan_file(word.rsplit('/').next().unwrap_or(word)));
        let file = file.and_then(|path| path.rsplit('/').next());
        let short =
            Some(first_word(without_noun(text))).filter(|word| word.contains(|c: char| c.is_ascii_digit()));
        match self.kind {
            Kind::Absent => Vec::new(),
            Kind::After => vec![text],
            _ if super::place::Place::of(text).part.is_some() => vec![text],
            _ => [Some(text), file, Some(without_noun(text)), short].into_iter().flatten().collect(),
        }
    }
}
