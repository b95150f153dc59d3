//! An answer's headers.

use std::collections::BTreeMap;

use crate::call::Response;
use crate::request::Secrets;

pub(super) type Headers = BTreeMap<String, String>;

/// With lower-case names and no secret or cookie. The values of a repeated name are joined, as HTTP allows.
pub(super) fn all(response: &Response, secrets: &Secrets) -> Headers {
    let mut headers = Headers::new();
    for (name, value) in &response.headers {
        let name = name.to_ascii_lowercase();
        if !name.contains("cookie") {
            let value = secrets.scrubbed(value.trim());
            headers.entry(name).and_modify(|earlier| earlier.extend([", ", &value])).or_insert(value);
        }
    }
    headers
}
