//! Which operations become tools.

use serde_json::{Value, json};
use toolspan::{DiagnosticCode, ErrorKind, Filters};

use crate::support::{names, notes, parse, refusal, request, spec};

fn shop() -> Value {
    spec(json!({
        "/pets": { "get": { "operationId": "list", "tags": ["Pets"] }, "post": { "operationId": "pets/add", "tags": ["Pets", "admin"] } },
        "/orders": { "get": { "operationId": "list", "tags": ["orders"] } },
        "/orders/{id}": { "delete": {} },
    }))
}

#[test]
fn a_tool_must_pass_every_filter_and_keeps_its_name() {
    for (options, kept) in [
        (json!({ "tags": ["PETS"] }), vec!["list", "pets_add"]),
        (json!({ "tags": ["pets"], "exclude_tags": ["Admin"] }), vec!["list"]),
        (json!({ "paths": ["order"], "methods": ["get"] }), vec!["list_2"]),
        (json!({ "exclude_paths": ["/pets"], "exclude_methods": ["GET"] }), vec!["delete_orders__id_"]),
        (json!({ "operations": ["pets/add", "get /orders"] }), vec!["pets_add", "list_2"]),
        (json!({ "operations": ["delete_orders___id__delete"] }), vec!["delete_orders__id_"]),
        (json!({ "operations": ["pets/add"], "names": "pascal" }), vec!["PetsAdd"]),
        (json!({ "exclude_operations": ["list", "delete_orders_id"] }), vec!["pets_add"]),
    ] {
        assert_eq!(names(&parse(&shop(), options)), kept);
    }
}

#[test]
fn a_value_that_matches_nothing_is_noted_and_a_whole_filter_is_an_error() {
    let tools = parse(&shop(), json!({ "tags": ["pets", "order"] }));
    assert_eq!(
        notes(&tools, DiagnosticCode::UnmatchedFilter),
        ["In the filter `tags`, `order` matches nothing; did you mean `orders`?"]
    );
    assert_eq!(
        refusal(&shop(), json!({ "tags": ["pet"] })),
        "The filter `tags` keeps no tool: `pet` matches nothing; did you mean `Pets`?"
    );
    assert!(refusal(&shop(), json!({ "methods": [] })).contains("the list is empty"));
}

#[test]
fn a_view_cannot_call_or_bring_back_what_it_leaves_out() {
    let reads = parse(&shop(), json!({}))
        .select(&Filters { methods: Some(vec!["GET".into()]), ..Filters::default() })
        .unwrap();
    assert_eq!(request(&reads, "pets_add", json!({})).unwrap_err().kind(), ErrorKind::UnknownTool);
    assert!(reads.select(&Filters { methods: Some(vec!["POST".into()]), ..Filters::default() }).is_err());
}

#[test]
fn a_misspelt_method_to_exclude_is_an_error_and_an_unused_one_is_not() {
    assert_eq!(
        refusal(&shop(), json!({ "exclude_methods": ["post", "delte"] })),
        "`delte` in `exclude_methods` is not an HTTP method; did you mean `DELETE`?"
    );
    assert_eq!(names(&parse(&shop(), json!({ "exclude_methods": ["patch", "PROPFIND"] }))).len(), 4);
    let own = spec(json!({ "/pot": { "get": {}, "additionalOperations": { "BREW": {} } } }));
    assert_eq!(names(&parse(&own, json!({ "exclude_methods": ["brew"] }))), ["get_pot"]);
}
