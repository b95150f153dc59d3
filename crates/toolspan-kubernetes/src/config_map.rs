//! The ConfigMap in which an AgentTool's spec is stored.

use std::io::{Read, Write};

use flate2::Compression;
use flate2::read::MultiGzDecoder;
use flate2::write::GzEncoder;
use k8s_openapi::ByteString;
use kube::ResourceExt;
use sha2::{Digest, Sha256};

use crate::object::{Kind, Object};
use crate::ownership;

const KEY: &str = "agenttool.json.gz";
const TOOLS_ANNOTATION: &str = "toolspan/tools";
const DIGEST_ANNOTATION: &str = "toolspan/digest";
/// What a ConfigMap holds.
const MAX_PACKED_BYTES: usize = 1 << 20;
const MAX_UNPACKED_BYTES: u64 = 256 << 20;

/// None if it does not fit.
pub fn pack(tool: &Object, name: &str, content: &[u8], tools: usize) -> Option<Object> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
    encoder.write_all(content).ok()?;
    let packed = encoder.finish().ok().filter(|packed| packed.len() <= MAX_PACKED_BYTES)?;
    let mut config_map = Object::new(Kind::ConfigMap, ownership::metadata_under(tool, name));
    config_map.annotations_mut().insert(TOOLS_ANNOTATION.to_owned(), tools.to_string());
    config_map.annotations_mut().insert(DIGEST_ANNOTATION.to_owned(), digest_of(content));
    config_map.binary_data.insert(KEY.to_owned(), ByteString(packed));
    Some(config_map)
}

/// None if it is not whole.
pub fn unpack(config_map: &Object) -> Option<Vec<u8>> {
    let packed = config_map.binary_data.get(KEY)?;
    let mut content = Vec::new();
    MultiGzDecoder::new(packed.0.as_slice()).take(MAX_UNPACKED_BYTES).read_to_end(&mut content).ok()?;
    (digest(config_map) == digest_of(&content)).then_some(content)
}

/// Compares what is unpacked, since another compressor packs the same text differently.
pub fn holds(config_map: &Object, content: &[u8], tools: usize) -> bool {
    tool_count(config_map) == Some(tools) && unpack(config_map).is_some_and(|stored| stored == content)
}

pub fn tool_count(config_map: &Object) -> Option<usize> {
    config_map.annotation(TOOLS_ANNOTATION)?.parse().ok()
}

pub fn digest(config_map: &Object) -> &str {
    config_map.annotation(DIGEST_ANNOTATION).unwrap_or_default()
}

fn digest_of(content: &[u8]) -> String {
    let hex: String = Sha256::digest(content).iter().map(|byte| format!("{byte:02x}")).collect();
    format!("sha256:{hex}")
}
