//! An AgentTool's status. The same facts give the same status, so that nothing is written twice.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use kube::ResourceExt;
use serde::{Deserialize, Serialize};

use crate::config_map;
use crate::object::Object;

const MAX_MESSAGE_CHARS: usize = 1024;

/// What a condition or an event says.
#[derive(Clone, Debug, PartialEq)]
pub struct Verdict {
    pub is_good: bool,
    pub reason: &'static str,
    pub message: String,
}

impl Verdict {
    pub fn new(is_good: bool, reason: &'static str, message: &str) -> Self {
        Self { is_good, reason, message: message.chars().take(MAX_MESSAGE_CHARS).collect() }
    }

    pub fn bad(reason: &'static str, message: &str) -> Self {
        Self::new(false, reason, message)
    }
}

#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    observed_generation: Option<i64>,
    conditions: Vec<Condition>,
    tools: usize,
    #[serde(skip_serializing_if = "Option::is_none")]
    config_map: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub digest: Option<String>,
}

impl Status {
    pub fn of(tool: &Object) -> Self {
        tool.status.as_ref().and_then(|status| serde_json::from_str(status.get()).ok()).unwrap_or_default()
    }

    /// The status that `tool` should have. Conditions of other types are kept.
    pub fn next(tool: &Object, validated: &Verdict, stored: &Verdict, kept: Option<&Object>) -> Self {
        let mut status = Self {
            observed_generation: tool.metadata.generation,
            conditions: Self::of(tool).conditions,
            tools: kept.and_then(config_map::tool_count).unwrap_or_default(),
            config_map: kept.map(ResourceExt::name_any),
            digest: kept.map(|kept| config_map::digest(kept).to_owned()),
        };
        status.set("Validated", validated);
        status.set("Stored", stored);
        status
    }

    /// The message of the first condition that is false.
    pub fn trouble(&self) -> Option<&str> {
        self.conditions.iter().find(|condition| condition.status == "False").map(|it| it.message.as_str())
    }

    fn set(&mut self, type_: &str, verdict: &Verdict) {
        let mut condition = Condition {
            type_: type_.to_owned(),
            status: if verdict.is_good { "True" } else { "False" }.to_owned(),
            reason: verdict.reason.to_owned(),
            message: verdict.message.clone(),
            observed_generation: self.observed_generation,
            last_transition_time: Time(Timestamp::now()),
        };
        let Some(before) = self.conditions.iter_mut().find(|before| before.type_ == type_) else {
            return self.conditions.push(condition);
        };
        if before.status == condition.status {
            condition.last_transition_time = before.last_transition_time.clone();
        }
        *before = condition;
    }
}
