//! Kubernetes manifests as a source, and what an operator and a running agent ask of the core.

mod agents;
mod cluster;
mod fields;
mod settings;
mod overlays;
mod sources;
mod support;
