//! The document and its top-level sections.

use super::message::{EXAMPLE, HEADER, LINK, MEDIA_TYPE, REQUEST_BODY, RESPONSE};
use super::operation::{CALLBACK, PARAMETER, PATH_ITEM};
use super::security::{SECURITY, SECURITY_SCHEME};
use super::swagger;
use super::terms::*;

pub(in crate::check::structure) static DOCUMENT: ObjectType = ObjectType {
    name: "document",
    fields: &[
        &[
            must("swagger", Word(&["2.0"])).only(Swagger2),
            must("openapi", Spelled(&RELEASE)).since(V3_0),
            must("info", Object(&INFO)),
            must("paths", Object(&PATHS)).until(V3_0),
            may("paths", Object(&PATHS)),
            may("tags", List(&Object(&TAG), UNIQUE)).until(V3_0),
            may("tags", List(&Object(&TAG), &[])),
            may("externalDocs", Object(&EXTERNAL_DOCS)),
            may("host", Spelled(&HOST)).only(Swagger2),
            may("basePath", Spelled(&PATH)).only(Swagger2),
            may("definitions", Map(&Schema)).only(Swagger2),
            may("parameters", Map(&Object(&swagger::PARAMETER))).only(Swagger2),
            may("responses", Map(&Object(&RESPONSE))).only(Swagger2),
            may("securityDefinitions", Map(&Object(&swagger::SECURITY_SCHEME))).only(Swagger2),
            may("servers", List(&Object(&SERVER), &[])).since(V3_0),
            may("components", Object(&COMPONENTS)).since(V3_0),
            may("webhooks", Map(&Object(&PATH_ITEM))).since(V3_1),
            may("jsonSchemaDialect", Text).since(V3_1),
            may("$self", Spelled(&WITHOUT_FRAGMENT)).since(V3_2),
        ],
        SECURITY,
        swagger::TRANSPORT,
    ],
    rules: &[rule(AtLeastOne(&["paths", "components", "webhooks"])).since(V3_1)],
};

static INFO: ObjectType = ObjectType {
    name: "info object",
    fields: &[&[
        must("title", Text),
        must("version", Text),
        may("summary", Text).since(V3_1),
        DESCRIPTION,
        may("termsOfService", Text),
        may("contact", Object(&CONTACT)),
        may("license", Object(&LICENSE)),
    ]],
    rules: &[],
};

static CONTACT: ObjectType = ObjectType {
    name: "contact",
    fields: &[&[may("name", Text), may("url", Text), may("email", Text)]],
    rules: &[],
};

static LICENSE: ObjectType = ObjectType {
    name: "license",
    fields: &[&[must("name", Text), may("url", Text), may("identifier", Text).since(V3_1)]],
    rules: &[rule(NotBoth("identifier", "url")).since(V3_1)],
};

pub(super) static SERVER: ObjectType = ObjectType {
    name: "server",
    fields: &[&[
        must("url", Text),
        DESCRIPTION,
        may("name", Text).since(V3_2),
        may("variables", Map(&Object(&SERVER_VARIABLE))),
    ]],
    rules: &[rule(Declares("url", "variables"))],
};

static SERVER_VARIABLE: ObjectType = ObjectType {
    name: "server variable",
    fields: &[&[
        must("default", Text),
        may("enum", TEXTS).only(V3_0),
        may("enum", List(&Text, NOT_EMPTY)),
        DESCRIPTION,
    ]],
    rules: &[],
};

static PATHS: ObjectType =
    ObjectType { name: "paths object", fields: &[&[others(&PATH, Object(&PATH_ITEM))]], rules: &[] };

const fn section(name: &'static str, shape: &'static Shape) -> [Row<FieldRule>; 2] {
    [may(name, Named(&COMPONENT_BY_TEXT, shape)).only(V3_0), may(name, Named(&COMPONENT, shape))]
}

static COMPONENTS: ObjectType = ObjectType {
    name: "components object",
    fields: &[
        &section("schemas", &Schema),
        &section("responses", &OrReference(&RESPONSE)),
        &section("parameters", &OrReference(&PARAMETER)),
        &section("examples", &OrReference(&EXAMPLE)),
        &section("requestBodies", &OrReference(&REQUEST_BODY)),
        &section("headers", &OrReference(&HEADER)),
        &section("securitySchemes", &OrReference(&SECURITY_SCHEME)),
        &section("links", &OrReference(&LINK)),
        &section("callbacks", &OrReference(&CALLBACK)),
        &[
            may("pathItems", Named(&COMPONENT, &Object(&PATH_ITEM))).since(V3_1),
            may("mediaTypes", Named(&COMPONENT, &OrReference(&MEDIA_TYPE))).since(V3_2),
        ],
    ],
    rules: &[],
};

static TAG: ObjectType = ObjectType {
    name: "tag",
    fields: &[&[
        must("name", Text),
        DESCRIPTION,
        may("externalDocs", Object(&EXTERNAL_DOCS)),
        may("summary", Text).since(V3_2),
        may("parent", Text).since(V3_2),
        may("kind", Text).since(V3_2),
    ]],
    rules: &[],
};

pub(super) static EXTERNAL_DOCS: ObjectType = ObjectType {
    name: "link to external documentation",
    fields: &[&[must("url", Text), DESCRIPTION]],
    rules: &[],
};
