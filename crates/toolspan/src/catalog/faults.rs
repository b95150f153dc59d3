//! What two sound catalogs can merge into: names that lead nowhere, and entries that stand twice.
//!
//! Such a catalog opens, so that `check` can name each fault and a change can mend it. Until then, the tools that a fault
//! touches are withheld, since any guess could give an agent more than it had.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::records::{Contents, CredentialChoice, ToolRecord};
use super::repeats::RepeatedKey;
use super::schemas;
use crate::document::{Document, Located, Place};
use crate::tool::is_tool_name;
use crate::{FindingCode as Code, suggest};

/// What stands for a credential's name may be a secret that was pasted there, and those are longer than this.
const LONGEST_QUOTED_NAME: usize = 19;

/// One entry of a catalog.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Subject {
    Credential(String),
    Provider(String),
    /// By its id.
    Tool(String),
    /// A name that several tools have.
    ToolName(String),
    Agent(String),
    Binding {
        agent: String,
        tool: String,
    },
}

pub(super) struct Fault {
    pub subject: Subject,
    pub code: Code,
    pub message: String,
    pub fix: &'static str,
    /// Where it stands in the catalog's text.
    pub offset: u32,
}

#[derive(Default)]
pub(super) struct Faults {
    all: Vec<Fault>,
    /// Where the first fault of each subject stands among them.
    first: HashMap<Subject, usize>,
}

impl Faults {
    pub fn find(document: &Document, contents: &Contents) -> Self {
        let mut faults = Self::default();
        for key in &contents.repeated_keys {
            faults.add_repeated_key(key);
        }
        faults.find_in_tools(contents);
        faults.find_missing_providers(contents);
        faults.find_missing_schemas(contents);
        faults.find_missing_credentials(document, contents);
        faults.find_in_bindings(document, contents);
        faults
    }

    pub fn all(&self) -> &[Fault] {
        &self.all
    }

    pub fn of(&self, subject: &Subject) -> Option<&Fault> {
        self.first.get(subject).map(|at| &self.all[*at])
    }

    /// A fault of the provider, or of its credential.
    pub fn of_provider(&self, contents: &Contents, name: &str) -> Option<&Fault> {
        self.of(&Subject::Provider(name.to_owned()))
            .or_else(|| self.of_credential(&contents.providers.get(name)?.settings.credential))
    }

    /// A fault of the tool, or of anything that it needs.
    pub fn of_tool(&self, contents: &Contents, tool: &ToolRecord) -> Option<&Fault> {
        if self.all.is_empty() {
            return None;
        }
        self.of(&Subject::Tool(tool.id.clone()))
            .or_else(|| self.of_provider(contents, tool.provider.as_ref()?))
            .or_else(|| self.of_credential(&tool.written.as_ref()?.credential))
    }

    pub fn of_binding(&self, agent: &str, tool: &str) -> Option<&Fault> {
        self.of(&Subject::Binding { agent: agent.to_owned(), tool: tool.to_owned() })
    }

    fn of_credential(&self, choice: &Option<CredentialChoice>) -> Option<&Fault> {
        self.of(&Subject::Credential(CredentialChoice::name(choice)?.clone()))
    }

    fn add(&mut self, fault: Fault) {
        self.first.entry(fault.subject.clone()).or_insert(self.all.len());
        self.all.push(fault);
    }

    fn add_repeated_key(&mut self, key: &RepeatedKey) {
        let path: Vec<&str> = key.path.iter().map(String::as_str).collect();
        let (subject, owner, inner) = match path[..] {
            ["agents", agent, "tools", tool, ref inner @ ..] => (
                Subject::Binding { agent: agent.to_owned(), tool: tool.to_owned() },
                format!("The binding of `{tool}` in the agent `{agent}`"),
                inner,
            ),
            ["agents", name, ref inner @ ..] => {
                (Subject::Agent(name.to_owned()), format!("The agent `{name}`"), inner)
            }
            ["providers", name, ref inner @ ..] => {
                (Subject::Provider(name.to_owned()), format!("The provider `{name}`"), inner)
            }
            ["credentials", name, ref inner @ ..] => {
                (Subject::Credential(name.to_owned()), format!("The credential `{name}`"), inner)
            }
            ["tools", id, ref inner @ ..] => {
                (Subject::Tool(id.to_owned()), format!("The tool `{id}`"), inner)
            }
            // A file with any other does not open.
            _ => return,
        };
        let (message, fix) = if inner.is_empty() {
            (format!("{owner} has two definitions"), "Delete one from the file, or replace or remove both")
        } else {
            let fix = "Set it again, delete one of the two from the file, or remove what it belongs to";
            (format!("{owner} has two values for `{}`", inner.join(".")), fix)
        };
        self.add(Fault { subject, code: Code::DuplicateEntry, message, fix, offset: key.offset });
    }

    fn find_in_tools(&mut self, contents: &Contents) {
        let (mut ids, mut names) = (HashSet::default(), HashMap::default());
        for tool in &contents.tools {
            let (id, name, offset) = (&tool.id, tool.shown_name(), tool.offset);
            let of_tool =
                |code, message, fix| Fault { subject: Subject::Tool(id.clone()), code, message, fix, offset };
            if !ids.insert(id) {
                let fix =
                    "Remove the tool, which takes the later one, and give the other to its agents again";
                self.add(of_tool(Code::DuplicateEntry, format!("Two tools have the id `{id}`"), fix));
            }
            if let Some(other) = names.insert(name, id).filter(|other| *other != id) {
                self.add(Fault {
                    subject: Subject::ToolName(name.to_owned()),
                    code: Code::DuplicateEntry,
                    message: format!("The tools `{other}` and `{id}` are both named `{name}`"),
                    fix: "Rename or remove one, by its id",
                    offset,
                });
            }
            // What a repeated key has left out is missing for that reason alone.
            if !self.all.is_empty() && self.of(&Subject::Tool(id.clone())).is_some() {
                continue;
            }
            if !is_tool_name(name) {
                let message = format!("The tool `{id}` has no name that providers accept");
                self.add(of_tool(Code::InvalidEntry, message, "Rename it"));
            } else if tool.written.is_none() && !is_whole_import(contents, tool) {
                let message = format!(
                    "The tool `{id}` lacks its `provider`, `method` or `spec`, or its provider's `spec`"
                );
                self.add(of_tool(Code::InvalidEntry, message, "Import its spec again, or remove it"));
            }
        }
    }

    fn find_missing_providers(&mut self, contents: &Contents) {
        let mut users: BTreeMap<&String, Vec<User<'_>>> = BTreeMap::new();
        for tool in &contents.tools {
            if let Some(name) = tool.provider.as_ref().filter(|name| !contents.providers.contains_key(*name))
            {
                users.entry(name).or_default().push(User { name: &tool.id, offset: tool.offset });
            }
        }
        for (name, users) in users {
            let fix = "Add the provider again, or remove it, which removes those tools";
            self.add_missing(Subject::Provider(name.clone()), &format!("provider `{name}`"), &users, fix);
        }
    }

    /// One branch removes the last tool that uses a schema, and the other adds one. That tool would take anything.
    fn find_missing_schemas(&mut self, contents: &Contents) {
        let mut by_provider: HashMap<&String, Vec<&ToolRecord>> = HashMap::default();
        for tool in &contents.tools {
            if let (Some(provider), None) = (&tool.provider, &tool.written) {
                by_provider.entry(provider).or_default().push(tool);
            }
        }
        for (name, provider) in &contents.providers {
            let Some(tools) = by_provider.get(name) else { continue };
            for (tool, schema) in schemas::dangling(&provider.spec.0, tools) {
                self.add(Fault {
                    subject: Subject::Tool(tool.id.clone()),
                    code: Code::DanglingReference,
                    message: format!(
                        "The tool `{}` needs the schema `{schema}`, which its provider lacks",
                        tool.id
                    ),
                    fix: "Import its spec again, or remove it",
                    offset: tool.offset,
                });
            }
        }
    }

    fn find_missing_credentials(&mut self, document: &Document, contents: &Contents) {
        let missing =
            |choice| CredentialChoice::name(choice).filter(|name| !contents.credentials.contains_key(*name));
        let mut users: BTreeMap<&String, Vec<User<'_>>> = BTreeMap::new();
        for (name, provider) in &contents.providers {
            if let Some(credential) = missing(&provider.settings.credential) {
                let offset = offset_of(document, &["providers", name, "settings", "credential"]);
                users.entry(credential).or_default().push(User { name, offset });
            }
        }
        for tool in &contents.tools {
            if let Some(credential) = tool.written.as_ref().and_then(|written| missing(&written.credential)) {
                users.entry(credential).or_default().push(User { name: &tool.id, offset: tool.offset });
            }
        }
        for (name, users) in users {
            let is_plain_name = name.len() <= LONGEST_QUOTED_NAME;
            let what = if is_plain_name { format!("credential `{name}`") } else { "credential".to_owned() };
            let fix = "Set a credential of that name again, or choose another";
            self.add_missing(Subject::Credential(name.clone()), &what, &users, fix);
        }
    }

    fn add_missing(&mut self, subject: Subject, what: &str, users: &[User<'_>], fix: &'static str) {
        // One that stands twice has been left out, and has its fault already.
        if self.of(&subject).is_some() {
            return;
        }
        let names = suggest::listed(users.iter().take(5).map(|user| user.name));
        let message = format!("The catalog lacks the {what} of {names}");
        let offset = users.first().map_or(0, |user| user.offset);
        self.add(Fault { subject, code: Code::DanglingReference, message, fix, offset });
    }

    fn find_in_bindings(&mut self, document: &Document, contents: &Contents) {
        let ids: HashSet<&String> = contents.tools.iter().map(|tool| &tool.id).collect();
        for (name, agent) in &contents.agents {
            let mut held = HashSet::default();
            for id in agent.tools.iter().map(|tool| &tool.id) {
                let (code, flaw, fix) = if !ids.contains(id) {
                    (Code::DanglingReference, ", which is no tool's id", "Unbind that id from the agent")
                } else if !held.insert(id) {
                    (Code::DuplicateEntry, " twice", "Unbind it from the agent, and bind it again")
                } else {
                    continue;
                };
                self.add(Fault {
                    subject: Subject::Binding { agent: name.clone(), tool: id.clone() },
                    code,
                    message: format!("The agent `{name}` holds `{id}`{flaw}"),
                    fix,
                    offset: offset_of(document, &["agents", name, "tools"]),
                });
            }
        }
    }
}

/// A provider or a tool that names something.
struct User<'a> {
    name: &'a str,
    offset: u32,
}

/// A provider that is missing altogether is a fault of its own.
fn is_whole_import(contents: &Contents, tool: &ToolRecord) -> bool {
    let Some(name) = &tool.provider else { return false };
    contents.providers.get(name).is_none_or(|provider| provider.spec.0.is_container())
        && tool.spec.0.is_container()
        && http::Method::from_bytes(tool.method.as_bytes()).is_ok()
}

/// Where the value under these keys stands, or else the start of the document.
pub(super) fn offset_of(document: &Document, keys: &[&str]) -> u32 {
    let root = Located { node: &document.root, place: Place::default() };
    keys.iter().copied().try_fold(root, Located::get).unwrap_or(root).place.offset
}
