//! One line for each call, which says how it ended and holds none of its data.

use serde_json::Value;

/// Two names, such as `call_tool:NAME`.
const PLAIN_NAME_BYTES: usize = 129;
const QUOTED_NAME_CHARS: usize = 64;

/// The log's line for a call, such as `call tool=getOrder outcome=ok status=200 ms=14`.
pub fn call_line(name: &str, outcome: &str, status: Option<u16>, seconds: f64) -> String {
    let status = status.map_or_else(|| "-".to_owned(), |status| status.to_string());
    let milliseconds = (seconds * 1000.0).round() as u64;
    format!("call tool={} outcome={outcome} status={status} ms={milliseconds}", shown(name))
}

/// A model chose the name, so it must not be able to end the line or forge a field.
fn shown(name: &str) -> String {
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'-' | b':');
    if !name.is_empty() && name.bytes().all(is_plain) {
        return name[..name.len().min(PLAIN_NAME_BYTES)].to_owned();
    }
    let start: String = name.chars().take(QUOTED_NAME_CHARS).collect();
    let mut quoted = String::new();
    crate::json::push_ascii(&mut quoted, &Value::String(start).to_string());
    quoted
}
