//! Values that the spec asks for percent-encoded. A model then encodes them or not, and both must work.

use crate::model::Parameter;

const REQUESTS: [&str; 7] =
    ["url encod", "urlencod", "uri encod", "percent encod", "url escap", "encodeuricomponent", "%2f"];
/// Before a request in the same sentence, these take it back.
const DENIALS: [&str; 7] = [" not ", "n't ", " no ", " never ", " without ", " non ", " double "];

/// Whether the escapes in `value` are the model's own encoding. Anywhere else a `%` is text.
pub(super) fn is_encoded(parameter: &Parameter, value: &str) -> bool {
    looks_encoded(value) && asks_for_encoding(parameter)
}

/// Every `%` starts an escape, and nothing is left that any encoder would have escaped.
fn looks_encoded(value: &str) -> bool {
    let is_escape = |rest: &str| rest.get(..2).is_some_and(|hex| hex.bytes().all(|c| c.is_ascii_hexdigit()));
    let is_raw = value.contains([' ', '?', '#', '&']) || value.contains("://");
    value.contains('%') && value.split('%').skip(1).all(is_escape) && !is_raw
}

pub(crate) fn asks_for_encoding(parameter: &Parameter) -> bool {
    let description = parameter.description.plain().to_ascii_lowercase().replace(['-', '_'], " ");
    description.split(". ").any(|sentence| {
        let Some(at) = REQUESTS.iter().filter_map(|request| sentence.find(request)).min() else {
            return false;
        };
        let before = format!(" {}", &sentence[..at]);
        let clause = before.rsplit([',', ';']).next().unwrap_or_default();
        !DENIALS.iter().any(|denial| clause.contains(denial)) && !sentence.contains("automatic")
    })
}
