//! One document: its text, its tree, and the way from an offset back to a line and column.

mod overlaid;
mod part;

use std::sync::{Arc, OnceLock};

use url::Url;

use super::names::Names;
use super::yaml;
use crate::address::Zone;
use crate::json::{self, Node, SyntaxError, Text, entry_offset, pointer};
use crate::{Error, ErrorKind, Location, Result, address, limits};

/// A spec as a host holds it.
#[derive(Clone, Copy, Debug)]
pub enum Content<'a> {
    /// Text that is already decoded.
    Text(&'a str),
    /// UTF-8, or UTF-16 with a byte order mark.
    Bytes(&'a [u8]),
}

impl Content<'_> {
    pub(crate) fn len(self) -> usize {
        match self {
            Content::Text(text) => text.len(),
            Content::Bytes(bytes) => bytes.len(),
        }
    }
}

impl<'a> From<&'a str> for Content<'a> {
    fn from(text: &'a str) -> Self {
        Content::Text(text)
    }
}

impl<'a> From<&'a [u8]> for Content<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Content::Bytes(bytes)
    }
}

/// Bytes between the points at which the line and column are remembered. A whole spec may be one line.
const STRIDE: usize = 4096;

#[derive(Clone)]
pub(crate) struct Document {
    pub url: Option<Url>,
    pub zone: Zone,
    pub text: Text,
    pub root: Node,
    /// Where it is put together from several documents, a sentence about each that could not be had.
    pub lacks: Vec<String>,
    /// `root` lists the YAML documents of a file that has several.
    is_stream: bool,
    /// The document as it is written, where `root` is put together from pieces of it or changed by overlays.
    whole: Option<Arc<Document>>,
    /// Each with the offset at which its own start.
    overlays: Vec<(u32, Arc<Document>)>,
    milestones: Arc<OnceLock<Vec<(u32, u32)>>>,
    names: OnceLock<Names>,
}

impl Document {
    pub fn read(content: Content<'_>, url: Option<Url>) -> Result<Self> {
        Self::read_stream(content, url)?.single()
    }

    /// Reads a file that may hold several YAML documents. Its root is then the list of them.
    pub fn read_stream(content: Content<'_>, url: Option<Url>) -> Result<Self> {
        if content.len() > limits::SPEC_BYTES {
            return Err(spec_too_large());
        }
        let (text, malformed) = match content {
            Content::Text(text) => (text.trim_start_matches('\u{feff}').into(), false),
            Content::Bytes(bytes) => {
                let decoded = crate::charset::decode(bytes, None);
                (decoded.text, decoded.is_malformed)
            }
        };
        let (milestones, names) = Default::default();
        let mut document = Self {
            url,
            zone: Zone::Inside,
            text: Text::from(&*text),
            root: Node::Null,
            lacks: Vec::new(),
            is_stream: false,
            whole: None,
            overlays: Vec::new(),
            milestones,
            names,
        };
        if malformed {
            let at = document.position(text.find(char::REPLACEMENT_CHARACTER).unwrap_or_default());
            return Err(
                Error::new(ErrorKind::Syntax, "The document is not UTF-8 text; save it as UTF-8").at(at)
            );
        }
        let mut roots = document.parse()?;
        document.is_stream = roots.len() > 1;
        document.root =
            if document.is_stream { Node::Array(roots.into()) } else { roots.pop().unwrap_or(Node::Null) };
        Ok(document)
    }

    /// Refuses a file of several YAML documents.
    pub fn single(self) -> Result<Self> {
        if !self.is_stream {
            return Ok(self);
        }
        let roots = self.root.items();
        let message = format!("The file holds {} YAML documents, but a spec is one", roots.len());
        let second = roots.get(1).and_then(Node::offset).unwrap_or_default();
        Err(Error::new(ErrorKind::NotOpenapi, message).at(self.position(second as usize)))
    }

    pub fn in_zone(self, zone: Zone) -> Self {
        Self { zone, ..self }
    }

    /// A spec that a catalog holds. `url` is where that spec came from, while places are those in the catalog.
    pub fn within(whole: Arc<Self>, root: Node, url: Option<Url>) -> Self {
        let (milestones, names) = Default::default();
        Self {
            url,
            zone: Zone::Inside,
            text: whole.text.clone(),
            root,
            lacks: Vec::new(),
            is_stream: false,
            whole: Some(whole),
            overlays: Vec::new(),
            milestones,
            names,
        }
    }

    fn parse(&self) -> Result<Vec<Node>> {
        let failure = |format: &str, error: SyntaxError| {
            let (kind, message) = if error.past_limit {
                (ErrorKind::LimitExceeded, format!("The document is refused: {}", error.message))
            } else {
                let hint = likely_cause(&self.text, error.offset);
                (ErrorKind::Syntax, format!("The document is not valid {format}: {}{hint}", error.message))
            };
            Error::new(kind, message).at(self.position(error.offset))
        };
        let start = self.text.trim_start();
        if is_markup(start.as_bytes()) {
            let message = "The document is HTML or XML, not an OpenAPI spec. If this is a login or documentation \
                           page, use the address of the JSON or YAML file instead";
            return Err(Error::new(ErrorKind::NotOpenapi, message).at(self.position(0)));
        }
        // YAML would read broken JSON as something else without a word, so what starts as JSON must be JSON.
        let is_flow_yaml =
            |rest: &str| rest.trim_start().starts_with(|c: char| c.is_alphabetic() || c == '\'');
        if start.strip_prefix('{').is_some_and(|rest| !is_flow_yaml(rest)) {
            let root =
                json::parse_lazily(&self.text, levels_to_read).map_err(|error| failure("JSON", error))?;
            return Ok(vec![root]);
        }
        yaml::parse(&self.text).map_err(|error| failure("YAML", error))
    }

    /// Finding them takes reading all of the document, which the few that have any can afford.
    pub(super) fn names(&self) -> &Names {
        self.names.get_or_init(|| {
            let mentions =
                |keyword| self.texts().any(|text| memchr::memmem::find(text.as_bytes(), keyword).is_some());
            if mentions(&b"$id"[..]) || mentions(b"$anchor") {
                Names::of(&self.root)
            } else {
                Names::default()
            }
        })
    }

    /// The line, column and pointer of what stands at `offset`.
    pub fn locate(&self, offset: u32) -> Location {
        if let Some((overlay, offset)) = self.overlay_at(offset) {
            return overlay.locate(offset);
        } else if let Some(whole) = &self.whole {
            return whole.locate(offset);
        }
        // Keys and strings are sliced without their quotes, but an editor should point at the quote.
        let quoted =
            matches!(self.text.as_bytes().get((offset as usize).wrapping_sub(1)), Some(b'"' | b'\''));
        Location { pointer: self.pointer(offset), ..self.position(offset as usize - usize::from(quoted)) }
    }

    fn position(&self, offset: usize) -> Location {
        let bytes = self.text.as_bytes();
        let milestones = self.milestones.get_or_init(|| {
            let mut at = (1, 1);
            let ends = bytes.chunks(STRIDE).map(|chunk| {
                at = advance(at, chunk);
                at
            });
            std::iter::once((1, 1)).chain(ends).collect()
        });
        let offset = offset.min(bytes.len());
        let (line, column) = advance(milestones[offset / STRIDE], &bytes[offset - offset % STRIDE..offset]);
        Location { file: self.url.as_ref().map(address::display), line, column, pointer: String::new() }
    }

    /// Descends into the last child that starts at or before `offset`.
    fn pointer(&self, offset: u32) -> String {
        let mut path = String::new();
        let mut node = &self.root;
        loop {
            let entries = node.entries();
            let entry =
                entries[..entries.partition_point(|entry| entry_offset(entry) <= Some(offset))].last();
            // An alias starts where its anchor does, so items are not in order.
            let items = node
                .items()
                .iter()
                .enumerate()
                .rev()
                .filter(|(_, item)| item.offset().is_some_and(|start| start <= offset));
            let (start, segment, child) = match (entry, items.max_by_key(|(_, item)| item.offset())) {
                (Some(entry), _) => (entry_offset(entry), entry.0.to_string(), &entry.1),
                (_, Some((index, item))) => (item.offset(), index.to_string(), item),
                _ => return path,
            };
            pointer::push(&mut path, &segment);
            if start == Some(offset) {
                return path;
            }
            node = child;
        }
    }
}

/// Whether this is HTML or XML. YAML may start with `<<`.
pub(crate) fn is_markup(content: &[u8]) -> bool {
    let start = content.strip_prefix("\u{feff}".as_bytes()).unwrap_or(content).trim_ascii_start();
    start.starts_with(b"<") && !start.starts_with(b"<<")
}

pub(crate) fn spec_too_large() -> Error {
    let message = format!("The spec is larger than the limit of {}", limits::mebibytes(limits::SPEC_BYTES));
    Error::new(ErrorKind::LimitExceeded, message)
}

/// What a parser cannot know about a syntax error at `offset`: how such text usually comes about.
fn likely_cause(text: &str, offset: usize) -> &'static str {
    let (before, after) = text.split_at(text.floor_char_boundary(offset));
    let is_comment = |text: &str| ["//", "/*"].iter().any(|start| text.trim_start().starts_with(start));
    if text.trim_start().starts_with("```") {
        ". Remove the Markdown fence around it"
    } else if text.lines().any(|line| line.starts_with("<<<<<<< ")) {
        ". Resolve the merge conflict in it"
    } else if is_comment(text) || is_comment(after) {
        ". JSON has no comments"
    } else if before.rsplit('\n').take(2).any(|line| line.contains(":\u{a0}")) {
        ". A colon is followed by a no-break space; use a plain one"
    } else {
        ""
    }
}

/// Enough to list the operations and find a component by name. Most of the rest is never wanted.
fn levels_to_read(section: &str) -> usize {
    match section {
        "paths" => 3,
        "components" => 2,
        // Those of a catalog: down to each tool's operation, and to each provider's shared schemas.
        "tools" => 2,
        "providers" => 5,
        _ => 1,
    }
}

fn advance(from: (u32, u32), bytes: &[u8]) -> (u32, u32) {
    bytes.iter().fold(from, |(line, column), byte| match byte {
        b'\n' => (line + 1, 1),
        0x80..0xC0 => (line, column),
        _ => (line, column + 1),
    })
}
