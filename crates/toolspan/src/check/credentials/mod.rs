//! Credentials that are written into a spec, from where they reach models, logs and version control.

mod shapes;

use foldhash::HashSet;
pub(crate) use shapes::evident_keys_in;
use shapes::secret_in;

use super::{FindingCode, Report};
use crate::Tool;
use crate::auth::is_always_secret;
use crate::document::{Documents, Located};

/// What an API sends back is shown with made-up keys, and no model is shown it.
const SENT_BACK: [&str; 4] = ["responses", "callbacks", "webhooks", "x-webhooks"];
/// Keys that give the value of a parameter, member or variable.
const GIVEN: [&str; 4] = ["default", "const", "value", "x-default"];
const SHORTEST_GIVEN: usize = 7;
/// Most examples are made up, so only one that is as long as an issued key counts.
const SHORTEST_EXAMPLE: usize = 20;
const LONG_TEXT: usize = 256;

pub(super) fn check(documents: &Documents, report: &mut Report) {
    let mut search = Search { documents, report, seen: HashSet::default(), long_texts: HashSet::default() };
    for root in documents.roots() {
        search.visit(root, Context::default());
    }
}

/// Whether the tool's name was made from a path with a credential in it, and so may hold any part of that.
pub(super) fn is_in_name(tool: &Tool) -> bool {
    tool.operation.id.is_none() && !evident_keys_in(tool.path()).is_empty()
}

/// Hides what is a credential by its form alone.
pub(super) fn mask(text: &mut String) {
    for range in evident_keys_in(text).into_iter().rev() {
        text.replace_range(range, "***");
    }
}

#[derive(Clone, Copy, Default)]
struct Context<'a> {
    /// The name of the secret that this object describes.
    secret_name: Option<&'a str>,
    in_parameter: bool,
    in_components: bool,
    in_example: bool,
}

struct Search<'a> {
    documents: &'a Documents,
    report: &'a mut Report,
    seen: HashSet<&'a str>,
    /// YAML aliases may stand for one long text many times.
    long_texts: HashSet<*const str>,
}

impl<'a> Search<'a> {
    fn visit(&mut self, located: Located<'a>, mut context: Context<'a>) {
        if let Some(text) = located.node.as_str() {
            return self.evident(text, located);
        }
        if let Some(name) = located.str("name")
            && located.str("in").is_some()
        {
            let is_secret =
                is_always_secret(name) || (name == "key" && located.str("type") == Some("apiKey"));
            context = Context { secret_name: is_secret.then_some(name), in_parameter: true, ..context };
        }
        for (key, value) in located.entries() {
            let key = key.as_str();
            self.evident(key, value);
            if let Some(text) = value.node.as_str()
                && !context.in_example
            {
                self.named(key, text, value, context);
            }
            // Shared examples are nearly all of responses.
            if SENT_BACK.contains(&key) || (key == "examples" && context.in_components) {
                continue;
            }
            let own_name = || Some(key).filter(|key| value.is_object() && is_always_secret(key));
            let inner = Context {
                secret_name: if key == "schema" { context.secret_name } else { own_name() },
                in_parameter: context.in_parameter && key == "schema",
                in_components: key == "components",
                in_example: context.in_example || key.contains("xample"),
            };
            self.visit(value, inner);
        }
        for item in located.items() {
            self.visit(item, Context { secret_name: None, ..context });
        }
    }

    fn evident(&mut self, text: &'a str, located: Located<'a>) {
        if text.len() > LONG_TEXT && !self.long_texts.insert(text) {
            return;
        }
        for range in evident_keys_in(text) {
            self.found(&text[range], located, &|| {
                "This text holds what looks like a real credential".to_owned()
            });
        }
    }

    /// A value that is a credential by the name that it goes under.
    fn named(&mut self, key: &str, text: &'a str, located: Located<'a>, context: Context<'a>) {
        let (shortest, name) = match context.secret_name {
            Some(name) if GIVEN.contains(&key) => (SHORTEST_GIVEN, name),
            Some(name) if context.in_parameter && key.ends_with("example") => (SHORTEST_EXAMPLE, name),
            _ => (SHORTEST_GIVEN, key),
        };
        if name == key && !is_always_secret(key) {
            return;
        }
        if let Some(secret) = secret_in(text, shortest) {
            let what = if name == key { "value" } else { key };
            self.found(secret, located, &|| format!("The {what} of `{name}` looks like a real credential"));
        }
    }

    fn found(&mut self, secret: &'a str, located: Located<'a>, message: &dyn Fn() -> String) {
        if self.seen.insert(secret) {
            self.report.conceal(secret);
            let fix = "Take it out of the spec, have it revoked if it is real, and give credentials to toolspan itself";
            let describe = || (self.documents.locate(located.place), (message(), fix.to_owned()));
            self.report.add_at(FindingCode::CredentialInSpec, located.place, describe);
        }
    }
}
