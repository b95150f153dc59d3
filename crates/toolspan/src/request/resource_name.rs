//! Google's resource names, such as `projects/p/topics/t`, which fill one placeholder with several segments.
//!
//! At `/v1/{name}` the name alone picks the operation, so it must have the shape that this operation is for.

use heck::ToLowerCamelCase;

use crate::Tool;
use crate::model::Parameter;
use crate::openapi::Spec;

const ID: &str = "*";
/// One id or more, at the end of a name.
const REST: &str = "**";
const ROOTS: [&str; 3] = ["projects", "organizations", "folders"];

/// The segments of a name: collections as they are spelled, with [`ID`] for each id.
type Shape = Vec<String>;

/// Whether `value` is a resource name. `before` and `after` are the path around its placeholder. The error is a
/// complaint about a name of another shape.
pub(super) fn is_resource_name(
    tool: &Tool,
    parameter: &Parameter,
    (before, after): (&str, &str),
    value: &str,
) -> Result<bool, String> {
    if !value.contains('/') || !ends_with_version(before) {
        return Ok(false);
    }
    let is_google = is_google(tool);
    let mut shapes: Vec<Shape> = in_pattern(&tool.api.spec, parameter).into_iter().collect();
    if shapes.is_empty() {
        let stated = in_prose(parameter.description.markup(), is_google);
        shapes.extend(stated.filter(|shape| is_google || follows_google(parameter, shape)));
        shapes.extend(tool.operation.id.as_deref().filter(|_| is_google).and_then(|id| in_id(id, after)));
    }
    let Some(first) = shapes.first() else { return Ok(false) };
    let segments: Vec<&str> = value.split('/').collect();
    if shapes.iter().any(|shape| fits(shape, &segments)) {
        return Ok(true);
    }
    Err(format!("must be a resource name of the form `{}`", first.join("/")))
}

/// Whether the names of some shape keep their slashes here.
pub(crate) fn takes_resource_names(tool: &Tool, parameter: &Parameter, around: (&str, &str)) -> bool {
    is_resource_name(tool, parameter, around, "/") != Ok(false)
}

fn ends_with_version(path: &str) -> bool {
    let last = path.strip_suffix('/').and_then(|path| path.rsplit('/').next()).unwrap_or_default();
    last.strip_prefix('v').is_some_and(|number| number.starts_with(|c: char| c.is_ascii_digit()))
}

fn is_google(tool: &Tool) -> bool {
    let mut servers = tool.operation.servers.iter().chain(tool.api.spec.servers.iter());
    servers.any(|server| server.url.contains(".googleapis.com"))
}

/// At another API, a path in a description may be just one example of a key.
fn follows_google(parameter: &Parameter, shape: &[String]) -> bool {
    let field = parameter.name.rsplit('.').next().unwrap_or_default();
    matches!(field, "name" | "parent" | "resource") || ROOTS.contains(&shape[0].as_str())
}

fn fits(shape: &[String], segments: &[&str]) -> bool {
    let has_rest = shape.last().is_some_and(|last| last == REST);
    let is_as_long = segments.len() == shape.len() || (has_rest && segments.len() > shape.len());
    is_as_long
        && !segments.contains(&"")
        && shape.iter().zip(segments).all(|(wanted, given)| wanted == given || wanted.starts_with(ID))
}

fn is_collection(segment: &str) -> bool {
    segment.starts_with(|c: char| c.is_ascii_lowercase())
        && segment.bytes().all(|c| c.is_ascii_alphanumeric() || c == b'_')
}

/// As in `^projects/[^/]+/topics/[^/]+$`.
fn in_pattern(spec: &Spec, parameter: &Parameter) -> Option<Shape> {
    let source = &spec.schemas.get(parameter.schema).pattern.as_ref()?.source;
    let glob = source.trim_matches(['^', '$']).replace("\\/", "/").replace("[^/]+", ID);
    let shape: Shape = glob.replace(".*", REST).replace(".+", REST).split('/').map(str::to_owned).collect();
    let is_plain = shape.iter().all(|segment| is_collection(segment) || segment == ID || segment == REST);
    (is_plain && shape.len() > 1).then_some(shape)
}

/// As in "Format: `projects/{project}/topics/{topic}`", or in an example.
fn in_prose(description: &str, is_google: bool) -> impl Iterator<Item = Shape> {
    let words = description.split(|c: char| c.is_whitespace() || "`'\"(),;".contains(c));
    words.filter_map(move |word| in_word(word.trim_end_matches(['.', '/']), is_google))
}

fn in_word(word: &str, is_google: bool) -> Option<Shape> {
    let is_placeholder = |segment: &str| segment.starts_with(['{', '[', '<', '*', '$']);
    let segments: Vec<&str> = word.split('/').collect();
    if segments.len() < 2 || !is_collection(segments[0]) {
        return None;
    }
    // With an extension, it is the name of a file.
    if !is_google && word.contains('.') {
        return None;
    }
    // Without a placeholder it may be prose, such as "and/or".
    let is_template = segments.iter().any(|segment| is_placeholder(segment));
    let is_example = ROOTS.contains(&segments[0]) || (is_google && segments[0].ends_with('s'));
    if !is_template && !is_example {
        return None;
    }
    let mut shape = Shape::new();
    for (at, segment) in segments.iter().enumerate() {
        let is_path = segment.contains(REST) || segment.to_ascii_lowercase().ends_with("path}");
        let is_id = !is_collection(segment) || (!is_template && at % 2 == 1);
        let part = if is_path && at + 1 == segments.len() {
            REST
        } else if is_id {
            ID
        } else {
            segment
        };
        shape.push(part.to_owned());
    }
    Some(shape)
}

/// An id such as `pubsub.projects.topics.list` has the service, the collections and the method. Collections that
/// the path spells out after the name are no part of it.
fn in_id(id: &str, after: &str) -> Option<Shape> {
    let words: Vec<&str> = id.split('.').collect();
    let mut collections = words.get(1..words.len() - 1)?;
    let spelled = after.split(['/', ':']).nth(1).filter(|_| after.starts_with('/'));
    if let Some(at) = collections.iter().rposition(|collection| Some(*collection) == spelled) {
        collections = &collections[..at];
    }
    let mut shape = Shape::new();
    for collection in collections {
        shape.push((*collection).to_owned());
        match (*collection, shape.len()) {
            // It is the id in `locations/global`.
            ("global", 3..) => drop(shape.remove(shape.len() - 2)),
            ("operations", 1) => shape.push(REST.to_owned()),
            _ => shape.push(ID.to_owned()),
        }
    }
    // `getSettings` is about the one `settings` that its parent has.
    let singleton = ["get", "update"].iter().find_map(|verb| words.last()?.strip_prefix(verb));
    if let Some(singleton) = singleton.filter(|singleton| after.is_empty() && !singleton.is_empty()) {
        shape.push(singleton.to_lower_camel_case());
    }
    (!shape.is_empty()).then_some(shape)
}
