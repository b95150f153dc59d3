//! Which strings that start with `file:` stand for files. Their place decides, so a title can never leak one.

use serde_json::{Map, Value};

use super::{Carrier, Reference, References};
use crate::model::{Body, Format};
use crate::request::multipart;
use crate::schema::{Base64, Branches, Schema, SchemaId, Schemas};
use crate::tool::{BODY, Signature, Tool};
use crate::{folder, spelling};

/// A longer text is no reference.
const LONGEST: usize = 1024;
/// The last word in the name of an argument that holds a file or leads to one.
const CONTENT: &str = "archive asset attachment audio avatar base64 binary blob bytes certificate content data doc \
    document file icon image img logo media payload pdf photo picture raw upload video zip";
/// Members whose value, such as `base64`, says how the content beside them is written.
const ENCODING: [&str; 6] =
    ["encoding", "contentencoding", "contenttransferencoding", "transferencoding", "format", "type"];

/// None without the option `files`.
pub(crate) fn find(tool: &Tool, signature: &Signature, values: &Value) -> References {
    let mut candidates = Vec::new();
    if tool.api.options.files.is_some() {
        collect_candidates(values, &mut candidates);
    }
    if candidates.is_empty() {
        return References::default();
    }
    let schemas = &tool.api.spec.schemas;
    let branches = Branches::with_stand_ins(schemas, candidates);
    let mut finder =
        Finder { tool, signature, schemas, branches, path: Vec::new(), found: References::default() };
    for (at, parameter) in signature.inputs.parameters.iter().enumerate() {
        let key = at.to_string();
        let base64 = Base64::described_by(parameter.description.plain());
        finder.enter(key.clone(), &[parameter.schema], &values[key], Place { name: &parameter.name, base64 });
    }
    if let Some(body) = &signature.inputs.body {
        let base64 = Base64::described_by(body.description.plain());
        finder.enter(
            BODY.to_owned(),
            &[signature.body_schema],
            &values[BODY],
            Place { name: "content", base64 },
        );
    }
    finder.found
}

/// What follows `file:` in one short line, which may be in quotes.
fn name_in(text: &str) -> Option<&str> {
    let name = folder::reference_in(unquoted(text).unwrap_or(text).trim());
    name.filter(|name| name.len() <= LONGEST && !name.contains('\n'))
}

/// A model may copy the marks that stood around a reference.
fn unquoted(text: &str) -> Option<&str> {
    text.trim().strip_prefix(['`', '"', '\'', '<'])?.strip_suffix(['`', '"', '\'', '>'])
}

fn collect_candidates<'a>(value: &'a Value, candidates: &mut Vec<&'a Value>) {
    match value {
        Value::String(text) if name_in(text).is_some() => candidates.push(value),
        Value::Array(items) => items.iter().for_each(|item| collect_candidates(item, candidates)),
        Value::Object(members) => members.values().for_each(|member| collect_candidates(member, candidates)),
        _ => {}
    }
}

fn has_candidate(value: &Value) -> bool {
    let mut candidates = Vec::new();
    collect_candidates(value, &mut candidates);
    !candidates.is_empty()
}

/// What a value learns from its surroundings.
#[derive(Clone, Copy)]
struct Place<'a> {
    /// That of its member, or of the list or map that it is in.
    name: &'a str,
    base64: Option<Base64>,
}

struct Finder<'a> {
    tool: &'a Tool,
    signature: &'a Signature,
    schemas: &'a Schemas,
    branches: Branches<'a>,
    path: Vec<String>,
    found: References,
}

impl<'a> Finder<'a> {
    fn enter(&mut self, key: String, ids: &[SchemaId], value: &'a Value, place: Place<'a>) {
        self.path.push(key);
        match value {
            Value::String(text) if let Some(name) = name_in(text) => {
                self.string(ids, name, unquoted(text).is_some(), place)
            }
            Value::Array(items) => {
                let lists = self.describing(ids, value);
                let base64 = lists.iter().find_map(|list| list.base64()).or(place.base64);
                for (at, item) in items.iter().enumerate().filter(|(_, item)| has_candidate(item)) {
                    let ids: Vec<_> = lists.iter().filter_map(|list| list.item_schema(at)).collect();
                    self.enter(at.to_string(), &ids, item, Place { base64, ..place });
                }
            }
            Value::Object(members) => {
                let objects = self.describing(ids, value);
                self.members(&objects, members, place);
            }
            _ => {}
        }
        self.path.pop();
    }

    fn describing(&mut self, ids: &[SchemaId], value: &'a Value) -> Vec<&'a Schema> {
        let described = ids.iter().flat_map(|id| self.branches.describing(*id, value));
        described.map(|id| self.schemas.get(id)).collect()
    }

    fn members(&mut self, objects: &[&'a Schema], members: &'a Map<String, Value>, outer: Place<'a>) {
        let is_map = objects.iter().all(|object| object.members().is_empty());
        let of_entries = objects.iter().filter(|_| is_map).find_map(|map| map.base64());
        let of_content = declared_base64(members);
        for (name, member) in members.iter().filter(|(_, member)| has_candidate(member)) {
            let ids: Vec<_> = objects.iter().map(|object| object.member_schema(name)).collect();
            // Anything may stand in an object that the spec says nothing of, so there its own name must tell.
            let is_entry = is_map && ids.iter().any(|id| *id != SchemaId::ANY);
            let base64 = if is_entry {
                of_entries
            } else {
                Base64::in_name(name).or(of_content.filter(|_| names_content(name)))
            };
            let place = Place { name: if is_entry { outer.name } else { name }, base64 };
            self.enter(name.clone(), &ids, member, place);
        }
    }

    fn string(&mut self, ids: &[SchemaId], name: &str, is_quoted: bool, place: Place<'_>) {
        let schemas = self.alternatives(ids);
        let is_binary = schemas.iter().any(|schema| schema.binary);
        let is_choice = !schemas.is_empty() && schemas.iter().all(|schema| schema.values.is_some());
        let base64 =
            schemas.iter().find_map(|schema| schema.base64()).or(place.base64).filter(|_| !is_choice);
        let carrier = self.carrier(&schemas, is_binary, base64);
        // Where text is welcome too, `file: a note` and `file:///a/url` are text.
        let is_plain_text = match carrier {
            Some(Carrier::String(Base64::DataUrl)) => name.starts_with("//"),
            Some(Carrier::String(_)) => {
                name.starts_with("//") && schemas.iter().any(|schema| takes_url(schema))
            }
            _ => name.starts_with(char::is_whitespace) || (!is_binary && name.starts_with("//")),
        };
        let reference = Reference { name: name.trim_start().to_owned(), path: self.path.clone() };
        match carrier {
            Some(carrier) if !is_plain_text && !is_quoted => self.found.files.push((reference, carrier)),
            None if !names_content(place.name) => {}
            _ => self.found.misplaced.push(reference),
        }
    }

    fn carrier(&self, schemas: &[&Schema], is_binary: bool, base64: Option<Base64>) -> Option<Carrier> {
        let body = self.signature.inputs.body.as_ref().filter(|_| self.path[0] == BODY);
        match (body, &self.path[1..]) {
            (Some(body), []) if matches!(body.format, Format::Binary) => {
                // A description may offer base64 beside the bytes, or speak of something else.
                let mut descriptions =
                    schemas.iter().map(|schema| &schema.description).chain([&body.description]);
                let is_demanded = !descriptions.any(|description| description.plain().contains(" or "));
                Some(if base64.is_some() && is_demanded { Carrier::Body(base64) } else { Carrier::Upload })
            }
            (Some(body), []) if matches!(body.format, Format::Text) => Some(Carrier::Body(base64)),
            (Some(body), []) if matches!(body.format, Format::Json) && body.is_untyped() => {
                Some(Carrier::Upload)
            }
            (Some(body), inner) if (is_binary || base64.is_none()) && self.is_file_part(body, inner) => {
                Some(Carrier::Upload)
            }
            // JSON, a form and XML have no other way to hold bytes.
            _ => base64.or(is_binary.then_some(Base64::Standard)).map(Carrier::String),
        }
    }

    fn is_file_part(&self, body: &Body, path: &[String]) -> bool {
        let spec = &self.tool.api.spec;
        match (body.upload.as_deref().filter(|_| self.signature.offers_upload), &body.format, path) {
            // Only a file makes the call go as multipart.
            (Some(upload), _, [member] | [member, _]) => {
                spec.holds_file(self.schemas.get(upload.schema).member_schema(member))
            }
            (_, Format::Multipart(encodings), _) => multipart::takes_file(spec, body.schema, encodings, path),
            _ => false,
        }
    }

    /// The schemas that a string may have been meant for. A repair puts a lone item into its list.
    fn alternatives(&self, ids: &[SchemaId]) -> Vec<&'a Schema> {
        let (mut ids, mut at) = (ids.to_vec(), 0);
        while let Some(schema) = ids.get(at).map(|id| self.schemas.get(*id)) {
            for inner in schema.any_of.iter().chain(&schema.all_of).chain(&schema.items) {
                if !ids.contains(inner) {
                    ids.push(*inner);
                }
            }
            at += 1;
        }
        ids.into_iter().map(|id| self.schemas.get(id)).collect()
    }
}

/// As in `{"content": "…", "encoding": "base64"}`.
fn declared_base64(members: &Map<String, Value>) -> Option<Base64> {
    let mut declarations = members.iter().filter(|(name, _)| spelling::is_among(name, &ENCODING));
    declarations.find_map(|(_, value)| match spelling::fold(value.as_str()?).as_str() {
        "base64" => Some(Base64::Standard),
        "base64url" => Some(Base64::UrlSafe),
        _ => None,
    })
}

fn names_content(name: &str) -> bool {
    let words = spelling::words(name);
    let last = words.iter().rfind(|word| !matches!(word.as_str(), "url" | "uri"));
    let is_known = |word: &str| CONTENT.split(' ').any(|known| known == word);
    last.is_some_and(|word| is_known(word) || word.strip_suffix('s').is_some_and(is_known))
}

/// As in "The image's URL, or its base64".
fn takes_url(schema: &Schema) -> bool {
    let words = spelling::words(schema.description.plain());
    words.iter().any(|word| word == "or") && words.iter().any(|word| word == "url" || word == "uri")
}
