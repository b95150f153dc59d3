//! What the operator makes is owned: a ConfigMap by its AgentTool, and a template's AgentTool by its Agent.

use std::collections::BTreeMap;

use k8s_openapi::apimachinery::pkg::apis::meta::v1::OwnerReference;
use kube::ResourceExt;
use kube::core::ObjectMeta;

use crate::object::Object;

/// Its value is the owner's uid.
const OWNER_LABEL: &str = "toolspan/owner";

pub fn metadata_under(owner: &Object, name: &str) -> ObjectMeta {
    let uid = owner.uid().unwrap_or_default();
    let labels = BTreeMap::from([
        ("app.kubernetes.io/managed-by".to_owned(), "toolspan".to_owned()),
        (OWNER_LABEL.to_owned(), uid.clone()),
    ]);
    let reference = OwnerReference {
        api_version: owner.api_version.clone(),
        kind: owner.kind.clone(),
        name: owner.name_any(),
        uid,
        controller: Some(true),
        block_owner_deletion: None,
    };
    ObjectMeta {
        name: Some(name.to_owned()),
        labels: Some(labels),
        owner_references: Some(vec![reference]),
        ..ObjectMeta::default()
    }
}

/// The label selector for what was made under `owner`.
pub fn selector(owner: &Object) -> String {
    format!("{OWNER_LABEL}={}", owner.uid().unwrap_or_default())
}

pub fn is_owned(object: &Object, owner: &Object) -> bool {
    controller(object).is_some_and(|controller| Some(&controller.uid) == owner.metadata.uid.as_ref())
}

/// It is `owner`'s, or the operator made it for a deleted namesake of `owner` and it has not been collected yet.
pub fn may_replace(object: &Object, owner: &Object) -> bool {
    let is_namesake =
        |controller: &OwnerReference| controller.kind == owner.kind && controller.name == owner.name_any();
    let is_inherited =
        object.labels().contains_key(OWNER_LABEL) && controller(object).is_some_and(is_namesake);
    is_owned(object, owner) || is_inherited
}

fn controller(object: &Object) -> Option<&OwnerReference> {
    object.owner_references().iter().find(|owner| owner.controller == Some(true))
}
