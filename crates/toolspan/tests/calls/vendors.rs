//! Each vendor's way of paging, with the parameter and member names of its published spec.

use serde_json::{Value, json};
use toolspan::{Request, Response};

use crate::scenario::*;

pub struct Vendor {
    pub name: &'static str,
    pub parameters: &'static [&'static str],
    /// The JSON Pointer of its items.
    pub list: &'static str,
    /// The parameter for a page's size.
    size: &'static str,
    /// How many items a request skips, given the size of a page.
    start: fn(&Request, usize) -> Option<usize>,
    answer: fn(Slice) -> Response,
}

struct Slice {
    items: Vec<Value>,
    start: usize,
    size: usize,
    total: usize,
    /// Where the next page starts.
    next: Option<usize>,
}

impl Slice {
    fn token(&self) -> Option<String> {
        self.next.map(|next| format!("t{next}"))
    }
}

fn number(request: &Request, name: &str) -> Option<usize> {
    request.query(name)?.trim_start_matches(['t', 'i']).parse().ok()
}

/// Google and Graph leave out what is empty.
fn sparse(mut body: Value) -> Response {
    body.as_object_mut().unwrap().retain(|_, value| !value.is_null());
    ok(body)
}

impl Vendor {
    pub fn serve(&self, request: &Request, all: &[Value]) -> Response {
        let (size, total) = (number(request, self.size).unwrap_or(30), all.len());
        let start = (self.start)(request, size).unwrap_or(0).min(total);
        let end = (start + size).min(total);
        (self.answer)(Slice {
            items: all[start..end].to_vec(),
            start,
            size,
            total,
            next: (end < total).then_some(end),
        })
    }
}

pub fn item(at: usize, padding: usize) -> Value {
    json!({ "id": format!("i{at}"), "about": "x".repeat(padding) })
}

pub const VENDORS: [Vendor; 9] = [
    Vendor {
        name: "GitHub",
        parameters: &["per_page:integer", "page:integer"],
        list: "",
        size: "per_page",
        start: |request, size| Some((number(request, "page")? - 1) * size),
        answer: |page| {
            let link = |number, relation| {
                format!(r#"<https://api.test/items?per_page={}&page={number}>; rel="{relation}""#, page.size)
            };
            let links = [
                page.next.map(|next| link(next / page.size + 1, "next")),
                (page.start > 0).then(|| link(1, "first")),
            ];
            ok(json!(page.items)).with("Link", &links.into_iter().flatten().collect::<Vec<_>>().join(", "))
        },
    },
    Vendor {
        name: "Stripe",
        parameters: &["limit:integer", "starting_after", "ending_before"],
        list: "/data",
        size: "limit",
        start: |request, _| Some(number(request, "starting_after")? + 1),
        answer: |page| {
            ok(
                json!({ "object": "list", "url": "/v1/items", "has_more": page.next.is_some(), "data": page.items }),
            )
        },
    },
    Vendor {
        name: "Stripe's search",
        parameters: &["limit:integer", "page"],
        list: "/data",
        size: "limit",
        start: |request, _| number(request, "page"),
        answer: |page| {
            ok(json!({ "data": page.items, "has_more": page.next.is_some(), "next_page": page.token() }))
        },
    },
    Vendor {
        name: "Jira",
        parameters: &["startAt:integer", "maxResults:integer"],
        list: "/issues",
        size: "maxResults",
        start: |request, _| number(request, "startAt"),
        answer: |page| {
            ok(
                json!({ "startAt": page.start, "maxResults": page.size, "total": page.total, "issues": page.items }),
            )
        },
    },
    Vendor {
        name: "Slack",
        parameters: &["limit:integer", "cursor"],
        list: "/channels",
        size: "limit",
        start: |request, _| number(request, "cursor"),
        answer: |page| {
            ok(
                json!({ "ok": true, "channels": page.items, "response_metadata": { "next_cursor": page.token().unwrap_or_default() } }),
            )
        },
    },
    Vendor {
        name: "Slack's search",
        parameters: &["count:integer", "page:integer"],
        list: "/messages/matches",
        size: "count",
        start: |request, size| Some((number(request, "page")? - 1) * size),
        answer: |page| {
            let paging = json!({ "count": page.size, "page": page.start / page.size + 1, "pages": page.total.div_ceil(page.size), "total": page.total });
            ok(json!({ "ok": true, "messages": { "matches": page.items, "paging": paging } }))
        },
    },
    Vendor {
        name: "Google",
        parameters: &["pageSize:integer", "pageToken"],
        list: "/files",
        size: "pageSize",
        start: |request, _| number(request, "pageToken"),
        answer: |page| {
            sparse(json!({ "kind": "drive#fileList", "nextPageToken": page.token(), "files": page.items }))
        },
    },
    Vendor {
        name: "Twilio",
        parameters: &["PageSize:integer", "Page:integer", "PageToken"],
        list: "/messages",
        size: "PageSize",
        start: |request, _| number(request, "PageToken"),
        answer: |page| {
            let (size, number) = (page.size, page.start / page.size);
            let next = page
                .token()
                .map(|token| format!("/items?PageSize={size}&Page={}&PageToken={token}", number + 1));
            ok(
                json!({ "messages": page.items, "page": number, "page_size": size, "start": page.start, "next_page_uri": next }),
            )
        },
    },
    Vendor {
        name: "Graph",
        parameters: &["$top:integer", "$skip:integer", "$count:boolean"],
        list: "/value",
        size: "$top",
        start: |request, _| number(request, "$skiptoken"),
        answer: |page| {
            let next = page
                .token()
                .map(|token| format!("https://api.test/items?$top={}&$skiptoken={token}", page.size));
            sparse(
                json!({ "@odata.context": "https://api.test/$metadata#items", "@odata.nextLink": next, "value": page.items }),
            )
        },
    },
];

#[test]
fn every_item_comes_once_with_no_request_to_spare() {
    for (vendor, total) in VENDORS.iter().flat_map(|vendor| [(vendor, 7), (vendor, 60), (vendor, 95)]) {
        let all: Vec<_> = (0..total).map(|at| item(at, 0)).collect();
        let scenario = Scenario::new(
            &listing(vendor.parameters),
            json!({ "loop_responses": true, "auth": { "token": "token-1" } }),
        );
        let run = scenario.serve("list", |request| vendor.serve(request, &all));
        assert_eq!(run.shown().pointer(vendor.list), Some(&json!(all)), "{}", vendor.name);
        // GitHub sends no link with a lone page, and this spec does not say which number the first one has.
        let spare = if vendor.name == "GitHub" && total == 7 { 2 } else { 0 };
        assert_eq!(
            run.headers("authorization"),
            vec!["Bearer token-1"; total.div_ceil(30) + spare],
            "{}",
            vendor.name
        );
        assert_eq!(run.note(), "", "{}", vendor.name);
    }
}
