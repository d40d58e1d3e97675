//! GitHub's and GitLab's issues, as their APIs and their command-line tools print them.

use serde_json::Value;

use super::{Item, list, place, priority, quoted, words};
use crate::plan::Status;
use crate::text;

/// What opens a source of plans that is a search of the project's issues.
pub const SEARCH: &str = "issues:";

pub(super) fn is_issue(value: &Value) -> bool {
    value["title"].is_string() && (value["number"].is_number() || value["iid"].is_number())
}

/// Whether a plan's place is the address of an issue.
pub fn is_address(place: &str) -> bool {
    let Some((start, number)) = place.rsplit_once('/') else { return false };
    let is_web = start.starts_with("https://") || start.starts_with("http://");
    is_web && (start.ends_with("/issues") || start.ends_with("/work_items")) && number.parse::<u64>().is_ok()
}

/// `source` names those that come without their address.
pub fn read(source: &str, values: &[Value]) -> Vec<Item> {
    // GitHub's API lists pull requests among the issues.
    let issues = values.iter().filter(|value| is_issue(value) && value["pull_request"].is_null());
    issues.map(|issue| item(source, issue)).collect()
}

fn item(source: &str, issue: &Value) -> Item {
    let first = |keys: &[&str]| {
        keys.iter().map(|key| words(&issue[key])).find(|text| !text.is_empty()).unwrap_or_default()
    };
    let number = first(&["iid", "number"]);
    let address = Some(first(&["html_url", "web_url", "url"])).filter(|address| is_address(address));
    let title = first(&["title"]);
    let body = first(&["body", "description"]);
    let label_priority = |label: &Value| {
        let name = words(label.get("name").unwrap_or(label)).to_lowercase();
        priority(name.trim_start_matches("priority").trim_start_matches([':', '/', '-', ' ']))
    };
    Item {
        place: address.unwrap_or_else(|| place(source, &number)),
        text: quoted(&format!("issue #{number}"), &format!("# {title}\n\n{body}")),
        title: text::one_line(&title, 200),
        status: if first(&["state"]).eq_ignore_ascii_case("closed") { Status::Done } else { Status::Ready },
        after: blockers(&body),
        parent: None,
        tag: None,
        priority: list(&issue["labels"]).filter_map(label_priority).min(),
        id: format!("#{number}"),
    }
}

/// The issues in lines such as "Depends on #3 and #4".
fn blockers(body: &str) -> Vec<String> {
    let mut found = Vec::new();
    for line in body.lines().map(|line| line.trim_start_matches(['-', '*', '_', ' ']).to_lowercase()) {
        if line.starts_with("depends on") || line.starts_with("blocked by") {
            let words = line.split([' ', ',', ':']).map(|word| word.trim_end_matches('.'));
            let is_number =
                |word: &&str| word.strip_prefix('#').is_some_and(|number| number.parse::<u64>().is_ok());
            found.extend(words.filter(is_number).map(str::to_owned));
        }
    }
    found
}
