//! Integers that JavaScript's numbers cannot hold.

use super::Node;

const SAFE: u64 = (1 << 53) - 1;

fn is_long(digits: &str) -> bool {
    let digits = digits.trim_start_matches('-');
    digits.len() > 15
        && digits.bytes().all(|byte| byte.is_ascii_digit())
        && !digits.parse().is_ok_and(|whole: u64| whole <= SAFE)
}

impl Node {
    pub fn has_long_integer(&self) -> bool {
        match self.read() {
            Node::Number(digits) => is_long(digits),
            node => node
                .items()
                .iter()
                .chain(node.entries().iter().map(|(_, value)| value))
                .any(Node::has_long_integer),
        }
    }

    pub fn with_long_integers_quoted(&self) -> Node {
        match self.read() {
            Node::Number(digits) if is_long(digits) => Node::String(digits.clone()),
            Node::Array(items) => Node::Array(items.iter().map(Node::with_long_integers_quoted).collect()),
            Node::Object(entries) => Node::Object(
                entries.iter().map(|(key, value)| (key.clone(), value.with_long_integers_quoted())).collect(),
            ),
            other => other.clone(),
        }
    }
}
