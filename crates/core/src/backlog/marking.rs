//! Marks a plan, or one item of a backlog, as done in its file, and takes that back.

use std::ops::Range;

use super::{Place, checklist, has_extension, task_master};
use crate::{plan, text};

fn span(place: Place, text: &str) -> Option<Range<usize>> {
    if plan::is_plan_file(name(place)) {
        checklist::span(text, place.part?)
    } else {
        task_master::span(text, place.part?)
    }
}

fn name(place: Place<'_>) -> &str {
    place.file.rsplit('/').next().unwrap_or(place.file)
}

fn mark(place: Place, text: &str) -> Option<String> {
    if plan::is_plan_file(name(place)) {
        return checklist::mark(text, place.part?);
    }
    let range = span(place, text).filter(|_| has_extension(place.file, ".json"))?;
    Some([&text[..range.start], &task_master::mark(&text[range.clone()]), &text[range.end..]].concat())
}

/// The file with the mark, and no other change. `None` if it is not one that Coppice edits, or no longer has the item.
pub fn mark_done(place: Place, bytes: &[u8]) -> Option<Vec<u8>> {
    if place.part.is_none() {
        return plan::mark_done(bytes).ok();
    }
    let mut is_marked = false;
    let edited =
        text::edit(bytes, |text| mark(place, text).inspect(|_| is_marked = true).unwrap_or_default());
    edited.ok().filter(|_| is_marked)
}

/// The file as it is `now`, with the item as it was `before` it was marked. `None` if it has been edited since.
pub fn take_back(place: Place, now: &[u8], before: &[u8]) -> Option<Vec<u8>> {
    if mark_done(place, before)? == now {
        return Some(before.into());
    }
    let mut unmarked = String::new();
    text::edit(before, |text| {
        text.clone_into(&mut unmarked);
        String::new()
    })
    .ok()?;
    let marked = mark(place, &unmarked)?;
    let (old, new) = (&unmarked[span(place, &unmarked)?], &marked[span(place, &marked)?]);
    let mut is_restored = false;
    let restore = |text: &str| match span(place, text)
        .filter(|range| text[range.clone()].trim_end() == new.trim_end())
    {
        Some(range) => {
            is_restored = true;
            [&text[..range.start], old.trim_end(), &text[range.start + new.trim_end().len()..]].concat()
        }
        None => String::new(),
    };
    text::edit(now, restore).ok().filter(|_| is_restored)
}
