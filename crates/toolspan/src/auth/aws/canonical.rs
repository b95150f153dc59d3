//! The one spelling of a request that AWS and its client both sign.

use std::collections::BTreeMap;

use percent_encoding::{percent_decode_str, percent_encode};
use url::{Position, Url};

use super::scope::Scope;
use crate::address::{ALL_BUT_UNRESERVED, encode};
use crate::transport::Draft;

/// Those that a proxy, a tracer or `fetch` may change or drop.
const UNSIGNED_HEADERS: [&str; 21] = [
    "accept-encoding",
    "authorization",
    "baggage",
    "connection",
    "content-length",
    "cookie",
    "date",
    "expect",
    "keep-alive",
    "origin",
    "proxy-authenticate",
    "proxy-authorization",
    "referer",
    "te",
    "traceparent",
    "tracestate",
    "trailer",
    "transfer-encoding",
    "upgrade",
    "user-agent",
    "x-amzn-trace-id",
];

pub(super) struct CanonicalRequest {
    pub text: String,
    pub signed_headers: String,
}

impl CanonicalRequest {
    /// `query` and `headers` are those of `draft`, with its other credentials in place.
    pub fn new(
        draft: &Draft,
        query: &str,
        headers: &[(String, String)],
        payload: &str,
        scope: &Scope,
    ) -> Self {
        let path = if scope.is_s3() { draft.url.path().to_owned() } else { normalized(draft.url.path()) };
        let headers = to_sign(headers, &draft.url);
        let lines: String = headers.iter().map(|(name, value)| format!("{name}:{value}\n")).collect();
        let signed_headers = headers.into_keys().collect::<Vec<_>>().join(";");
        let text = [&draft.method.to_uppercase(), &path, &sorted(query), &lines, &signed_headers, payload]
            .join("\n");
        Self { text, signed_headers }
    }
}

/// Encodes a URL as the signature does. Some servers check the URL as it came and others encode it anew, so only
/// this spelling suits them all.
pub(super) fn respell(url: &mut Url, scope: &Scope) {
    if let Some(query) = url.query() {
        let pair = |pair: &str| match pair.split_once('=') {
            Some((name, value)) => format!("{}={}", query_part(name), query_part(value)),
            None => query_part(pair),
        };
        let query = pairs(query).map(pair).collect::<Vec<_>>().join("&");
        url.set_query((!query.is_empty()).then_some(&query));
    }
    if scope.is_s3() {
        let path = url.path().split('/').map(encoded_anew).collect::<Vec<_>>().join("/");
        // A key's slashes stay plain, unless the URL would then lead elsewhere.
        let plain = path.replace("%2F", "/");
        let has_dots = plain.split('/').any(|segment| matches!(segment, "." | ".."));
        url.set_path(if has_dots { &path } else { &plain });
    }
}

/// Without empty segments, and encoded a second time. A `Url` has no dot segments.
fn normalized(path: &str) -> String {
    let segments: Vec<_> = path.split('/').filter(|segment| !segment.is_empty()).map(encode).collect();
    let end = if path.ends_with('/') && !segments.is_empty() { "/" } else { "" };
    format!("/{}{end}", segments.join("/"))
}

fn sorted(query: &str) -> String {
    let mut pairs: Vec<_> = pairs(query).map(|pair| pair.split_once('=').unwrap_or((pair, ""))).collect();
    pairs.sort_unstable();
    pairs.iter().map(|(name, value)| format!("{name}={value}")).collect::<Vec<_>>().join("&")
}

fn pairs(query: &str) -> impl Iterator<Item = &str> {
    query.split('&').filter(|pair| !pair.is_empty())
}

fn query_part(text: &str) -> String {
    encoded_anew(&text.replace('+', " "))
}

fn encoded_anew(text: &str) -> String {
    let bytes: Vec<u8> = percent_decode_str(text).collect();
    percent_encode(&bytes, ALL_BUT_UNRESERVED).to_string()
}

fn to_sign(headers: &[(String, String)], url: &Url) -> BTreeMap<String, String> {
    let host = url[Position::BeforeHost..Position::AfterPort].to_owned();
    let mut signed = BTreeMap::from([("host".to_owned(), host)]);
    for (name, value) in headers {
        let name = name.to_ascii_lowercase();
        if !UNSIGNED_HEADERS.contains(&name.as_str()) {
            signed.insert(name, value.split_ascii_whitespace().collect::<Vec<_>>().join(" "));
        }
    }
    signed
}
