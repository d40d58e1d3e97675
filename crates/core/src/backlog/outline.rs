//! Finds the sections, the items and the boxes of a Markdown text, by their places in it.

use std::collections::HashMap;
use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag, TagEnd};

use super::{ALL, ITEM};
use crate::names;
use crate::plan::front_matter;

/// What a plan calls its steps.
const STEPS: [&str; 9] = ["phase", "step", "stage", "part", "task", "milestone", "story", "sprint", "chunk"];
const WORDS_IN_KEY: usize = 8;

pub(super) struct TickBox {
    /// Where the space or the `x` between its brackets is.
    pub at: usize,
    pub is_ticked: bool,
    /// Kiro puts a star after one that may be left undone.
    pub is_optional: bool,
}

#[derive(Clone)]
pub(super) struct Part {
    /// It stays the same when the part is marked as done, or moved.
    pub key: String,
    pub title: String,
    /// Where the words of its first line are.
    pub line: Range<usize>,
    pub range: Range<usize>,
    pub is_heading: bool,
    /// It has a number, and so a place in an order.
    pub is_numbered: bool,
}

#[derive(Default)]
pub(super) struct Outline {
    pub boxes: Vec<TickBox>,
    /// Each with its level.
    pub headings: Vec<(usize, Part)>,
    /// The items of the outermost lists, or only those with boxes if any has one.
    items: Vec<Part>,
}

fn first_line(text: &str, start: usize) -> Range<usize> {
    let line = text[start..].split(['\r', '\n']).next().unwrap_or_default();
    start + line.len() - line.trim_start().len()
        ..start + line.trim_end().len().max(line.len() - line.trim_start().len())
}

fn is_step(title: &str) -> bool {
    matches!(&names::words(title)[..], [noun, number, ..] if STEPS.contains(&noun.as_str()) && (number.len() == 1 || starts_with_digit(number)))
}

fn starts_with_digit(word: &str) -> bool {
    word.starts_with(|c: char| c.is_ascii_digit())
}

fn part(text: &str, line: Range<usize>, range: Range<usize>, is_heading: bool) -> Part {
    let title =
        text[line.clone()].replace("**", "").replace("~~", "").replace(['✅', '`'], "").trim().to_owned();
    let words = names::words(&title);
    // As "1.2 Export" and spec-kit's "T012 Export" have, and "404 page is blank" has not.
    let label = title.split(' ').next().unwrap_or_default().trim_start_matches('T');
    let is_label = starts_with_digit(label) && (label.contains(['.', ')']) || title.starts_with('T'));
    let key = words.iter().take(WORDS_IN_KEY).cloned().collect::<Vec<_>>().join("-");
    Part { key, is_numbered: is_step(&title) || is_label, title, line, range, is_heading }
}

impl Outline {
    pub fn read(text: &str) -> Self {
        let body = front_matter::split(text).1;
        let offset = text.len() - body.len();
        let mut outline = Self::default();
        let mut depth = 0;
        let mut boxed = Vec::new();
        let mut boxed_until = 0;
        for (event, range) in Parser::new(body).into_offset_iter() {
            let range = range.start + offset..range.end + offset;
            match event {
                Event::Start(Tag::Heading { level, .. }) if depth == 0 => {
                    let marks = text[range.clone()].len() - text[range.clone()].trim_start_matches('#').len();
                    let line = first_line(text, range.start + marks);
                    outline.headings.push((level as usize, part(text, line, range.start..text.len(), true)));
                }
                Event::Start(Tag::Item) => {
                    let bullet = text[range.clone()].split_whitespace().next().unwrap_or_default();
                    let line = first_line(
                        text,
                        range.start + text[range.clone()].find(bullet).unwrap_or(0) + bullet.len(),
                    );
                    let tick_box = tick_box(text, &line);
                    let skipped = tick_box.as_ref().map_or(0, |found| 3 + usize::from(found.is_optional));
                    let mut item = part(text, first_line(text, line.start + skipped), range.clone(), false);
                    item.is_numbered |= starts_with_digit(bullet);
                    if tick_box.is_some() && range.start >= boxed_until {
                        boxed_until = range.end;
                        boxed.push(item);
                    } else if depth == 0 {
                        outline.items.push(item);
                    }
                    outline.boxes.extend(tick_box);
                    depth += 1;
                }
                Event::End(TagEnd::Item) => depth -= 1,
                _ => {}
            }
        }
        if !boxed.is_empty() {
            outline.items = boxed;
        }
        outline.items.retain(|item| !item.key.is_empty());
        outline.end_sections();
        outline
    }

    /// A section ends at the next heading that is no deeper than its own.
    fn end_sections(&mut self) {
        let mut open: Vec<usize> = Vec::new();
        for index in 0..self.headings.len() {
            let (level, start) = (self.headings[index].0, self.headings[index].1.range.start);
            while let Some(earlier) = open.pop_if(|earlier| self.headings[*earlier].0 >= level) {
                self.headings[earlier].1.range.end = start;
            }
            open.push(index);
        }
    }

    pub fn boxes_in(&self, range: &Range<usize>) -> &[TickBox] {
        let place = |at: usize| self.boxes.partition_point(|found| found.at < at);
        &self.boxes[place(range.start)..place(range.end)]
    }

    pub fn items(&self) -> Vec<Part> {
        with_unique_keys(self.items.clone(), ITEM)
    }

    /// Its phases, or else its headings that have boxes or numbers, or else its items.
    pub fn sections(&self) -> Vec<Part> {
        let shallowest = |is_wanted: &dyn Fn(&Part) -> bool| {
            let at_level =
                |level| self.headings.iter().filter(move |(own, part)| *own == level && is_wanted(part));
            (1..=6)
                .map(|level| at_level(level).map(|(_, part)| part.clone()).collect::<Vec<_>>())
                .find(|parts| parts.len() > 1)
        };
        let with_boxes = || {
            let mut parts = shallowest(&|part| !self.boxes_in(&part.range).is_empty())?;
            let covered = parts[0].range.start..parts[parts.len() - 1].range.end;
            parts.extend(self.items.iter().filter(|item| !covered.contains(&item.range.start)).cloned());
            parts.sort_by_key(|part| part.range.start);
            Some(parts)
        };
        let phases = shallowest(&|part| is_step(&part.title)).map(|phases| self.with_later_work(phases));
        let numbered = || shallowest(&|part| part.is_numbered);
        with_unique_keys(
            phases.or_else(with_boxes).or_else(numbered).unwrap_or_else(|| self.items.clone()),
            "",
        )
    }

    /// Adds a heading such as "Final phase: Polish", which has no number.
    fn with_later_work(&self, mut phases: Vec<Part>) -> Vec<Part> {
        let end = phases.last().map_or(0, |last| last.range.end);
        let is_phase =
            |part: &&Part| names::words(&part.title).starts_with(&["final".into(), "phase".into()]);
        let last =
            self.headings.iter().map(|(_, part)| part).filter(|part| part.range.start >= end).find(is_phase);
        phases.extend(last.map(|last| Part { is_numbered: true, ..last.clone() }));
        phases
    }
}

fn tick_box(text: &str, line: &Range<usize>) -> Option<TickBox> {
    match &text.as_bytes()[line.clone()] {
        [b'[', mark @ (b' ' | b'x' | b'X' | b'-' | b'~' | b'/'), b']', rest @ ..]
            if !rest.starts_with(b"(") =>
        {
            Some(TickBox {
                at: line.start + 1,
                is_ticked: mark.eq_ignore_ascii_case(&b'x'),
                is_optional: rest.starts_with(b"* "),
            })
        }
        _ => None,
    }
}

fn with_unique_keys(mut parts: Vec<Part>, start: &str) -> Vec<Part> {
    let mut counts = HashMap::new();
    for part in &mut parts {
        let is_reserved = start.is_empty() && (part.key == ALL || part.key.starts_with(ITEM));
        let key = format!("{}{}", if is_reserved { "section-" } else { start }, part.key);
        let count = counts.entry(key.clone()).and_modify(|count| *count += 1).or_insert(1);
        part.key = if *count == 1 { key } else { format!("{key}--{count}") };
    }
    parts
}
