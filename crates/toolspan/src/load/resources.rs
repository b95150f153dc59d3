//! Tells Kubernetes manifests from a spec, in builds that cannot read them too.

use crate::json::Node;

/// The API group of AgentTools and Agents.
pub(crate) const GROUP: &str = "agent.flokoa.ai";
const KINDS: [&str; 4] = ["AgentTool", "Agent", "ConfigMap", "Service"];

/// Whether this is a Kubernetes resource, or a list with one.
pub(crate) fn holds_resources(root: &Node) -> bool {
    is_resource(root) || root.items().iter().any(is_resource)
}

/// One that we read counts even if it lacks a field, so that the error can name that field.
fn is_resource(node: &Node) -> bool {
    if node.get("openapi").is_some() || node.get("swagger").is_some() {
        return false;
    }
    match (node.get("kind"), node.get("apiVersion")) {
        (Some(_), Some(_)) => true,
        (Some(kind), None) => {
            kind.as_str().is_some_and(|kind| KINDS.iter().any(|known| known.eq_ignore_ascii_case(kind)))
        }
        (None, version) => version.and_then(Node::as_str).is_some_and(|version| version.starts_with(GROUP)),
    }
}
