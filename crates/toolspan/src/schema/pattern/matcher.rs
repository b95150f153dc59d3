//! Runs patterns, in time that grows no faster than the text.

use std::sync::Arc;

use fancy_regex::{Assertion, Expr, Regex, RegexBuilder};
use foldhash::HashMap;
use parking_lot::Mutex;

use super::automaton::Automaton;
use crate::json::Text;
use crate::limits;

/// The patterns of one spec, each compiled when a call first needs it.
#[derive(Default)]
pub(crate) struct Patterns(Mutex<HashMap<Text, Option<Arc<Matcher>>>>);

impl Patterns {
    /// None if the pattern does not compile, or would take too long on this text.
    pub fn is_match(&self, pattern: &Text, text: &str) -> Option<bool> {
        let known = self.0.lock().get(pattern).cloned();
        let matcher = known.unwrap_or_else(|| {
            let matcher = Matcher::new(pattern).map(Arc::new);
            self.0.lock().insert(pattern.clone(), matcher.clone());
            matcher
        });
        match &*matcher? {
            Matcher::Plain(regex) => regex.is_match(text).ok(),
            Matcher::Lookaround(automaton) => Some(automaton.is_match(text)),
            Matcher::Backtracking(_) if text.len() > limits::BACKTRACKED_BYTES => None,
            Matcher::Backtracking(regex) => regex.is_match(text).ok(),
        }
    }
}

enum Matcher {
    /// The library runs these without backtracking.
    Plain(Regex),
    Lookaround(Automaton),
    /// Nothing can match a backreference in linear time.
    Backtracking(Regex),
}

impl Matcher {
    fn new(pattern: &str) -> Option<Self> {
        if pattern.len() > limits::REGEX_BYTES {
            return None;
        }
        let pattern = jsonschema_regex::to_rust_regex(pattern).ok()?;
        let tree = Expr::parse_tree(&pattern).ok()?.expr;
        if is_plain(&tree) {
            return Regex::new(&pattern).ok().map(Self::Plain);
        }
        if let Some(automaton) = Automaton::new(&tree) {
            return Some(Self::Lookaround(automaton));
        }
        RegexBuilder::new(&pattern).backtrack_limit(limits::BACKTRACKS).build().ok().map(Self::Backtracking)
    }
}

fn is_plain(expr: &Expr) -> bool {
    match expr {
        Expr::Empty | Expr::Any { .. } | Expr::Literal { .. } | Expr::Delegate { .. } => true,
        Expr::Assertion(assertion) => matches!(assertion, Assertion::StartText | Assertion::EndText),
        Expr::Concat(parts) | Expr::Alt(parts) => parts.iter().all(is_plain),
        Expr::Group(inner) => is_plain(inner),
        Expr::Repeat { child, .. } => is_plain(child),
        _ => false,
    }
}
