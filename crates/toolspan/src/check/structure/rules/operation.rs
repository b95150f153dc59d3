//! Path items, operations and their parameters.

use super::document::{EXTERNAL_DOCS, SERVER};
use super::message::{QUERY_STYLE, REQUEST_BODY, RESPONSES, VALUE, VALUE_RULES};
use super::security::SECURITY;
use super::swagger;
use super::terms::*;

const DISTINCT: &[ListRule] = &[ListRule::Unique, ListRule::DistinctParameters];
const ONE_QUERY: &[ListRule] =
    &[ListRule::DistinctParameters, ListRule::Excludes("querystring", &["query", "querystring"])];

/// What a path item says for all of its operations, and each of them for itself.
static SHARED: &[Row<FieldRule>] = &[
    may("parameters", List(&OrReference(&swagger::PARAMETER), DISTINCT)).only(Swagger2),
    may("parameters", List(&OrReference(&PARAMETER), DISTINCT)).only(V3_0),
    may("parameters", List(&OrReference(&PARAMETER), &[ListRule::DistinctParameters])).only(V3_1),
    may("parameters", List(&OrReference(&PARAMETER), ONE_QUERY)),
    may("servers", List(&Object(&SERVER), &[])).since(V3_0),
];

pub(super) static PATH_ITEM: ObjectType = ObjectType {
    name: "path item",
    fields: &[
        &[
            may("get", Object(&OPERATION)),
            may("put", Object(&OPERATION)),
            may("post", Object(&OPERATION)),
            may("delete", Object(&OPERATION)),
            may("options", Object(&OPERATION)),
            may("head", Object(&OPERATION)),
            may("patch", Object(&OPERATION)),
            may("trace", Object(&OPERATION)).since(V3_0),
            may("query", Object(&OPERATION)).since(V3_2),
            may("additionalOperations", Named(&FURTHER_METHOD, &Object(&OPERATION))).since(V3_2),
            may("$ref", Reference),
            may("summary", Text).since(V3_0),
            DESCRIPTION.since(V3_0),
        ],
        SHARED,
    ],
    rules: &[],
};

static OPERATION: ObjectType = ObjectType {
    name: "operation",
    fields: &[
        &[
            may("operationId", Text),
            may("summary", Text),
            DESCRIPTION,
            may("tags", UNIQUE_TEXTS).only(Swagger2),
            may("tags", TEXTS),
            must("responses", Object(&RESPONSES)).until(V3_0),
            may("responses", Object(&RESPONSES)),
            may("requestBody", OrReference(&REQUEST_BODY)).since(V3_0),
            may("callbacks", Map(&OrReference(&CALLBACK))).since(V3_0),
            may("externalDocs", Object(&EXTERNAL_DOCS)),
            may("deprecated", Flag),
        ],
        SHARED,
        SECURITY,
        swagger::TRANSPORT,
    ],
    rules: &[],
};

pub(super) static CALLBACK: ObjectType =
    ObjectType { name: "callback", fields: &[&[others(&ANYTHING, Object(&PATH_ITEM))]], rules: &[] };

const STYLED: Condition = Lacks("content");
pub(super) const IN_PATH: Condition = Is("in", &["path"]);
const IN_QUERY: Condition = Is("in", &["query"]);
const IN_HEADER: Condition = Is("in", &["header"]);
const IN_COOKIE: Condition = Is("in", &["cookie"]);

pub(super) static PARAMETER: ObjectType = ObjectType {
    name: "parameter",
    fields: &[
        &[
            must("name", Spelled(&PLACEHOLDER)).since(V3_2).when(&[IN_PATH]),
            must("name", Spelled(&HEADER_NAME)).since(V3_2).when(&[IN_HEADER]),
            must("name", Text),
            must("in", Word(&["query", "header", "path", "cookie"])).until(V3_1),
            must("in", Word(&["query", "querystring", "header", "path", "cookie"])),
            must("required", True).only(V3_0).when(&[IN_PATH]),
            must("required", True).when(&[IN_PATH, Has("schema")]),
            may("schema", Schema).when(&[IsNot("in", "querystring")]),
            may("style", Word(&["simple", "label", "matrix"])).when(&[STYLED, IN_PATH]),
            may("style", QUERY_STYLE).when(&[STYLED, IN_QUERY]),
            may("style", Word(&["simple"])).when(&[STYLED, IN_HEADER]),
            may("style", Word(&["form"])).until(V3_1).when(&[STYLED, IN_COOKIE]),
            may("style", Word(&["form", "cookie"])).when(&[STYLED, IN_COOKIE]),
            may("allowEmptyValue", Flag).since(V3_1).when(&[IN_QUERY]),
            may("allowReserved", Flag).only(V3_1).when(&[STYLED, IN_QUERY]),
            may("allowReserved", Flag).since(V3_2).when(&[
                STYLED,
                Is("in", &["query", "path", "cookie"]),
                IsNot("style", "cookie"),
            ]),
        ],
        VALUE,
    ],
    rules: VALUE_RULES,
};
