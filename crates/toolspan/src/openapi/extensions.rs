//! The extensions in which authors describe an operation for agents.

use super::Spec;
use crate::DiagnosticCode;
use crate::document::{Documents, Located};
use crate::json::{Node, Text};
use crate::model::{Caution, Guidance};

const MCP: &str = "x-mcp";
const SPEAKEASY: &str = "x-speakeasy-mcp";
const GRAM: &str = "x-gram";
const CONSEQUENTIAL: &str = "x-openai-isConsequential";

impl Spec {
    /// Of two names or descriptions, Gram's comes before Speakeasy's, as it does in Gram, and `x-mcp` comes last.
    pub(super) fn guidance(&self, operation: Located<'_>) -> Option<Box<Guidance>> {
        let mut reader = Reader { documents: self.documents(), guidance: Guidance::default() };
        if let Some(mcp) = reader.extension(operation, MCP) {
            reader.mcp(mcp);
        }
        if let Some(speakeasy) = reader.extension(operation, SPEAKEASY) {
            reader.speakeasy(speakeasy);
        }
        if let Some(gram) = reader.extension(operation, GRAM) {
            reader.gram(gram);
        }
        reader.guidance.caution.writes |= reader.flag(operation, CONSEQUENTIAL) == Some(true);
        (reader.guidance != Guidance::default()).then(|| reader.guidance.into())
    }
}

struct Reader<'a> {
    documents: &'a Documents,
    guidance: Guidance,
}

impl<'a> Reader<'a> {
    /// Its fields. In place of them, `false` hides the operation where the extension can hide at all.
    fn extension(&mut self, operation: Located<'a>, key: &'static str) -> Option<Located<'a>> {
        let extension = self.documents.follow(field(operation, key)?)?;
        match extension.node.as_flag() {
            _ if extension.is_object() => return Some(extension),
            Some(is_tool) if key != GRAM => self.hide_if(!is_tool, key),
            _ => self.ignore(extension, key, "a mapping"),
        }
        None
    }

    /// Several makers use this name, each with keys of its own.
    fn mcp(&mut self, mcp: Located<'_>) {
        for (key, hiding) in [("enabled", false), ("expose", false), ("disabled", true)] {
            self.hide_if(self.flag(mcp, key) == Some(hiding), MCP);
        }
        self.guidance.name = self.text(mcp, "toolName");
        for owner in mcp.get("annotations").into_iter().chain([mcp]) {
            self.title_and_hints(owner);
        }
        self.name_and_description(mcp);
    }

    fn speakeasy(&mut self, speakeasy: Located<'_>) {
        self.hide_if(self.flag(speakeasy, "disabled") == Some(true), SPEAKEASY);
        self.title_and_hints(speakeasy);
        self.name_and_description(speakeasy);
    }

    fn gram(&mut self, gram: Located<'_>) {
        self.name_and_description(gram);
        self.guidance.summary = self.text(gram, "summary");
        let Some(confirm) = field(gram, "confirm") else { return };
        match (confirm.node.as_str(), confirm.node.as_flag()) {
            (Some("always" | "session"), _) | (_, Some(true)) => self.guidance.caution.confirms = true,
            (Some("never"), _) | (_, Some(false)) => {}
            _ => self.ignore(confirm, "confirm", "`always`, `session` or `never`"),
        }
    }

    fn name_and_description(&mut self, owner: Located<'_>) {
        self.guidance.name = self.text(owner, "name").or(self.guidance.name.take());
        self.guidance.description = self.text(owner, "description").or(self.guidance.description.take());
    }

    fn title_and_hints(&mut self, owner: Located<'_>) {
        self.guidance.title = self.text(owner, "title").or(self.guidance.title.take());
        let [read_only, destructive, idempotent, open_world] =
            ["readOnlyHint", "destructiveHint", "idempotentHint", "openWorldHint"]
                .map(|key| self.flag(owner, key));
        let caution = &mut self.guidance.caution;
        caution.writes |= read_only == Some(false);
        // In MCP, this hint means nothing beside a `readOnlyHint` that is true.
        caution.destroys |= destructive == Some(true) && read_only != Some(true);
        caution.is_unrepeatable |= idempotent == Some(false);
        caution.is_open_world = caution.is_open_world.max(open_world);
    }

    fn hide_if(&mut self, is_hidden: bool, extension: &'static str) {
        if is_hidden {
            self.guidance.hidden_by = Some(extension);
        }
    }

    fn text(&self, owner: Located<'_>, key: &str) -> Option<Text> {
        let value = field(owner, key)?;
        if value.node.as_text().is_none() {
            self.ignore(value, key, "text");
        }
        Some(value.node.as_text()?.substr_using(str::trim)).filter(|text| !text.is_empty())
    }

    fn flag(&self, owner: Located<'_>, key: &str) -> Option<bool> {
        let value = field(owner, key)?;
        if value.node.as_flag().is_none() {
            self.ignore(value, key, "true or false");
        }
        value.node.as_flag()
    }

    fn ignore(&self, value: Located<'_>, key: &str, expected: &str) {
        let message = format!("`{key}` must be {expected}, so this one is ignored");
        self.documents.note(value.place, DiagnosticCode::IgnoredExtension, message);
    }
}

/// A key with no value is as good as none.
fn field<'a>(owner: Located<'a>, key: &str) -> Option<Located<'a>> {
    owner.get(key).filter(|value| !matches!(value.node, Node::Null))
}

/// The keys of an operation that are read as this guidance again.
pub(crate) fn write_guidance(guidance: &Guidance) -> [(&'static str, Option<Node>); 3] {
    let Guidance { name, title, summary, description, hidden_by, caution } = guidance;
    let text = |text: &Option<Text>| text.as_ref().map(Node::from);
    let mcp = Node::object([
        ("enabled", (*hidden_by == Some(MCP)).then_some(Node::Bool(false))),
        ("name", text(name)),
        ("title", text(title)),
        ("description", text(description)),
        ("annotations", write_hints(*caution).if_any()),
    ]);
    let speakeasy = Node::object([("disabled", Node::Bool(*hidden_by == Some(SPEAKEASY)).if_any())]);
    let gram =
        Node::object([("summary", text(summary)), ("confirm", caution.confirms.then(|| "always".into()))]);
    [(MCP, mcp.if_any()), (SPEAKEASY, speakeasy.if_any()), (GRAM, gram.if_any())]
}

pub(crate) fn write_hints(caution: Caution) -> Node {
    Node::object([
        ("readOnlyHint", caution.writes.then_some(Node::Bool(false))),
        ("destructiveHint", caution.destroys.then_some(Node::Bool(true))),
        ("idempotentHint", caution.is_unrepeatable.then_some(Node::Bool(false))),
        ("openWorldHint", caution.is_open_world.map(Node::Bool)),
    ])
}
