//! What the providers refuse, which their SDKs do not check. Written apart from the code that emits definitions.

use std::collections::HashSet;

use serde_json::{Map, Value};
use toolspan::{Dialect, Toolset};

/// Each dialect, whether strict mode is asked for, and the pointers of an entry's fields and of its schema.
const DIALECTS: [(Dialect, bool, &str, &str); 8] = [
    (Dialect::Anthropic, false, "", "/input_schema"),
    (Dialect::Anthropic, true, "", "/input_schema"),
    (Dialect::Openai, false, "/function", "/parameters"),
    (Dialect::OpenaiResponses, true, "", "/parameters"),
    (Dialect::Gemini, false, "", "/parametersJsonSchema"),
    (Dialect::Bedrock, false, "/toolSpec", "/inputSchema/json"),
    (Dialect::Bedrock, true, "/toolSpec", "/inputSchema/json"),
    (Dialect::Mcp, false, "", "/inputSchema"),
];
const STRICT_KEYWORDS: [&str; 11] = [
    "type",
    "description",
    "enum",
    "properties",
    "required",
    "additionalProperties",
    "items",
    "anyOf",
    "format",
    "pattern",
    "minItems",
];
const OPENAI_KEYWORDS: [&str; 6] =
    ["minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "multipleOf", "maxItems"];
const STRICT_FORMATS: [&str; 9] =
    ["date-time", "time", "date", "duration", "email", "hostname", "ipv4", "ipv6", "uuid"];

pub fn breaches(tools: &Toolset) -> Vec<String> {
    let (mut found, mut judged) = (Vec::new(), HashSet::new());
    for (dialect, strict, fields, schema) in DIALECTS {
        let entries: Vec<Value> = serde_json::from_str(&tools.definitions(dialect, strict)).unwrap();
        let (mut names, mut request) = (HashSet::new(), Counts::default());
        assert_eq!(entries.len(), tools.tools().len());
        for entry in &entries {
            let fields = entry.pointer(fields).unwrap();
            let (name, schema) = (fields["name"].as_str().unwrap(), fields.pointer(schema).unwrap());
            let is_strict = fields["strict"] == true;
            let mut check = Check { dialect, is_strict, counts: Counts::default(), broken: Vec::new() };
            check.rule(is_name(name, "_-") && names.insert(name), "a legal, unique name");
            check.rule(
                (1..=1024).contains(&fields["description"].as_str().unwrap().chars().count()),
                "1 to 1024 characters",
            );
            check.rule(
                dialect != Dialect::OpenaiResponses || fields["strict"].is_boolean(),
                "`strict` is explicit",
            );
            let is_plain_copy = !is_strict && dialect != Dialect::Gemini && !judged.insert(name.to_owned());
            if !is_plain_copy {
                check.root(schema);
            }
            if is_strict && dialect != Dialect::OpenaiResponses {
                request = Counts {
                    tools: request.tools + 1,
                    optional: request.optional + check.counts.optional,
                    unions: request.unions + check.counts.unions,
                    ..request
                };
                check.rule(
                    request.tools <= 20 && request.optional <= 24 && request.unions <= 16,
                    "the limits of a request",
                );
            }
            found.extend(
                check
                    .broken
                    .iter()
                    .map(|rule| format!("{name} in {dialect:?} (strict: {is_strict}) breaks: {rule}")),
            );
        }
    }
    found
}

fn is_name(name: &str, signs: &str) -> bool {
    name.len() <= 64
        && name.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && name.chars().all(|c| c.is_ascii_alphanumeric() || signs.contains(c))
}

#[derive(Clone, Copy, Default)]
struct Counts {
    tools: usize,
    optional: usize,
    unions: usize,
    members: usize,
    values: usize,
}

struct Check {
    dialect: Dialect,
    is_strict: bool,
    counts: Counts,
    broken: Vec<&'static str>,
}

impl Check {
    fn rule(&mut self, holds: bool, rule: &'static str) {
        self.broken.extend((!holds).then_some(rule));
    }

    fn root(&mut self, schema: &Value) {
        let allowed = ["type", "properties", "required", "additionalProperties"];
        let keys = schema.as_object().unwrap().keys();
        self.rule(
            schema["type"] == "object"
                && keys
                    .into_iter()
                    .all(|key| allowed[..3 + usize::from(self.is_strict)].contains(&key.as_str())),
            "a plain object at the root",
        );
        self.rule(
            schema["properties"]
                .as_object()
                .is_some_and(|arguments| arguments.keys().all(|name| is_name(name, "_"))),
            "legal argument names",
        );
        self.rule(jsonschema::draft202012::meta::is_valid(schema), "valid 2020-12");
        self.schema(schema, 1, 0);
        let is_openai = self.is_strict && self.dialect == Dialect::OpenaiResponses;
        self.rule(
            !is_openai || (self.counts.members <= 5000 && self.counts.values <= 1000),
            "OpenAI's limits",
        );
    }

    fn schema(&mut self, schema: &Value, depth: usize, containers: usize) {
        let Some(keywords) = schema.as_object() else { return self.rule(false, "no boolean schema") };
        let is = |name: &str| {
            schema["type"] == name
                || schema["type"].as_array().is_some_and(|names| names.iter().any(|listed| listed == name))
        };
        let (members, required) =
            (schema["properties"].as_object(), schema["required"].as_array().map_or(&[][..], Vec::as_slice));
        let values = schema["enum"].as_array().map_or(&[][..], Vec::as_slice);
        let containers = containers + usize::from(is("object") || is("array"));
        self.rule(depth <= 32, "at most 32 levels");
        self.rule(
            !keywords.keys().any(|key| {
                key.starts_with(['$', 'x']) || ["nullable", "oneOf", "discriminator"].contains(&key.as_str())
            }),
            "no reference or extension",
        );
        self.rule(!is("array") || schema["items"].is_object(), "`items` for every array");
        self.rule(
            required
                .iter()
                .all(|name| members.is_some_and(|members| members.contains_key(name.as_str().unwrap()))),
            "only declared names are required",
        );
        self.rule(
            self.dialect != Dialect::Gemini
                || values.iter().all(|value| value.is_string() || value.is_number()),
            "strings and numbers in an enum",
        );
        let optional = members.map_or(0, Map::len).saturating_sub(required.len());
        self.counts.members += members.map_or(0, Map::len);
        self.counts.values += values.len();
        self.counts.optional += optional;
        self.counts.unions += usize::from(schema["type"].is_array() || keywords.contains_key("anyOf"));
        if self.is_strict {
            let is_openai = self.dialect == Dialect::OpenaiResponses;
            let is_own =
                |key: &str| if is_openai { OPENAI_KEYWORDS.contains(&key) } else { key == "default" };
            self.rule(
                keywords.keys().all(|key| STRICT_KEYWORDS.contains(&key.as_str()) || is_own(key)),
                "only the keywords of strict mode",
            );
            self.rule(keywords.contains_key("type") != keywords.contains_key("anyOf"), "a type or a union");
            self.rule(
                !is("object") || (schema["additionalProperties"] == false && members.is_some()),
                "closed objects",
            );
            self.rule(
                !is_openai || (optional == 0 && containers <= 10),
                "all members required, in ten levels",
            );
            self.rule(is_openai || schema["minItems"].as_u64() <= Some(1), "`minItems` of 0 or 1");
            self.rule(
                schema["format"]
                    .as_str()
                    .is_none_or(|format| STRICT_FORMATS.contains(&format) || (!is_openai && format == "uri")),
                "known formats",
            );
            self.rule(
                schema["pattern"]
                    .as_str()
                    .is_none_or(|pattern| !["(?=", "(?!", "(?<"].iter().any(|start| pattern.contains(start))),
                "no lookaround",
            );
            self.rule(
                values.iter().all(|value| !value.is_object() && !value.is_array()),
                "scalars in an enum",
            );
        }
        for (keyword, value) in keywords {
            let children: Vec<&Value> = match (keyword.as_str(), value) {
                ("properties" | "patternProperties" | "dependentSchemas", Value::Object(named)) => {
                    named.values().collect()
                }
                ("anyOf" | "allOf" | "prefixItems", Value::Array(listed)) => listed.iter().collect(),
                (
                    "items" | "additionalProperties" | "not" | "if" | "then" | "else" | "contains",
                    Value::Object(_),
                ) => vec![value],
                _ => Vec::new(),
            };
            for child in children {
                self.schema(child, depth + 1, containers);
            }
        }
    }
}
