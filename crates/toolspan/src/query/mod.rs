//! JMESPath on an answer.
//!
//! The `jmespath` crate parses an expression, and [`evaluate`] follows it through our own tree, within a [`budget`].

mod budget;
mod evaluate;
mod functions;
mod help;
mod number;
mod order;
mod syntax;

use budget::Budget;
use evaluate::Evaluator;
use foldhash::HashMap;
use jmespath::ast::Ast;

use crate::json::{Node, Text};

/// A value, or why there is none, as a clause for the model.
type Evaluated<T = Node> = Result<T, String>;

/// An expression that parses, and calls each function as it must be called.
pub(crate) struct Query {
    text: String,
    root: Ast,
    /// By their offsets in the text. The library's own lose the digits of numbers and the order of members.
    literals: HashMap<usize, Node>,
}

/// What a query is asked of.
pub(crate) enum Subject<'a> {
    /// With the length of its text.
    Json(&'a Node, usize),
    Lines(&'a Text),
}

/// What a query came to.
pub(crate) struct Finding {
    /// What the query saw.
    pub subject: Node,
    pub value: Evaluated,
    /// The value is empty, and not because the query names an empty member.
    pub is_nothing: bool,
    /// Sentences on likely mistakes in the query. A value that gives no cause for doubt has none.
    pub doubts: Vec<String>,
}

impl Query {
    /// The error is a clause that says what is wrong, and how to write it.
    pub fn parse(text: &str) -> Result<Self, String> {
        syntax::check_size(text)?;
        let root = jmespath::parse(text).map_err(|error| help::for_syntax(text, &error))?;
        let (parts, mut literals) = (syntax::parts(&root), HashMap::default());
        syntax::check_commas(text, &parts)?;
        for part in parts {
            syntax::check(part)?;
            if let Ast::Literal { offset, value } = part {
                literals.insert(*offset, syntax::literal(&text[*offset..], value)?);
            }
        }
        if matches!(root, Ast::Expref { .. }) {
            return Err(syntax::STRAY_REFERENCE.to_owned());
        }
        Ok(Self { text: text.to_owned(), root, literals })
    }

    pub fn ask(&self, subject: Subject<'_>) -> Finding {
        let (subject, budget) = match subject {
            Subject::Json(tree, bytes) => (tree.clone(), Budget::for_answer(bytes)),
            Subject::Lines(text) => {
                let mut budget = Budget::for_answer(text.len());
                match budget.list(text.lines().map(|line| Node::String(text.substr_from(line)))) {
                    Ok(lines) => (lines, budget),
                    Err(failure) => return Finding::failed(text.into(), failure),
                }
            }
        };
        let mut evaluator = Evaluator::new(self, budget);
        let value = evaluator.run(&subject);
        let missed = evaluator.missed_members();
        let is_empty = value.as_ref().is_ok_and(|value| matches!(value, Node::Null) || is_empty_list(value));
        let is_nothing = is_empty && !(missed.is_empty() && syntax::is_path(&self.root));
        // Members that only some answers have are common, so one that is missed is no mistake in itself.
        let is_void = value.as_ref().map_or(true, |value| {
            is_empty || value.as_number() == Some("0") || value.as_object().is_some_and(<[_]>::is_empty)
        });
        let mut doubts = help::for_missed(self, &missed, &subject, is_void);
        doubts.extend((is_void && evaluator.has_mixed_types).then(|| help::MIXED_TYPES.to_owned()));
        Finding { subject, value, is_nothing, doubts }
    }
}

impl Finding {
    fn failed(subject: Node, failure: String) -> Self {
        Self { subject, value: Err(failure), is_nothing: false, doubts: Vec::new() }
    }
}

fn is_empty_list(value: &Node) -> bool {
    value.as_array().is_some_and(<[_]>::is_empty)
}
