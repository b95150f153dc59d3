//! Gemini takes only strings and numbers in an `enum`.

use serde_json::Value;

use super::strict::move_to_description;

/// The schema with every other list of values moved into its description.
pub(super) fn without_odd_values(schema: &str) -> String {
    let mut schema = serde_json::from_str(schema).unwrap_or_default();
    visit(&mut schema);
    schema.to_string()
}

fn visit(schema: &mut Value) {
    let Some(keywords) = schema.as_object_mut() else { return };
    let is_odd = |value: &Value| !value.is_string() && !value.is_number();
    move_to_description(keywords, |keyword, value| {
        keyword == "enum" && value.as_array().is_some_and(|values| values.iter().any(is_odd))
    });
    for (keyword, value) in keywords {
        match (keyword.as_str(), value) {
            ("enum" | "default" | "examples", _) => {}
            ("properties" | "patternProperties" | "dependentSchemas", Value::Object(named)) => {
                for member in named.values_mut() {
                    visit(member);
                }
            }
            (_, Value::Array(listed)) => {
                for item in listed {
                    visit(item);
                }
            }
            (_, single) => visit(single),
        }
    }
}
