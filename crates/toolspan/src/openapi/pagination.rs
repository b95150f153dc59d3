//! How an operation pages, as its author has told the SDK generators of Microsoft, Speakeasy or Fern.

use super::Spec;
use crate::document::Located;
use crate::json::{Node, Text};
use crate::options::{self, Language, Paging, PagingStyle as Style};

/// Our own extension among an operation's `responses`, in which a catalog keeps any of the three.
pub(super) const OWN_KEY: &str = "x-toolspan-paging";
const FERN: &str = "x-fern-pagination";

pub(super) fn read(spec: &Spec, operation: Located<'_>) -> Option<Paging> {
    if let Some(own) = operation.get("responses").and_then(|responses| responses.get(OWN_KEY)) {
        return options::read(&own.node.to_value(), Language::Rust, OWN_KEY).ok();
    }
    if let Some(extension) = operation.get("x-ms-pageable").filter(|extension| extension.is_object()) {
        return Some(autorest(extension));
    }
    if let Some(extension) = operation.get("x-speakeasy-pagination") {
        return speakeasy(extension);
    }
    // `true` stands for the document's own setting.
    let owner = if operation.is_set(FERN) { spec.documents().root() } else { operation };
    fern(owner.get(FERN)?)
}

pub(super) fn write(paging: &Paging) -> Option<Node> {
    let mut value = serde_json::to_value(paging).ok()?;
    value.as_object_mut()?.retain(|_, setting| !setting.is_null());
    Some(Node::from(&value))
}

fn autorest(extension: Located<'_>) -> Paging {
    Paging {
        style: Some(Style::NextUrl),
        next: extension.str("nextLinkName").map(str::to_owned),
        items: Some(extension.str("itemName").unwrap_or("value").to_owned()),
        ..Paging::default()
    }
}

fn speakeasy(extension: Located<'_>) -> Option<Paging> {
    let input = |role: &str| {
        let input = extension.get("inputs")?.items().find(|input| input.str("type") == Some(role))?;
        input.str("name").map(str::to_owned)
    };
    let output = |name: &str| extension.get("outputs")?.str(name).map(str::to_owned);
    let (style, param, next) = match extension.str("type")? {
        "url" => (Style::NextUrl, None, output("nextUrl")),
        "cursor" => (Style::Cursor, Some(input("cursor")?), output("nextCursor")),
        "offsetLimit" if input("page").is_some() => (Style::Page, input("page"), None),
        "offsetLimit" => (Style::Offset, Some(input("offset")?), None),
        _ => return None,
    };
    Some(Paging { style: Some(style), param, next, items: output("results"), ..Paging::default() })
}

fn fern(extension: Located<'_>) -> Option<Paging> {
    let input = |key: &str| Some(extension.str(key)?.strip_prefix("$request.")?.to_owned());
    let output = |key: &str| Some(extension.str(key)?.strip_prefix("$response.")?.to_owned());
    let (style, param, next) = if let Some(cursor) = input("cursor") {
        (Style::Cursor, Some(cursor), output("next_cursor"))
    } else if let Some(counter) = input("offset") {
        (fern_counting(&counter, extension.text("step")), Some(counter), None)
    } else {
        (Style::NextUrl, None, Some(output("next_uri").or_else(|| output("next_path"))?))
    };
    Some(Paging { style: Some(style), param, next, items: output("results"), ..Paging::default() })
}

/// Fern's `offset` counts pages or items, as its generator is set. That is not in the spec, but the name tells.
fn fern_counting(counter: &str, step: Option<Text>) -> Style {
    let name = counter.to_ascii_lowercase();
    if ["offset", "skip", "start"].iter().any(|word| name.contains(word)) {
        Style::Offset
    } else if name.contains("page") || step.is_none() {
        Style::Page
    } else {
        Style::Offset
    }
}
