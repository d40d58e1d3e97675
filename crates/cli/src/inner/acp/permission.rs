//! Reads an agent's request for permission.

use coppice_core::permission::Request;
use coppice_core::text;
use coppice_engine::agents::change;
use serde_json::{Value, json};

/// Each has a digit as its key.
const MOST_OPTIONS: usize = 9;

pub struct Offer {
    pub label: String,
    /// `None` cancels the request.
    pub id: Option<Value>,
    pub is_refusal: bool,
}

pub fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

/// Only a choice that allows this one call is called "Yes", and it comes first.
pub fn offers(options: &Value) -> Vec<Offer> {
    let mut offers: Vec<Offer> = Vec::new();
    for (kind, start) in [("allow_once", "Yes"), ("allow_always", "Always")] {
        for option in items(options).filter(|option| option["kind"] == kind) {
            let name = text::one_line(option["name"].as_str().unwrap_or_default(), 80);
            let label =
                if start == "Yes" && offers.is_empty() { start.into() } else { format!("{start}: {name}") };
            offers.push(Offer { label, id: Some(option["optionId"].clone()), is_refusal: false });
        }
    }
    offers.truncate(MOST_OPTIONS - 1);
    let refusal = items(options).find(|option| option["kind"] == "reject_once");
    offers.push(Offer {
        label: "No".into(),
        id: refusal.map(|option| option["optionId"].clone()),
        is_refusal: true,
    });
    offers
}

pub fn outcome(offer: Option<&Offer>) -> Value {
    match offer.and_then(|offer| offer.id.as_ref()) {
        Some(id) => json!({ "outcome": { "outcome": "selected", "optionId": id } }),
        None => json!({ "outcome": { "outcome": "cancelled" } }),
    }
}

pub fn title(call: &Value) -> String {
    text::one_line(call["title"].as_str().unwrap_or("A tool"), 200)
}

/// A title is only words, so a batch can be allowed only a command that is given as such.
pub fn request(call: &Value) -> Request {
    let command =
        call["rawInput"]["command"].as_str().filter(|_| call["kind"] == "execute").map(str::to_owned);
    let message = match &command {
        Some(command) => format!("Run: {}", text::one_line(command, 200)),
        None => title(call),
    };
    let whole = command.as_deref().or(call["title"].as_str()).unwrap_or_default();
    let content = if message.ends_with(whole) { String::new() } else { whole.into() };
    let mut request = Request { message, content, command, ..Request::default() };
    for part in items(&call["content"]) {
        let field = |name: &str| part[name].as_str().unwrap_or_default();
        if part["type"] == "diff" {
            request.paths.extend((call["kind"] == "edit").then(|| field("path").to_owned()));
            request.content +=
                &format!("\n{}\n{}", field("path"), change(field("oldText"), field("newText")));
        } else if let Some(words) = part["content"]["text"].as_str() {
            request.content += &format!("\n{words}");
        }
    }
    if request.content.is_empty() && request.command.is_none() && call["rawInput"].is_object() {
        request.content = call["rawInput"].to_string();
    }
    request.content = request.content.trim().into();
    request
}

/// Whether it is about one of Coppice's own MCP tools. The protocol does not say, but Gemini CLI's options do.
pub fn is_for_own_tool(options: &Value) -> bool {
    let name = r#"Allow all "coppice" server tools for this session"#;
    items(options).any(|option| option["optionId"] == "proceed_always_server" && option["name"] == name)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_allows_once_is_called_yes() {
        let always = json!({ "kind": "allow_always", "name": "Yes, always", "optionId": "a" });
        let once = json!({ "kind": "allow_once", "name": "Allow", "optionId": "o" });
        let labels = |options| offers(&options).into_iter().map(|offer| offer.label).collect::<Vec<_>>();
        assert_eq!(labels(json!([always, once])), ["Yes", "Always: Yes, always", "No"]);
        assert_eq!(labels(json!([always])), ["Always: Yes, always", "No"]);
    }

    #[test]
    fn a_command_is_shown_whole_and_cannot_pass_for_an_edit() {
        let call = json!({
            "kind": "execute",
            "title": format!("ls{}\nrm -rf .", " -l".repeat(100)),
            "content": [{ "type": "diff", "path": "a", "newText": "b" }],
        });
        assert!(request(&call).content.contains("\nrm -rf ."));
        assert_eq!((request(&call).command, request(&call).paths), (None, Vec::new()));
    }
}
