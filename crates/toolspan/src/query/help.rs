//! The mistakes that models make in a query, and what to write instead.

use jmespath::ast::{Ast, Comparator};
use jmespath::{ErrorReason, JmespathError};

use super::{Query, functions, syntax};
use crate::json::Node;
use crate::prose::shorten;

const EXAMPLE: &str = "[?state=='open' && comments>`3`].{id: id, by: user.login}";
const NOT_JQ: &str = "It is not jq or JSONPath: no `.` or `$` comes before a name, and [?…] selects items";
pub(super) const MIXED_TYPES: &str =
    "A number was compared with a string, which never matches. Write `3` for a number, or use to_number().";
const LISTED_MEMBERS: usize = 3;
const LONGEST_QUOTE: usize = 40;

pub(super) fn for_syntax(text: &str, error: &JmespathError) -> String {
    let (before, rest) = text.split_at_checked(error.offset).unwrap_or((text, ""));
    let place =
        if rest.is_empty() { "its end".to_owned() } else { format!("\"{}\"", shorten(rest, LONGEST_QUOTE)) };
    let reason = if let ErrorReason::Parse(reason) = &error.reason { reason.as_str() } else { "" };
    let advice = advice(before, rest, reason).map(|advice| format!(" {advice}.")).unwrap_or_default();
    format!("is not valid JMESPath at {place}.{advice} An example: {EXAMPLE}")
}

/// For the library's `reason`, which it gave between `before` and `rest`.
fn advice(before: &str, rest: &str, reason: &str) -> Option<&'static str> {
    let follows_name = before.ends_with(|c: char| c.is_alphanumeric() || c == '_');
    let next_word = rest.split(|c: char| !c.is_alphabetic()).next().unwrap_or_default();
    let starts_with_digit = rest.trim_start_matches('-').starts_with(|c: char| c.is_ascii_digit());
    Some(match rest.chars().next()? {
        _ if reason.starts_with("Unclosed") => "A quote is not closed",
        '.' | '$' => NOT_JQ,
        '`' if reason.starts_with("Unable") => "Backticks hold JSON, and text goes in single quotes",
        '=' => "Equality is `==`, and contains(title, 'word') finds a word",
        '‘' | '’' | '“' | '”' => "Text goes in straight single quotes",
        '-' | '@' | '/' if follows_name || before.ends_with('.') => {
            "A name with such signs goes in double quotes"
        }
        _ if starts_with_digit && before.ends_with('.') => "An index goes in brackets, as in items[0]",
        _ if starts_with_digit => "A number goes in backticks, as in `3`",
        '+' | '-' | '/' | '%' => "It has no arithmetic but sum() and avg()",
        _ if ["and", "or"].iter().any(|word| word.eq_ignore_ascii_case(next_word)) => "Write `&&` and `||`",
        _ if reason.starts_with("Expected ':' to follow key") => "Each member needs a key, as in {id: id}",
        _ if reason.starts_with("Expected number, ':', or '*'") => {
            "A filter starts with `[?`, and a choice of members with `.[`"
        }
        '{' => "A `.` comes before the braces",
        _ => return None,
    })
}

pub(super) fn for_unknown_function(name: &str) -> String {
    let hint = match name {
        "select" | "filter" => format!("[?…] selects items, as in {EXAMPLE}"),
        "unique" | "distinct" => "keys(group_by(@, &name)) gives each name once".to_owned(),
        "count" | "len" | "size" => "length() counts".to_owned(),
        _ => format!("the functions are {}", functions::names().collect::<Vec<_>>().join(", ")),
    };
    format!("calls `{}`, which JMESPath lacks; {hint}", shorten(name, LONGEST_QUOTE))
}

/// A sentence on each of the `missed` members that was likely meant as something else. Where the value `is_void`,
/// the others are named too.
pub(super) fn for_missed(
    query: &Query,
    missed: &[(usize, &str)],
    subject: &Node,
    is_void: bool,
) -> Vec<String> {
    let parts = syntax::parts(&query.root);
    let stands_in = |offset: usize, place: fn(&Ast) -> Option<&Ast>| {
        let is_it = |operand: &Ast| matches!(operand, Ast::Field { offset: own, .. } if *own == offset);
        parts.iter().copied().filter_map(place).any(is_it)
    };
    let sentence = |&(offset, name): &(usize, &str)| {
        let (name, is_operand) = (shorten(name, LONGEST_QUOTE), stands_in(offset, sought_value));
        Some(match name {
            // A missing member is null, so this means what it seems to.
            "null" => return None,
            "true" | "false" if is_operand => format!("Write `{name}` in backticks, or it names a member."),
            _ if is_operand => format!("No member `{name}` was found. If text is meant, write '{name}'."),
            _ if !is_void && !stands_in(offset, told_from_text) => return None,
            _ if stands_in(offset, after_negation) => {
                format!("Write !(….{name}), since `!` binds before `.`.")
            }
            "items" | "value" if subject.as_array().is_some() => {
                format!("The answer is a list itself, with no member `{name}`: start with [] or [?…].")
            }
            "length" | "keys" | "sort" | "reverse" => format!("For the function, write {name}(@)."),
            _ => format!("No member `{name}` was found."),
        })
    };
    missed.iter().filter_map(sentence).take(LISTED_MEMBERS).collect()
}

/// The operand in which a literal usually stands.
fn sought_value(part: &Ast) -> Option<&Ast> {
    match part {
        Ast::Comparison { rhs, .. } => Some(rhs),
        Ast::Function { name, args, .. } if matches!(&**name, "contains" | "starts_with" | "ends_with") => {
            args.last()
        }
        _ => None,
    }
}

/// The `a` of `a != 'text'`, which holds for every item if none has an `a`.
fn told_from_text(part: &Ast) -> Option<&Ast> {
    let Ast::Comparison { comparator: Comparator::NotEqual, lhs, rhs, .. } = part else { return None };
    let is_text = matches!(&**rhs, Ast::Literal { value, .. } if value.is_string());
    is_text.then_some(match &**lhs {
        Ast::Subexpr { rhs: last, .. } => last,
        whole => whole,
    })
}

/// The `b` of `!a.b`, which is looked for in a boolean.
fn after_negation(part: &Ast) -> Option<&Ast> {
    match part {
        Ast::Subexpr { lhs, rhs, .. } if matches!(**lhs, Ast::Not { .. }) => Some(rhs),
        _ => None,
    }
}
