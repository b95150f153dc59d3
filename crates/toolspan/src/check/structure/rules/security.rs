//! Security schemes of OpenAPI 3, and the requirements that name them.

use super::terms::*;

pub(super) const SECURITY: &[Row<FieldRule>] = &[
    may("security", List(&Map(&UNIQUE_TEXTS), UNIQUE)).only(Swagger2),
    may("security", List(&Map(&TEXTS), &[])),
];

pub(super) const API_KEY: Condition = Is("type", &["apiKey"]);
pub(super) const OAUTH: Condition = Is("type", &["oauth2"]);
const HTTP: Condition = Is("type", &["http"]);

pub(super) static SECURITY_SCHEME: ObjectType = ObjectType {
    name: "security scheme",
    fields: &[&[
        must("type", Word(&["apiKey", "http", "oauth2", "openIdConnect"])).only(V3_0),
        must("type", Word(&["apiKey", "http", "mutualTLS", "oauth2", "openIdConnect"])),
        DESCRIPTION,
        may("deprecated", Flag).since(V3_2),
        must("name", Text).when(&[API_KEY]),
        must("in", Word(&["query", "header", "cookie"])).when(&[API_KEY]),
        must("scheme", Text).when(&[HTTP]),
        may("bearerFormat", Text).when(&[HTTP, IsInAnyCase("scheme", "bearer")]),
        must("flows", Object(&FLOWS)).when(&[OAUTH]),
        may("oauth2MetadataUrl", Text).since(V3_2).when(&[OAUTH]),
        must("openIdConnectUrl", Text).when(&[Is("type", &["openIdConnect"])]),
    ]],
    rules: &[],
};

const ANY_FLOW: &[Row<FieldRule>] = &[must("scopes", Map(&Text)), may("refreshUrl", Text)];
const AUTHORIZES: &[Row<FieldRule>] = &[must("authorizationUrl", Text)];
const GIVES_TOKEN: &[Row<FieldRule>] = &[must("tokenUrl", Text)];
const AUTHORIZES_DEVICE: &[Row<FieldRule>] = &[must("deviceAuthorizationUrl", Text)];

const fn flow(fields: &'static [&'static [Row<FieldRule>]]) -> ObjectType {
    ObjectType { name: "OAuth flow", fields, rules: &[] }
}

static FLOWS: ObjectType = ObjectType {
    name: "OAuth flows object",
    fields: &[&[
        may("implicit", Object(&flow(&[ANY_FLOW, AUTHORIZES]))),
        may("password", Object(&flow(&[ANY_FLOW, GIVES_TOKEN]))),
        may("clientCredentials", Object(&flow(&[ANY_FLOW, GIVES_TOKEN]))),
        may("authorizationCode", Object(&flow(&[ANY_FLOW, AUTHORIZES, GIVES_TOKEN]))),
        may("deviceAuthorization", Object(&flow(&[ANY_FLOW, AUTHORIZES_DEVICE, GIVES_TOKEN]))).since(V3_2),
    ]],
    rules: &[],
};
