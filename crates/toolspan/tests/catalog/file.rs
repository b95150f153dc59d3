use serde_json::json;
use toolspan::{ErrorKind, Options, Toolset};

use crate::shop::Shop;

#[test]
fn a_file_that_is_not_understood_in_full_is_refused() {
    let mut shop = Shop::new();
    shop.bind("addPet", json!({}));
    let text = shop.catalog.text();
    let with = |old: &str, new: &str| text.replacen(old, new, 1);
    let cases = [
        (String::new(), "it is empty"),
        (text[..text.len() / 2].to_owned(), "The catalog is damaged. The document is not valid JSON"),
        (with("  \"tools\": [", "<<<<<<< HEAD\n  \"tools\": ["), "Resolve the merge conflict"),
        (format!("<<<<<<< HEAD\n{text}"), "Resolve the merge conflict"),
        (
            with("\"toolspan_catalog\": 1", "\"toolspan_catalog\": 2, \"news\": 1"),
            "has format 2, and this toolspan reads up to 1",
        ),
        (with("\"toolspan_catalog\": 1", "\"toolspan_catalog\": \"one\""), "`toolspan_catalog` must be 1"),
        (with("\"credentials\"", r#""agent": "a", "agent": "b", "credentials""#), "`agent` stands twice"),
        (with("\"method\"", "\"colour\": 1, \"method\""), "`tools.0.colour` is unknown"),
        (
            with("\"credentials\": {}", r#""credentials": {"a": {"token": "hunter2-hunter2"}}"#),
            "`token` of `a` is a literal secret",
        ),
        (crate::shop::spec().to_string(), "it is a spec"),
    ];
    for (damaged, expected) in cases {
        let error = shop.catalog.reopen(damaged.as_str()).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::NotCatalog);
        assert!(error.message().contains(expected) && !error.message().contains("hunter2"), "{error}");
    }
}

#[test]
fn a_key_that_is_not_understood_is_pointed_to() {
    let shop = Shop::new();
    let text = shop.catalog.text().replacen(r#""method": "POST""#, r#""colour": 1, "method": "POST""#, 1);
    let error = shop.catalog.reopen(text.as_str()).unwrap_err();
    assert_eq!(error.location().unwrap().pointer, "/tools/1/colour");
}

#[test]
fn a_file_as_editors_save_it_is_the_same_catalog() {
    let mut shop = Shop::new();
    let text = shop.catalog.text().to_owned();
    shop.catalog = shop
        .catalog
        .reopen(format!("\u{feff}{}", text.replace('\n', "\r\n").replace("  ", "\t")).as_bytes())
        .unwrap();
    shop.edit("addPet", json!({}));
    assert_eq!(shop.catalog.text(), text);
}

#[test]
fn a_catalog_is_never_taken_for_a_spec() {
    let error = Toolset::parse(Shop::new().catalog.text(), Options::default()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::CatalogAsSpec);
}

#[test]
fn every_digit_of_a_pin_and_a_bound_is_kept() {
    let mut shop = Shop::of(&crate::support::taking(
        r#"{"properties":{"n":{"maximum":9223372036854775807}}}"#.parse().unwrap(),
    ));
    shop.bind("run", r#"{"pins":{"n":9007199254740993}}"#.parse().unwrap());
    assert!(
        ["9223372036854775807", "9007199254740993"].iter().all(|digits| shop.catalog.text().contains(digits))
    );
}

#[test]
fn what_only_looks_like_a_secret_is_a_finding_and_no_damage() {
    let mut file = Shop::new().file();
    file["providers"]["shop"]["settings"] = json!({ "headers": { "X-Session": "hunter2" } });
    file["credentials"]["a"] = json!({ "spec": { "token": "env:T" } });
    let findings =
        Shop::empty().catalog.reopen(file.to_string().as_str()).unwrap().check(&Options::default()).unwrap();
    assert!(
        findings
            .iter()
            .any(|finding| finding.message.starts_with("`X-Session` of `shop` is a literal secret"))
    );
}
