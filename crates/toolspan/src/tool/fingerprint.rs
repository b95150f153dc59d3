//! Whether a tool of one version of a toolset is the same as that of another.

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};
use sha2::{Digest, Sha256};
use url::Url;

use super::{PinValue, Preset, Tool};

pub(super) fn of(tool: &Tool) -> String {
    let signature = tool.signature();
    let shown = [tool.name(), tool.method(), tool.path(), tool.description(), tool.input_schema()];
    let server = tool.route().server.as_ref().ok().map(Url::as_str);
    let places: Vec<Value> = signature.slots.iter().map(|slot| json!(slot.to_argument())).collect();
    let pins: Vec<Value> = signature.presets.iter().map(pin).collect();
    let body = tool.api.template().and_then(|template| template.body_source());
    let settings = json!([tool.options().and_then(|own| own.effect), tool.media_type(), tool.validates()]);
    let all = json!([shown, server, places, pins, body, settings, tool.headers(), tool.api.options.auth]);
    BASE64_STANDARD.encode(Sha256::digest(all.to_string()))
}

fn pin(preset: &Preset) -> Value {
    match &preset.value {
        PinValue::Value(value) => json!([preset.path, "value", value]),
        PinValue::Context(key) => json!([preset.path, "context", key]),
        PinValue::Preferred(key) => json!([preset.path, "preferred", key]),
    }
}
