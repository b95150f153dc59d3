//! The objects of Swagger 2.0 that OpenAPI 3 rebuilt.

use super::operation::IN_PATH;
use super::schema::CONSTRAINTS;
use super::security::{API_KEY, OAUTH};
use super::terms::*;

pub(super) const TRANSPORT: &[Row<FieldRule>] = &[
    may("schemes", List(&Word(&["http", "https", "ws", "wss"]), UNIQUE)).only(Swagger2),
    may("consumes", UNIQUE_TEXTS).only(Swagger2),
    may("produces", UNIQUE_TEXTS).only(Swagger2),
];

const TYPE: Shape = Word(&["string", "number", "integer", "boolean", "array"]);
const IN_FORM_OR_QUERY: Condition = Is("in", &["query", "formData"]);
const OUTSIDE_BODY: Condition = IsNot("in", "body");

/// A value outside a body, which is described in place and not by a schema.
static SIMPLE_VALUE: &[Row<FieldRule>] = &[
    may("items", Object(&ITEMS)).when(&[OUTSIDE_BODY]),
    may("collectionFormat", Word(&["csv", "ssv", "tsv", "pipes"])).when(&[OUTSIDE_BODY]),
];

const CONSTRAINTS_OUTSIDE_BODY: [Row<FieldRule>; CONSTRAINTS.len()] = {
    let (mut rows, mut at) = (CONSTRAINTS, 0);
    while at < rows.len() {
        rows[at] = rows[at].when(&[OUTSIDE_BODY]);
        at += 1;
    }
    rows
};

pub(super) static PARAMETER: ObjectType = ObjectType {
    name: "parameter",
    fields: &[
        &[
            must("name", Text),
            must("in", Word(&["query", "header", "path", "formData", "body"])),
            DESCRIPTION,
            must("required", True).when(&[IN_PATH]),
            may("required", Flag),
            must("schema", Schema).when(&[Is("in", &["body"])]),
            must("type", TYPE).when(&[Is("in", &["query", "header", "path"])]),
            must("type", Word(&["string", "number", "integer", "boolean", "array", "file"]))
                .when(&[Is("in", &["formData"])]),
            may("allowEmptyValue", Flag).when(&[IN_FORM_OR_QUERY]),
            may("collectionFormat", Word(&["csv", "ssv", "tsv", "pipes", "multi"])).when(&[IN_FORM_OR_QUERY]),
        ],
        SIMPLE_VALUE,
        &CONSTRAINTS_OUTSIDE_BODY,
    ],
    rules: &[],
};

static ITEMS: ObjectType = ObjectType {
    name: "items object",
    fields: &[&[may("type", TYPE)], SIMPLE_VALUE, &CONSTRAINTS],
    rules: &[],
};

pub(super) static HEADER: ObjectType = ObjectType {
    name: "header",
    fields: &[&[must("type", TYPE), DESCRIPTION], SIMPLE_VALUE, &CONSTRAINTS],
    rules: &[],
};

pub(super) static SECURITY_SCHEME: ObjectType = ObjectType {
    name: "security scheme",
    fields: &[&[
        must("type", Word(&["basic", "apiKey", "oauth2"])),
        DESCRIPTION,
        must("name", Text).when(&[API_KEY]),
        must("in", Word(&["header", "query"])).when(&[API_KEY]),
        must("flow", Word(&["implicit", "password", "application", "accessCode"])).when(&[OAUTH]),
        may("scopes", Map(&Text)).when(&[OAUTH]),
        must("authorizationUrl", Text).when(&[OAUTH, Is("flow", &["implicit", "accessCode"])]),
        must("tokenUrl", Text).when(&[OAUTH, Is("flow", &["password", "application", "accessCode"])]),
    ]],
    rules: &[],
};
