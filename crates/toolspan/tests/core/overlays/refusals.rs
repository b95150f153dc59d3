//! Overlays that are wrong, or past a limit.

use serde_json::{Value, json};
use toolspan::{ErrorKind, Language, Options, Toolset};

use super::{FIX, SPEC, load, overlay};
use crate::support::{refusal, spec, taking, try_parse};

#[test]
fn a_wrong_overlay_is_refused_at_its_line() {
    let action = |text: &str| format!("overlay: 1.1.0\nactions:\n  - {text}");
    let table = [
        ("openapi: 3.1.0".to_owned(), 1, "This is not an overlay: it is a spec"),
        (String::new(), 1, "it has no `overlay` field"),
        ("<html>".to_owned(), 1, "Overlay 1: It is not one JSON or YAML document"),
        ("info: {}\noverlay: 2.0.0".to_owned(), 2, "Version `2.0.0` is not supported"),
        ("overlay: 1.0\nactions: {target: $}".to_owned(), 2, "must have a list of `actions`"),
        (action("remove: true"), 3, "must have a `target`"),
        (action("target: $.a\n    udpate: {}"), 4, "no field `udpate`; did you mean `update`?"),
        (action("target: $.a\n    remove: true\n    target: $.b"), 5, "is a `-` missing"),
        (action("target: $.a\n    remove: yes"), 4, "`remove` must be true or false"),
        (action("target: $\n    update: {}\n    copy: $.a"), 5, "both `update` and `copy`"),
        (action("target: paths.a"), 3, "It must start with `$`"),
        (action("target: $.paths[?(@.a =~ /b/)]"), 3, "write `search("),
        (action("target: $.paths[?(@.tags[*] == 'a')]"), 3, "`@.tags[?@ == 'value']`"),
        (action("target: $[?nin(@, @)]"), 3, "no function `nin`"),
        (action("target: $\n    remove: true"), 3, "cannot remove the whole document"),
        (action("target: $.paths\n    update: text"), 3, "The target is a mapping in the spec"),
        (action("target: $.paths\n    update:\n    description: Lost"), 3, "The update is empty"),
        (
            action("target: $\n    update:\n      paths:\n        /a: {}\n        /a: {}"),
            7,
            "`/a` stands twice",
        ),
        (action("target: $.paths\n    copy: $.*"), 3, "`copy` must match one value, but matches 3"),
    ];
    for (text, line, complaint) in table {
        let documents = [(SPEC, &*spec(json!({})).to_string()), (FIX, &text)];
        let error = load(&documents, json!({ "overlays": [FIX] })).0.unwrap_err();
        let location = error.location().unwrap();
        assert!(error.message().contains(complaint), "{error}");
        assert_eq!(
            (error.kind(), location.file.as_deref(), location.line),
            (ErrorKind::InvalidOverlay, Some("/api/fixes/fix.yaml"), line),
            "{error}"
        );
    }
}

#[test]
fn the_option_takes_a_list_of_addresses_and_documents() {
    let spec = spec(json!({}));
    assert_eq!(refusal(&spec, json!({ "overlays": "fix.yaml" })), "The option `overlays` must be a list");
    assert!(
        refusal(&spec, json!({ "overlays": [3] })).contains("must be a path, a URL or a parsed document")
    );
    assert!(
        refusal(&spec, json!({ "overlays": ["overlay: 1.0.0\nactions: []"] })).contains("and not its text")
    );
    assert!(
        refusal(&spec, json!({ "overlays": ["fix.yaml"] })).contains("no folder for a path to start from")
    );
}

#[test]
fn a_build_for_specs_alone_refuses_overlays() {
    let options = Language::Rust.options(&json!({ "overlays": [overlay(json!([]))] }).to_string()).unwrap();
    let loaded =
        Toolset::parse(spec(json!({})).to_string().as_str(), Options { is_specs_only: true, ..options });
    assert!(loaded.unwrap_err().message().contains("turn on the feature `overlays`"));
}

#[test]
fn a_runaway_overlay_meets_a_limit() {
    let deep = (0..40).fold(json!({}), |inner, _| json!({ "properties": { "a": inner } }));
    let removing = |target: String| json!([{ "target": target, "remove": true }]);
    let start = json!({ "target": "$", "update": { "x-list": ["x".repeat(100)] } });
    let repeating =
        |action: Value, times| std::iter::once(start.clone()).chain(vec![action; times]).collect();
    let table = [
        (removing(format!("${}", "..*".repeat(12))), "50000000 steps"),
        (removing(format!("${}", "[*,*,*,*]".repeat(12))), "1000000 values"),
        (removing(format!("${}", ".a".repeat(9000))), "16384 bytes"),
        (removing(format!("$[?{}@{}]", "(".repeat(99), ")".repeat(99))), "12 brackets"),
        (removing(format!("$[?{}@", "length(".repeat(9))), "3 functions"),
        (repeating(json!({ "target": "$['x-list']", "copy": "$['x-list']" }), 60), "64 MiB"),
    ];
    for (actions, limit) in table {
        let error = try_parse(&taking(deep.clone()), &json!({ "overlays": [overlay(actions)] })).unwrap_err();
        assert!(error.kind() == ErrorKind::LimitExceeded && error.message().contains(limit), "{error}");
    }
    let deepening = vec![json!({ "target": "$.paths..[?length(@) == 0]", "copy": "$['x-deep']" }); 3];
    let mut spec = taking(deep.clone());
    spec["x-deep"] = deep;
    assert!(refusal(&spec, json!({ "overlays": [overlay(deepening.into())] })).contains("200 levels"));
    assert!(refusal(&spec, json!({ "overlays": vec![overlay(json!([])); 101] })).contains("100 overlays"));
}
