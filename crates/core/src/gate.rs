//! What decides whether a result passes, and how a judge's words are read.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::{Error, Grade, Result, json, text};

const INCLUDE_DEPTH: usize = 3;

/// Each part that is given must pass.
#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS, JsonSchema)]
#[serde(deny_unknown_fields)]
#[ts(optional_fields)]
pub struct Gate {
    /// A check's name, from `catalog`.
    pub check: Option<String>,
    /// A JSON Schema for the result.
    #[schemars(with = "Option<serde_json::Map<String, Value>>")]
    #[ts(optional, type = "unknown")]
    pub schema: Option<Value>,
    /// A type's name: prose criteria that another agent judges.
    #[serde(rename = "type")]
    pub type_name: Option<String>,
    /// Or the criteria themselves.
    pub criteria: Option<String>,
    /// The judge.
    pub agent: Option<String>,
    #[schemars(skip)]
    pub model: Option<String>,
}

impl Gate {
    /// What is added to a worker's prompt.
    pub fn notice(&self) -> String {
        let judged = |criteria: &String| {
            format!("Another agent will judge your result by these criteria:\n\n{}", criteria.trim())
        };
        let parts = [
            self.check.as_ref().map(|check| format!("Your work must pass `{check}`.")),
            self.schema
                .as_ref()
                .map(|schema| format!("Your summary must be only JSON that fits this schema: {schema}")),
            self.criteria.as_ref().map(judged),
        ];
        parts.into_iter().flatten().map(|part| format!("\n\n{part}")).collect()
    }
}

#[derive(Debug, Clone, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Verdict {
    pub grade: Grade,
    /// From 0 to 1, if a judge gave one.
    pub score: Option<f64>,
    pub feedback: String,
    pub criteria: Vec<Criterion>,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize, TS)]
pub struct Criterion {
    pub criterion: String,
    pub met: bool,
    pub feedback: String,
}

impl Verdict {
    pub fn new(grade: Grade, feedback: impl Into<String>) -> Self {
        Self { grade, feedback: feedback.into(), ..Self::default() }
    }

    pub fn passes(&self) -> bool {
        self.grade == Grade::Valid
    }

    /// Higher is better.
    pub fn rank(&self) -> (Grade, u32) {
        (self.grade, (self.score.unwrap_or(0.0) * 1e6) as u32)
    }

    /// The feedback, with a line for each criterion.
    pub fn explanation(&self) -> String {
        let line = |item: &Criterion| {
            format!(
                "\n- {} {}: {}",
                if item.met { "Met:" } else { "NOT MET:" },
                item.criterion,
                item.feedback
            )
        };
        (self.feedback.clone() + &self.criteria.iter().map(line).collect::<String>()).trim().to_owned()
    }

    /// Reads a judge's last words: the JSON that it was asked for, or else a line with the verdict.
    pub fn read(words: &str) -> Self {
        let words = text::tail(words, 32_000);
        let found = json::embedded(words).iter().rev().find_map(from_json).or_else(|| from_prose(words));
        found.unwrap_or_else(|| {
            let said = text::one_line(text::tail(words, 300), 300);
            Self::new(Grade::Unknown, format!("The judge gave no verdict. It said: {said}"))
        })
    }
}

fn grade(word: &str) -> Option<Grade> {
    [Grade::Valid, Grade::Partial, Grade::Invalid]
        .into_iter()
        .find(|grade| word.trim().eq_ignore_ascii_case(&grade.to_string()))
}

fn score(number: Option<f64>) -> Option<f64> {
    number.filter(|score| (0.0..=1.0).contains(score))
}

fn from_json(value: &Value) -> Option<Verdict> {
    let words = |value: &Value| value.as_str().unwrap_or_default().to_owned();
    let criterion = |item: &Value| Criterion {
        criterion: words(&item["criterion"]),
        met: item["met"] == true,
        feedback: words(&item["feedback"]),
    };
    Some(Verdict {
        grade: grade(value["verdict"].as_str()?)?,
        score: score(value["score"].as_f64()),
        feedback: words(&value["feedback"]),
        criteria: value["criteria"].as_array().into_iter().flatten().map(criterion).collect(),
    })
}

fn from_prose(words: &str) -> Option<Verdict> {
    let lines = || words.lines().rev().map(|line| line.replace(['*', '#', '`'], "").trim().to_owned());
    let labelled = |label: &str| {
        lines().find_map(|line| {
            let (name, value) = line.split_once(':')?;
            let first = value.split_whitespace().next()?.trim_end_matches(['.', ',']).to_owned();
            name.trim().eq_ignore_ascii_case(label).then_some(first)
        })
    };
    // "Valid JSON was not found" opens with the word, and is no verdict.
    let shouted = || {
        lines().find_map(|line| {
            let first = line.split(|c: char| !c.is_alphabetic()).next()?;
            grade(first).filter(|_| first == first.to_uppercase())
        })
    };
    let grade = labelled("verdict").and_then(|word| grade(&word)).or_else(shouted)?;
    let score = score(labelled("score").and_then(|number| number.parse().ok()));
    Some(Verdict { score, ..Verdict::new(grade, text::tail(words, 4000).trim()) })
}

/// A type's text, followed by that of each type that it names in brackets. Brackets around any other word are text.
pub fn with_includes(
    name: &str,
    find: &mut impl FnMut(&str) -> Result<Option<String>>,
) -> Result<Option<String>> {
    let Some(mut whole) = find(name)? else { return Ok(None) };
    let mut seen = vec![name.to_lowercase()];
    let mut level = whole.clone();
    for depth in 1.. {
        let mut next = String::new();
        for included in bracketed(&level) {
            if seen.contains(&included) {
                continue;
            }
            seen.push(included.clone());
            let Some(text) = find(&included)? else { continue };
            if depth > INCLUDE_DEPTH {
                let message = format!("The type {name} includes {included} past the limit of three deep");
                return Err(Error::invalid(message, "Include it from higher up."));
            }
            whole += &format!("\n\n[{included}] means: {}", text.trim());
            next += &text;
        }
        if next.is_empty() {
            break;
        }
        level = next;
    }
    Ok(Some(whole))
}

fn bracketed(text: &str) -> Vec<String> {
    let inside = text.split('[').skip(1).filter_map(|rest| rest.split_once(']'));
    inside
        .filter(|(name, after)| crate::names::is_plain(name) && !after.starts_with('('))
        .map(|(name, _)| name.to_lowercase())
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_verdict_is_read_from_json_or_from_a_line() {
        let verdict = Verdict::read(
            r#"Thinking… {"verdict": "partial", "score": 0.5, "criteria": [{"criterion": "Tests", "met": false, "feedback": "None"}]}"#,
        );
        assert_eq!((verdict.grade, verdict.score), (Grade::Partial, Some(0.5)));
        assert_eq!(verdict.explanation(), "- NOT MET: Tests: None");
        let verdict = Verdict::read("**Verdict:** invalid.\nScore: 0.1");
        assert_eq!((verdict.grade, verdict.score), (Grade::Invalid, Some(0.1)));
        assert_eq!(Verdict::read("VALID: all is well").grade, Grade::Valid);
    }

    #[test]
    fn anything_else_is_unknown() {
        for words in ["", "Valid JSON was not found", "It is not VALID", r#"{"verdict": "VALID or INVALID"}"#]
        {
            assert_eq!(Verdict::read(words).grade, Grade::Unknown, "{words}");
        }
    }

    #[test]
    fn includes_go_three_deep_and_survive_cycles() {
        let load = |name: &str| {
            with_includes(name, &mut |name| {
                let texts =
                    [("a", "[b] [x] [e](url)"), ("b", "[C] [a]"), ("c", "[d]"), ("d", "D"), ("e", "[a]")];
                Ok(texts.iter().find(|(own, _)| *own == name).map(|(_, text)| text.to_string()))
            })
        };
        assert!(load("a").unwrap().unwrap().ends_with("[c] means: [d]\n\n[d] means: D"));
        assert!(load("e").unwrap_err().message.contains("three deep"));
    }
}
