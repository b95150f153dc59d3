//! Kubernetes manifests as a source of tools.
