//! Bodies, responses, headers and examples.

use super::document::SERVER;
use super::schema::RESPONSE_SCHEMA;
use super::swagger;
use super::terms::*;

pub(super) const QUERY_STYLE: Shape = Word(&["form", "spaceDelimited", "pipeDelimited", "deepObject"]);

/// How a parameter or a header describes its value: by a schema and a style, or by a media type.
pub(super) static VALUE: &[Row<FieldRule>] = &[
    DESCRIPTION,
    may("required", Flag),
    may("deprecated", Flag),
    may("content", Single(&Object(&MEDIA_TYPE))).until(V3_1),
    may("content", Single(&OrReference(&MEDIA_TYPE))),
    may("explode", Flag).when(&[Lacks("content")]),
    may("allowEmptyValue", Flag).only(V3_0),
    may("allowReserved", Flag).only(V3_0).when(&[Lacks("content")]),
    may("example", Any).until(V3_1).when(&[Lacks("content")]),
    may("example", Any).since(V3_2),
    may("examples", Map(&OrReference(&EXAMPLE))).until(V3_1).when(&[Lacks("content")]),
    may("examples", Map(&OrReference(&EXAMPLE))).since(V3_2),
];

pub(super) const VALUE_RULES: &[Row<Rule>] = &[
    rule(AtLeastOne(&["schema", "content"])),
    rule(NotBoth("schema", "content")),
    rule(NotBoth("example", "examples")),
];

pub(super) static HEADER: ObjectType = ObjectType {
    name: "header",
    fields: &[&[may("schema", Schema), may("style", Word(&["simple"])).when(&[Lacks("content")])], VALUE],
    rules: VALUE_RULES,
};

static HEADERS: &[Row<FieldRule>] = &[
    may("headers", Map(&Object(&swagger::HEADER))).only(Swagger2),
    may("headers", Map(&OrReference(&HEADER))).until(V3_1),
    may("headers", Named(&HEADER_NAME, &OrReference(&HEADER))),
];

pub(super) static REQUEST_BODY: ObjectType = ObjectType {
    name: "request body",
    fields: &[&[
        must("content", Map(&Object(&MEDIA_TYPE))).until(V3_1),
        must("content", Map(&OrReference(&MEDIA_TYPE))).since(V3_2),
        DESCRIPTION,
        may("required", Flag),
    ]],
    rules: &[],
};

static ENCODINGS_BY_POSITION: &[Row<FieldRule>] = &[
    may("prefixEncoding", List(&Object(&ENCODING), &[])).since(V3_2).when(&[Lacks("encoding")]),
    may("itemEncoding", Object(&ENCODING)).since(V3_2).when(&[Lacks("encoding")]),
];

pub(super) static MEDIA_TYPE: ObjectType = ObjectType {
    name: "media type",
    fields: &[
        &[
            may("schema", Schema),
            may("itemSchema", Schema).since(V3_2),
            DESCRIPTION.since(V3_2),
            may("example", Any),
            may("examples", Map(&OrReference(&EXAMPLE))),
            may("encoding", Map(&Object(&ENCODING))),
        ],
        ENCODINGS_BY_POSITION,
    ],
    rules: &[rule(NotBoth("example", "examples"))],
};

static ENCODING: ObjectType = ObjectType {
    name: "encoding",
    fields: &[
        &[
            may("contentType", Text),
            may("style", QUERY_STYLE),
            may("explode", Flag),
            may("allowReserved", Flag),
            may("encoding", Map(&Object(&ENCODING))).since(V3_2),
        ],
        HEADERS,
        ENCODINGS_BY_POSITION,
    ],
    rules: &[],
};

pub(super) static RESPONSES: ObjectType = ObjectType {
    name: "responses object",
    fields: &[&[
        may("default", OrReference(&RESPONSE)),
        others(&THREE_DIGITS, OrReference(&RESPONSE)).only(Swagger2),
        others(&STATUS, OrReference(&RESPONSE)),
    ]],
    rules: &[
        rule(MoreThanExtensions).only(Swagger2),
        rule(Rule::NotEmpty).only(V3_0),
        rule(MoreThanExtensions).since(V3_1),
    ],
};

pub(super) static RESPONSE: ObjectType = ObjectType {
    name: "response",
    fields: &[
        &[
            must("description", Text).until(V3_1),
            DESCRIPTION,
            may("summary", Text).since(V3_2),
            may("schema", Object(&RESPONSE_SCHEMA)).only(Swagger2),
            may("examples", Map(&Any)).only(Swagger2),
            may("content", Map(&Object(&MEDIA_TYPE))).since(V3_0).until(V3_1),
            may("content", Map(&OrReference(&MEDIA_TYPE))).since(V3_2),
            may("links", Map(&OrReference(&LINK))).since(V3_0),
        ],
        HEADERS,
    ],
    rules: &[],
};

pub(super) static EXAMPLE: ObjectType = ObjectType {
    name: "example",
    fields: &[&[
        may("summary", Text),
        DESCRIPTION,
        may("value", Any),
        may("externalValue", Text),
        may("dataValue", Any).since(V3_2),
        may("serializedValue", Text).since(V3_2),
    ]],
    rules: &[
        rule(NotBoth("value", "externalValue")).since(V3_1),
        rule(NotBoth("value", "dataValue")).since(V3_2),
        rule(NotBoth("value", "serializedValue")).since(V3_2),
        rule(NotBoth("serializedValue", "externalValue")).since(V3_2),
    ],
};

pub(super) static LINK: ObjectType = ObjectType {
    name: "link",
    fields: &[&[
        may("operationRef", Text),
        may("operationId", Text),
        may("parameters", Map(&Any)).only(V3_0),
        may("parameters", Map(&Text)),
        may("requestBody", Any),
        DESCRIPTION,
        may("server", Object(&SERVER)),
    ]],
    rules: &[
        rule(NotBoth("operationRef", "operationId")),
        rule(AtLeastOne(&["operationId", "operationRef"])).since(V3_1),
    ],
};
