//! Paging against servers that differ in style, first index, cap, and what they say of themselves.

use std::collections::BTreeSet;

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::{Map, Value, json};
use toolspan::{Request, Response};

use crate::scenario::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Style {
    Page,
    Offset,
    OffsetBesideCursor,
    Cursor,
    HeaderCursor,
    LinkHeader,
    NextQuery,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Total {
    Hidden,
    InBody,
    InHeader,
    AsPages,
    AsFlag,
}

#[derive(Clone, Debug)]
struct Server {
    style: Style,
    first: usize,
    cap: usize,
    total: Total,
    echoes: bool,
    has_ids: bool,
    count: usize,
}

impl Server {
    fn parameters(&self) -> &'static [&'static str] {
        match self.style {
            Style::Page | Style::LinkHeader | Style::NextQuery => &["limit:integer", "page:integer"],
            Style::Offset => &["limit:integer", "startIndex:integer"],
            Style::OffsetBesideCursor => &["limit:integer", "marker", "startIndex:integer"],
            Style::Cursor => &["limit:integer", "cursor"],
            Style::HeaderCursor => &["limit:integer", "continuationToken"],
        }
    }

    fn item(&self, at: usize) -> Value {
        let key = if self.has_ids { "id" } else { "n" };
        json!({ key: at, "about": "x".repeat(at * 7 % 40) })
    }

    fn all(&self) -> Vec<Value> {
        (0..self.count).map(|at| self.item(at)).collect()
    }

    /// A number below the first counts as the first, as on most real servers.
    fn serve(&self, request: &Request) -> Response {
        let number =
            |name| request.query(name).map(|text| text.trim_start_matches('t').parse::<usize>().unwrap());
        let counted = |name| number(name).unwrap_or(0).saturating_sub(self.first);
        let size = number("limit").unwrap_or(self.cap).min(self.cap);
        let page = counted("page");
        let start = page * size
            + counted("startIndex")
            + number("cursor").or(number("continuationToken")).unwrap_or(0);
        let end = (start + size).min(self.count);
        let has_more = end < self.count;
        let mut body = json!({ "data": (start..end).map(|at| self.item(at)).collect::<Vec<_>>() });
        let mut headers = Vec::new();
        let query = format!("?limit={size}&page={}", page + self.first + 1);
        match self.style {
            Style::Page if self.echoes => body["page"] = json!(page + self.first),
            Style::Offset if self.echoes => body["startIndex"] = json!(start + self.first),
            Style::Cursor if has_more || self.echoes => {
                body["next_cursor"] = json!(has_more.then(|| format!("t{end}")))
            }
            Style::HeaderCursor if has_more => headers.push(("X-Acme-Continuation-Token", format!("t{end}"))),
            Style::LinkHeader if has_more => headers.push(("Link", format!("</items{query}>; rel=\"next\""))),
            Style::NextQuery if has_more || self.echoes => body["next"] = json!(has_more.then_some(query)),
            _ => {}
        }
        match self.total {
            Total::Hidden => {}
            Total::InBody => body["total"] = json!(self.count),
            Total::InHeader => headers.push(("X-Total-Count", self.count.to_string())),
            Total::AsPages => body["total_pages"] = json!(self.count.div_ceil(size)),
            Total::AsFlag => body["has_more"] = json!(has_more),
        }
        headers.iter().fold(ok(body), |response, (name, value)| response.with(name, value))
    }

    fn scenario(&self, limit: Option<usize>, options: Value) -> Scenario {
        Scenario::new(&listing(self.parameters()), options).given(json!({ "limit": limit }))
    }
}

fn any_server() -> impl Strategy<Value = Server> {
    use prop::sample::select;
    let styles = [
        Style::Page,
        Style::Offset,
        Style::OffsetBesideCursor,
        Style::Cursor,
        Style::HeaderCursor,
        Style::LinkHeader,
        Style::NextQuery,
    ];
    let totals = [Total::Hidden, Total::InBody, Total::InHeader, Total::AsPages, Total::AsFlag];
    (
        select(styles.to_vec()),
        0_usize..2,
        1_usize..26,
        select(totals.to_vec()),
        any::<[bool; 2]>(),
        0_usize..60,
    )
        .prop_map(|(style, first, cap, total, [echoes, has_ids], count)| Server {
            style,
            first,
            cap,
            total,
            echoes,
            has_ids,
            count,
        })
}

fn advice(run: &Run) -> Option<Map<String, Value>> {
    let note = run.note();
    serde_json::Deserializer::from_str(note.split_once("call again with ")?.1).into_iter().next()?.ok()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 600, rng_seed: RngSeed::Fixed(13), failure_persistence: None, ..<_>::default() })]

    #[test]
    fn the_loop_gives_every_item_once(server in any_server(), limit in prop::option::of(1_usize..40)) {
        let scenario = server.scenario(limit, json!({ "loop_responses": { "max_pages": 100 } }));
        let run = scenario.serve("list", |request| server.serve(request));
        prop_assert_eq!(&run.shown()["data"], &json!(server.all()));
        // A full page with no cursor cannot be told from one whose cursor has a name that we do not know.
        let is_in_doubt = server.style == Style::Cursor && !server.echoes && run.sent.len() == 1;
        prop_assert!(run.note().is_empty() || is_in_doubt, "{}", run.note());
    }

    #[test]
    fn following_the_note_skips_nothing(
        server in any_server(),
        limit in prop::option::of(1_usize..40),
        room in 600_usize..3000,
        paging in prop_oneof![Just(json!(false)), Just(json!(true)), Just(json!({ "max_pages": 2 })), Just(json!({ "max_items": 11 }))],
    ) {
        let mut scenario = server.scenario(limit, json!({ "loop_responses": paging, "max_result_chars": room }));
        let mut seen = BTreeSet::new();
        for calls in 0.. {
            prop_assert!(calls < 3 * server.count + 3, "it goes in circles at {}", scenario.arguments);
            let run = scenario.serve("list", |request| server.serve(request));
            for item in run.shown()["data"].as_array().unwrap() {
                seen.insert(item.get("id").unwrap_or(&item["n"]).as_u64().unwrap());
            }
            prop_assert_eq!(seen.last().map_or(0, |last| *last as usize + 1), seen.len(), "{} skipped some", scenario.arguments);
            let Some(changes) = advice(&run) else {
                // By hand, a first page that nothing marks as one of several gets no note.
                let has_no_sign = calls == 0 && paging == false && server.total == Total::Hidden;
                prop_assert!(seen.len() == server.count || has_no_sign, "it ended at {}: {}", scenario.arguments, run.note());
                break;
            };
            scenario.arguments.as_object_mut().unwrap().extend(changes);
        }
    }
}
