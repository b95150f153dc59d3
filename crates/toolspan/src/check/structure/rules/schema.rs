//! Schemas: each older version's own subset of JSON Schema, and from OpenAPI 3.1 the whole of draft 2020-12.

use super::document::EXTERNAL_DOCS;
use super::terms::*;
use crate::openapi::Version;

pub(in crate::check::structure) fn schema_shape(version: Version, is_known_dialect: bool) -> Shape {
    static WHOLE: &[Shape] = &[Object(&SCHEMA), Flag];
    match version {
        Swagger2 => Object(&SCHEMA),
        V3_0 => OrReference(&SCHEMA),
        _ if is_known_dialect => Either(WHOLE),
        _ => Either(&[Map(&Any), Flag]),
    }
}

/// What stands at the end of a reference that was written in place of, or inside, an object of this type.
pub(in crate::check::structure) fn referenced_shape(object_type: &'static ObjectType) -> Shape {
    match object_type.rows_for("$ref").next() {
        Some(_) if std::ptr::eq(object_type, &SCHEMA) => Schema,
        Some(_) => Object(object_type),
        None => OrReference(object_type),
    }
}

/// Whether these rules describe the dialect. Another may give any keyword another form.
pub(in crate::check::structure) fn is_known_dialect(uri: &str) -> bool {
    uri.contains("spec.openapis.org/oas/") || uri.contains("json-schema.org/draft/2020-12/")
}

pub(in crate::check::structure) static REFERENCE: ObjectType = ObjectType {
    name: "reference",
    fields: &[&[
        must("$ref", Text),
        may("summary", Text).since(V3_1),
        DESCRIPTION.since(V3_1),
        others(&ANYTHING, Any).since(V3_0),
    ]],
    rules: &[],
};

/// What Swagger 2.0 also writes straight into parameters and headers.
pub(super) const CONSTRAINTS: [Row<FieldRule>; 18] = [
    may("format", Text),
    may("default", Any),
    may("enum", List(&Any, NOT_EMPTY_AND_UNIQUE)).only(Swagger2),
    may("enum", List(&Any, NOT_EMPTY)).only(V3_0),
    may("enum", List(&Any, &[])),
    may("multipleOf", Positive),
    may("minimum", Number),
    may("maximum", Number),
    may("exclusiveMinimum", Flag).until(V3_0),
    may("exclusiveMinimum", Number),
    may("exclusiveMaximum", Flag).until(V3_0),
    may("exclusiveMaximum", Number),
    may("minLength", Count),
    may("maxLength", Count),
    may("pattern", Text),
    may("minItems", Count),
    may("maxItems", Count),
    may("uniqueItems", Flag),
];

const TYPE: Shape = Word(&["string", "number", "integer", "boolean", "array", "object", "null"]);
const TYPES: Shape = List(&TYPE, NOT_EMPTY_AND_UNIQUE);
const SCHEMAS: Shape = List(&Schema, NOT_EMPTY);

static KEYWORDS: &[Row<FieldRule>] = &[
    may("type", Word(&["string", "number", "integer", "boolean", "array", "object"])).only(V3_0),
    may("type", Either(&[TYPE, TYPES])),
    DESCRIPTION,
    may("$ref", Reference),
    may("title", Text),
    may("properties", Map(&Schema)),
    may("required", List(&Text, NOT_EMPTY_AND_UNIQUE)).until(V3_0),
    may("required", UNIQUE_TEXTS),
    may("additionalProperties", Either(&[Schema, Flag])).until(V3_0),
    may("additionalProperties", Schema),
    may("items", Either(&[Schema, SCHEMAS])).only(Swagger2),
    may("items", Schema),
    may("allOf", List(&Schema, &[])).only(V3_0),
    may("allOf", SCHEMAS),
    may("anyOf", List(&Schema, &[])).only(V3_0),
    may("anyOf", SCHEMAS).since(V3_1),
    may("oneOf", List(&Schema, &[])).only(V3_0),
    may("oneOf", SCHEMAS).since(V3_1),
    may("not", Schema).since(V3_0),
    may("nullable", Flag).only(V3_0),
    may("example", Any),
    may("minProperties", Count),
    may("maxProperties", Count),
    may("readOnly", Flag),
    may("writeOnly", Flag).since(V3_0),
    may("deprecated", Flag).since(V3_0),
    may("discriminator", Text).only(Swagger2),
    may("discriminator", Object(&DISCRIMINATOR)),
    may("xml", Object(&XML)),
    may("externalDocs", Object(&EXTERNAL_DOCS)),
];

const DRAFT_2020_12: &[Row<FieldRule>] = &[
    may("const", Any).since(V3_1),
    may("examples", List(&Any, &[])).since(V3_1),
    may("prefixItems", SCHEMAS).since(V3_1),
    may("contains", Schema).since(V3_1),
    may("minContains", Count).since(V3_1),
    may("maxContains", Count).since(V3_1),
    may("unevaluatedItems", Schema).since(V3_1),
    may("patternProperties", Map(&Schema)).since(V3_1),
    may("propertyNames", Schema).since(V3_1),
    may("unevaluatedProperties", Schema).since(V3_1),
    may("dependentSchemas", Map(&Schema)).since(V3_1),
    may("dependentRequired", Map(&UNIQUE_TEXTS)).since(V3_1),
    may("if", Schema).since(V3_1),
    may("then", Schema).since(V3_1),
    may("else", Schema).since(V3_1),
    may("contentEncoding", Text).since(V3_1),
    may("contentMediaType", Text).since(V3_1),
    may("contentSchema", Schema).since(V3_1),
    may("$schema", Text).since(V3_1),
    may("$id", Text).since(V3_1),
    may("$comment", Text).since(V3_1),
    may("$anchor", Spelled(&ANCHOR)).since(V3_1),
    may("$dynamicAnchor", Spelled(&ANCHOR)).since(V3_1),
    may("$dynamicRef", Text).since(V3_1),
    may("$vocabulary", Map(&Flag)).since(V3_1),
    may("$defs", Map(&Schema)).since(V3_1),
    may("definitions", Map(&Schema)).since(V3_1),
    others(&ANYTHING, Any).since(V3_1),
];

static SCHEMA: ObjectType =
    ObjectType { name: "schema", fields: &[KEYWORDS, &CONSTRAINTS, DRAFT_2020_12], rules: &[] };

/// A response in Swagger 2.0 may also be a file.
pub(super) static RESPONSE_SCHEMA: ObjectType = ObjectType {
    name: "schema",
    fields: &[&[may("type", Text).when(&[Is("type", &["file"])])], KEYWORDS, &CONSTRAINTS, DRAFT_2020_12],
    rules: &[],
};

static DISCRIMINATOR: ObjectType = ObjectType {
    name: "discriminator",
    fields: &[&[
        must("propertyName", Text),
        may("mapping", Map(&Text)),
        may("defaultMapping", Text).since(V3_2),
        others(&ANYTHING, Any).only(V3_0),
    ]],
    rules: &[],
};

static XML: ObjectType = ObjectType {
    name: "XML object",
    fields: &[&[
        may("name", Text),
        may("namespace", Text),
        may("prefix", Text),
        may("attribute", Flag),
        may("wrapped", Flag),
        may("nodeType", Word(&["element", "attribute", "text", "cdata", "none"])).since(V3_2),
    ]],
    rules: &[
        rule(NotBoth("nodeType", "attribute")).since(V3_2),
        rule(NotBoth("nodeType", "wrapped")).since(V3_2),
    ],
};
