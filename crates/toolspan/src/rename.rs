//! The rename rule: case changes and substitutions, applied from left to right.

use fancy_regex::{Expander, Regex, RegexBuilder};
use heck::{ToKebabCase, ToLowerCamelCase, ToSnakeCase, ToTitleCase, ToUpperCamelCase};

use crate::{limits, suggest};

type Recase = fn(&str) -> String;

const CASES: [(&str, Recase); 8] = [
    ("capitalize", capitalize),
    ("pascal", str::to_upper_camel_case),
    ("camel", str::to_lower_camel_case),
    ("snake", str::to_snake_case),
    ("kebab", str::to_kebab_case),
    ("upper", str::to_uppercase),
    ("lower", str::to_lowercase),
    ("title", str::to_title_case),
];

/// A name is cut to 64 bytes in the end, so nothing is lost by stopping substitutions that keep doubling it.
const LONGEST_INTERIM: usize = 4096;

#[derive(Default)]
pub(crate) struct RenameRule(Vec<RenameStep>);

enum RenameStep {
    Recase(Recase),
    Substitute { pattern: Regex, replacement: String, everywhere: bool },
}

impl RenameRule {
    /// The error is the cause alone; the caller knows where the rule came from.
    pub fn parse(rule: &str) -> Result<Self, String> {
        let mut steps = Vec::new();
        let mut rest = rule;
        loop {
            rest = rest.trim_start_matches(|c: char| c == ',' || c.is_whitespace());
            if rest.is_empty() {
                return Ok(Self(steps));
            }
            let column = rule[..rule.len() - rest.len()].chars().count() + 1;
            let step = if rest.starts_with("s/") || rest.starts_with("S/") {
                substitution(&mut rest)
            } else {
                case(&mut rest)
            };
            steps.push(step.map_err(|cause| format!("at character {column}, {cause}"))?);
        }
    }

    pub fn apply(&self, id: &str) -> Result<String, String> {
        self.0.iter().try_fold(id.to_owned(), |mut name, step| {
            name.truncate(name.floor_char_boundary(LONGEST_INTERIM));
            let (pattern, replacement, everywhere) = match step {
                RenameStep::Recase(recase) => return Ok(recase(&name)),
                RenameStep::Substitute { pattern, replacement, everywhere } => {
                    (pattern, replacement, *everywhere)
                }
            };
            let expand =
                |groups: &fancy_regex::Captures<'_, str>| Expander::python().expansion(replacement, groups);
            let replaced = pattern.try_replacen(&name, usize::from(!everywhere), expand);
            replaced
                .map(Into::into)
                .map_err(|error| format!("the pattern `{pattern}` fails on `{id}`: {error}"))
        })
    }
}

fn capitalize(name: &str) -> String {
    let mut chars = name.chars();
    chars.next().into_iter().flat_map(char::to_uppercase).chain(chars).collect()
}

fn until_comma<'a>(rest: &mut &'a str) -> &'a str {
    let (word, tail) = rest.split_once(',').unwrap_or((rest, ""));
    *rest = tail;
    word.trim()
}

fn case(rest: &mut &str) -> Result<RenameStep, String> {
    let word = until_comma(rest);
    let found = CASES.iter().find(|(name, _)| name.eq_ignore_ascii_case(word));
    found.map(|(_, recase)| RenameStep::Recase(*recase)).ok_or_else(|| {
        let names = CASES.map(|(name, _)| name);
        let (known, near) = (suggest::listed(names), suggest::did_you_mean(word, names));
        format!("`{word}` is neither `s/pattern/replacement/flags` nor one of {known}{near}")
    })
}

fn substitution(rest: &mut &str) -> Result<RenameStep, String> {
    *rest = &rest[2..];
    let (source, replacement) = (until_slash(rest)?, until_slash(rest)?);
    let flags = until_comma(rest).to_ascii_lowercase();
    if let Some(flag) = flags.chars().find(|flag| !matches!(flag, 'i' | 'g')) {
        return Err(format!("`{flag}` is not a flag; the flags are `i` and `g`"));
    } else if source.len() > limits::REGEX_BYTES {
        return Err(format!("the pattern is longer than the limit of {} bytes", limits::REGEX_BYTES));
    }
    let pattern = RegexBuilder::new(&source)
        .case_insensitive(flags.contains('i'))
        .build()
        .map_err(|error| format!("`{source}` is not a valid regex pattern: {error}"))?;
    Expander::python()
        .check(&replacement, &pattern)
        .map_err(|_| format!("`{replacement}` names a group that `{source}` lacks"))?;
    Ok(RenameStep::Substitute { pattern, replacement, everywhere: flags.contains('g') })
}

fn until_slash(rest: &mut &str) -> Result<String, String> {
    let (mut part, mut chars) = (String::new(), rest.chars());
    while let Some(c) = chars.next() {
        match (c, if c == '\\' { chars.next() } else { None }) {
            ('/', _) => {
                *rest = chars.as_str();
                return Ok(part);
            }
            (_, Some('/')) => part.push('/'),
            (c, escaped) => part.extend([c].into_iter().chain(escaped)),
        }
    }
    Err("a substitution lacks a `/`; its form is `s/pattern/replacement/flags`".to_owned())
}
