//! Writes the hosts' option and result types from the core's own: `cargo host-types`.

mod python;
mod shape;
mod typescript;

use schemars::generate::SchemaSettings;
use shape::{Declaration, Direction};
use toolspan::{
    Argument, CallOptions, Diagnostic, Dialect, ErrorKind, Failure, Filters, Finding, LogEntry, Options,
    Outcome,
};

const NOTICE: &str =
    "The types of options and results. Generated from the core by `make types`; do not edit.";

fn main() -> std::io::Result<()> {
    let mut inputs = SchemaSettings::draft2020_12().for_deserialize().into_generator();
    inputs.subschema_for::<(Options, Filters, CallOptions, Dialect, Failure)>();
    let mut outputs = SchemaSettings::draft2020_12().for_serialize().into_generator();
    outputs.subschema_for::<(Argument, Diagnostic, ErrorKind, Finding, LogEntry, Outcome)>();

    let declared = [(inputs.definitions(), Direction::In), (outputs.definitions(), Direction::Out)];
    let declarations: Vec<Declaration> = declared
        .into_iter()
        .flat_map(|(schemas, direction)| {
            schemas.iter().map(move |(name, schema)| Declaration::read(name, schema, direction))
        })
        .collect();
    let root = std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    std::fs::write(root.join("npm/src/types.ts"), typescript::write(NOTICE, &declarations))?;
    std::fs::write(root.join("python/toolspan/_types.py"), python::write(NOTICE, &declarations))
}
