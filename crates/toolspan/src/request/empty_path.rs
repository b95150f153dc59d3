//! Whether a path value may be empty. Most must not be: the call would go to the collection, and not to one item.

use crate::json::Node;
use crate::model::Parameter;
use crate::schema::Fact;
use crate::{Tool, spelling};

/// `is_last` says that its placeholder is all of the path's last segment.
pub(super) fn is_allowed(tool: &Tool, parameter: &Parameter, is_last: bool) -> bool {
    let schema = tool.api.spec.schemas.get(parameter.schema);
    let is_empty = |value: &Node| value.as_str() == Some("");
    let shortest = schema.fact(Fact::MinLength).and_then(Node::as_f64);
    if shortest > Some(0.0) {
        return false;
    }
    // springdoc writes a `minLength` of 0 beside every `maxLength`.
    let is_stated = parameter.allows_empty
        || schema.values.as_ref().is_some_and(|values| values.iter().any(is_empty))
        || (shortest.is_some() && schema.fact(Fact::MaxLength).is_none());
    // The empty file path is the root's, which the specs of Jupyter, GitHub and Gitea have no keyword to say.
    let is_implied = shortest.is_some()
        || schema.fact(Fact::Default).is_some_and(is_empty)
        || schema.pattern.as_ref().is_some_and(|pattern| pattern.source.trim_matches(['^', '$']) == ".*")
        || spelling::fold(&parameter.name).ends_with("path");
    is_stated || (is_implied && is_last && !tool.effect().writes)
}
