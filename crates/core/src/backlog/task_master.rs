//! Task Master's `tasks.json`: lists of tasks under tags, or one list from before it had tags.

use std::collections::HashMap;
use std::ops::Range;

use serde_json::Value;
use serde_json::value::RawValue;

use super::{ITEM, Item, Place, list, place, priority, sections, status, words};
use crate::{Split, text};

pub const USUAL_TAG: &str = "master";
const FIELDS: [(&str, &str); 3] =
    [("description", "Description"), ("details", "Details"), ("testStrategy", "Test strategy")];

fn tags(top: &Value) -> Vec<(&str, &Value)> {
    if top["tasks"].is_array() {
        return vec![(USUAL_TAG, &top["tasks"])];
    }
    let tagged = top.as_object().into_iter().flatten().filter(|(_, tag)| tag["tasks"].is_array());
    tagged.map(|(name, tag)| (name.as_str(), &tag["tasks"])).collect()
}

pub(super) fn is_it(top: &Value) -> bool {
    !tags(top).is_empty()
}

/// The tag that an item of this file, or a part that names a tag, is under.
pub fn tag_of(place: Place<'_>) -> Option<&str> {
    place.part?.trim_start_matches(ITEM).split('.').next()
}

pub(super) fn read(file: &str, top: &Value, split: Option<Split>) -> Result<Vec<Item>, String> {
    if split == Some(Split::None) {
        return Err("each of its tasks is a task, so `--split none` does not apply".into());
    }
    let mut items = Vec::new();
    for (tag, tasks) in tags(top) {
        let start = if split == Some(Split::Item) { format!("{ITEM}{tag}") } else { tag.into() };
        for task in list(tasks) {
            let number = words(&task["id"]);
            if number.is_empty() || words(&task["title"]).is_empty() {
                return Err(format!(
                    "a task under “{tag}” has no `id` or no `title`, as each of Task Master's has"
                ));
            }
            let mut whole = item(file, &start, &number, task, None);
            let subtasks: Vec<_> = list(&task["subtasks"]).collect();
            let part = |subtask: &&Value| {
                let mut part = item(
                    file,
                    &start,
                    &format!("{number}.{}", words(&subtask["id"])),
                    subtask,
                    Some(&number),
                );
                part.text +=
                    &format!("\nIt is one part of the task below. Do only that part.\n\n{}", whole.text);
                let status =
                    if whole.status == Default::default() { part.status } else { whole.status.clone() };
                Item { status, parent: Some(whole.id.clone()), priority: whole.priority, ..part }
            };
            let parts: Vec<_> = subtasks.iter().filter(|_| split == Some(Split::Item)).map(part).collect();
            for subtask in subtasks {
                let heading = format!("{} ({})", words(&subtask["title"]), words(&subtask["status"]));
                whole.text += &format!(
                    "\n## Subtask: {heading}\n{}",
                    sections(subtask, &FIELDS).replace("\n## ", "\n### ")
                );
            }
            items.push(whole);
            items.extend(parts);
        }
    }
    Ok(items)
}

fn item(file: &str, start: &str, number: &str, task: &Value, parent: Option<&str>) -> Item {
    // A subtask names another of the same task by its own number alone.
    let needed = |other: &Value| match (words(other), parent) {
        (other, Some(parent)) if !other.contains('.') => format!("{start}.{parent}.{other}"),
        (other, _) if start.starts_with(ITEM) => format!("{start}.{other}"),
        (other, _) => format!("{start}.{}", other.split('.').next().unwrap_or_default()),
    };
    let id = format!("{start}.{number}");
    let title = text::one_line(&format!("{number} {}", words(&task["title"])), 200);
    Item {
        place: place(file, &id),
        text: format!("# {title}\n{}", sections(task, &FIELDS)),
        status: status(&words(&task["status"])),
        after: list(&task["dependencies"]).map(needed).collect(),
        parent: None,
        tag: Some(start.trim_start_matches(ITEM).into()),
        priority: priority(&words(&task["priority"])),
        title,
        id,
    }
}

type Object<'a> = HashMap<String, &'a RawValue>;

fn object(raw: &str) -> Object<'_> {
    serde_json::from_str(raw).unwrap_or_default()
}

fn members<'a>(parent: &'a str, key: &str) -> Vec<&'a str> {
    let raw: Option<Vec<&RawValue>> =
        object(parent).get(key).and_then(|list| serde_json::from_str(list.get()).ok());
    raw.into_iter().flatten().map(RawValue::get).collect()
}

fn range(text: &str, inner: &str) -> Range<usize> {
    let start = inner.as_ptr() as usize - text.as_ptr() as usize;
    start..start + inner.len()
}

/// Where a task or a subtask is in the file's text.
pub(super) fn span(text: &str, part: &str) -> Option<Range<usize>> {
    let mut names = part.trim_start_matches(ITEM).split('.');
    let mut found = object(text).get(names.next()?).map_or(text, |tag| tag.get());
    for (number, key) in names.zip(["tasks", "subtasks"]) {
        let has_number = |task: &&str| {
            object(task)
                .get("id")
                .is_some_and(|id| id.get().trim_matches('"').trim_end_matches(".0") == number)
        };
        found = members(found, key).into_iter().find(has_number)?;
    }
    Some(range(text, found))
}

/// Sets the status of a task and of its open subtasks, as Task Master does, and changes no other byte.
pub(super) fn mark(task: &str) -> String {
    let statuses =
        members(task, "subtasks").into_iter().chain([task]).filter_map(|task| object(task).remove("status"));
    let open =
        statuses.map(RawValue::get).filter(|status| !["\"cancelled\"", "\"deferred\""].contains(status));
    let mut places: Vec<_> = open.map(|status| range(task, status)).collect();
    places.sort_by_key(|place| std::cmp::Reverse(place.start));
    let mut marked = task.to_owned();
    places.into_iter().for_each(|place| marked.replace_range(place, "\"done\""));
    marked
}
