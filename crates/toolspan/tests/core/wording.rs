//! What is read from the wording of a spec or of a value, with the near misses that must be left alone.

use serde_json::{Value, json};
use toolspan::Request;

use crate::support::{parse, request, spec};

fn header_of<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request.headers.iter().find(|(own, _)| own.eq_ignore_ascii_case(name)).map(|(_, value)| value.as_str())
}

fn secured(operation: Value, scheme: &Value) -> Value {
    let mut document = spec(json!({ "/things": { "post": operation } }));
    document["paths"]["/things"]["post"]["operationId"] = "run".into();
    document["components"] = json!({ "securitySchemes": { "main": scheme } });
    document["security"] = json!([{ "main": [] }]);
    document
}

#[test]
fn a_key_gets_only_a_prefix_that_its_scheme_states() {
    for (header, description, prefix) in [
        ("X-API-Key", "Your API key. Alternatively send it as `Authorization: Bearer <key>`.", ""),
        ("X-API-Key", "For clients that cannot send `Authorization: Bearer <key>`.", ""),
        ("X-API-Key", "API keys start with the prefix `key`.", ""),
        ("Authorization", "API keys start with the prefix `key`.", ""),
        ("Authorization", "Authentication: Use YOUR_API_KEY from the dashboard", ""),
        ("Authorization", "Hint: Copy YOUR_API_KEY from the dashboard", ""),
        ("Authorization", "Note: Use [your API key](https://a.test/keys) here.", ""),
        ("Authorization", "- Set API_TOKEN to your key", ""),
        ("Authorization", "Personal key: `<API_KEY>`. For OAuth apps use `Bearer <ACCESS_TOKEN>`", ""),
        ("Authorization", "Personal key: `<API_KEY>`. Apps use `Bearer <ACCESS_TOKEN>`", ""),
        ("Authorization", "The Bearer prefix is not needed", ""),
        ("Authorization", "The value starts with the word Bearer", "Bearer "),
        ("Authorization", "Send `Token <key>`, where `<key>` is your key", "Token "),
        ("Authorization", "Format: ShopToken <token>", "ShopToken "),
        ("X-Authorization", "As in `Bearer <token>`", "Bearer "),
    ] {
        let scheme = json!({ "type": "apiKey", "in": "header", "name": header, "description": description });
        let tools = parse(&secured(json!({}), &scheme), json!({ "auth": { "value": "abc123" } }));
        let sent = request(&tools, "run", json!({})).unwrap();
        assert_eq!(header_of(&sent, header).unwrap(), format!("{prefix}abc123"), "{description}");
    }
}

#[test]
fn only_the_callers_own_credential_is_hidden() {
    let bearer = json!({ "type": "http", "scheme": "bearer" });
    let key = json!({ "type": "apiKey", "in": "header", "name": "api_key" });
    for (scheme, location, name, description, is_hidden) in [
        (&bearer, "query", "token", "Authentication token bearing required scopes.", true),
        (&bearer, "header", "X-Auth-Token", "Auth token", true),
        (&key, "query", "api_key", "Your API key, found in the dashboard", true),
        (&key, "query", "api_key", "", true),
        (&key, "query", "key", "", false),
        (&key, "query", "api_key", "Your API key for the mail service", false),
        (&bearer, "query", "token", "Authentication token of the device to remove", false),
        (&bearer, "form", "access_token", "The access token", false),
    ] {
        let field = json!({ "type": "string", "description": description });
        let form = json!({ "schema": { "required": [name], "properties": { name: field } } });
        let operation = match location {
            "form" => json!({ "requestBody": { "content": { "application/x-www-form-urlencoded": form } } }),
            _ => json!({ "parameters": [{ "name": name, "in": location, "description": description }] }),
        };
        let tools = parse(&secured(operation, scheme), json!({}));
        assert_eq!(tools.tools()[0].arguments().is_empty(), is_hidden, "{name}: {description}");
    }
}

#[test]
fn only_the_version_of_the_api_is_sent_by_default() {
    for (name, description, default, is_sent) in [
        ("X-Row-Version", "", "1", false),
        ("X-Secret-Version", "", "latest", false),
        ("X-Config-Version", "", "1.0", false),
        ("X-Draft-Version", "", "1", false),
        ("Shop-Version", "The version of the entry that you are updating", "1", false),
        ("X-Shop-Version", "The version of the API", "1", true),
        ("X-Shop-Version", "", "2026-01-01", true),
        ("X-Version", "", "1", true),
    ] {
        let schema = json!({ "type": "string", "default": default });
        let header = json!({ "name": name, "in": "header", "description": description, "schema": schema });
        let paths = json!({ "/things": { "put": { "operationId": "run", "parameters": [header] } } });
        let sent = request(&parse(&spec(paths), json!({})), "run", json!({})).unwrap();
        assert_eq!(header_of(&sent, name), is_sent.then_some(default), "{name}: {description}");
    }
}

#[test]
fn text_that_only_stands_for_a_file_is_refused() {
    let body = json!({ "content": { "application/octet-stream": {} } });
    let paths = json!({ "/file": { "put": { "operationId": "run", "requestBody": body } } });
    let tools = parse(&spec(paths), json!({}));
    let upload = |text: &str| request(&tools, "run", json!({ "body": text }));
    let names = ["/tmp/report", "./x", "My Report.pdf", "report.txt", "docs/report.xyz", "data.csv", "a.m4a"];
    let encoded = ["aGVsbG8=", "AAECAw==", "base64,iVBORw0K", "image/png;base64,iVBORw0K"];
    for text in names.into_iter().chain(encoded).chain(["https://x.test/a.png"]) {
        assert!(upload(text).expect_err(text).to_string().contains("data URL"), "{text}");
    }
    let words = ["hello", "hello world.", "1.5", "v1.2.3", "example.com", "and/or", "1/2.5", "key=", "===="];
    let sentences = ["see the attached report.pdf", "/giphy a cat", "It is base64, I think", "// note"];
    for text in words.into_iter().chain(sentences) {
        assert_eq!(upload(text).expect(text).body.as_deref(), Some(text.as_bytes()));
    }
}
