//! What can be told of an expression before there is an answer.

use jmespath::Variable;
use jmespath::ast::Ast;

use super::functions::{self, Parameter};
use super::help;
use crate::json::{self, Node};
use crate::limits;

pub(super) const STRAY_REFERENCE: &str =
    "has a `&` outside the key of a function, as in sort_by(@, &name). For \"and\", write `&&`";

/// The parser and the evaluator both recurse, for operators in a row as for brackets inside each other.
pub(super) fn check_size(text: &str) -> Result<(), String> {
    if text.len() > limits::EXPRESSION_BYTES {
        return Err(format!("is longer than the limit of {} bytes", limits::EXPRESSION_BYTES));
    }
    // For each open bracket: the depth at its start, and the most that one of its parts has reached.
    let mut brackets: Vec<(usize, usize)> = Vec::new();
    let (bytes, mut at, mut depth) = (text.as_bytes(), 0, 0);
    while let Some(&byte) = bytes.get(at) {
        let is_doubled = at > 0 && bytes[at - 1] == byte;
        match (byte, brackets.last_mut()) {
            (b'\'' | b'"' | b'`', _) => at += quoted(&text[at..]).len() + 1,
            (b'(' | b'[' | b'{', _) => {
                depth += 1;
                brackets.push((depth, depth));
            }
            (b',', Some((start, deepest))) => (depth, *deepest) = (*start, depth.max(*deepest)),
            (b')' | b']' | b'}', _) => {
                depth = brackets.pop().map_or(depth, |(_, deepest)| depth.max(deepest))
            }
            (b'|' | b'&' | b'=', _) if is_doubled => {}
            (b'|' | b'&' | b'=' | b'.' | b'*' | b'!' | b'<' | b'>', _) => depth += 1,
            _ => {}
        }
        if depth > limits::EXPRESSION_DEPTH {
            let limit = limits::EXPRESSION_DEPTH;
            return Err(format!(
                "has more than the limit of {limit} operators in a row or inside each other"
            ));
        }
        at += 1;
    }
    Ok(())
}

/// The library takes a space for a comma, so it would read `[id or name]` as a list of three.
pub(super) fn check_commas(text: &str, parts: &[&Ast]) -> Result<(), String> {
    let needed = |part: &&Ast| match part {
        Ast::Function { .. } | Ast::MultiList { .. } | Ast::MultiHash { .. } => {
            operands(part).len().saturating_sub(1)
        }
        _ => 0,
    };
    let (mut rest, mut written) = (text, 0);
    while let Some(at) = rest.find([',', '\'', '"', '`']) {
        let is_comma = rest[at..].starts_with(',');
        let length = if is_comma { 1 } else { quoted(&rest[at..]).len() + 2 };
        (rest, written) = (rest.get(at + length..).unwrap_or_default(), written + usize::from(is_comma));
    }
    if written < parts.iter().map(needed).sum() {
        return Err("lacks a comma between two items. For \"and\" and \"or\", write `&&` and `||`".to_owned());
    }
    Ok(())
}

/// What stands between the quote that `text` starts with and the one that closes it, or the end.
pub(super) fn quoted(text: &str) -> &str {
    let (bytes, mut end) = (text.as_bytes(), 1);
    while bytes.get(end).is_some_and(|byte| *byte != bytes[0]) {
        end += if bytes[end] == b'\\' { 2 } else { 1 };
    }
    &text[1..end.min(text.len())]
}

/// The literal that `text` starts with, which the library has read as `value`.
pub(super) fn literal(text: &str, value: &Variable) -> Result<Node, String> {
    match value {
        Variable::String(string) => Ok(string.as_str().into()),
        _ => json::parse(&quoted(text).replace("\\`", "`").into())
            .map_err(|error| format!("has a literal that is not JSON: {}", error.message)),
    }
}

/// `root` and all that is inside it.
pub(super) fn parts(root: &Ast) -> Vec<&Ast> {
    let (mut all, mut at) = (vec![root], 0);
    while let Some(part) = all.get(at) {
        all.extend(operands(part));
        at += 1;
    }
    all
}

fn operands(part: &Ast) -> Vec<&Ast> {
    match part {
        Ast::Comparison { lhs, rhs, .. }
        | Ast::Projection { lhs, rhs, .. }
        | Ast::And { lhs, rhs, .. }
        | Ast::Or { lhs, rhs, .. }
        | Ast::Subexpr { lhs, rhs, .. }
        | Ast::Condition { predicate: lhs, then: rhs, .. } => vec![lhs, rhs],
        Ast::Flatten { node, .. }
        | Ast::Not { node, .. }
        | Ast::ObjectValues { node, .. }
        | Ast::Expref { ast: node, .. } => vec![node],
        Ast::Function { args: list, .. } | Ast::MultiList { elements: list, .. } => list.iter().collect(),
        Ast::MultiHash { elements, .. } => elements.iter().map(|pair| &pair.value).collect(),
        Ast::Identity { .. }
        | Ast::Field { .. }
        | Ast::Index { .. }
        | Ast::Literal { .. }
        | Ast::Slice { .. } => Vec::new(),
    }
}

/// Fails for a part that no answer could make right.
pub(super) fn check(part: &Ast) -> Result<(), String> {
    let is_reference = |operand: &Ast| matches!(operand, Ast::Expref { .. });
    match part {
        Ast::Function { name, args, .. } => {
            let function = functions::named(name).ok_or_else(|| help::for_unknown_function(name))?;
            let fits = |(at, argument)| is_reference(argument) == (function.parameter(at) == Parameter::Key);
            if function.takes(args.len()) && args.iter().enumerate().all(fits) {
                return Ok(());
            }
            Err(format!("must call `{name}` as {function}"))
        }
        Ast::Slice { step: 0, .. } => Err("has a slice whose step is 0".to_owned()),
        _ if operands(part).into_iter().any(is_reference) => Err(STRAY_REFERENCE.to_owned()),
        _ => Ok(()),
    }
}

/// Whether it only names a member, as `user.login` does.
pub(super) fn is_path(root: &Ast) -> bool {
    parts(root)
        .iter()
        .all(|part| matches!(part, Ast::Identity { .. } | Ast::Field { .. } | Ast::Subexpr { .. }))
}
