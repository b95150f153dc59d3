//! Reconciles one AgentTool: resolves its spec, stores it, and says how that went.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use http::StatusCode;
use parking_lot::Mutex;
use serde_json::value::to_raw_value;
use tokio::sync::Semaphore;
use toolspan::manifest::{self, Plan, Resolution};
use toolspan_native::Host;

use super::pass::{Interrupted, Pass};
use crate::blocking::blocking;
use crate::object::{Key, Kind, Object};
use crate::status::{Status, Verdict};
use crate::{cluster, config_map, ownership};

/// For each namespace, so that one team's slow servers hold up no other's.
const FETCHES_AT_ONCE: usize = 8;
const WITHOUT_ANSWERS: &str = " without the schemas of its answers, which do not fit";

pub struct Resolver {
    host: Host,
    ca_file: Option<String>,
    turns: Mutex<HashMap<String, Weak<Semaphore>>>,
}

impl Resolver {
    pub fn new(host: Host, ca_file: Option<String>) -> Self {
        Self { host, ca_file, turns: Mutex::default() }
    }

    async fn resolve(&self, namespace: &str, plan: &Plan, resources: String) -> Resolution {
        let _turn = if plan.fetches { self.turns_of(namespace).acquire_owned().await.ok() } else { None };
        let resolved = self.host.run(manifest::resolve(resources, self.ca_file.clone())).await;
        resolved.unwrap_or_else(|error| Resolution::refused("FetchFailed", error.to_string()))
    }

    fn turns_of(&self, namespace: &str) -> Arc<Semaphore> {
        let mut all = self.turns.lock();
        if let Some(turns) = all.get(namespace).and_then(Weak::upgrade) {
            return turns;
        }
        all.retain(|_, turns| turns.strong_count() > 0);
        let turns = Arc::new(Semaphore::new(FETCHES_AT_ONCE));
        all.insert(namespace.to_owned(), Arc::downgrade(&turns));
        turns
    }
}

/// Answers whether its spec is stored.
pub async fn reconcile(pass: &Pass<'_>, mut tool: Object) -> Result<bool, Interrupted> {
    let json = tool.to_json();
    let plan = manifest::plan(&pass.key.name, &json);
    let resolution = resolve(pass, json, &plan).await?;
    let validated = Verdict::new(resolution.stored.is_some(), resolution.reason, &resolution.message);

    let key = Key::new(Kind::ConfigMap, &pass.key.namespace, &plan.config_map);
    let mut current = pass.get(&key).await?;
    let stored = match &resolution.stored {
        Some(content) => store(pass, &tool, &key, &mut current, content.as_bytes(), &resolution).await?,
        None if current.as_ref().is_some_and(|current| ownership::is_owned(current, &tool)) => {
            Verdict::bad(validated.reason, &format!("The ConfigMap {} keeps the last good spec", key.name))
        }
        None => Verdict::bad(validated.reason, "Nothing is stored"),
    };

    let kept = current.filter(|current| ownership::is_owned(current, &tool));
    let status = Status::next(&tool, &validated, &stored, kept.as_ref());
    if status != Status::of(&tool) {
        tool.status = to_raw_value(&status).ok();
        pass.put_status(&tool).await?;
        pass.report(&tool, if validated.is_good { &stored } else { &validated }).await;
    }
    Ok(stored.is_good)
}

async fn resolve(pass: &Pass<'_>, tool: String, plan: &Plan) -> Result<Resolution, Interrupted> {
    let service = plan.service.iter().map(|it| Key::new(Kind::Service, &it.namespace, &it.name));
    let source = plan.source.iter().map(|it| Key::new(Kind::ConfigMap, &it.namespace, &it.name));
    let needs: Vec<Key> = service.chain(source).collect();
    let mut resources = vec![tool];
    for key in &needs {
        match pass.get(key).await {
            Ok(found) => resources.extend(found.as_ref().map(Object::to_json)),
            Err(error) if error.is(StatusCode::FORBIDDEN) => {
                return Ok(Resolution::refused("ReferenceForbidden", error.to_string()));
            }
            Err(error) => return Err(error.into()),
        }
    }
    let resources = format!("[{}]", resources.join(","));
    pass.unless_outdated(pass.operator.resolver.resolve(&pass.key.namespace, plan, resources)).await
}

/// Leaves `current` as the ConfigMap is afterwards.
async fn store(
    pass: &Pass<'_>,
    tool: &Object,
    key: &Key,
    current: &mut Option<Object>,
    content: &[u8],
    resolution: &Resolution,
) -> cluster::Result<Verdict> {
    let name = &key.name;
    if current.as_ref().is_some_and(|current| !ownership::may_replace(current, tool)) {
        let message =
            format!("The ConfigMap {name} is not this AgentTool's, so it is left alone; rename one of them");
        return Ok(Verdict::bad("ConfigMapNotOwned", &message));
    }
    let lean = resolution.stored_without_answers.as_ref().map(|lean| (lean.as_bytes(), WITHOUT_ANSWERS));
    for (content, remark) in [(content, "")].into_iter().chain(lean) {
        let message = format!("{}, stored in the ConfigMap {name}{remark}", resolution.message);
        let stored = Verdict::new(true, "Stored", &message);
        let is_there = |current: &Object| {
            ownership::is_owned(current, tool)
                && blocking(|| config_map::holds(current, content, resolution.tools))
        };
        if current.as_ref().is_some_and(is_there) {
            return Ok(stored);
        }
        let Some(wanted) = blocking(|| config_map::pack(tool, name, content, resolution.tools)) else {
            continue;
        };
        match pass.put(key, wanted, current.as_ref()).await {
            Ok(written) => *current = Some(written),
            Err(error) if error.is_rejection() => {
                return Ok(Verdict::bad("StoreRefused", &error.to_string()));
            }
            Err(error) => return Err(error),
        }
        return Ok(stored);
    }
    let message = "What its tools need is over the 1 MiB of a ConfigMap even when compressed; split the spec";
    Ok(Verdict::bad("TooLarge", message))
}
