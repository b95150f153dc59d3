//! Reconciles one Agent: each template becomes an AgentTool, and so gets conditions and a stored spec.

use std::collections::HashSet;

use kube::api::ListParams;
use serde_json::Value;
use serde_json::value::to_raw_value;
use toolspan::manifest::{self, Use};

use super::pass::{Interrupted, Pass};
use crate::object::{Key, Kind, Object};
use crate::status::Verdict;
use crate::{cluster, ownership};

/// Answers whether all is well. An Agent's status is left to whatever runs it, so trouble is told by an event, once.
pub async fn reconcile(pass: &Pass<'_>, agent: &Object) -> Result<bool, Interrupted> {
    let trouble = match manifest::uses(&agent.to_json()) {
        Ok(uses) => apply_templates(pass, agent, &uses).await?,
        Err(error) => Some(Verdict::bad("InvalidManifest", error.message())),
    };
    let before = pass.operator.schedule.replace_trouble(pass.key, trouble.clone());
    if let Some(trouble) = trouble.as_ref().filter(|&trouble| Some(trouble) != before.as_ref()) {
        pass.report(agent, trouble).await;
    }
    Ok(trouble.is_none())
}

/// Gives the first trouble that it meets.
async fn apply_templates(pass: &Pass<'_>, agent: &Object, uses: &[Use]) -> cluster::Result<Option<Verdict>> {
    let wanted = uses.iter().filter(|used| used.template.is_some()).map(|used| used.name.as_str()).collect();
    delete_others(pass, agent, &wanted).await?;
    let mut first_trouble = None;
    for used in uses {
        let Some(spec) = &used.template else { continue };
        let trouble =
            apply(pass, agent, &Key::new(Kind::AgentTool, &used.namespace, &used.name), spec).await?;
        first_trouble = first_trouble.or(trouble);
    }
    Ok(first_trouble)
}

async fn delete_others(pass: &Pass<'_>, agent: &Object, wanted: &HashSet<&str>) -> cluster::Result<()> {
    let labelled = ListParams::default().labels(&ownership::selector(agent));
    for key in pass.operator.cluster.list(Kind::AgentTool, Some(&pass.key.namespace), &labelled).await? {
        if !wanted.contains(key.name.as_str())
            && let Some(made) = pass.get(&key).await?
            && ownership::is_owned(&made, agent)
            && made.metadata.deletion_timestamp.is_none()
        {
            pass.delete(&key, &made).await?;
        }
    }
    Ok(())
}

async fn apply(pass: &Pass<'_>, agent: &Object, key: &Key, spec: &Value) -> cluster::Result<Option<Verdict>> {
    let current = pass.get(key).await?;
    if let Some(current) = &current {
        if !ownership::may_replace(current, agent) {
            let message = format!("The AgentTool {} is not this Agent's, so it is left alone", key.name);
            return Ok(Some(Verdict::bad("AgentToolNotOwned", &message)));
        }
        if ownership::is_owned(current, agent) && has_spec(current, spec) {
            return Ok(None);
        }
    }
    let mut wanted = Object::new(Kind::AgentTool, ownership::metadata_under(agent, &key.name));
    wanted.spec = to_raw_value(spec).ok();
    match pass.put(key, wanted, current.as_ref()).await {
        Ok(_) => Ok(None),
        Err(error) if error.is_rejection() => Ok(Some(Verdict::bad("TemplateRefused", &error.to_string()))),
        Err(error) => Err(error),
    }
}

fn has_spec(tool: &Object, spec: &Value) -> bool {
    let own = tool.spec.as_ref().and_then(|own| serde_json::from_str::<Value>(own.get()).ok());
    own.as_ref() == Some(spec)
}
