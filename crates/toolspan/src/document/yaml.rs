//! YAML text to a [`Node`], by the core schema of YAML 1.2, with merge keys.

use foldhash::{HashMap, HashSet};
use granit_parser::{ErrorKind, Event, Parser, ScalarStyle, ScanError};

use crate::json::{Entry, Node, SyntaxError, Text, is_number, slice_or_copy};
use crate::limits;

/// Every document of the stream that is not empty.
pub(crate) fn parse(source: &Text) -> Result<Vec<Node>, SyntaxError> {
    let mut builder = Builder::default();
    for event in Parser::new_from_str(source) {
        let (event, span) = event.map_err(|error| syntax_error(&error, source))?;
        let offset = span.start.byte_offset().unwrap_or_default();
        match event {
            Event::Scalar { value, style, anchor_id, tag, .. } => {
                let is_plain = matches!(style, ScalarStyle::Plain { .. });
                // The parser may copy what stands verbatim in the source; a slice also knows its place.
                let verbatim = span
                    .slice(source)
                    .and_then(|raw| if is_plain { Some(raw) } else { raw.get(1..=value.len()) });
                let text = slice_or_copy(source, verbatim.filter(|raw| *raw == value).unwrap_or(&value));
                // Pasted from a web page, such indentation is valid YAML for quite another document.
                if is_plain && builder.expects_key() && text.starts_with('\u{a0}') {
                    let message = "this line is indented with no-break spaces".to_owned();
                    return Err(SyntaxError { message, offset, past_limit: false });
                }
                let is_text = !is_plain || tag.is_some_and(|tag| tag.is_yaml_core_schema_tag("str"));
                let node =
                    if is_text || builder.expects_key() { Node::String(text) } else { plain_scalar(text) };
                builder.add(Measured { node, values: 1, height: 0 }, anchor_id);
            }
            Event::SequenceStart { anchor_id, .. } => builder.open(false, anchor_id, offset)?,
            Event::MappingStart { anchor_id, .. } => builder.open(true, anchor_id, offset)?,
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => builder.close(),
            Event::Alias { anchor_id, .. } => builder.alias(anchor_id, offset)?,
            _ => {}
        }
    }
    builder.nodes.retain(|document| *document != Node::Null);
    Ok(builder.nodes)
}

fn syntax_error(error: &ScanError, source: &str) -> SyntaxError {
    let marker = error.marker();
    let offset = marker.byte_offset().or_else(|| Some(source.char_indices().nth(marker.index())?.0));
    let offset = offset.unwrap_or(source.len());
    match error.kind() {
        ErrorKind::RecursionLimitExceeded => SyntaxError::too_deep(offset),
        _ => SyntaxError { message: error.info(), offset, past_limit: false },
    }
}

/// Numbers that JSON cannot spell, such as `007` and `0x1F`, stay text until a schema asks for a number.
fn plain_scalar(text: Text) -> Node {
    match text.as_str() {
        "" | "~" | "null" | "Null" | "NULL" => Node::Null,
        "true" | "True" | "TRUE" => Node::Bool(true),
        "false" | "False" | "FALSE" => Node::Bool(false),
        spelling if is_number(spelling) => Node::Number(text),
        _ => Node::String(text),
    }
}

/// A node with the size that it would have if its aliases were copies.
#[derive(Clone)]
struct Measured {
    node: Node,
    values: usize,
    height: usize,
}

struct Open {
    is_mapping: bool,
    anchor: usize,
    first: usize,
    values: usize,
    height: usize,
}

#[derive(Default)]
struct Builder {
    /// Finished documents, then the contents so far of each open container; keys and values alternate.
    nodes: Vec<Node>,
    open: Vec<Open>,
    anchors: HashMap<usize, Measured>,
    aliased_values: usize,
}

impl Builder {
    fn expects_key(&self) -> bool {
        self.open
            .last()
            .is_some_and(|open| open.is_mapping && (self.nodes.len() - open.first).is_multiple_of(2))
    }

    fn add(&mut self, measured: Measured, anchor: usize) {
        if anchor != 0 {
            self.anchors.insert(anchor, measured.clone());
        }
        if let Some(parent) = self.open.last_mut() {
            parent.values += measured.values;
            parent.height = parent.height.max(measured.height + 1);
        }
        self.nodes.push(measured.node);
    }

    fn open(&mut self, is_mapping: bool, anchor: usize, offset: usize) -> Result<(), SyntaxError> {
        if self.open.len() > limits::NESTING {
            return Err(SyntaxError::too_deep(offset));
        }
        self.open.push(Open { is_mapping, anchor, first: self.nodes.len(), values: 1, height: 0 });
        Ok(())
    }

    fn close(&mut self) {
        let Some(Open { is_mapping, anchor, first, values, height }) = self.open.pop() else { return };
        let contents = self.nodes.drain(first..);
        let node = if is_mapping { mapping(contents) } else { Node::Array(contents.collect()) };
        self.add(Measured { node, values, height }, anchor);
    }

    fn alias(&mut self, anchor: usize, offset: usize) -> Result<(), SyntaxError> {
        let Some(target) = self.anchors.get(&anchor).cloned() else {
            let message = "an alias stands inside its own anchor; use `$ref` for recursion".to_owned();
            return Err(SyntaxError { message, offset, past_limit: false });
        };
        self.aliased_values += target.values;
        if self.aliased_values > limits::ALIASED_VALUES {
            let message = format!("aliases expand past the limit of {} values", limits::ALIASED_VALUES);
            return Err(SyntaxError { message, offset, past_limit: true });
        }
        if self.open.len() + target.height > limits::NESTING {
            return Err(SyntaxError::too_deep(offset));
        }
        self.add(target, 0);
        Ok(())
    }
}

fn mapping(mut contents: impl ExactSizeIterator<Item = Node>) -> Node {
    let mut entries: Vec<Entry> = Vec::with_capacity(contents.len() / 2);
    let mut merged = Vec::new();
    while let (Some(key), Some(value)) = (contents.next(), contents.next()) {
        match (key.spelling().unwrap_or_else(|| key.to_json().into()), value) {
            (key, Node::Array(sources)) if key == "<<" => merged.extend(sources.iter().cloned()),
            (key, source @ Node::Object(_)) if key == "<<" => merged.push(source),
            entry => entries.push(entry),
        }
    }
    if !merged.is_empty() {
        let mut taken: HashSet<Text> = entries.iter().map(|(key, _)| key.clone()).collect();
        let mut inherited = Vec::new();
        for (key, value) in merged.iter().flat_map(Node::entries) {
            if taken.insert(key.clone()) {
                inherited.push((key.clone(), value.clone()));
            }
        }
        entries.splice(0..0, inherited);
    }
    Node::Object(entries.into())
}
