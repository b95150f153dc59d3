//! Packed specs. `flate2` packs them.

use std::io::Write;

use flate2::{Compression, GzBuilder};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde_json::json;
use toolspan::{ErrorKind, Options, Result, Toolset, limits};

use super::load;
use crate::support::{names, schema_of, taking};

fn pack(builder: GzBuilder, bytes: &[u8]) -> Vec<u8> {
    let mut packer = builder.write(Vec::new(), Compression::fast());
    packer.write_all(bytes).unwrap();
    packer.finish().unwrap()
}

fn parse(bytes: &[u8]) -> Result<Toolset> {
    Toolset::parse(bytes, Options::default())
}

#[test]
fn a_file_a_url_and_what_they_refer_to_may_be_packed() {
    let root = taking(json!({ "properties": { "size": { "$ref": "size.yaml.gz" } } })).to_string();
    let [root, size] = [root.as_str(), "type: integer"].map(|text| pack(GzBuilder::new(), text.as_bytes()));
    for folder in ["file:///specs", "https://api.test"] {
        let urls = [format!("{folder}/api.json.gz"), format!("{folder}/size.yaml.gz")];
        let tools = load(&[(&urls[0], &root), (&urls[1], &size)], json!({})).0.unwrap();
        assert_eq!(schema_of(&tools, "run")["properties"]["size"], json!({ "type": "integer" }));
    }
}

#[test]
fn the_size_limit_holds_for_what_it_unpacks_to() {
    let mebibyte = pack(GzBuilder::new(), &vec![b' '; 1 << 20]);
    let error = parse(&mebibyte.repeat((limits::SPEC_BYTES >> 20) * 100)).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::LimitExceeded);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_header_and_any_split_into_members_gives_the_same_spec(
        name in "[a-z.]{0,9}", extra in prop::collection::vec(any::<u8>(), 0..300), split in 0..150_000_usize,
    ) {
        let spec = taking(json!({ "description": "words ".repeat(25_000) })).to_string();
        let (first, second) = spec.as_bytes().split_at(split);
        let full = GzBuilder::new().filename(name.as_str()).comment("a spec").extra(extra);
        let tools = parse(&[pack(full, first), pack(GzBuilder::new(), second), vec![0; 7]].concat()).unwrap();
        prop_assert_eq!(names(&tools), ["run"]);
    }

    #[test]
    fn damage_is_named(at in any::<prop::sample::Index>(), is_cut in any::<bool>()) {
        let mut packed = pack(GzBuilder::new(), taking(json!({})).to_string().as_bytes());
        let at = 10 + at.index(packed.len() - 14);
        if is_cut { packed.truncate(at) } else { packed[at] ^= 0xff }
        prop_assert_eq!(parse(&packed).unwrap_err().to_string(), "The document is gzip, but damaged or cut short");
    }
}
