//! JSON from outside: files as people save them, and values that agents wrap in prose.

use schemars::JsonSchema;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value};

use crate::{Error, Result, text};

/// Reads a file in any common encoding. An error names the file and the line.
pub fn parse(file: &str, bytes: &[u8]) -> Result<Value> {
    let hint = "It must be JSON, with straight quotes, no comments and no comma after a last item.";
    let text = text::decode(bytes).map_err(|why| Error::invalid(format!("{file} is {why}"), hint))?;
    if text.trim().is_empty() {
        return Err(Error::invalid(format!("{file} is empty"), hint));
    }
    serde_json::from_str(&text).map_err(|cause| {
        let why = cause.to_string();
        let why = why.split(" at line ").next().unwrap_or_default();
        Error::invalid(format!("{file}, line {}: {why}", cause.line()), hint)
    })
}

/// Reads an object whose fields all have defaults, with its keys in any letter case. An error names the
/// field. Keys that `T` does not have are returned, unless one looks like a slip for a key that it has.
pub fn fields<T: DeserializeOwned + JsonSchema>(value: Value) -> Result<(T, Vec<String>), String> {
    let Value::Object(given) = value else { return Err("it must be an object, in braces".into()) };
    let schema = schemars::schema_for!(T);
    let listed: Vec<_> =
        schema.get("properties").and_then(Value::as_object).into_iter().flat_map(Map::keys).collect();
    let mut kept = Map::new();
    let mut unknown = Vec::new();
    for (key, value) in given.into_iter().filter(|(key, value)| key != "$schema" && !value.is_null()) {
        let key = key.trim().to_lowercase().replace('-', "_");
        let alone = |value: Value| {
            serde_json::from_value::<T>(Map::from_iter([(key.clone(), value)]).into()).map(drop)
        };
        // The schema lists no aliases. Those show themselves by refusing a value of the wrong shape.
        let refuses_nonsense = |cause: serde_json::Error| !cause.to_string().starts_with("unknown field");
        if listed.contains(&&key) || alone(serde_json::json!([[[null]]])).is_err_and(refuses_nonsense) {
            let value =
                respellings(&value).into_iter().find(|value| alone(value.clone()).is_ok()).unwrap_or(value);
            alone(value.clone())
                .map_err(|cause| format!("field `{key}`: {}", plainly(&cause.to_string())))?;
            kept.insert(key, value);
        } else if let Some(meant) =
            listed.iter().find(|known| strsim::damerau_levenshtein(&key, known) <= 1 + known.len() / 8)
        {
            return Err(format!("there is no field `{key}`; did you mean `{meant}`?"));
        } else {
            unknown.push(key);
        }
    }
    let read = serde_json::from_value(kept.into()).map_err(|cause| plainly(&cause.to_string()))?;
    Ok((read, unknown))
}

/// The value, and what it may stand for: `"5"` or `5.0` for 5, `"[1]"`, or the list `"Read,Write"`.
fn respellings(value: &Value) -> Vec<Value> {
    let text = value.as_str();
    let list = text.map(|text| text.split(',').map(str::trim).filter(|item| !item.is_empty()).collect());
    let whole = value.as_f64().and_then(|number| number.to_string().parse::<u64>().ok()).map(Value::from);
    [Some(value.clone()), text.and_then(|text| serde_json::from_str(text).ok()), list, whole]
        .into_iter()
        .flatten()
        .collect()
}

fn plainly(cause: &str) -> String {
    cause.replace("u32", "a whole number").replace("f64", "a number").replace("a sequence", "a list")
}

/// The objects and lists in `text`, in order, leaving out those inside another.
pub fn embedded(text: &str) -> Vec<Value> {
    let mut found = Vec::new();
    let mut rest = text;
    let mut misses = 0;
    // Each miss may read to the end, so their number is bounded.
    while let Some(start) = rest.find(['{', '[']).filter(|_| misses < 1000) {
        let mut values = serde_json::Deserializer::from_str(&rest[start..]).into_iter();
        let length = match values.next() {
            Some(Ok(value)) => (found.push(value), values.byte_offset()).1,
            _ => (misses += 1, 1).1,
        };
        rest = &rest[start + length..];
    }
    found
}

/// What an agent meant as its JSON answer: the whole text, or else the longest value in it.
pub fn answer(text: &str) -> Option<Value> {
    let longest = || embedded(text).into_iter().max_by_key(|value| value.to_string().len());
    serde_json::from_str(text).ok().or_else(longest)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn an_answer_is_found_in_prose_and_fences() {
        assert_eq!(answer("See {this} [1]:\n```json\n{\"a\": [1]}\n```\nDone [2]."), Some(json!({"a": [1]})));
        assert_eq!(answer(" 42 "), Some(json!(42)));
        assert_eq!(answer("no {json"), None);
    }

    #[test]
    fn only_a_whole_number_stands_for_one() {
        assert!(respellings(&json!(5.0)).iter().any(|value| value.as_u64() == Some(5)));
        assert_eq!(respellings(&json!(5.5)), [json!(5.5)]);
    }

    #[test]
    fn a_mistake_is_given_its_line() {
        let error = parse("p.json", b"\xEF\xBB\xBF{\r\n\"a\": 1,\r\n}").unwrap_err();
        assert_eq!(error.message, "p.json, line 3: trailing comma");
    }
}
