//! A small API, and a catalog that is changed in few words.

use serde_json::{Value, json};
use toolspan::catalog::{Catalog, Decision, Endpoint, Review, Row};
use toolspan::{CallOptions, Error, Language, Reply, Request, Resolved, Result, Source, Step, Toolset};

pub fn spec() -> Value {
    let pet = json!({ "$ref": "#/components/schemas/Pet" });
    let body = json!({ "required": true, "content": { "application/json": { "schema": pet } } });
    let id = json!({ "name": "id", "in": "path", "required": true, "schema": { "type": "integer" } });
    json!({
        "openapi": "3.0.3",
        "servers": [{ "url": "https://shop.test/v1" }],
        "security": [{ "key": [] }],
        "paths": {
            "/pets": {
                "get": { "operationId": "listPets", "summary": "List pets", "tags": ["pets"], "parameters": [
                    { "name": "owner", "in": "query", "description": "Whose pets", "schema": { "type": "string" } },
                    { "name": "limit", "in": "query", "schema": { "type": "integer", "maximum": 50 } },
                ] },
                "post": { "operationId": "addPet", "summary": "Add a pet", "tags": ["pets"], "requestBody": body },
            },
            "/pets/{id}": {
                "put": { "operationId": "setPet", "summary": "Replace a pet", "parameters": [id], "requestBody": body },
            },
        },
        "components": {
            "securitySchemes": { "key": { "type": "apiKey", "in": "header", "name": "X-Key" } },
            "schemas": {
                "Pet": { "type": "object", "required": ["name"], "properties": {
                    "name": { "type": "string", "description": "What it is called" },
                    "owner": { "type": "string" },
                    "home": { "$ref": "#/components/schemas/Address" },
                } },
                "Address": { "type": "object", "properties": {
                    "zip": { "type": "string", "maxLength": 5 },
                    "next": { "$ref": "#/components/schemas/Address" },
                } },
            },
        },
    })
}

/// The spec with values set at JSON Pointers. Null removes one.
pub fn spec_with(changes: &[(&str, Value)]) -> Value {
    let mut spec = spec();
    for (pointer, value) in changes {
        let pointer = pointer.replace("LIST", "/paths/~1pets/get").replace("SCHEMAS", "/components/schemas");
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        match (spec.pointer_mut(parent).unwrap(), key.replace("~1", "/")) {
            (Value::Array(items), key) if key == "-" => items.push(value.clone()),
            (Value::Array(items), key) if value.is_null() => drop(items.remove(key.parse().unwrap())),
            (Value::Object(members), key) if value.is_null() => drop(members.shift_remove(&key)),
            (members, key) => members[key] = value.clone(),
        }
    }
    spec
}

pub struct Shop {
    pub catalog: Catalog,
    pub vault: Vec<(String, String)>,
}

impl Shop {
    pub fn empty() -> Self {
        Self {
            catalog: Catalog::new(Some("file:///project/toolspan.json"), Language::Rust).unwrap(),
            vault: Vec::new(),
        }
    }

    pub fn of(spec: &Value) -> Self {
        let mut shop = Self::empty();
        shop.import(spec);
        shop
    }

    pub fn new() -> Self {
        Self::of(&spec())
    }

    pub fn attempt(&mut self, kind: &str, fields: Value) -> Result<()> {
        let changed = self
            .catalog
            .change(json!({ kind: fields }).to_string().parse()?, &format!("n{}", self.vault.len()))?;
        self.catalog = changed.catalog;
        self.vault.extend(changed.secrets);
        Ok(())
    }

    pub fn change(&mut self, kind: &str, fields: Value) {
        self.attempt(kind, fields).unwrap();
    }

    pub fn refusal(&mut self, kind: &str, fields: Value) -> Error {
        self.attempt(kind, fields).unwrap_err()
    }

    pub fn edit(&mut self, tool: &str, changes: Value) {
        self.change("edit_tool", json!({ "tool": tool, "changes": changes }));
    }

    pub fn write(&mut self, provider: Option<&str>, tool: Value) {
        self.change("add_tool", json!({ "provider": provider, "tool": tool }));
    }

    /// Gives the agent `desk` this tool.
    pub fn bind(&mut self, tool: &str, changes: Value) {
        self.change("set_agent", json!({ "name": "desk" }));
        self.change("bind", json!({ "agent": "desk", "tool": tool, "changes": changes }));
    }

    pub fn review_of(&mut self, provider: &str, spec: &Value, settings: Value) -> Result<Review> {
        let mut machine = self.catalog.review(provider, Some(Source::Text(spec.to_string())), settings, "r");
        loop {
            match machine.resume(Reply::Continue, 0.0)? {
                Step::Done(review) => return Ok(review),
                Step::Store { reference, secret } => self.vault.push((reference, secret)),
                _ => panic!("a review of a text needs no I/O"),
            }
        }
    }

    pub fn review(&mut self, spec: &Value) -> Review {
        self.review_of("shop", spec, json!({})).unwrap()
    }

    pub fn apply(&mut self, review: &Review, accept_all: bool) -> Result<()> {
        self.attempt("apply", json!({ "review": review, "accept_all": accept_all }))
    }

    pub fn import(&mut self, spec: &Value) {
        let review = self.review(spec);
        self.apply(&review, true).unwrap();
    }

    pub fn tools_with(&self, options: Value) -> Result<Toolset> {
        self.catalog.toolset(&Language::Rust.options(&options.to_string())?)
    }

    pub fn tools(&self) -> Toolset {
        self.tools_with(json!({})).unwrap()
    }

    pub fn desk(&self) -> Toolset {
        self.tools_with(json!({ "agent": "desk" })).unwrap()
    }

    pub fn file(&self) -> Value {
        serde_json::from_str(self.catalog.text()).unwrap()
    }

    /// With the secrets that have gone to the vault.
    pub fn request(&self, tools: &Toolset, name: &str, arguments: Value, options: Value) -> Result<Request> {
        let secrets =
            Resolved(self.vault.iter().map(|(name, secret)| (name.clone(), Ok(secret.clone()))).collect());
        let options: CallOptions = Language::Rust.read(&options.to_string())?;
        Ok(tools.request_with(name, &arguments.to_string(), &options, &secrets)?.request)
    }
}

pub fn header<'a>(request: &'a Request, name: &str) -> Option<&'a str> {
    request
        .headers
        .iter()
        .find(|(known, _)| known.eq_ignore_ascii_case(name))
        .map(|(_, value)| value.as_str())
}

pub fn named(group: &[Endpoint]) -> Vec<&str> {
    group.iter().map(|endpoint| endpoint.name.as_str()).collect()
}

pub fn fields(endpoint: &Endpoint) -> Vec<&str> {
    endpoint.rows.iter().map(|row| row.field.as_str()).collect()
}

pub fn row<'a>(group: &'a mut [Endpoint], tool: &str, field: &str) -> &'a mut Row {
    let endpoint = group.iter_mut().find(|endpoint| endpoint.name == tool).unwrap();
    endpoint.rows.iter_mut().find(|row| row.field == field).unwrap()
}

pub const ACCEPT: Option<Decision> = Some(Decision::Accept);
pub const REJECT: Option<Decision> = Some(Decision::Reject);
