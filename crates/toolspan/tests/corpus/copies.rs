//! A spec's tools are the same once they have been through a catalog, or have been written as a spec again.

use serde_json::json;
use toolspan::catalog::{Catalog, Change};
use toolspan::{Auth, CallOptions, Language, Reply, Response, Source, Step, Toolset};

use crate::generate;

/// The catalog of a spec, and whether importing it once more shows or changes anything.
pub fn imported(url: &str, read: impl Fn(&str, &[(String, String)]) -> Option<Response>) -> (Catalog, bool) {
    let import = |catalog: &Catalog| {
        let (mut machine, mut reply) =
            (catalog.review("api", Some(Source::Address(url.into(), None)), json!({}), ""), Reply::Continue);
        let review = loop {
            reply = match machine.resume(reply, 0.0).unwrap() {
                Step::Done(review) => break review,
                Step::Read { url, .. } => {
                    read(&url, &[]).map_or(Reply::Continue, |file| Reply::Content(file.body))
                }
                _ => Reply::Continue,
            };
        };
        (
            catalog.change(Change::Apply { review: json!(review), accept_all: true }, "").unwrap().catalog,
            review.drift,
        )
    };
    let (first, _) = import(&Catalog::new(None, Language::Rust).unwrap());
    let (second, drifts) = import(&first);
    let differs = drifts || first.text() != second.text();
    (first, differs)
}

/// The tools that a copy shows or sends in another way.
pub fn differences(tools: &Toolset, copies: &[(&str, Toolset)]) -> Vec<String> {
    let options = CallOptions { auth: Some(Auth(json!({ "value": "the-key" }))), ..CallOptions::default() };
    let mut faults = Vec::new();
    for tool in tools.tools() {
        let arguments = generate::arguments(&tool.input_schema().parse().unwrap(), true).to_string();
        let behaviour = |tools: &Toolset| {
            let own = tools.get(tool.name()).ok()?;
            let request = tools.request(tool.name(), &arguments, &options).map(|built| built.request);
            Some((
                json!(**own),
                own.input_schema().to_owned(),
                own.output_outline(),
                own.arguments(),
                request,
            ))
        };
        let expected = behaviour(tools);
        let differing = copies.iter().filter(|(_, copy)| behaviour(copy) != expected);
        faults.extend(differing.map(|(what, _)| format!("{} differs in {what}", tool.name())));
    }
    faults
}
