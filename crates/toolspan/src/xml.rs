//! An XML document as a tree, and its text. Whatever the tree holds, that text is well-formed, or there is none.

use std::borrow::Cow;

use foldhash::HashSet;
use quick_xml::Writer;
use quick_xml::escape::partial_escape;
use quick_xml::events::{BytesCData, BytesDecl, BytesStart, BytesText, Event};

use crate::json::Text;
use crate::media;
use crate::prose::shorten;

const SCHEMA_INSTANCE: &str = "http://www.w3.org/2001/XMLSchema-instance";

#[derive(Clone, Debug, Default)]
pub(crate) struct Name {
    pub prefix: Option<Text>,
    pub local: Text,
    pub namespace: Option<Text>,
}

#[derive(Default)]
pub(crate) struct Element<'a> {
    pub name: Name,
    pub attributes: Vec<(Name, Cow<'a, str>)>,
    pub children: Vec<Child<'a>>,
}

pub(crate) enum Child<'a> {
    Element(Element<'a>),
    Text(Cow<'a, str>),
    Cdata(Cow<'a, str>),
}

impl Name {
    /// A prefix may also be written into the name. None if XML does not allow the name.
    pub fn new(name: &str, prefix: Option<Text>, namespace: Option<Text>) -> Option<Self> {
        let (prefix, local) =
            name.split_once(':').map_or((prefix, name), |(own, local)| (Some(own.into()), local));
        let is_allowed = is_name(local) && prefix.as_deref().is_none_or(is_name);
        let is_instance = prefix.as_deref() == Some("xsi");
        let namespace = namespace.or_else(|| is_instance.then(|| SCHEMA_INSTANCE.into()));
        is_allowed.then(|| Self { prefix, local: local.into(), namespace })
    }

    fn qualified(&self) -> String {
        self.prefix
            .as_ref()
            .map_or_else(|| self.local.to_string(), |prefix| format!("{prefix}:{}", self.local))
    }

    /// For an attribute that declares a namespace, its prefix, which is empty for the default one.
    fn declared_prefix(&self) -> Option<Text> {
        match self.prefix.as_deref() {
            Some("xmlns") => Some(self.local.clone()),
            None if self.local == "xmlns" => Some(Text::default()),
            _ => None,
        }
    }
}

/// A name without a colon, by Namespaces in XML 1.0.
pub(crate) fn is_name(name: &str) -> bool {
    let may_start = |c: char| {
        matches!(c, 'A'..='Z' | '_' | 'a'..='z' | '\u{c0}'..='\u{d6}' | '\u{d8}'..='\u{f6}' | '\u{f8}'..='\u{2ff}'
            | '\u{370}'..='\u{37d}' | '\u{37f}'..='\u{1fff}' | '\u{200c}'..='\u{200d}' | '\u{2070}'..='\u{218f}'
            | '\u{2c00}'..='\u{2fef}' | '\u{3001}'..='\u{d7ff}' | '\u{f900}'..='\u{fdcf}' | '\u{fdf0}'..='\u{fffd}'
            | '\u{10000}'..='\u{effff}')
    };
    let may_follow = |c: char| matches!(c, '-' | '.' | '0'..='9' | '\u{b7}' | '\u{300}'..='\u{36f}' | '\u{203f}'..='\u{2040}');
    name.starts_with(may_start) && name.chars().all(|c| may_start(c) || may_follow(c))
}

/// The error is a complaint about a character that XML 1.0 has no way to write.
pub(crate) fn check_text(text: &str) -> Result<(), String> {
    let is_forbidden = |c: &char| matches!(c, '\0'..='\u{8}' | '\u{b}' | '\u{c}' | '\u{e}'..='\u{1f}' | '\u{fffe}' | '\u{ffff}');
    match text.chars().find(is_forbidden) {
        Some(found) => Err(format!("has the character U+{:04X}, which XML cannot hold", u32::from(found))),
        None => Ok(()),
    }
}

/// Whether a text starts as a document does, or holds the program's own bytes.
pub(crate) fn is_document(text: &str) -> bool {
    text.trim_start_matches('\u{feff}').trim_start().starts_with('<') || text.starts_with(media::BYTES)
}

/// Whether it ends with a tag, and its first element has this name under any prefix.
pub(crate) fn has_root(text: &str, name: &str) -> bool {
    let mut rest = text;
    let first_tag = loop {
        let Some((_, tag)) = rest.split_once('<') else { return false };
        rest = match tag.strip_prefix("!--") {
            Some(comment) => comment.split_once("-->").unwrap_or_default().1,
            None if tag.starts_with(['?', '!']) => tag,
            None => break tag,
        };
    };
    let found =
        first_tag.split(|c: char| c.is_whitespace() || c == '>' || c == '/').next().unwrap_or_default();
    local_part(found) == local_part(name) && text.trim_end().ends_with('>')
}

/// A name without its prefix.
pub(crate) fn local_part(name: &str) -> &str {
    name.rsplit(':').next().unwrap_or_default()
}

/// The error is a complaint about the document.
pub(crate) fn document(root: &Element<'_>, charset: &str) -> Result<String, String> {
    let mut output = Output { writer: Writer::new(Vec::new()), bindings: Vec::new() };
    output.event(Event::Decl(BytesDecl::new("1.0", Some(charset), None)))?;
    output.element(root)?;
    String::from_utf8(output.writer.into_inner()).map_err(|error| error.to_string())
}

struct Output {
    writer: Writer<Vec<u8>>,
    /// The prefixes in scope, each with its namespace. The innermost come last.
    bindings: Vec<(Text, Text)>,
}

impl Output {
    fn event(&mut self, event: Event<'_>) -> Result<(), String> {
        self.writer.write_event(event).map_err(|error| error.to_string())
    }

    fn element(&mut self, element: &Element<'_>) -> Result<(), String> {
        let outer = self.bindings.len();
        let start = self.start_tag(element)?;
        if element.children.is_empty() {
            self.event(Event::Empty(start))?;
        } else {
            self.event(Event::Start(start.borrow()))?;
            for child in &element.children {
                match child {
                    Child::Element(inner) => self.element(inner)?,
                    // A section cannot hold its own end, and a parser would read its return as a line feed.
                    Child::Cdata(text) if !text.contains("]]>") && !text.contains('\r') => {
                        self.event(Event::CData(BytesCData::new(&**text)))?;
                    }
                    Child::Text(text) | Child::Cdata(text) => {
                        self.event(Event::Text(BytesText::from_escaped(partial_escape(&**text))))?;
                    }
                }
            }
            self.event(Event::End(start.to_end()))?;
        }
        self.bindings.truncate(outer);
        Ok(())
    }

    /// Brings the element's namespaces into scope too.
    fn start_tag(&mut self, element: &Element<'_>) -> Result<BytesStart<'static>, String> {
        let outer = self.bindings.len();
        let mut attributes = Vec::new();
        self.declare(&element.name, outer)?;
        for (name, value) in &element.attributes {
            let mut name = name.clone();
            if let Some(prefix) = name.declared_prefix() {
                self.bind(prefix, (**value).into(), outer)?;
                continue;
            }
            // The default namespace is not that of attributes.
            if name.namespace.is_some() && name.prefix.is_none() {
                name.prefix = Some(format!("ns{}", self.bindings.len()).into());
            }
            self.declare(&name, outer)?;
            attributes.push((name, value));
        }

        self.namespace_of(&element.name)?;
        let mut start = BytesStart::new(element.name.qualified());
        for (prefix, namespace) in &self.bindings[outer..] {
            let colon = if prefix.is_empty() { "" } else { ":" };
            start.push_attribute((format!("xmlns{colon}{prefix}").as_str(), namespace.as_str()));
        }
        let mut written = HashSet::default();
        for (name, value) in &attributes {
            if !written.insert((self.namespace_of(name)?, &name.local)) {
                return Err(format!("would have the attribute `{}` twice in one element", name.qualified()));
            }
            start.push_attribute((name.qualified().as_str(), &***value));
        }
        Ok(start)
    }

    fn declare(&mut self, name: &Name, outer: usize) -> Result<(), String> {
        match &name.namespace {
            Some(namespace) => self.bind(name.prefix.clone().unwrap_or_default(), namespace.clone(), outer),
            None => Ok(()),
        }
    }

    /// The bindings from `outer` on are those of the element that is being started.
    fn bind(&mut self, prefix: Text, namespace: Text, outer: usize) -> Result<(), String> {
        check_text(&namespace)?;
        match self.bindings.iter().rposition(|(bound, _)| *bound == prefix) {
            _ if prefix == "xml" => {}
            _ if prefix == "xmlns" || (namespace.is_empty() && !prefix.is_empty()) => {
                return Err(format!("would declare the prefix `{prefix}` in a way that XML forbids"));
            }
            Some(at) if self.bindings[at].1 == namespace => {}
            Some(at) if at >= outer => {
                let [first, second] = [&self.bindings[at].1, &namespace].map(|name| shorten(name, 100));
                return Err(format!(
                    "would have one prefix for both `{first}` and `{second}` in one element"
                ));
            }
            _ => self.bindings.push((prefix, namespace)),
        }
        Ok(())
    }

    /// That of its prefix, if it has one.
    fn namespace_of(&self, name: &Name) -> Result<Option<&str>, String> {
        let Some(prefix) = &name.prefix else { return Ok(None) };
        match self.bindings.iter().rfind(|(bound, _)| bound == prefix) {
            Some((_, namespace)) => Ok(Some(namespace)),
            None if prefix == "xml" => Ok(Some("xml")),
            None => {
                Err(format!("needs `{}`, but the spec gives no `namespace` for its prefix", name.qualified()))
            }
        }
    }
}
