use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use toolspan::catalog::{Decision, Review};
use toolspan::{ErrorKind, Toolset};

use crate::shop::{ACCEPT, REJECT, Shop, spec_with};
use crate::support::{parse, schema_of, taking};

pub fn seeded(cases: u32) -> TestRunner {
    TestRunner::new(Config {
        cases,
        rng_seed: RngSeed::Fixed(5),
        failure_persistence: None,
        ..Config::default()
    })
}

fn version() -> impl Strategy<Value = Value> {
    let changes = vec![
        ("LIST/operationId", json!("findPets")),
        ("LIST/summary", json!("Find pets")),
        ("LIST/tags", json!(["animals"])),
        ("LIST/parameters/0/description", json!("The keeper")),
        ("LIST/parameters/0/name", json!("keeper")),
        ("LIST/parameters/1/required", json!(true)),
        ("LIST/parameters/-", json!({ "name": "sort", "in": "query" })),
        ("SCHEMAS/Address/properties/zip/maxLength", json!(9)),
        ("SCHEMAS/Address/properties/city", json!({ "type": "string" })),
        ("SCHEMAS/Pet/properties/name/description", json!("Its name")),
        ("SCHEMAS/Pet/properties/name/minLength", json!(1)),
        ("SCHEMAS/Pet/properties/owner", Value::Null),
        ("SCHEMAS/Pet/properties/friend", json!({ "$ref": "#/components/schemas/Address" })),
        ("SCHEMAS/Pet/required", json!(["name", "home"])),
        ("SCHEMAS/Pet/minProperties", json!(2)),
        ("/paths/~1pets/post/requestBody/required", json!(false)),
        ("/paths/~1pets~1{id}", Value::Null),
        ("/paths/~1stock", json!({ "get": {} })),
        ("/servers/0/url", json!("https://new.test")),
    ];
    subsequence(changes, 0..8).prop_map(|changes| spec_with(&changes))
}

fn history() -> impl Strategy<Value = Vec<(Value, Vec<Option<Decision>>)>> {
    let decisions = prop::collection::vec(prop::sample::select(vec![ACCEPT, REJECT, None]), 7);
    prop::collection::vec((version(), decisions), 1..4)
}

fn decide(review: &mut Review, decisions: &[Option<Decision>]) {
    let mut next = decisions.iter().copied().cycle();
    for endpoint in review.new.iter_mut().chain(&mut review.changed) {
        for row in &mut endpoint.rows {
            row.decision = next.next().flatten();
        }
        endpoint.decision = next.next().flatten();
    }
}

fn sorted_schema(tools: &Toolset, name: &str) -> Value {
    let mut schema = schema_of(tools, name);
    schema.sort_all_objects();
    if let Some(names) = schema["required"].as_array_mut() {
        names.sort_by_key(Value::to_string);
    }
    schema
}

#[test]
fn whatever_was_decided_before_accepting_everything_gives_the_specs_own_tools() {
    let check = |(history, last): (Vec<(Value, Vec<_>)>, Value)| {
        let mut shop = Shop::new();
        for (spec, decisions) in history {
            let mut review = shop.review(&spec);
            decide(&mut review, &decisions);
            shop.apply(&review, false).unwrap();
            // What was decided is not asked again, and what was not decided is.
            let again = shop.review(&spec);
            let open = |review: &Review| -> Vec<String> {
                let open = review.changed.iter().filter(|endpoint| endpoint.decision.is_none());
                let rows = open.flat_map(|endpoint| endpoint.rows.iter().map(move |row| (endpoint, row)));
                let mut open: Vec<_> = rows
                    .filter(|(_, row)| row.decision.is_none())
                    .map(|(endpoint, row)| format!("{} {}", endpoint.id, row.field))
                    .collect();
                open.sort();
                open
            };
            prop_assert_eq!(open(&again), open(&review));
        }
        let mut review = shop.review(&last);
        for endpoint in &mut review.ignored {
            endpoint.decision = ACCEPT;
        }
        shop.apply(&review, true).unwrap();
        let (ours, theirs) = (shop.tools(), parse(&last, json!({})));
        for tool in theirs.tools() {
            prop_assert_eq!(ours.get(tool.name()).unwrap().description(), tool.description());
            prop_assert_eq!(sorted_schema(&ours, tool.name()), sorted_schema(&theirs, tool.name()));
        }
        prop_assert!(ours.diagnostics().is_empty() && !shop.review(&last).drift);
        Ok(())
    };
    seeded(60).run(&(history(), version()), check).unwrap();
}

#[test]
fn no_series_of_reviews_loses_an_edit_or_shows_a_pinned_argument() {
    let check = |history: Vec<(Value, Vec<Option<Decision>>)>| {
        let mut shop = Shop::new();
        shop.edit("listPets", json!({ "tags": ["pets", "ours"] }));
        shop.edit("addPet", json!({ "description": "Ours", "arguments": { "home": "Ours too" } }));
        for tool in ["listPets", "addPet"] {
            shop.bind(tool, json!({ "pins": { "owner": "ann" } }));
        }
        for (spec, decisions) in history {
            let mut review = shop.review(&spec);
            decide(&mut review, &decisions);
            if let Err(error) = shop.apply(&review, true) {
                prop_assert_eq!(error.kind(), ErrorKind::OrphanedPin);
            }
            let desk = shop.desk();
            prop_assert!(
                desk.tools()
                    .iter()
                    .all(|tool| tool.arguments().iter().all(|argument| argument.name != "owner"))
            );
            prop_assert!(
                desk.tools()[0].tags().any(|tag| tag == "ours") && desk.tools()[1].description() == "Ours"
            );
            let home = schema_of(&desk, "addPet")["properties"]["home"].clone();
            prop_assert!(home["description"].as_str().unwrap().starts_with("Ours too"));
        }
        Ok(())
    };
    seeded(60).run(&history(), check).unwrap();
}

/// The places where an API may take its customer. Each has `customer` in its name.
const CUSTOMER_PLACES: [&str; 9] = [
    "body:customer",
    "body:customer_id",
    "query:customer",
    "query:customer_id",
    "header:X-Customer",
    "meta:customer",
    "meta:customer_id",
    "extra:customer",
    "lines:customer",
];

fn taking_customer(place: &str, limit: u32) -> Value {
    let (text, object) =
        (json!({ "type": "string" }), |members| json!({ "type": "object", "properties": members }));
    let mut members = json!({
        "subject": { "type": "string", "maxLength": limit },
        "meta": object(json!({ "note": text })),
        "lines": { "type": "array", "items": object(json!({ "note": text })) },
    });
    let mut parameters = Vec::new();
    match place.split_once(':').unwrap() {
        ("body", name) => members[name] = text,
        ("meta", name) => members["meta"]["properties"][name] = text,
        ("lines", name) => members["lines"]["items"]["properties"][name] = text,
        ("extra", name) => members["extra"] = object(json!({ name: text })),
        (location, name) => parameters.push(json!({ "name": name, "in": location, "schema": text })),
    }
    let mut spec = taking(object(members));
    spec["paths"]["/run"]["post"]["parameters"] = parameters.into();
    spec
}

fn pin_for(place: &str) -> String {
    match place.split_once(':').unwrap() {
        (outer @ ("meta" | "extra"), name) => format!("/{outer}/{name}"),
        (_, name) => name.to_owned(),
    }
}

/// The customer's place, another limit, the decisions, whether to accept all, and whether to move the pin.
type OneReview = (&'static str, u32, Vec<Option<Decision>>, bool, bool);

#[test]
fn no_decisions_ever_free_a_pin() {
    let decisions =
        prop::collection::vec(prop::sample::select(vec![ACCEPT, ACCEPT, REJECT, REJECT, None]), 7);
    let pinnable = || prop::sample::select(&CUSTOMER_PLACES[..8]);
    let one_review =
        (prop::sample::select(&CUSTOMER_PLACES[..]), 1..3_u32, decisions, any::<bool>(), any::<bool>());
    let applied = std::cell::Cell::new(0);
    let check = |(first, reviews): (&str, Vec<OneReview>)| {
        let mut shop = Shop::of(&taking_customer(first, 1));
        shop.bind("run", json!({ "from_context": { pin_for(first): "user" } }));
        for (place, limit, decisions, accept_all, moves_pin) in reviews {
            let mut review = shop.review(&taking_customer(place, limit));
            let pinned =
                shop.catalog.agents()[0].tools[0].binding.from_context.keys().next().unwrap().clone();
            let mut next = decisions.iter().copied().cycle();
            for endpoint in review.changed.iter_mut().chain(&mut review.ignored) {
                for row in &mut endpoint.rows {
                    row.decision = next.next().flatten();
                }
                endpoint.decision = next.next().flatten();
                if moves_pin && pin_for(place) != pinned {
                    endpoint.pins.insert(pinned.clone(), Some(pin_for(place)));
                }
            }
            match shop.apply(&review, accept_all) {
                Ok(()) => applied.set(applied.get() + 1),
                Err(error) => prop_assert_eq!(error.kind(), ErrorKind::OrphanedPin),
            }
            let shown = schema_of(&shop.desk(), "run").to_string();
            prop_assert!(!shown.to_lowercase().contains("customer"), "{shown}");
        }
        Ok(())
    };
    seeded(400).run(&(pinnable(), prop::collection::vec(one_review, 1..4)), check).unwrap();
    assert!(applied.get() > 150, "{}", applied.get());
}

#[test]
fn no_review_gives_a_name_to_another_endpoint() {
    let id = prop::sample::select(vec!["read", "read", "read", "read_2", "list"]);
    let paths = subsequence(vec!["/a", "/b", "/c", "/d"], 1..=4).prop_shuffle();
    let version = (paths, prop::collection::vec(id, 4)).prop_map(|(paths, ids)| {
        let paths =
            paths.into_iter().zip(ids).map(|(path, id)| (path, json!({ "get": { "operationId": id } })));
        crate::support::spec(paths.collect())
    });
    let check = |versions: Vec<Value>| {
        let mut shop = Shop::empty();
        for spec in versions {
            let before = shop.catalog.tools(None).unwrap();
            shop.import(&spec);
            for old in before {
                prop_assert!(
                    shop.catalog.tool(&old.name).ok().is_none_or(|new| new.path == old.path),
                    "{}",
                    old.name
                );
            }
            prop_assert!(!shop.review(&spec).drift);
        }
        Ok(())
    };
    seeded(200).run(&prop::collection::vec(version, 2..5), check).unwrap();
}
