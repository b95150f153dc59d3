//! The flag that names overlays.

use clap::{Args, ValueHint};
use serde_json::{Value, json};
use toolspan_native::file_url;

use super::Given;

#[derive(Args)]
#[command(next_help_heading = "Correcting the spec")]
pub struct OverlayFlag {
    /// An OpenAPI Overlay's path or URL. Several are applied in their order
    #[arg(long = "overlay", alias = "overlays", value_name = "FILE|URL", value_hint = ValueHint::FilePath)]
    overlays: Vec<String>,
}

impl OverlayFlag {
    pub fn given(&self) -> Given {
        // A path starts from the current folder, which the core does not know.
        let described = |address: &String| json!({ "address": address, "file_url": file_url(address) });
        let overlays: Vec<Value> = self.overlays.iter().map(described).collect();
        let mut given = Given::default();
        given.set("overlays", &(!overlays.is_empty()).then_some(overlays));
        given
    }
}
