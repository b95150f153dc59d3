//! `OPENAPI_*` variables, as people type them.

use std::collections::BTreeMap;

use insta::assert_snapshot;
use serde_json::{Value, json};
use toolspan::{Language, Result, from_env};

/// `lines` are assignments without their `OPENAPI_`.
fn read(lines: &str) -> Result<Value> {
    let assignments =
        ["URL=spec.yaml"].into_iter().chain(lines.split(';')).filter_map(|line| line.split_once('='));
    let variables = assignments.map(|(name, value)| (format!("OPENAPI_{name}"), value.to_owned())).collect();
    let environment = BTreeMap::from([("HOST".to_owned(), "api.test".to_owned())]);
    from_env(&variables, &environment, Language::Python).map(|config| json!(config))
}

#[test]
fn values_are_read_as_typed() {
    let config = read(
        "URL= https://{HOST}/spec ;BASE_URL=https://stage.test;INTEGRATION_CODE=crm;TAGS= a , b c,;PATHS=;METHODS= , ;\
         EXCLUDE_TAGS=x;EXCLUDE_PATHS=/y;OPERATIONS_IDS=one;VERIFY_SSL=False;TIMEOUT_SEC= 2.5;NAME_TRANSFORMER=Snake;AUTH_TYPE=",
    );
    let options = json!({
        "base_url": "https://stage.test", "prefix": "crm", "names": "Snake", "verify_ssl": false, "timeout": 2.5,
        "operations": ["one"], "exclude_paths": ["/y"], "tags": ["a", "b c"], "exclude_tags": ["x"],
    });
    assert_eq!(config.unwrap(), json!({ "source": "https://api.test/spec", "options": options }));
    assert_eq!(read("").unwrap()["options"], json!({}));
}

#[test]
fn each_auth_type_gives_its_credential() {
    for (lines, auth) in [
        ("AUTH_TYPE=None;BEARER_TOKEN=t", Value::Null),
        ("AUTH_TYPE= Bearer ;BEARER_TOKEN=t\n;API_KEY_VALUE=k", json!([{ "type": "bearer", "token": "t" }])),
        (
            "AUTH_TYPE=BASIC;USERNAME=u;PASSWORD= p \n",
            json!([{ "type": "basic", "username": "u", "password": " p " }]),
        ),
        (
            "AUTH_TYPE=api_key;API_KEY_VALUE=k;API_HEADER=",
            json!([{ "type": "api_key", "value": "k", "header": "x-api-key" }]),
        ),
        (
            "AUTH_TYPE=api_key_query;API_KEY_VALUE=k",
            json!([{ "type": "api_key_query", "value": "k", "param": "key" }]),
        ),
        (
            r#"AUTH_TYPE=custom;HEADERS={"X-A": "a", "X-B": 2}"#,
            json!([{ "type": "custom", "headers": { "X-A": "a", "X-B": "2" } }]),
        ),
        (
            "BEARER_TOKEN=t;API_KEY_VALUE=k",
            json!([{ "token": "t" }, { "value": "k", "header": null, "param": null }]),
        ),
    ] {
        assert_eq!(read(lines).unwrap()["options"]["auth"], auth, "{lines}");
    }
}

#[test]
fn an_error_names_the_variable() {
    let mut messages = Vec::new();
    for lines in [
        "URL= ",
        "URL=https://{TENANT}.test",
        "AUTH_TYPE=bearer;BEARER_TOKEN=",
        "AUTH_TYPE=basic;USERNAME=u",
        "AUTH_TYPE=custom",
        "AUTH_TYPE=custom;HEADERS=X-Key: sk-secret",
        "AUTH_TYPE=apikey",
        "VERIFY_SSL=maybe",
        "TIMEOUT_SEC=30s",
        "BASE_URL=api.test",
        "NAME_TRANSFORMER=s/(/x/",
    ] {
        let message = read(lines).unwrap_err().to_string();
        assert!(!message.contains("sk-secret"), "{message}");
        messages.push(message);
    }
    assert_snapshot!(messages.join("\n"));
}
