//! A Markdown file that is split: a `TODO.md`, a plan with phases, or the `tasks.md` of a spec.

use std::ops::Range;

use super::outline::{Outline, Part, TickBox};
use super::{ALL, Item, Place, place};
use crate::plan::{self, Status};
use crate::{Split, text};

/// Each part is given the rest of the file too, up to this much.
const LONGEST_CONTEXT: usize = 30_000;

pub(super) fn is_ticked(boxes: &[TickBox]) -> bool {
    boxes.iter().any(|found| found.is_ticked)
        && boxes.iter().all(|found| found.is_ticked || found.is_optional)
}

fn parts(outline: &Outline, split: Split) -> Vec<Part> {
    if split == Split::Item { outline.items() } else { outline.sections() }
}

pub fn read(file: &str, text: &str, split: Split) -> Result<Vec<Item>, String> {
    let outline = Outline::read(text);
    let parts = parts(&outline, split);
    if parts.is_empty() {
        return Err("it has no sections or list items to split it by".into());
    }
    let context = context(text, &parts);
    let mut items = Vec::new();
    // Parts that may run side by side make one wave, which waits for the wave before it.
    let mut earlier_wave = Vec::new();
    let mut wave = Vec::new();
    let mut was_parallel = false;
    let mut heading_now = "";
    for part in &parts {
        let above = &outline.headings
            [..outline.headings.partition_point(|(_, heading)| heading.range.start < part.range.start)];
        let heading = above
            .iter()
            .rev()
            .map(|(_, heading)| heading)
            .find(|heading| heading.range.contains(&part.range.start));
        let status = status(&outline, text, part, heading);
        let mut after = Vec::new();
        if part.is_numbered && status != Status::Done {
            let is_parallel = part.title.contains("[P]")
                || (part.is_heading && part.title.to_lowercase().contains("user story"));
            let title = heading.map_or("", |heading| &heading.title);
            if !(is_parallel && was_parallel && title == heading_now) {
                earlier_wave = std::mem::take(&mut wave);
            }
            was_parallel = is_parallel;
            heading_now = title;
            wave.push(part.key.clone());
            after = earlier_wave.clone();
        }
        let under = heading.map(|heading| format!(", under “{}”", heading.title)).unwrap_or_default();
        items.push(Item {
            place: place(file, &part.key),
            id: part.key.clone(),
            title: text::one_line(&part.title.replace("[P] ", ""), 200),
            text: format!(
                "{}\n\nThat is one part of {file}{under}. Do only that part. Other tasks do the rest, and Coppice marks each as done.\n{context}",
                text[part.range.clone()].trim()
            ),
            status,
            after,
            ..Item::default()
        });
    }
    Ok(items)
}

/// What the file says outside its parts.
fn context(text: &str, parts: &[Part]) -> String {
    let starts = parts.iter().map(|part| part.range.start).chain([text.len()]);
    let ends = [0].into_iter().chain(parts.iter().map(|part| part.range.end));
    let rest: String = ends.zip(starts).filter_map(|(from, to)| text.get(from..to)).collect();
    match rest.lines().any(|line| !line.trim().is_empty() && !line.starts_with('#')) {
        true => format!(
            "\nFor all of its parts, the file says:\n\n{}\n",
            text::ends(rest.trim(), LONGEST_CONTEXT)
        ),
        false => String::new(),
    }
}

fn status(outline: &Outline, text: &str, part: &Part, heading: Option<&Part>) -> Status {
    let boxes = outline.boxes_in(&part.range);
    let own_box = boxes.first().filter(|first| !part.is_heading && first.at < part.line.start);
    if own_box.is_some_and(|own| own.is_ticked)
        || is_ticked(boxes)
        || text[part.line.clone()].starts_with("~~")
    {
        return Status::Done;
    } else if own_box.is_some_and(|own| own.is_optional) {
        return Status::Deferred;
    }
    let stated = match part.is_heading {
        true => {
            plan::parse("", text[part.range.clone()].as_bytes()).map(|plan| plan.status).unwrap_or_default()
        }
        false => Status::Ready,
    };
    // As a list under "Done" or "Someday" has.
    let of_heading = [Some(part).filter(|part| part.is_heading), heading]
        .into_iter()
        .flatten()
        .find_map(|part| Status::of_folder(&part.title));
    if stated == Status::Ready { of_heading.unwrap_or_default() } else { stated }
}

fn find(text: &str, key: &str) -> Option<Part> {
    parts(&Outline::read(text), Place { file: "", part: Some(key) }.split())
        .into_iter()
        .find(|part| part.key == key)
}

pub(super) fn span(text: &str, key: &str) -> Option<Range<usize>> {
    if key == ALL { Some(0..text.len()) } else { find(text, key).map(|part| part.range) }
}

/// The whole text, with one part marked as done in the way that it already shows progress.
pub(super) fn mark(text: &str, key: &str) -> Option<String> {
    let range = span(text, key)?;
    let outline = Outline::read(text);
    let boxes = outline.boxes_in(&range);
    let mut marked = text.to_owned();
    // An optional item that was run by itself is ticked all the same.
    let is_own = |found: &TickBox| key != ALL && !text[range.start..found.at].contains('\n');
    for found in boxes.iter().filter(|found| !found.is_ticked && (!found.is_optional || is_own(found))) {
        marked.replace_range(found.at..found.at + 1, "x");
    }
    let Some(part) = find(text, key) else { return Some(marked) };
    if let Some(stated) = plan::mark_stated(&marked[range.clone()]).filter(|_| part.is_heading) {
        marked.replace_range(range, &stated);
    } else if boxes.is_empty() && status(&outline, text, &part, None) != Status::Done {
        let words = &text[part.line.clone()];
        marked.replace_range(
            part.line,
            &if part.is_heading { format!("{words} ✅") } else { format!("~~{words}~~") },
        );
    }
    Some(marked)
}
