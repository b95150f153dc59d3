use proptest::prelude::*;
use proptest::sample::subsequence;
use proptest::test_runner::{Config, RngSeed, TestRunner};
use serde_json::{Value, json};
use toolspan::catalog::{Decision, Review};
use toolspan::{ErrorKind, Toolset};

use crate::shop::{ACCEPT, REJECT, Shop, spec_with};
use crate::support::{parse, schema_of};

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
        endpoint.rows.iter_mut().for_each(|row| row.decision = next.next().flatten());
        endpoint.decision = next.next().flatten();
    }
}

fn sorted_schema(tools: &Toolset, name: &str) -> Value {
    let mut schema = schema_of(tools, name);
    schema.sort_all_objects();
    schema["required"].as_array_mut().into_iter().for_each(|names| names.sort_by_key(Value::to_string));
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
        review.ignored.iter_mut().for_each(|endpoint| endpoint.decision = ACCEPT);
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
        ["listPets", "addPet"]
            .into_iter()
            .for_each(|tool| shop.bind(tool, json!({ "pins": { "owner": "ann" } })));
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
