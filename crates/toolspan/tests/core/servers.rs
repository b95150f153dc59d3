//! Where calls go.

use serde_json::{Value, json};
use toolspan::{DiagnosticCode, ErrorKind, Result};

use crate::support::{found, load_with, notes, parse, refusal, request};

fn with_servers(servers: Value) -> Value {
    json!({ "openapi": "3.1.0", "servers": servers, "paths": { "/keys": { "get": { "operationId": "run" } } } })
}

fn url_of(spec_url: &str, server: &str, options: Value) -> Result<String> {
    let tools =
        load_with(spec_url, &options, |_, _| found(with_servers(json!([{ "url": server }])).to_string()))?;
    Ok(request(&tools, "run", json!({}))?.url)
}

#[test]
fn base_url_and_the_specs_own_url_place_the_server() {
    for (server, base_url, url) in [
        ("/v1", None, "https://docs.test/v1/keys"),
        ("https://ada:pw@api.test/v1#top", Some("https://api.test"), "https://api.test/v1/keys"),
        ("/v1", Some("https://stage.test/v2#top"), "https://stage.test/v2/keys"),
        ("v1", None, "https://docs.test/specs/v1/keys"),
        ("//api.test/v1", None, "https://api.test/v1/keys"),
        ("api.test/v1", None, "https://api.test/v1/keys"),
        ("/v1", Some("http://stage.test:81"), "http://stage.test:81/v1/keys"),
        ("/v1", Some("http://stage.test/v2"), "http://stage.test/v2/keys"),
        ("https://api.test/v1", Some("https://api.test/"), "https://api.test/v1/keys"),
        ("https://api.test/v1", Some("https://stage.test"), "https://stage.test/keys"),
        (
            "https://{tenant}.test/v1",
            Some("https://stage.test/v1?code=7"),
            "https://stage.test/v1/keys?code=7",
        ),
    ] {
        assert_eq!(
            url_of("https://docs.test/specs/openapi.json", server, json!({ "base_url": base_url })).unwrap(),
            url
        );
    }
}

#[test]
fn a_public_spec_cannot_send_calls_to_a_private_address() {
    let private = [
        "localhost:8080",
        "127.0.0.1",
        "2130706433",
        "10.1.2.3",
        "169.254.1.1",
        "[::1]",
        "[::ffff:10.0.0.1]",
        "db.internal",
        "db",
    ];
    for host in private {
        let server = format!("http://{host}");
        let error = url_of("https://docs.test/openapi.json", &server, json!({})).unwrap_err();
        assert!(error.kind() == ErrorKind::ForbiddenUrl && error.message().contains("`base_url`"), "{host}");
        assert!(url_of("https://docs.test/openapi.json", &server, json!({ "base_url": server })).is_ok());
        assert!(url_of("http://localhost/openapi.json", &server, json!({})).is_ok());
        assert!(url_of("file:///openapi.json", &server, json!({})).is_ok());
    }
}

#[test]
fn a_server_is_picked_by_position_name_or_url_and_https_is_preferred() {
    let variables = json!({ "zone": { "default": "west", "enum": ["east", "west"] } });
    let spec = with_servers(json!([
        { "url": "http://api.test" },
        { "url": "https://{zone}.test", "description": "Zoned", "variables": variables },
        { "url": "https://api.test/" },
    ]));
    for (options, url) in [
        (json!({}), "https://api.test/keys"),
        (json!({ "server": 0 }), "http://api.test/keys"),
        (json!({ "server": "zoned" }), "https://west.test/keys"),
        (
            json!({ "server": "https://{zone}.test", "server_variables": { "zone": "east" } }),
            "https://east.test/keys",
        ),
    ] {
        assert_eq!(request(&parse(&spec, options), "run", json!({})).unwrap().url, url);
    }
    assert!(refusal(&spec, json!({ "server": 3 })).contains("matches none"));
    assert!(
        refusal(&spec, json!({ "server_variables": { "zome": "east" } })).contains("did you mean `zone`")
    );
    assert!(
        refusal(&spec, json!({ "server_variables": { "zone": "north" } })).contains("one of `east`, `west`")
    );
}

#[test]
fn with_no_server_loading_works_and_a_call_says_what_is_missing() {
    let error = request(&parse(&with_servers(json!([])), json!({})), "run", json!({})).unwrap_err();
    assert_eq!(
        (error.kind(), error.message()),
        (ErrorKind::NoServer, "The spec names no server. Set `base_url` to where the API is")
    );
}

#[test]
fn an_operations_own_server_beats_base_url_only_if_its_origin_is_allowed() {
    let mut spec = with_servers(json!([{ "url": "https://api.test" }]));
    spec["paths"]["/keys"]["get"]["servers"] = json!([{ "url": "https://uploads.test/u" }]);
    let overruled = parse(&spec, json!({ "base_url": "https://stage.test" }));
    assert_eq!(request(&overruled, "run", json!({})).unwrap().url, "https://stage.test/keys");
    assert!(
        notes(&overruled, DiagnosticCode::IgnoredServer)[0]
            .contains("To use https://uploads.test, add it to `allowed_origins`")
    );
    let allowed = parse(
        &spec,
        json!({ "base_url": "https://stage.test", "allowed_origins": ["https://uploads.test"] }),
    );
    assert_eq!(request(&allowed, "run", json!({})).unwrap().url, "https://uploads.test/u/keys");
}
