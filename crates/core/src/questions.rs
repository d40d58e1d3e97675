//! Questions that agents ask the human, and how an answer is read.

use schemars::JsonSchema;
use serde::{Deserialize, Deserializer, Serialize};
use ts_rs::TS;

use crate::{Error, ErrorCode, Result, limits};

/// Each has a digit as its key.
const MOST_OPTIONS: usize = 9;
/// For one task.
pub const MOST_OPEN: usize = 50;

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Question {
    pub question: String,
    #[serde(default, deserialize_with = "choices")]
    pub options: Vec<Choice>,
    /// Several options may be chosen.
    #[serde(default, alias = "multiSelect")]
    pub multiple: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
pub struct Choice {
    pub label: String,
    #[serde(default)]
    pub description: String,
    #[serde(default)]
    pub recommended: bool,
}

/// An option may be given as its label alone.
pub fn choices<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<Choice>, D::Error> {
    let choice = |value| match value {
        serde_json::Value::String(label) => Ok(Choice { label, ..Choice::default() }),
        value => serde_json::from_value(value).map_err(serde::de::Error::custom),
    };
    Vec::deserialize(from)?.into_iter().map(choice).collect()
}

impl Question {
    pub fn check(&self) -> Result<()> {
        let options: usize =
            self.options.iter().map(|option| option.label.len() + option.description.len()).sum();
        limits::check_prompt("The question", self.question.len() + options)?;
        if self.options.len() > MOST_OPTIONS {
            return Err(Error::new(
                ErrorCode::LimitExceeded,
                "A question may have 9 options at most",
                "Offer fewer.",
            ));
        }
        if self.question.trim().is_empty() || self.options.iter().any(|option| option.label.trim().is_empty())
        {
            return Err(Error::invalid("A question or one of its options is empty", "Write it out."));
        }
        if !self.multiple && self.options.iter().filter(|option| option.recommended).count() > 1 {
            return Err(Error::invalid(
                "Two options are recommended, and only one can be chosen",
                "Recommend one, or set `multiple`.",
            ));
        }
        Ok(())
    }
}

/// Whether two questions are the same but for letter case and spacing.
pub fn is_same(left: &str, right: &str) -> bool {
    left.to_lowercase().split_whitespace().eq(right.to_lowercase().split_whitespace())
}

/// The option that `answer` names by its text or its number.
pub fn chosen(options: &[String], answer: &str) -> Option<usize> {
    let by_number = answer.trim().parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    let by_text = options.iter().position(|option| option.trim().eq_ignore_ascii_case(answer.trim()));
    by_text.or(by_number.filter(|index| *index < options.len()))
}

/// The answer in words: the options that it names, as `2` and `1,3` do, or else what was typed.
pub fn in_words(options: &[String], multiple: bool, answer: &str) -> String {
    if let Some(index) = chosen(options, answer) {
        return options[index].clone();
    }
    let parts = answer.split([',', ' ']).filter(|part| !part.is_empty());
    match parts.map(|part| chosen(options, part)).collect::<Option<Vec<_>>>().filter(|_| multiple) {
        Some(indexes) => several(indexes.into_iter().map(|index| options[index].as_str())),
        None => answer.to_owned(),
    }
}

pub fn several<'a>(labels: impl Iterator<Item = &'a str>) -> String {
    labels.collect::<Vec<_>>().join("; ")
}

/// One item of a list of what has been decided, for a prompt.
pub fn exchange(question: &str, answer: &str) -> String {
    let indented = |text: &str| text.trim().replace('\n', "\n  ");
    match question.is_empty() {
        true => format!("- {}\n", indented(answer)),
        false => format!("- {}\n  Answer: {}\n", indented(question), indented(answer)),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_answer_names_options_or_is_the_humans_own_words() {
        let options = ["CSV", "JSON lines", "2"].map(str::to_owned);
        for (multiple, typed, meant) in [
            (false, "1", "CSV"),
            (false, " json LINES ", "JSON lines"),
            (false, "2", "2"),
            (false, "1,3", "1,3"),
            (true, "1, 3", "CSV; 2"),
            (true, "1 and XML", "1 and XML"),
        ] {
            assert_eq!(in_words(&options, multiple, typed), meant);
        }
    }

    #[test]
    fn options_are_labels_or_objects() {
        let json =
            serde_json::json!({"question": "Which?", "options": ["A", {"label": "B", "recommended": true}]});
        let question: Question = serde_json::from_value(json).unwrap();
        assert_eq!(
            question.options.iter().map(|option| (&*option.label, option.recommended)).collect::<Vec<_>>(),
            [("A", false), ("B", true)]
        );
    }
}
