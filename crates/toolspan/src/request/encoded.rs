//! Values that the spec asks for percent-encoded. A model then encodes them or not, and both must work.

use crate::model::Parameter;
use crate::prose;

const REQUESTS: [&str; 7] =
    ["url encod", "urlencod", "uri encod", "percent encod", "url escap", "encodeuricomponent", "%2f"];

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
    prose::asks_for(parameter.description.plain(), &REQUESTS)
}
