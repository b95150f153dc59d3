use serde_json::{Value, json};
use toolspan::{Data, Failure, Language, Outcome, Response, Toolset, limits};

use crate::scenario::*;

fn shown(response: Response) -> Run {
    Scenario::shop(json!({ "retries": 0, "max_result_chars": 1000 })).call("list", [response])
}

fn rows(count: usize) -> Vec<Value> {
    (0..count).map(|id| json!({ "id": id, "owner": { "login": "ann", "bio": "x".repeat(60) } })).collect()
}

#[test]
fn json_is_compact_and_keeps_every_digit() {
    let body = "{ \"id\": 18446744073709551615,\n \"price\": 1.10 }";
    for media_type in ["application/json", "text/plain", ""] {
        assert_eq!(
            shown(content(media_type, body)).result.text,
            r#"{"id":18446744073709551615,"price":1.10}"#
        );
    }
    let tools =
        Toolset::parse(shop().to_string().as_str(), Language::JavaScript.options("{}").unwrap()).unwrap();
    let run = Scenario::of(tools).call("list", [content("application/json", body)]);
    assert_eq!(run.says(":18446744073709551615").data()["id"], "18446744073709551615");
}

#[test]
fn each_kind_of_body_has_its_form() {
    let png = b"\x89PNG\r\n\x1a\n\0".to_vec();
    let text = |text: &str| Data::Text(text.to_owned());
    let table = [
        (status(204), "HTTP 204 No Content, with an empty body.", Data::None),
        (content("text/plain", "\n"), "HTTP 200 OK, with an empty body.", Data::None),
        (
            status(201).with("Location", "/items/7"),
            "HTTP 201 Created, with an empty body.\nlocation: /items/7",
            Data::None,
        ),
        (content("text/plain; charset=\"ISO-8859-1\"", b"caf\xe9"), "café", text("café")),
        (content("text/csv;charset=Shift_JIS", b"\x93\xfa\x96\x7b"), "日本", text("日本")),
        (content("application/json", b"\xff\xfe[\x001\x00]\x00"), "[1]", Data::Json("[1]".to_owned())),
        (
            content("application/json", "{\"cut"),
            "[This JSON stops before its end, so a part of it is missing.]\n{\"cut",
            text("{\"cut"),
        ),
        (content("application/json", "[1]\n[2]"), "[1]\n[2]", text("[1]\n[2]")),
        (content("application/vnd.github.diff", "+a\n"), "+a\n", Data::Bytes(b"+a\n".into())),
        (
            content("image/png", &*png),
            "An image (image/png, 9 bytes), which is not shown here.",
            Data::Bytes(png.clone()),
        ),
        (
            content("application/zip", &*png),
            "Binary content (application/zip, 9 bytes), which is not shown here.",
            Data::Bytes(png.clone()),
        ),
    ];
    for (response, text, data) in table {
        let result = shown(response).result;
        assert_eq!((result.outcome, &*result.text, result.data), (Outcome::Ok, text, data));
    }
    Scenario::shop(json!({}))
        .call("peek", [status(200).with("Content-Length", "12")])
        .says("content-length: 12");
}

#[test]
fn an_error_gives_its_status_and_the_useful_part() {
    let run = shown(answer(422, json!({ "trace": "at x\n".repeat(9000), "message": "No such plan" })));
    run.says("HTTP 422 Unprocessable Entity: {").says(r#""message":"No such plan""#);
    assert_eq!(
        (run.result.outcome, run.data()["trace"].as_str().unwrap().len()),
        (Outcome::HttpError, 45_000)
    );

    let page = "<html><head><style>p { color: red }</style></head><body><h1>Blocked</h1></body></html>";
    for (media_type, body) in [("text/html", page), ("application/octet-stream", "Blocked")] {
        let text = shown(Response { status: Some(403), ..content(media_type, body) }).result.text;
        assert_eq!(text, "HTTP 403 Forbidden: Blocked");
    }
}

#[test]
fn cut_json_keeps_whole_items_with_its_cursor_and_total_and_the_data_stays_whole() {
    let cursor = "c".repeat(200);
    let body = json!({ "data": rows(500), "meta": { "next_cursor": cursor }, "total": 9000 });
    let run = shown(ok(body.clone()));
    let (text, count) = (run.shown(), run.shown()["data"].as_array().unwrap().len());
    assert_eq!(
        (&text["meta"], &text["total"], &text["data"]),
        (&body["meta"], &body["total"], &json!(rows(count)))
    );
    assert!(count > 3 && run.note().starts_with(&format!("Showing {count} of 500 items.")));
    assert_eq!(run.data(), body);
}

#[test]
fn one_large_member_does_not_crowd_out_the_small_ones() {
    let run = shown(ok(json!({ "readme": "é".repeat(50_000), "id": 7, "owner": { "login": "ann" } })));
    assert_eq!((&run.shown()["id"], &run.shown()["owner"]["login"]), (&json!(7), &json!("ann")));
    run.says("readme shows").says("of 50000 characters");
}

#[test]
fn long_text_says_that_it_was_cut() {
    let run = shown(content("text/plain", "🦀".repeat(5000)));
    assert!(run.says("[cut: 10000 characters in all]").result.text.encode_utf16().count() <= 1000);
}

#[test]
fn fields_keep_only_the_named_paths_and_the_way_to_go_on() {
    let body = json!({ "total": 2, "items": rows(2), "next_cursor": "c2" });
    let keeping = |fields: Value, body: &Value| {
        Scenario::new(&listing(&["cursor"]), json!({ "tools": { "list": { "fields": fields } } }))
            .call("list", [ok(body.clone())])
    };
    let run = keeping(json!(["total", "items[].id", "owner.login"]), &body);
    let item = |id| json!({ "id": id, "owner": { "login": "ann" } });
    assert_eq!(
        run.shown(),
        json!({ "total": 2, "items": [item(0), item(1)], "_note": r#"There may be more items than these. For more, call again with {"cursor":"c2"}."# })
    );
    assert_eq!(run.data(), body);
    assert_eq!(keeping(json!(["id"]), &json!(rows(2))).shown(), json!([{ "id": 0 }, { "id": 1 }]));
    assert_eq!(
        keeping(json!(["total"]), &json!({ "total": 2, "items": rows(2) })).shown(),
        json!({ "total": 2 })
    );
}

#[test]
fn an_answer_past_the_byte_limit_is_refused() {
    let huge = || content("application/json", vec![b' '; limits::RESPONSE_BYTES + 1]);
    assert_eq!(shown(huge()).says("limit of 32 MiB").result.outcome, Outcome::TransportError);
    assert!(Scenario::shop(json!({})).call("create", [huge()]).is_unsure());
}

#[test]
fn a_stream_that_does_not_end_gives_its_whole_lines() {
    for (media_type, lines) in [("text/event-stream", "data: 1\n\n"), ("application/x-ndjson", "{\"a\":1}\n")]
    {
        let timed_out = failure(Failure::Timeout).failure;
        let run = shown(Response { failure: timed_out, ..content(media_type, format!("{lines}da")) });
        assert_eq!(run.says("had not ended").result.outcome, Outcome::Ok);
        assert!(run.result.text.trim_end().ends_with(lines.trim_end()));
    }
}

#[test]
fn a_watch_that_times_out_gives_the_events_that_came() {
    let timed_out = |body: &str| Response {
        failure: failure(Failure::Timeout).failure,
        ..content("application/json", body)
    };
    let watch = Scenario::new(&listing(&["watch:boolean"]), json!({}));
    let events = "{\"type\":\"ADDED\"}\n{\"type\":\"DELETED\"}\n";
    let run = watch.call("list", [timed_out(&format!("{events}{{\"ty"))]);
    assert_eq!(
        (run.says("had not ended").result.outcome, &run.result.data),
        (Outcome::Ok, &Data::Text(events.into()))
    );
    let quiet = watch.given(json!({ "watch": true })).call("list", [timed_out("")]);
    assert_eq!(quiet.says("Nothing had come").result.outcome, Outcome::Ok);
    for half_a_document in ["", "{\n  \"items\": [\n", "[{\"id\":1},"] {
        assert_eq!(watch.call("list", [timed_out(half_a_document)]).result.outcome, Outcome::TransportError);
    }
}

#[test]
fn a_harmless_header_is_no_secret() {
    let body = json!({ "about": "Jane Smith" });
    let shown = |name: &str| {
        Scenario::shop(json!({ "headers": { name: "Jane Smith" } })).call("list", [ok(body.clone())])
    };
    for name in ["X-Author", "X-Partition-Key", "X-Search-Keywords", "X-Authority", "Idempotency-Key"] {
        assert_eq!((shown(name).data(), shown(name).shown()), (body.clone(), body.clone()), "{name}");
    }
    for name in [
        "Authorization",
        "X-Auth",
        "X-Author-Token",
        "apikey",
        "X-RapidAPI-Key",
        "X-Session",
        "X-Routing-Key",
        "X-Escrow-Key",
    ] {
        assert_eq!(shown(name).says("must not be written back").data(), json!({ "about": "***" }), "{name}");
    }
}

#[test]
fn bytes_are_never_rewritten_and_no_secret_in_them_reaches_the_model() {
    let shop = Scenario::shop(json!({ "auth": { "username": "app", "password": "postgres" } }));
    for (media_type, bytes) in
        [("application/x-tar", &b"\xff\0 postgres"[..]), ("application/octet-stream", b"is postgres")]
    {
        let result = shop.call("list", [content(media_type, bytes)]).result;
        assert!(!result.text.contains("postgres"), "{}", result.text);
        assert_eq!((result.outcome, result.data), (Outcome::Ok, Data::Bytes(bytes.into())));
    }
    let image = shop.call("list", [content("image/png", b"\x89PNG postgres")]);
    assert_eq!(
        (image.says("withheld").result.outcome, &image.result.data),
        (Outcome::TransportError, &Data::None)
    );
}
