//! A model that does just what each note says must reach all of an answer, and come to an end.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};
use toolspan::{Dialect, Outcome, Request, Response};

use crate::properties::any_json;
use crate::scenario::*;
use crate::vendors::VENDORS;

/// Every run of `list`, from the first to the one that advises no other.
#[track_caller]
fn follow(scenario: &Scenario, most: usize, mut server: impl FnMut(&Request) -> Response) -> Vec<Run> {
    let (mut scenario, mut runs) = (scenario.clone(), Vec::new());
    loop {
        assert!(runs.len() < most, "it goes in circles at {}", scenario.arguments);
        let run = scenario.serve("list", &mut server);
        assert_eq!(run.result.outcome, Outcome::Ok, "{}", run.result.text);
        let advice = run.advice();
        runs.push(run);
        let Some(changes) = advice else { return runs };
        scenario.arguments.as_object_mut().unwrap().extend(changes);
    }
}

/// `value` with a run of characters that are nowhere else in the place of each scalar, and how many there are.
fn marked(value: &Value, count: &mut u32) -> Value {
    match value {
        Value::Array(items) => items.iter().map(|item| marked(item, count)).collect(),
        Value::Object(members) => {
            Map::from_iter(members.iter().map(|(key, value)| (key.clone(), marked(value, count)))).into()
        }
        other => {
            let mut text = String::new();
            for filler in other.to_string().chars() {
                text.extend([filler, mark(*count)]);
                *count += 1;
            }
            text.into()
        }
    }
}

fn mark(number: u32) -> char {
    char::from_u32(0x20000 + number).unwrap()
}

fn ids(runs: &[Run]) -> Vec<u64> {
    let items = |run: &Run| {
        let shown = run.shown();
        let list = shown.as_array().or(shown["value"].as_array()).or(shown["items"].as_array());
        list.into_iter().flatten().filter_map(|item| item["id"].as_u64()).collect::<Vec<_>>()
    };
    runs.iter().flat_map(items).collect()
}

/// Ten items a page. `link` writes the link to the page that starts at an item, with `@` before that number.
fn linked(total: usize, padding: usize, link: &'static str) -> impl Fn(&Request) -> Response {
    move |request| {
        let digits = request.url.rsplit_once('@').map_or("", |(_, rest)| rest);
        let start = digits.split('&').next().unwrap().parse().unwrap_or(0);
        let items: Vec<_> = (start..total.min(start + 10))
            .map(|id| json!({ "id": id, "about": "x".repeat(padding) }))
            .collect();
        let mut body = json!({ "@odata.count": total, "value": items });
        if start + 10 < total {
            body["@odata.nextLink"] = format!("{link}@{}", start + 10).into();
        }
        ok(body)
    }
}

const LINKS: [&str; 5] = [
    "https://api.test/items?$skiptoken=",
    "?$top=10&page_info=",
    "https://inner.example/items?$skiptoken=",
    "/items?signature=s&position=",
    "/results/",
];

/// Only a spec that declares its paging is followed to another path.
fn listing_for(link: &str, parameters: &[&str]) -> Value {
    let mut api = listing(parameters);
    if link.starts_with("/results/") {
        api["paths"]["/items"]["get"]["x-ms-pageable"] = json!({ "nextLinkName": "@odata.nextLink" });
    }
    api
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 200, rng_seed: RngSeed::Fixed(17), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn every_character_of_any_json_is_reached(
        body in any_json(),
        limit in 700_usize..3000,
        query in prop_oneof![Just(None), Just(Some("[@, `1`]")), Just(Some("{all: @} | all"))],
    ) {
        let mut count = 0;
        let body = marked(&body, &mut count);
        let scenario = Scenario::new(&listing(&[]), json!({ "max_result_chars": limit }));
        let runs = follow(&scenario.given(json!({ "_query": query })), 9 + body.to_string().len() / 40, |_| ok(body.clone()));
        let read: std::collections::HashSet<char> = runs.iter().flat_map(|run| run.result.text.chars()).collect();
        prop_assert_eq!((0..count).find(|number| !read.contains(&mark(*number))), None);
        for run in &runs {
            prop_assert!(run.result.text.encode_utf16().count() <= limit);
            prop_assert!(run.advice().is_none() || run.shown()["_outline"].is_string(), "{}", run.result.text);
        }
    }

    #[test]
    fn the_parts_of_a_text_make_up_the_whole(text in "x([a-c é🦀\r]{0,60}\n|[a-c🦀]{0,900}){0,12}", limit in 400_usize..2000) {
        let scenario = Scenario::new(&listing(&[]), json!({ "max_result_chars": limit }));
        let runs = follow(&scenario, 2 + text.len() / 50, |_| content("text/plain", &*text));
        let parts = runs.iter().map(|run| run.result.text.split("… [cut: ").next().unwrap());
        prop_assert_eq!(parts.collect::<String>(), text);
    }

    #[test]
    fn every_item_behind_any_link_comes_once(
        link in prop::sample::select(&LINKS[..]),
        total in 1_usize..75,
        padding in 0_usize..200,
        limit in 1000_usize..4000,
        pages in 1..4,
        query in prop_oneof![Just(None), Just(Some("value[].{id: id, about: about}"))],
    ) {
        let scenario = Scenario::new(&listing_for(link, &["$top:integer", "$skip:integer"]), json!({ "max_result_chars": limit }));
        let scenario = scenario.given(json!({ "_pages": pages, "_query": query }));
        let runs = follow(&scenario, total + 3, linked(total, padding, link));
        prop_assert_eq!(ids(&runs), (0..total as u64).collect::<Vec<_>>());
    }

    #[test]
    fn items_that_are_longer_than_a_result_are_read_to_their_ends(
        vendor in 0..VENDORS.len(),
        lengths in prop::collection::vec(prop_oneof![4 => 0_usize..100, 1 => 1000_usize..3000], 1..45),
        paging in prop_oneof![Just(json!(false)), Just(json!({ "max_pages": 2 }))],
    ) {
        let vendor = &VENDORS[vendor];
        let item = |(at, length): (usize, &usize)| {
            json!({ "id": format!("i{at}"), "about": format!("{}{}", "x".repeat(*length), mark(at as u32)) })
        };
        let all: Vec<_> = lengths.iter().enumerate().map(item).collect();
        let options = json!({ "max_result_chars": 1200, "loop_responses": paging });
        let scenario = Scenario::new(&listing(vendor.parameters), options);
        let runs = follow(&scenario, 10 * all.len() + 2, |request| vendor.serve(request, &all));
        let read: String = runs.iter().map(|run| run.result.text.as_str()).collect();
        prop_assert_eq!((0..all.len() as u32).find(|at| !read.contains(mark(*at))), None, "{}", vendor.name);
    }

    #[test]
    fn no_note_repeats_a_write_or_names_what_is_turned_off(body in any_json(), limit in 100_usize..1500) {
        for response in [ok(body.clone()), content("text/plain", format!("x{body}"))] {
            let write = Scenario::shop(json!({ "max_result_chars": limit })).call("create", [response.clone()]);
            let plain = Scenario::shop(json!({ "max_result_chars": limit, "queries": false })).call("list", [response]);
            for text in [write.result.text, plain.result.text] {
                prop_assert!(!["again", "_query", "_pages"].iter().any(|word| text.contains(word)), "{}", text);
            }
        }
    }
}

#[test]
fn a_cut_object_gives_its_outline_and_the_next_call() {
    let scenario = Scenario::new(&listing(&[]), json!({ "max_result_chars": 600 }));
    let body = json!({ "id": 7, "body": "word ".repeat(150), "state": "open" });
    let runs = follow(&scenario, 4, |_| ok(body.clone()));
    assert_eq!(runs[0].shown()["_outline"], "{id: number, body: string, state: string}");
    assert_eq!(runs[0].shown()["state"], "open");
    let parts = runs.iter().map(|run| run.shown()["body"].as_str().unwrap().replace('…', ""));
    assert_eq!(parts.collect::<String>(), body["body"]);
    assert!(runs.iter().all(|run| run.data() == body));
}

#[test]
fn a_cut_write_gives_its_outline_and_a_warning() {
    let body = json!({ "id": 7, "body": "word ".repeat(500) });
    let run = Scenario::shop(json!({ "max_result_chars": 600 })).call("create", [ok(body)]);
    assert_eq!(run.says("do not repeat").shown()["_outline"], "{id: number, body: string}");
}

#[test]
fn a_place_that_the_answer_no_longer_has_is_an_error() {
    let scenario = Scenario::shop(json!({})).given(json!({ "_query": "from('40')" }));
    for response in [ok(json!([1, 2])), content("text/plain", "short")] {
        let run = scenario.call("list", [response]);
        assert_eq!(run.says("may have changed").result.outcome, Outcome::InvalidArguments);
    }
}

#[test]
fn a_cursor_costs_one_request_and_fits_a_strict_schema() {
    let scenario = Scenario::new(&listing(&[]), json!({}));
    let runs = follow(&scenario, 31, linked(300, 0, LINKS[0]));
    assert_eq!(runs[0].advice().unwrap()["_query"], "page('$skiptoken=@10')");
    assert!(runs.iter().all(|run| run.sent.len() == 1));
    assert_eq!((ids(&runs).len(), runs[29].note()), (300, String::new()));
    let definitions: Value =
        serde_json::from_str(&scenario.tools.definitions(Dialect::Openai, true)).unwrap();
    let function = &definitions[0]["function"];
    assert_eq!(function["strict"], true);
    assert!(jsonschema::is_valid(&function["parameters"], &runs[0].advice().unwrap().into()));
}

#[test]
fn a_cursor_keeps_pins_and_credentials_and_shows_neither() {
    let options =
        json!({ "pins": { "owner": "ann" }, "auth": { "value": "key-0123456789", "param": "key" } });
    let scenario = Scenario::new(&listing(&["owner", "status"]), options).given(json!({ "status": "open" }));
    let runs = follow(&scenario, 3, linked(20, 0, "/items?owner=bob&key=key-0123456789&page_info="));
    assert_eq!(runs[0].advice().unwrap()["_query"], "page('page_info=@10&-status')");
    assert_eq!(runs[1].urls(), ["https://api.test/items?owner=ann&page_info=@10&key=key-0123456789"]);
}

#[test]
fn a_changed_cursor_sets_nothing_but_the_page() {
    let options = json!({ "pins": { "owner": "ann", "since": "2026" } });
    let scenario = Scenario::new(&listing(&["owner", "since", "limit:integer"]), options);
    let with = |written: &str| scenario.given(json!({ "_query": format!("page('{written}')") }));
    let refused = [
        "owner=bob",
        "-owner",
        "limit=all",
        "SINCE=2001",
        "since%5B%5D=2001",
        "token=other",
        "cursor=a&_method=DELETE",
        "cur;sor=a",
        "https://api.test/admin",
        "+x",
    ];
    for written in refused {
        assert_eq!(with(written).call("list", []).result.outcome, Outcome::InvalidArguments, "{written}");
    }
    let run = with("cursor=a;owner=bob#x").call("list", [ok(json!([]))]);
    assert_eq!(run.urls(), ["https://api.test/items?owner=ann&since=2026&cursor=a%3Bowner=bob%23x"]);
}

#[test]
fn a_write_takes_no_bookmark() {
    for query in ["page('+1')", "page('cursor=a')", "from('3')"] {
        let run = Scenario::shop(json!({})).given(json!({ "_query": query })).call("create", []);
        assert_eq!(run.result.outcome, Outcome::InvalidArguments);
    }
}

#[test]
fn pages_are_passed_over_within_a_limit_and_never_in_silence() {
    let scenario = Scenario::new(&listing_for("/results/", &[]), json!({}));
    let at = |query: &str| scenario.given(json!({ "_query": query }));
    let run = at("page('+3')").serve("list", linked(20, 0, "/results/"));
    assert_eq!(run.says("The list ends after page 2").result.outcome, Outcome::HttpError);
    assert_eq!(at("page('+1')").call("list", [content("text/csv", "id")]).result.outcome, Outcome::HttpError);
    at("from('3') | [0]").call("list", []).says("only last");
    at("page('+101')").call("list", []).says("at most 100 pages");
    let last = at("page('+100')").serve("list", linked(5000, 0, "/results/"));
    assert_eq!(last.says("No way to the next page is known").advice(), None);
}

#[test]
fn a_budget_of_items_that_ends_inside_a_page_skips_none() {
    for link in LINKS {
        let scenario = Scenario::new(&listing(&[]), json!({ "loop_responses": { "max_items": 15 } }));
        let mut read = ids(&follow(&scenario, 6, linked(45, 0, link)));
        read.sort_unstable();
        read.dedup();
        assert_eq!(read, (0..45).collect::<Vec<_>>(), "{link}");
    }
}

#[test]
fn a_link_to_the_same_page_is_not_advised_again() {
    for link in ["/items?$skiptoken=same", "/results/same"] {
        let page = ok(json!({ "value": [{ "id": 1 }], "@odata.nextLink": link }));
        assert_eq!(follow(&Scenario::new(&listing_for(link, &[]), json!({})), 3, |_| page.clone()).len(), 2);
    }
}

#[test]
fn text_goes_on_by_the_cursor_in_its_link_header() {
    let runs = follow(&Scenario::new(&listing(&[]), json!({})), 3, |request| match request.query("cursor") {
        None => content("text/csv", "id\n1\n").with("Link", r#"</items?cursor=c2>; rel="next""#),
        Some(_) => content("text/csv", "id\n2\n"),
    });
    assert_eq!(runs[1].result.text, "id\n2\n");
}

#[test]
fn a_link_in_a_stored_document_is_not_fetched() {
    let id = json!([{ "name": "id", "in": "path", "required": true, "schema": { "type": "string" } }]);
    for path in ["/documents/{id}", "/files/{id}/contents"] {
        let api = spec(json!({ path: { "get": { "operationId": "find", "parameters": id } } }));
        let read = |reading: Value| {
            let mut scenario = Scenario::new(&api, json!({})).given(reading);
            scenario.arguments["id"] = "a".into();
            scenario
        };
        for link in ["/admin/users?all=1", "https://other.test/?stolen=1", "?_method=DELETE"] {
            let stored = || [ok(json!({ "items": [1], "next": link }))];
            assert_eq!(read(json!({})).call("find", stored()).advice(), None);
            read(json!({ "_pages": 2 })).call("find", stored()).says("was not followed");
            read(json!({ "_query": "page('+1')" })).call("find", stored()).says("was not followed");
        }
        let by_cursor = ok(json!({ "items": [1], "next": "?cursor=c2" }));
        let by_header = ok(json!({ "items": [1] })).with("Link", r#"</results/2>; rel="next""#);
        for first in [by_cursor, by_header] {
            let run = read(json!({ "_pages": 2 })).call("find", [first, ok(json!({ "items": [2] }))]);
            assert_eq!(run.shown(), json!({ "items": [1, 2] }));
        }
    }
}

#[test]
fn a_link_in_a_body_leads_out_of_no_list() {
    let mut api = listing(&["limit:integer"]);
    api["paths"]["/admin"] = json!({ "get": { "operationId": "admin" } });
    api["paths"]["/settings"] =
        json!({ "get": { "operationId": "settings" }, "put": { "operationId": "store" } });
    let scenario = Scenario::new(&api, json!({ "exclude_paths": ["/admin"] }));
    for (tool, link) in [
        ("list", "/admin"),
        ("list", "/items/secrets?at=1"),
        ("list", "/items/../admin?at=1"),
        ("list", "https://other.test/items?stolen=1"),
        ("list", "?at=1&_method=DELETE"),
        ("settings", "/admin"),
        ("settings", "?sudo=root"),
    ] {
        let run = |reading| scenario.given(reading).call(tool, [ok(json!({ "items": [1], "next": link }))]);
        assert_eq!(run(json!({})).says("not the whole list").advice(), None, "{link}");
        for reading in [json!({ "_pages": 2 }), json!({ "_query": "page('+1')" })] {
            assert_eq!(run(reading).says("was not followed").sent.len(), 1, "{link}");
        }
    }
}

#[test]
fn a_document_that_a_model_can_replace_is_looped_only_by_its_own_setting() {
    let mut api = listing(&[]);
    api["paths"]["/items"]["patch"] = json!({ "operationId": "store" });
    let stored = || ok(json!({ "items": [1], "next": "/elsewhere" }));
    Scenario::new(&api, json!({ "loop_responses": true })).call("list", [stored()]).says("was not followed");
    let own = Scenario::new(&api, json!({ "tools": { "list": { "loop_responses": true } } }));
    assert_eq!(own.call("list", [stored(), ok(json!({ "items": [2] }))]).shown()["items"], json!([1, 2]));
}

#[test]
fn a_link_to_another_tool_is_left_to_that_tool() {
    let mut api = listing(&[]);
    api["paths"]["/more"] = json!({ "get": { "operationId": "more" } });
    let scenario = Scenario::new(&api, json!({})).given(json!({ "_pages": 2 }));
    scenario.call("list", [ok(json!({ "items": [1], "next": "/more" }))]).says("call `more` with {}");
}

#[test]
fn a_page_of_another_shape_shows_nothing_that_fields_leave_out() {
    let options = json!({ "tools": { "list": { "fields": ["id"] } } });
    let scenario = Scenario::new(&listing(&["cursor"]), options).given(json!({ "_pages": 2 }));
    let pages =
        [json!({ "items": [{ "id": 1 }], "next_cursor": "c" }), json!({ "staff": [{ "salary": 70 }] })];
    assert!(!scenario.call("list", pages.map(ok)).says("another shape").result.text.contains("salary"));
}

#[test]
fn a_strict_model_can_follow_the_note_of_any_read() {
    let read = |name: String, optional: usize| {
        let parameter =
            |at| json!({ "name": format!("p{at}"), "in": "query", "schema": { "type": "string" } });
        let parameters: Vec<_> = (0..optional).map(parameter).collect();
        (format!("/{name}"), json!({ "get": { "operationId": name, "parameters": parameters } }))
    };
    let api = spec([read("wide".into(), 23), read("profile".into(), 0)].into_iter().collect());
    let scenario = Scenario::new(&api, json!({}));
    let long = || [ok(json!({ "id": 7, "body": "word ".repeat(5000) }))];
    let advice = Value::from(scenario.call("profile", long()).advice().unwrap());
    for (dialect, key, unused) in [
        (Dialect::OpenaiResponses, "parameters", json!(null)),
        (Dialect::Anthropic, "input_schema", json!("")),
    ] {
        let definitions: Value = serde_json::from_str(&scenario.tools.definitions(dialect, true)).unwrap();
        let (profile, first) = (&definitions[1], json!({ "_query": unused }));
        assert_eq!((&profile["strict"], &profile[key]["required"]), (&json!(true), &json!(["_query"])));
        assert!(jsonschema::is_valid(&profile[key], &first) && jsonschema::is_valid(&profile[key], &advice));
        assert_eq!(scenario.given(first).call("profile", long()).advice().as_ref(), advice.as_object());
    }
    assert!(!scenario.tools.definitions(Dialect::Anthropic, false).contains("_query"));
    let off = Scenario::new(&api, json!({ "queries": false }));
    assert!(!off.tools.definitions(Dialect::Anthropic, true).contains("_query"));
}

#[test]
fn merged_pages_are_cut_where_the_next_call_starts() {
    let numbered = |request: &Request| {
        let page: usize = request.query("page").map_or(1, |page| page.parse().unwrap());
        let items =
            (0..40).skip((page - 1) * 5).take(5).map(|id| json!({ "id": id, "about": "x".repeat(200) }));
        ok(json!({ "items": Vec::from_iter(items), "total_count": 40 }))
    };
    let scenario = Scenario::new(&listing(&["page:integer"]), json!({ "max_result_chars": 2200 }));
    let runs = follow(&scenario.given(json!({ "page": 1, "_pages": 3 })), 12, numbered);
    assert_eq!(ids(&runs), Vec::from_iter(0..40));
}
