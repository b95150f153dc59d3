//! Credentials written into a spec. The values here are made up, and are put together so as not to trip scanners.

use serde_json::json;

use super::{check, said, spec};

const SECRET: &str = "q7Zp2Lm9Xc4Vb8Nw3Rt6Yk1H";

fn with_parameter(parameter: &str) -> String {
    format!("paths: {{/a: {{get: {{parameters: [{{in: header, {parameter}}}]}}}}}}")
}

#[test]
fn a_credential_is_found_and_never_repeated() {
    for rest in [
        with_parameter("name: X-Api-Key, schema: {default: '@@'}"),
        with_parameter("name: Authorization, schema: {}, example: 'Bearer @@'"),
        "paths: {}, servers: [{url: 'https://admin:@@@a.test'}]".to_owned(),
        "paths: {}, servers: [{url: '/{token}', variables: {token: {default: '@@'}}}]".to_owned(),
        "paths: {'/a/{id}?api_key=@@': {get: {}}}".to_owned(),
        "paths: {/a: {post: {requestBody: {$ref: 'https://u:@@@other.test/a'}}}}".to_owned(),
        "paths: {/a: {get: {summary: 'sk_live_@@'}}}".to_owned(),
        "components: {securitySchemes: {k: {type: apiKey, in: query, name: key, x-default: '@@'}}}"
            .to_owned(),
        "paths: {'/v1/a?token=@@': {get: {}}}".to_owned(),
        "paths: {}, x-client-secret: '@@'".to_owned(),
    ] {
        let findings = check(&spec("3.1.0", &rest.replacen("@@", SECRET, 1)));
        assert_eq!(said(&findings, "credential_in_spec").len(), 1, "{rest}");
        let text = json!(findings).to_string().to_lowercase().replace('_', "");
        assert!(!text.contains(&SECRET.to_lowercase()[..8]), "{text}");
    }
}

#[test]
fn a_stand_in_is_no_credential() {
    for rest in [
        with_parameter("name: X-Api-Key, schema: {default: YOUR_API_KEY_1}"),
        with_parameter("name: X-Api-Key, schema: {default: '${KEY_2}'}"),
        with_parameter(&format!("name: page_token, schema: {{default: {SECRET}}}")),
        "paths: {}, servers: [{url: 'https://user:password@a.test'}]".to_owned(),
        format!("paths: {{/a: {{get: {{responses: {{200: {{description: sk_live_{SECRET}}}}}}}}}}}"),
    ] {
        assert_eq!(said(&check(&spec("3.1.0", &rest)), "credential_in_spec"), [""; 0], "{rest}");
    }
}
