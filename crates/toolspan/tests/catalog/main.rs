mod agents;
mod bodies;
mod calls;
mod editing;
mod file;
mod pins;
mod properties;
mod review;
mod schemas;
mod secrets;
mod shop;
#[path = "../core/support.rs"]
#[allow(dead_code)]
mod support;
mod written;
