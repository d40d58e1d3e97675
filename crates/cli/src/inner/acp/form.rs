//! A form that an agent asks the user to fill in, as questions for the inbox.

use coppice_core::questions::{Choice, Question};
use serde_json::{Map, Value, json};

use super::permission::items;

pub struct Field {
    name: String,
    pub question: Question,
    /// What each option stands for.
    values: Vec<Value>,
    is_number: bool,
}

/// The fields that it requires, or all of them if it requires none.
pub fn fields(form: &Value) -> Vec<Field> {
    let schema = &form["requestedSchema"];
    let required: Vec<_> = items(&schema["required"]).filter_map(Value::as_str).collect();
    let properties = schema["properties"].as_object().into_iter().flatten();
    let wanted = properties.filter(|(name, _)| required.is_empty() || required.contains(&name.as_str()));
    wanted.map(|(name, property)| field(form["message"].as_str(), name, property)).collect()
}

fn field(message: Option<&str>, name: &str, property: &Value) -> Field {
    let multiple = property["type"] == "array";
    let listing = if multiple { &property["items"] } else { property };
    let titled = items(&listing["oneOf"]).chain(items(&listing["anyOf"]));
    let titled = titled
        .map(|option| (option.get("title").unwrap_or(&option["const"]).clone(), option["const"].clone()));
    let mut options: Vec<_> =
        titled.chain(items(&listing["enum"]).map(|value| (value.clone(), value.clone()))).collect();
    if property["type"] == "boolean" {
        options = vec![(json!("Yes"), json!(true)), (json!("No"), json!(false))];
    }
    let choice = |(label, _): &(Value, Value)| Choice {
        label: label.as_str().map_or_else(|| label.to_string(), str::to_owned),
        ..Choice::default()
    };
    let own = property["description"].as_str().or(property["title"].as_str()).unwrap_or(name);
    let mut lines: Vec<_> = message.into_iter().chain([own]).collect();
    lines.dedup();
    Field {
        name: name.into(),
        question: Question {
            question: lines.join("\n\n"),
            options: options.iter().map(choice).collect(),
            multiple,
        },
        values: options.into_iter().map(|(_, value)| value).collect(),
        is_number: property["type"] == "number" || property["type"] == "integer",
    }
}

impl Field {
    /// The user's own words are passed on as they are, whatever the form expects.
    fn value(&self, answer: &str) -> Value {
        let chosen = |label: &str| {
            let index = self.question.options.iter().position(|option| option.label == label)?;
            Some(self.values[index].clone())
        };
        if self.question.multiple {
            let several: Option<Vec<_>> = answer.split("; ").map(chosen).collect();
            return chosen(answer)
                .map(|one| vec![one])
                .or(several)
                .unwrap_or_else(|| vec![answer.into()])
                .into();
        }
        let number = answer.trim().parse::<serde_json::Number>().ok().filter(|_| self.is_number);
        chosen(answer).or(number.map(Value::Number)).unwrap_or_else(|| answer.into())
    }
}

pub fn reply(fields: &[Field], answers: &[String]) -> Value {
    let content: Map<_, _> =
        fields.iter().zip(answers).map(|(field, answer)| (field.name.clone(), field.value(answer))).collect();
    json!({ "action": "accept", "content": content })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn answers_go_back_in_the_forms_own_terms() {
        let properties = json!({
            "a": { "type": "string", "oneOf": [{ "const": "csv", "title": "Comma-separated" }] },
            "b": { "type": "boolean" },
            "c": { "type": "array", "items": { "enum": ["x", "y", "z"] } },
            "d": { "type": "integer" },
            "e": { "type": "string" },
        });
        let fields = fields(&json!({ "message": "Export", "requestedSchema": { "properties": properties } }));
        let answers = ["Comma-separated", "No", "x; z", "12", "12"].map(str::to_owned);
        let content = json!({ "a": "csv", "b": false, "c": ["x", "z"], "d": 12, "e": "12" });
        assert_eq!(reply(&fields, &answers)["content"], content);
    }
}
