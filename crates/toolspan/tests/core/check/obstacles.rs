//! What would stop a task: each kind where it is due, and silence where it is not. tests/python pastes the fixes.

use serde_json::{Value, json};

use super::said;
use crate::support::{parse, spec};

fn found(document: &Value, options: Value, code: &str) -> Vec<String> {
    said(&parse(document, options).check(), code)
}

fn is_called_a_read((path, id, summary): (&str, &str, &str)) -> bool {
    let document = spec(json!({ path: { "post": { "operationId": id, "summary": summary } } }));
    !found(&document, json!({}), "read_by_post").is_empty()
}

#[test]
fn a_post_is_called_a_read_only_with_no_sign_of_a_change() {
    let reads = [
        ("/flows/filter", "read_flows_flows_filter_post", "Read Flows"),
        ("/orders/search", "", ""),
        ("/#X-Amz-Target=Shop.DescribeOrders", "DescribeOrders", ""),
        ("/v1/orders:batchGet", "shop.orders.batchGet", ""),
        ("/rpc/7", "op7", "Lists the orders of a user"),
    ];
    let writes = [
        ("/orders", "createOrder", "Create an order"),
        ("/search", "saveSearch", "Save a search"),
        ("/filter", "", ""),
        ("/messages/{id}/read", "", "Mark a message as read"),
        ("/users/lookup", "getOrCreateUser", ""),
        ("/label", "GetLabel", "<p>This operation generates a prepaid label.</p>"),
        ("/text", "op1", "Find and replace"),
        ("/token", "getAccessToken", "Get a token"),
        ("/graphql", "query", "Query the API"),
        ("/lists/{id}/delete", "list_delete", ""),
        ("/list", "list_create_list_post", ""),
        ("/lists", "lists_create", ""),
        ("/profile", "profile_create", "Get the profile"),
        ("/markers", "", "Get the saved position"),
        ("/addUser", "", "Get a user"),
        ("/getAndDelete", "", ""),
        ("/search-jobs", "", ""),
        ("/list-items", "", ""),
        ("/notifications/read-all", "", ""),
        ("/messages/{id}/read", "readMessage", ""),
        ("/files", "getUploadUrl", ""),
        ("/queue", "getNextJob", ""),
    ];
    for read in reads {
        assert!(is_called_a_read(read), "{read:?}");
    }
    for write in writes {
        assert!(!is_called_a_read(write), "{write:?}");
    }
}

#[test]
fn a_later_sentence_or_a_status_may_tell_of_the_change() {
    let count = |path: &str, operation: Value| {
        found(&spec(json!({ path: { "post": operation } })), json!({}), "read_by_post").len()
    };
    let description = "Gets the events that wait. It also removes them.";
    assert_eq!(count("/events", json!({ "operationId": "getEvents", "description": description })), 0);
    let description = "Used by workers to retrieve a task. This starts a long poll.";
    assert_eq!(count("/task", json!({ "operationId": "GetTask", "description": description })), 0);
    let created = json!({ "summary": "Search the orders", "responses": { "201": { "description": "" } } });
    assert_eq!(count("/report", created.clone()), 0);
    assert_eq!(count("/orders/search", created), 1);
}

#[test]
fn what_the_program_has_decided_is_left_alone() {
    let document = spec(json!({ "/search": { "post": { "operationId": "search" } } }));
    for own in [json!({ "effect": "write" }), json!({ "require_approval": true })] {
        assert_eq!(found(&document, json!({ "tools": { "search": own } }), "read_by_post").len(), 0);
    }
}

fn taking_in_path(uses: &[(&str, Value)]) -> Value {
    let item = |(path, parameter): &(&str, Value)| {
        let mut parameter = parameter.clone();
        (parameter["in"], parameter["required"]) = (json!("path"), json!(true));
        (path.to_string(), json!({ "get": { "parameters": [parameter] } }))
    };
    spec(uses.iter().map(item).collect())
}

#[test]
fn slashes_are_due_where_a_value_is_a_path_in_every_tool_that_takes_its_name() {
    let branch = json!({ "name": "ref", "example": "heads/main" });
    let cases = [
        (vec![("/files/{file_path}", json!({ "name": "file_path" }))], 1),
        (vec![("/refs/{ref}", branch.clone())], 1),
        (vec![("/keys/{key}", json!({ "name": "key", "description": "It may contain slashes." }))], 1),
        (vec![("/keys/{key}", json!({ "name": "key", "description": "It may not contain slashes." }))], 0),
        (vec![("/refs/{ref}", branch), ("/orders/{ref}", json!({ "name": "ref" }))], 0),
        (vec![("/files/{path}", json!({ "name": "path", "description": "The URL-encoded path" }))], 0),
        (vec![("/files/{path}", json!({ "name": "path", "x-multi-segment": true }))], 0),
        (
            vec![(
                "/v1/{name}",
                json!({ "name": "name", "example": "projects/p", "description": "projects/{id}" }),
            )],
            0,
        ),
    ];
    for (uses, count) in cases {
        assert_eq!(found(&taking_in_path(&uses), json!({}), "escaped_slashes").len(), count, "{uses:?}");
    }
}

#[test]
fn the_fix_keeps_what_the_option_holds_already() {
    let document =
        taking_in_path(&[("/a/{path}", json!({ "name": "path" })), ("/b/{id}", json!({ "name": "id" }))]);
    let said = found(&document, json!({ "keep_slashes": ["id"] }), "escaped_slashes");
    assert!(said[0].ends_with(r#"`"keep_slashes": ["id", "path"]`"#), "{said:?}");
}

#[test]
fn a_token_url_is_reported_where_a_call_would_refuse_it() {
    let with_flow = |flow: &str, url: &str| {
        let mut document = spec(json!({ "/me": { "get": { "security": [{ "oauth": [] }] } } }));
        document["components"] = json!({ "securitySchemes": { "oauth": { "type": "oauth2", "flows": { flow: { "tokenUrl": url } } } } });
        document
    };
    let (elsewhere, client) =
        ("https://login.test/token", json!({ "client_id": "app", "refresh_token": "old" }));
    let stated = json!({ "refresh_token": "old", "token_url": elsewhere });
    let cases = [
        (with_flow("clientCredentials", elsewhere), json!({}), 1),
        (with_flow("clientCredentials", "/token"), json!({}), 0),
        (with_flow("clientCredentials", elsewhere), json!({ "auth": { "token": "mine" } }), 0),
        (with_flow("authorizationCode", elsewhere), json!({}), 0),
        (with_flow("authorizationCode", elsewhere), json!({ "auth": client }), 1),
        (with_flow("authorizationCode", elsewhere), json!({ "auth": stated }), 0),
        (spec(json!({ "/me": { "get": {} } })), json!({ "auth": client }), 1),
    ];
    for (document, options, count) in cases {
        assert_eq!(
            found(&document, options.clone(), "refused_token_url").len(),
            count,
            "{document} {options}"
        );
    }
}

#[test]
fn a_default_hides_a_credential_only_under_a_credentials_name() {
    for (name, count) in [("api_key", 1), ("sort_key", 0), ("page_token", 0), ("password", 0)] {
        let parameter = json!({ "name": name, "in": "query", "schema": { "type": "string", "default": "" } });
        let document = spec(json!({ "/me": { "get": { "parameters": [parameter] } } }));
        assert_eq!(found(&document, json!({}), "hidden_credential").len(), count, "{name}");
    }
}
