//! Names as they are compared: in lower case, with letters and digits alone.

use heck::ToSnakeCase;

/// The words of a name in any case style, or of a phrase.
pub(crate) fn words(text: &str) -> Vec<String> {
    text.to_snake_case().split_terminator('_').map(str::to_owned).collect()
}

pub(crate) fn fold(name: &str) -> String {
    let mut folded = name.to_ascii_lowercase();
    folded.retain(|c| c.is_ascii_alphanumeric());
    folded
}

/// Whether `name` is one of the folded `names`.
pub(crate) fn is_among(name: &str, names: &[&str]) -> bool {
    let letters = || name.bytes().filter(u8::is_ascii_alphanumeric).map(|byte| byte.to_ascii_lowercase());
    names.iter().any(|known| letters().eq(known.bytes()))
}
