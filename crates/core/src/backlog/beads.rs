//! beads' `issues.jsonl`. It is an export of the tool's own database, so Coppice never edits it.

use std::collections::HashMap;

use serde_json::Value;

use super::{Item, list, place, sections, status, title, words};
use crate::plan::Status;

const FIELDS: [(&str, &str); 4] = [
    ("description", "Description"),
    ("design", "Design"),
    ("acceptance_criteria", "Acceptance criteria"),
    ("notes", "Notes"),
];

pub(super) fn is_issue(value: &Value) -> bool {
    value["id"].is_string() && value["status"].is_string()
}

pub(super) fn read(file: &str, values: &[Value]) -> Vec<Item> {
    let mut items: Vec<Item> = Vec::new();
    let mut places = HashMap::new();
    // After a merge an issue may be there twice, and the later line counts.
    for item in values.iter().filter(|value| is_issue(value)).map(|issue| item(file, issue)) {
        match *places.entry(item.id.clone()).or_insert(items.len()) {
            known if known < items.len() => items[known] = item,
            _ => items.push(item),
        }
    }
    items
}

fn item(file: &str, issue: &Value) -> Item {
    let id = words(&issue["id"]);
    let linked = |kind: &'static str| {
        list(&issue["dependencies"])
            .filter(move |link| link["type"] == kind)
            .map(|link| words(&link["depends_on_id"]))
    };
    let title = title(&id, &words(&issue["title"]));
    Item {
        place: place(file, &id),
        text: format!("# {title}\n{}", sections(issue, &FIELDS)),
        status: match words(&issue["status"]).as_str() {
            "tombstone" => Status::Cancelled,
            other => status(other),
        },
        after: linked("blocks").collect(),
        parent: linked("parent-child").next(),
        tag: None,
        priority: words(&issue["priority"]).parse().ok(),
        title,
        id,
    }
}
