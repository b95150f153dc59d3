//! Documentation pages, in the forms that viewers and frameworks give them.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use toolspan::{Error, ErrorKind};

use super::load;
use crate::support::{names, request};

const PAGE: &str = "https://api.test/docs/index.html";
const ADDRESS: &str = "https://api.test/specs/shop.json";
const SPEC: &str = r#"{"openapi": "3.1.0", "info": {"license": {"url": "/licence"}, "title": "It's }"},
    "servers": [{"url": "v1"}], "paths": {"/ping": {"get": {"operationId": "ping"}}}}"#;

fn script(code: &str) -> String {
    format!("<!DOCTYPE html><body><SCRIPT>{code}</SCRIPT>")
}

fn refusal(page: &str) -> Error {
    let (tools, asked) = load(&[(PAGE, page)], json!({}));
    assert_eq!(asked, [PAGE]);
    tools.unwrap_err()
}

/// Where `ping` goes, for the page and the other files of a site.
fn ping_url(files: &[(&str, &str)]) -> String {
    let tools = load(&[files, &[(ADDRESS, SPEC)]].concat(), json!({})).0;
    let tools = tools.unwrap_or_else(|error| panic!("{error}: {}", files[0].1));
    request(&tools, "ping", json!({})).unwrap().url
}

#[test]
fn the_spec_that_a_page_names_is_loaded_and_its_server_starts_from_there() {
    let scripts = [
        "const ui = SwaggerUIBundle({\n url: '/specs/shop.json',\n \"dom_id\": \"#ui\", oauth2RedirectUrl: location.origin + '/back'})",
        r#"SwaggerUIBundle({ url: "\u002Fspecs\/shop\x2Ejson", ...more })"#,
        "// url: '/old.json'\rSwaggerUIBundle({ /* url: '/older.json', */ url: `../specs/shop.json#top` })",
        "SwaggerUIBundle({ url: window.location.origin + '/specs/' + 'shop.json' })",
        "const root = `${location.protocol}//${location.host}`; SwaggerUIBundle({ url: `${root}/specs/shop.json` })",
        "var url = location.search.match(/url=([^&'\"]+)/); url = '/specs/shop.json'; new SwaggerUi({ url: url })",
        r#"url = window.location.origin; var options = { "customOptions": { "url": "/specs/shop.json" } }; var all = { url: url }; SwaggerUIBundle(all)"#,
        "const url = '/specs/shop.json'; SwaggerUIBundle({ url, dom_id: '#ui' })",
        "$.ajax({ url: '/login' }); SwaggerUIBundle({ url: '/specs/shop.json', contact: { url: '/us' } })",
        r#"var settings = JSON.parse('{"urls":[{"url":"../specs/shop.json","name":"V1"}]}'); SwaggerUIBundle(settings)"#,
        "SwaggerUIBundle({ url: 'https://petstore.swagger.io/v2/swagger.json', urls: [{ url: '/specs/shop.json' }] })",
        "Redoc.init(\n'/specs/shop.json', { theme: { logo: { url: '/logo' } } }, element)",
        r#"Scalar.createApiReference('#app', { "url": "/specs/shop.json", "servers": [{ "url": "/v9" }] })"#,
        r#"createApiReference('#app', { sources: [{ title: "Shop", url: "/specs/shop.json" }] })"#,
        r#"import { initialize } from './scalar.aspnetcore.js'; initialize('%2Fdocs%2Findex.html', false, {"sources":[{"url":"specs/shop.json"}]})"#,
    ];
    let markup = [
        r#"<!-- <redoc spec-url="/old.json"> --><redoc hide-loading spec-url = "/specs/shop.json"></redoc>"#,
        "\u{feff}\r\n<html><base href=/specs/><rapi-doc SPEC-URL='shop.json' />",
        r#"<a data-url="/home"></a><script id="api-reference" data-url="&#x2F;specs/shop.json"></script>"#,
        r#"<script id="api-reference" data-configuration="{&quot;spec&quot;:{&quot;url&quot;:&quot;/specs/shop.json&quot;}}"></script>"#,
        r#"<div id="swagger-ui" data-source="https://api.test/specs/shop.json"></div>"#,
        r#"<script type="application/json" id="swagger-settings">{"url": "/specs/shop.json"}</script>"#,
    ];
    for page in scripts.map(script).iter().map(String::as_str).chain(markup) {
        assert_eq!(ping_url(&[(PAGE, page)]), "https://api.test/specs/v1/ping", "{page}");
    }
}

#[test]
fn a_spec_that_is_written_into_the_page_is_loaded() {
    let pages = [
        script(&format!("SwaggerUIBundle({{ spec: {SPEC}, url: '/unused.json' }})")),
        script(&format!("Redoc.init({SPEC}, undefined, element)")),
        script(&format!(r#"const __redoc_state = {{"menu": {{}}, "spec": {{"data": {SPEC}}}}};"#)),
        script(&format!("Scalar.createApiReference('#app', {{ content: {} }})", json!(SPEC))),
        script(&format!("Scalar.createApiReference('#app', {{ sources: [{{ content: {SPEC} }}] }})")),
        format!(r#"<script id="api-reference" type="application/json">{SPEC}</script>"#),
    ];
    for page in pages {
        assert_eq!(ping_url(&[(PAGE, &page)]), "https://api.test/docs/v1/ping", "{page}");
    }
}

#[test]
fn the_settings_may_be_in_a_script_and_in_what_that_names() {
    let page = r#"<script src="https://cdn.test/init.js"></script><script src="./swagger-ui-bundle.js"></script>
        <script src="theme.js"></script><script src="./swagger-initializer.js"></script>"#;
    let initializer = "https://api.test/docs/swagger-initializer.js";
    let springdoc =
        r#"SwaggerUIBundle({ url: "https://petstore.swagger.io/v2/swagger.json", "configUrl" : "/config" })"#;
    let config = r#"{"configUrl": "/config", "url": "/specs/shop.json"}"#;
    let files =
        [(PAGE, page), (initializer, springdoc), ("https://api.test/config", config), (ADDRESS, SPEC)];
    let (tools, asked) = load(&files, json!({}));
    assert_eq!(
        (names(&tools.unwrap()), asked),
        (vec!["ping"], files.map(|(url, _)| url.to_owned()).to_vec())
    );

    let express = format!(
        r#"var options = {{ "swaggerDoc": {SPEC}, "customOptions": {{}} }}; SwaggerUIBundle({{ url: url }})"#
    );
    assert_eq!(ping_url(&[(PAGE, page), (initializer, &express)]), "https://api.test/docs/v1/ping");
    let error = load(&[(PAGE, page)], json!({})).0.unwrap_err().to_string();
    assert!(error.contains(&format!("Could not read {initializer}")), "{error}");
}

#[test]
fn a_choice_is_listed_unless_the_address_has_made_it() {
    let page = script(
        "SwaggerUIBundle({ urls: [{ url: '/docs?group=a&api_key=k3y-0123456789', name: 'A' }, { name: 'The shop', url: '/specs/shop.json' }] })",
    );
    assert_eq!(
        refusal(&page).to_string(),
        format!(
            "The page {PAGE} offers 2 specs. Load one of them: https://api.test/docs?group=a&api_key=*** (A), {ADDRESS} (The shop)"
        )
    );
    for query in ["urls.primaryName=The+shop", "url=/specs/shop.json"] {
        assert_eq!(ping_url(&[(&format!("{PAGE}?{query}"), &page)]), "https://api.test/specs/v1/ping");
    }
}

#[test]
fn another_origin_is_named_and_is_read_only_if_it_is_allowed() {
    let page = script("SwaggerUIBundle({ url: 'https://ann:secret@other.test/a.json?v=2' })");
    let error = refusal(&page);
    assert_eq!(error.kind(), ErrorKind::ForbiddenUrl);
    assert!(
        error.to_string().contains("names https://other.test/a.json?v=2, which is on another origin"),
        "{error}"
    );
    let files = [(PAGE, page.as_str()), ("https://other.test/a.json?v=2", SPEC)];
    assert_eq!(
        names(&load(&files, json!({ "allowed_origins": ["https://other.test"] })).0.unwrap()),
        ["ping"]
    );
    assert_eq!(refusal("<redoc spec-url='file:///specs/private.json'>").kind(), ErrorKind::ForbiddenUrl);
}

#[test]
fn a_page_that_names_nothing_of_its_own_says_so() {
    let sample = script("SwaggerUIBundle({ url: 'https://petstore.swagger.io/v2/swagger.json' })");
    assert!(refusal(&sample).to_string().contains("only Swagger UI's sample, the Petstore"));
    let login =
        "<form action='/login'></form><script src='/app.js'></script><script>go({ url: '/home' })</script>";
    for page in
        [login, &script("SwaggerUIBundle({ url: '/specs/' + version() })"), "<?xml version='1.0'?><a/>"]
    {
        assert!(refusal(page).to_string().contains("is HTML or XML, and names no spec"), "{page}");
    }
}

#[test]
fn an_address_that_depends_on_running_the_script_is_not_guessed() {
    for code in [
        "let url = '/live.json'; if (isLocal) { url = '/test.json' } SwaggerUIBundle({ url })",
        "let url = '/a.json'; if (b) url = '/b.json'; else if (c) url = '/c.json'; SwaggerUIBundle({ url })",
        "let url = '/old.json'; url = pick(); SwaggerUIBundle({ url: url })",
        "let url = '/spec'; url += '?v=2'; SwaggerUIBundle({ url: url })",
        "const stage = 'live'; SwaggerUIBundle({ url: stage === 'live' ? '/a.json' : '/b.json' })",
        "SwaggerUIBundle({ urls: [{ url: pick(), name: 'A' }] })",
    ] {
        assert!(refusal(&script(code)).to_string().contains("without running its scripts"), "{code}");
    }
    let compared = "const url = '/specs/shop.json'; if (url == old) { log() } SwaggerUIBundle({ url })";
    assert_eq!(ping_url(&[(PAGE, &script(compared))]), "https://api.test/specs/v1/ping");
}

#[test]
fn another_address_in_the_script_does_not_stand_in_for_a_computed_one() {
    let page = script("const legacy = { url: '/old.json' }; SwaggerUIBundle({ url: pick() })");
    assert!(refusal(&page).to_string().contains("one whose address a script computes"));
}

#[test]
fn the_only_spec_that_can_be_found_does_not_stand_in_for_another() {
    let page = script(
        "SwaggerUIBundle({ urls: [{ url: pick(), name: 'New' }, { url: '/old.json', name: 'Old' }] })",
    );
    let error = refusal(&page).to_string();
    assert!(error.ends_with("a script computes (New), https://api.test/old.json (Old)"), "{error}");

    let page = script("SwaggerUIBundle({ urls: [{ url: '/specs/shop.json', name: 'Shop' }] })");
    let files = [(&*format!("{PAGE}?urls.primaryName=Admin"), &*page), (ADDRESS, SPEC)];
    let error = load(&files, json!({})).0.unwrap_err().to_string();
    assert!(error.ends_with(&format!("It offers only {ADDRESS} (Shop)")), "{error}");
}

#[test]
fn frameworks_that_work_the_address_out_are_followed() {
    let fastify = script("SwaggerUIBundle(Object.assign({}, config, { url: resolveUrl('./json') }))");
    let drf_yasg =
        r#"<div id="swagger-ui"></div><script src="/static/drf-yasg/swagger-ui-init.js"></script>"#;
    for (page, address) in [(&*fastify, "/json"), (drf_yasg, "?format=openapi")] {
        let files = [(PAGE, page), (&format!("{PAGE}{address}"), SPEC)];
        assert_eq!(names(&load(&files, json!({})).0.unwrap()), ["ping"]);
    }
}

#[test]
fn a_local_page_may_name_a_local_file() {
    let files = [("file:///site/index.html", "<redoc spec-url='api.json'>"), ("file:///site/api.json", SPEC)];
    assert_eq!(names(&load(&files, json!({})).0.unwrap()), ["ping"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn no_page_leads_off_its_origin(pieces in prop::collection::vec(prop::sample::select(vec![
        "<script>", "</script>", "<redoc spec-url=", "<base href=", "SwaggerUIBundle(", "url:", "configUrl:", "openapi:'3'",
        "{", "}", "[", ")", ",", "'", "\"", "`", "${", "\\", "\\u", "/", "//other.test", "é", "<!--", ">", "&#", "=", "+", " ",
    ]), 0..40)) {
        let (_, asked) = load(&[(PAGE, format!("<p>{}", pieces.concat()))], json!({}));
        prop_assert!(asked.iter().all(|url| url.starts_with("https://api.test/")), "{asked:?}");
    }
}
