//! Arguments in the other shapes that models and people give them.

use schemars::JsonSchema;
use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::TaskSpec;

// A list that may also be given as its one item. An item that is not text stands for its JSON.
// This is no doc comment, because it would describe each argument of this type to a model.
#[derive(Default, JsonSchema)]
#[schemars(transparent)]
pub struct Strings(pub Vec<String>);

impl<'de> Deserialize<'de> for Strings {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        let text = |item: Value| if let Value::String(text) = item { text } else { item.to_string() };
        match Value::deserialize(from)? {
            Value::Null => Ok(Self::default()),
            Value::String(one) => Ok(Self(vec![one])),
            Value::Array(many) => Ok(Self(many.into_iter().map(text).collect())),
            _ => Err(D::Error::custom("expected a list of strings")),
        }
    }
}

pub fn strings<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<String>, D::Error> {
    Strings::deserialize(from).map(|list| list.0)
}

fn task<E: Error>(value: Value) -> Result<TaskSpec, E> {
    match value {
        Value::String(prompt) => Ok(TaskSpec { prompt, ..TaskSpec::default() }),
        value => serde_json::from_value(value).map_err(E::custom),
    }
}

/// A task may be given as its prompt alone.
pub fn optional_task<'de, D: Deserializer<'de>>(from: D) -> Result<Option<TaskSpec>, D::Error> {
    Option::deserialize(from)?.map(task).transpose()
}

pub fn tasks<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<TaskSpec>, D::Error> {
    let numbered = |(index, value)| {
        task(value).map_err(|cause: D::Error| D::Error::custom(format!("task {}: {cause}", index + 1)))
    };
    Vec::deserialize(from)?.into_iter().enumerate().map(numbered).collect()
}
