mod agents;
mod answers;
mod batches;
mod bodies;
mod calls;
mod editing;
mod extensions;
mod file;
mod merges;
mod pins;
mod properties;
mod review;
mod schemas;
mod secrets;
mod agent_pins;
mod settings;
mod shop;
mod storage;
#[path = "../core/support.rs"]
#[allow(dead_code)]
mod support;
mod vault;
mod written;
mod xml;
