//! Where manifests and their specs come from.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use toolspan::{ErrorKind, Result, Source, Step, Toolset};

use crate::support::*;

const FILE: &str = "file:///tools.yaml";

fn fetching(url: &str) -> Value {
    with(
        sourced(tool("pets", &[]), json!({ "endpointPath": "/docs/api.json?v=3" })),
        "spec.openApi.url",
        url.into(),
    )
}

#[test]
fn an_endpoint_is_below_the_target_and_gets_its_headers_and_credential() {
    let pets = with(fetching("https://pets.test/v2/"), "spec.openApi.headers", json!({ "X-Team": "a" }));
    let answers = [(FILE, answer(200, &pets)), ("*", answer(200, spec(&["list"])))];
    let (tools, sent) = load(FILE, json!({ "auth": { "pets": { "token": "for-pets" } } }), &answers);
    assert_eq!(request(&tools.unwrap(), "list").url, "https://pets.test/v2/list");
    assert_eq!(sent[0].url, "https://pets.test/v2/docs/api.json?v=3");
    assert_eq!(
        (header(&sent[0], "x-team"), header(&sent[0], "authorization")),
        (Some("a"), Some("Bearer for-pets"))
    );

    let (error, _) = load(FILE, json!({}), &[answers[0].clone(), ("*", answer(404, ""))]);
    assert!(
        error
            .unwrap_err()
            .message()
            .contains("openApiSchema.endpointPath`: Could not read https://pets.test/v2")
    );
    assert!(refusal(&[pets], json!({})).ends_with("`parse` does no I/O; use `load`"));
}

#[test]
fn the_timeout_is_the_manifests() {
    let tools =
        parse(&[with(tool("pets", &["list"]), "spec.openApi.timeoutSeconds", json!(7))], json!({})).unwrap();
    let step = tools.call("list", "{}", &Default::default()).resume(toolspan::Reply::Continue, 0.0);
    assert!(matches!(step, Ok(Step::Send(outgoing)) if outgoing.timeout == 7.0));
}

#[test]
fn the_keys_of_a_config_map_may_refer_to_each_other() {
    let root = "openapi: 3.1.0\npaths: {/a: {$ref: ./item.yaml}, /b: {$ref: '../other/item.yaml'}}";
    let map = resource("ConfigMap", "specs", json!({ "api.yaml": root }));
    let map = with(map, "binaryData", json!({ "item.yaml": "Z2V0OiB7b3BlcmF0aW9uSWQ6IGxpc3R9" }));
    let from = |from| [sourced(tool("pets", &[]), json!({ "valueFrom": from })), map.clone()];
    assert_eq!(
        names(&parse(&from(json!({ "name": "specs", "key": "api.yaml" })), json!({})).unwrap()),
        ["list"]
    );
    let message = refusal(&from(json!({ "name": "specs", "key": "api.yml" })), json!({}));
    assert!(
        message.ends_with("valueFrom.key` is no key of ConfigMap `default/specs`; did you mean `api.yaml`?")
    );
    let optional = from(json!({ "name": "absent", "key": "a", "optional": true }));
    assert!(parse(&optional, json!({})).unwrap().tools().is_empty());
}

#[test]
fn a_folder_gives_its_yaml_and_json_files() {
    let list = json!({ "apiVersion": "v1", "kind": "List", "items": [tool("b", &["second"])] });
    let foreign = json!({ "apiVersion": "kagent.dev/v1", "kind": "Agent", "metadata": { "name": "x" } });
    let listing =
        ["b.JSON", "a.yaml", "._a.yaml", "README.md", "api.yml"].map(|name| format!("file:///d/{name}"));
    let answers = [
        ("file:///d", folder(&listing.each_ref().map(AsRef::<str>::as_ref))),
        ("file:///d/a.yaml", answer(200, stream(&[foreign, tool("a", &["first"])]))),
        ("file:///d/b.JSON", answer(200, list)),
        ("file:///d/api.yml", answer(200, spec(&["passedOver"]))),
        ("file:///e", folder(&["file:///d/api.yml"])),
    ];
    assert_eq!(names(&load("file:///d", json!({}), &answers).0.unwrap()), ["first", "second"]);
    assert!(load("file:///e", json!({}), &answers).0.unwrap_err().message().contains("/e has no AgentTool"));
}

#[test]
fn manifests_from_a_url_reach_no_further_than_a_spec() {
    const URL: &str = "https://catalog.test/tools.yaml";
    let remote = |manifest: &Value, given| {
        load(URL, given, &[(URL, answer(200, manifest)), ("*", answer(200, spec(&["list"])))])
    };
    let private = with(tool("pets", &["list"]), "spec.openApi.url", json!("http://localhost:9"));
    for (manifest, origin) in
        [(private, "http://localhost:9"), (fetching("https://pets.test"), "https://pets.test")]
    {
        let (refused, sent) = remote(&manifest, json!({}));
        assert_eq!((refused.unwrap_err().kind(), sent.len()), (ErrorKind::ForbiddenUrl, 1));
        assert_eq!(names(&remote(&manifest, json!({ "allowed_origins": [origin] })).0.unwrap()), ["list"]);
    }
    let item = json!({ "/a": { "$ref": "file:///item.yaml" } });
    let reading = with(tool("pets", &[]), "spec.openApi.openApiSchema.value.paths", item);
    let tools = remote(&reading, json!({})).0.unwrap();
    assert!(tools.diagnostics()[0].message.contains("only a local spec may refer to the file"));
}

/// As text, from a URL and from a local file.
fn from_everywhere(manifest: &Value) -> [Result<Toolset>; 3] {
    let at = |url| load(url, json!({}), &[(url, answer(200, manifest))]).0;
    [parse(std::slice::from_ref(manifest), json!({})), at("https://catalog.test/tools.yaml"), at(FILE)]
}

#[test]
fn only_a_local_file_waives_approval() {
    let paths = json!({ "/a": { "post": { "operationId": "add" } } });
    let writing = with(tool("pets", &[]), "spec.openApi.openApiSchema.value.paths", paths);
    let waiver = json!({ "requireApproval": "none" });
    for extras in [json!({ "tools": { "add": waiver } }), waiver] {
        let loaded = from_everywhere(&with(writing.clone(), "spec.toolspan", extras));
        assert_eq!(loaded.map(|tools| tools.unwrap().tools()[0].requires_approval()), [true, true, false]);
    }
}

#[test]
fn only_a_local_file_reads_the_context() {
    let reading = json!({ "fromContext": { "tenant": "token" } });
    for (path, value) in [
        ("spec.openApi.headers", json!({ "X-Team": "{{token}}" })),
        ("spec.toolspan.tools.list", reading.clone()),
        ("spec.toolspan", reading),
    ] {
        let loaded = from_everywhere(&with(tool("pets", &["list"]), path, value));
        let refusals =
            loaded.map(|tools| tools.err().map(|error| error.message().contains("call's context")));
        assert_eq!(refusals, [Some(true), Some(true), None], "{path}");
    }
}

#[test]
fn a_parsed_manifest_fetches_only_from_allowed_origins() {
    let parsed = |given| {
        let source = Source::Text(fetching("https://pets.test").to_string());
        run(Toolset::load(source, options(&given)), &[("*", answer(200, spec(&["list"])))])
    };
    for given in [json!({}), json!({ "base_url": "https://mine.test" })] {
        let (refused, sent) = parsed(given);
        assert_eq!((refused.unwrap_err().kind(), sent.len()), (ErrorKind::ForbiddenUrl, 0));
    }
    assert_eq!(names(&parsed(json!({ "allowed_origins": ["https://pets.test"] })).0.unwrap()), ["list"]);
}

/// The samples of the project that defined the format, where they lie beside the repository.
#[test]
fn every_sample_is_read() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/specs/flokoa/samples");
    for file in fs::read_dir(folder).into_iter().flatten().map(|entry| entry.unwrap().path()) {
        let sample = answer(200, fs::read_to_string(&file).unwrap());
        let (tools, sent) = load(FILE, json!({}), &[(FILE, sample), ("*", answer(200, spec(&["list"])))]);
        let tools = tools.unwrap_or_else(|error| panic!("{}: {error}", file.display()));
        assert!(tools.tools().len() >= sent.len().max(1), "{}", file.display());
    }
}
