//! Paths as people write them in options.

use super::{Text, pointer};

/// The keys of a path such as `meta.next`, `$.meta.next`, `$['meta']['next']`, `/meta/next` or `items[].id`.
pub(crate) fn steps(path: &str) -> Vec<Text> {
    let keys: Vec<String> = if path.starts_with('/') {
        pointer::segments(path).map(String::from).collect()
    } else {
        path.replace("[]", "")
            .replace("[*]", "")
            .replace("['", ".")
            .replace("']", "")
            .split('.')
            .map(String::from)
            .collect()
    };
    keys.into_iter().filter(|key| !matches!(key.as_str(), "" | "*" | "$")).map(Text::from).collect()
}
