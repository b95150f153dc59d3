//! Regular expressions, which specs write in the dialect of whatever language they came from.

mod automaton;
mod matcher;

use std::convert::Infallible;

pub(super) use matcher::Patterns;
use regex_syntax::ast::{self, AssertionKind, Ast, ClassSetItem, GroupKind, HexLiteralKind, LiteralKind};

use crate::json::Text;
use crate::limits;

#[derive(Clone, Debug)]
pub(crate) struct Pattern {
    pub source: Text,
    /// JavaScript's `u` mode and Python both read it. One that a client cannot compile fails a whole tool list.
    pub portable: bool,
}

impl Pattern {
    /// None if enforcing it as written would refuse good values, or cost too much.
    pub fn read(written: &Text) -> Option<Self> {
        if written.len() > limits::REGEX_BYTES {
            return None;
        }
        // A JavaScript literal, slashes and all, would match nothing. Its flags have no place in a schema.
        let source = match written.strip_prefix('/').and_then(|rest| rest.rsplit_once('/')) {
            Some((body, flags)) if body.starts_with('^') || body.ends_with('$') => {
                flags.chars().all(|flag| matches!(flag, 'g' | 'u')).then(|| written.substr_from(body))?
            }
            _ => written.clone(),
        };
        let source = if source.contains(['\\', '&']) { in_ecma_dialect(&source)?.into() } else { source };
        Some(Self { portable: Self::is_portable(&source), source })
    }

    pub fn is_portable(pattern: &str) -> bool {
        // The parser knows no lookahead, which is portable and is written like a group.
        let pattern = pattern.replace("(?=", "(?:").replace("(?!", "(?:");
        let tree = ast::parse::ParserBuilder::new().nest_limit(50).build().parse(&pattern);
        tree.is_ok_and(|tree| ast::visit(&tree, Portable(true)) == Ok(true))
    }
}

/// Java's names for classes of ASCII characters.
const POSIX_CLASSES: [(&str, &str); 10] = [
    ("Alnum", "A-Za-z0-9"),
    ("Alpha", "A-Za-z"),
    ("Digit", "0-9"),
    ("Lower", "a-z"),
    ("Upper", "A-Z"),
    ("XDigit", "0-9A-Fa-f"),
    ("ASCII", r"\x00-\x7F"),
    ("Graph", "!-~"),
    ("Print", " -~"),
    ("Space", r" \t-\r"),
];

/// Respells what Java, Ruby and Python have a spelling of their own for. None for Java's intersection of classes.
fn in_ecma_dialect(pattern: &str) -> Option<String> {
    let mut out = String::with_capacity(pattern.len());
    let (mut chars, mut in_class) = (pattern.chars(), false);
    while let Some(c) = chars.next() {
        let rest = chars.as_str();
        in_class = (in_class || c == '[') && c != ']';
        let posix = |(name, ranges): &(&str, &'static str)| {
            Some((*ranges, rest.strip_prefix("p{")?.strip_prefix(name)?.strip_prefix('}')?))
        };
        match (c, if c == '\\' { chars.next() } else { None }) {
            ('&', _) if in_class && rest.starts_with("&[") => return None,
            (_, Some('A')) => out.push('^'),
            (_, Some('z' | 'Z')) => out.push('$'),
            (_, Some('p')) if let Some((ranges, after)) = POSIX_CLASSES.iter().find_map(posix) => {
                out.extend(if in_class { ["", ranges, ""] } else { ["[", ranges, "]"] });
                chars = after.chars();
            }
            // `\_` and `\:` mean the character itself in most dialects, and are errors in the `u` mode.
            (_, Some(sign))
                if !(sign.is_ascii_alphanumeric()
                    || r"^$\.*+?()[]{}|/".contains(sign)
                    || (sign == '-' && in_class)) =>
            {
                out.push(sign)
            }
            (c, escaped) => out.extend([c].into_iter().chain(escaped)),
        }
    }
    Some(out)
}

struct Portable(bool);

fn is_portable_literal(literal: &ast::Literal, in_class: bool) -> bool {
    match &literal.kind {
        LiteralKind::Verbatim => literal.c != ']' && (in_class || literal.c != '}'),
        LiteralKind::Special(kind) => *kind != ast::SpecialLiteralKind::Bell,
        LiteralKind::HexFixed(kind) => *kind != HexLiteralKind::UnicodeLong,
        LiteralKind::HexBrace(_) | LiteralKind::Octal => false,
        LiteralKind::Meta | LiteralKind::Superfluous => true,
    }
}

impl ast::Visitor for Portable {
    type Output = bool;
    type Err = Infallible;

    fn finish(self) -> Result<bool, Infallible> {
        Ok(self.0)
    }

    fn visit_pre(&mut self, node: &Ast) -> Result<(), Infallible> {
        use AssertionKind::{EndLine, NotWordBoundary, StartLine, WordBoundary};
        self.0 &= match node {
            Ast::Flags(_) | Ast::ClassUnicode(_) => false,
            Ast::Literal(literal) => is_portable_literal(literal, false),
            Ast::Assertion(at) => matches!(at.kind, StartLine | EndLine | WordBoundary | NotWordBoundary),
            Ast::Repetition(repeated) => !matches!(*repeated.ast, Ast::Repetition(_) | Ast::Assertion(_)),
            Ast::Group(group) => match &group.kind {
                GroupKind::CaptureIndex(_) => true,
                GroupKind::CaptureName { .. } => false,
                GroupKind::NonCapturing(flags) => flags.items.is_empty(),
            },
            _ => true,
        };
        Ok(())
    }

    fn visit_class_set_item_pre(&mut self, item: &ClassSetItem) -> Result<(), Infallible> {
        self.0 &= match item {
            ClassSetItem::Ascii(_) | ClassSetItem::Unicode(_) | ClassSetItem::Bracketed(_) => false,
            ClassSetItem::Literal(literal) => is_portable_literal(literal, true),
            ClassSetItem::Range(range) => {
                is_portable_literal(&range.start, true) && is_portable_literal(&range.end, true)
            }
            _ => true,
        };
        Ok(())
    }

    fn visit_class_set_binary_op_pre(&mut self, _: &ast::ClassSetBinaryOp) -> Result<(), Infallible> {
        self.0 = false;
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_are_mended_and_told_apart() {
        for (written, read) in [
            (r"^[\w\-\_]+\:\d$", Some((r"^[\w\-_]+:\d$", true))),
            (r"/^a\-b$/", Some(("^a-b$", true))),
            (r"^(?!-)[a-z]{1,3}$", Some((r"^(?!-)[a-z]{1,3}$", true))),
            (r"^\p{L}+$", Some((r"^\p{L}+$", false))),
            (r"\A\p{Upper}[\p{Digit}_]\z", Some(("^[A-Z][0-9_]$", true))),
            (r"[[:alpha:]]++", Some((r"[[:alpha:]]++", false))),
            (r"[\p{Print}&&[^/]]", None),
            ("/^abc$/i", None),
        ] {
            let pattern = Pattern::read(&written.into());
            assert_eq!(pattern.as_ref().map(|pattern| (pattern.source.as_str(), pattern.portable)), read);
        }
    }
}
