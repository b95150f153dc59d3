//! The `openapiv3` crate as a second reader of 3.0 documents.

use std::collections::BTreeSet;

use openapiv3::{OpenAPI, Parameter, ReferenceOr};
use serde_json::Value;
use toolspan::{ArgumentLocation, Options, Toolset};

use crate::shared_specs;
use crate::support::repository;

#[test]
fn both_readers_find_the_same_operations_and_parameters() {
    let cases: Vec<Value> =
        serde_json::from_slice(&std::fs::read(repository().join("tests/cases/real-world.json")).unwrap())
            .unwrap();
    let own = cases.iter().map(|case| case["spec"].to_string());
    let texts = own.chain(shared_specs().into_iter().map(|(path, _)| std::fs::read_to_string(path).unwrap()));
    let typed = texts.filter_map(|text| {
        Some((
            serde_json::from_str::<OpenAPI>(&text).ok().filter(|typed| typed.openapi.starts_with("3.0"))?,
            text,
        ))
    });
    assert!(typed.inspect(|(typed, text)| compare(typed, text)).count() >= 3);
}

fn compare(typed: &OpenAPI, text: &str) {
    let (ours, theirs) = (
        Toolset::parse(text, Options::default()).unwrap(),
        Toolset::from_openapiv3(typed, Options::default()).unwrap(),
    );
    assert_eq!(
        (ours.tools().len(), theirs.tools().len()),
        (typed.operations().count(), typed.operations().count())
    );
    for (path, method, operation) in typed.operations() {
        let find = |tools: &Toolset| {
            tools
                .tools()
                .iter()
                .find(|tool| tool.path() == path && tool.method().eq_ignore_ascii_case(method))
                .unwrap()
                .clone()
        };
        let (tool, twin) = (find(&ours), find(&theirs));
        assert_eq!(
            (tool.description(), tool.arguments()),
            (twin.description(), twin.arguments()),
            "{method} {path}"
        );
        assert!(operation.operation_id.as_ref().is_none_or(|id| id == tool.id()));

        let shared = &typed.paths.paths[path].as_item().unwrap().parameters;
        let resolve = |parameter: &ReferenceOr<Parameter>| match parameter {
            ReferenceOr::Item(parameter) => parameter.clone(),
            ReferenceOr::Reference { reference } => {
                let declared = &typed.components.as_ref().unwrap().parameters;
                declared[reference.rsplit('/').next().unwrap()].as_item().unwrap().clone()
            }
        };
        let in_query = shared
            .iter()
            .chain(&operation.parameters)
            .map(resolve)
            .filter(|parameter| matches!(parameter, Parameter::Query { .. }));
        let declared: BTreeSet<_> =
            in_query.map(Parameter::parameter_data).map(|data| (data.name, data.required)).collect();
        let shown =
            tool.arguments().into_iter().filter(|argument| argument.location == ArgumentLocation::Query);
        let shown: BTreeSet<_> = shown.map(|argument| (argument.key.unwrap(), argument.required)).collect();
        // A required parameter may be filled in, and so hidden. So is a credential.
        let may_hide =
            |(name, required): &(String, bool)| *required || name.contains("token") || name == "key";
        assert!(
            shown.is_subset(&declared) && declared.difference(&shown).all(may_hide),
            "{method} {path}: {shown:?} of {declared:?}"
        );
    }
}
