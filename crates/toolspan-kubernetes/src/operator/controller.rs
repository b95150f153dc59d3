//! Watches a namespace, or the whole cluster, and has kube's controller runtime run the passes.
//!
//! It uses `applier`, the engine of kube's `Controller`, because the changes must go by the [`Schedule`] first.
//!
//! [`Schedule`]: super::schedule::Schedule

use std::collections::HashMap;
use std::convert::Infallible;
use std::pin::pin;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use kube::ResourceExt;
use kube::runtime::controller::{self, Action};
use kube::runtime::reflector::store::Writer;
use kube::runtime::reflector::{ObjectRef, Store};
use kube::runtime::watcher::{self, Event};
use kube::runtime::{WatchStreamExt, applier};
use tokio::sync::mpsc::{self, UnboundedReceiver, UnboundedSender};
use tokio_util::task::AbortOnDropHandle;

use super::pass::{Interrupted, Pass};
use super::{Operator, agents, tools};
use crate::cluster::{ClusterError, watch_backoff};
use crate::login::WATCH_SECONDS;
use crate::object::{Header, Key, Kind, Revision};

const PAGE_SIZE: u32 = 200;

pub async fn run(operator: &Arc<Operator>, namespace: Option<&str>) {
    let (tool_queue, tool_requests) = mpsc::unbounded_channel();
    let (agent_queue, agent_requests) = mpsc::unbounded_channel();
    let (tools, agents) = (Writer::new(Kind::AgentTool), Writer::new(Kind::Agent));
    let (tool_store, agent_store) = (tools.as_reader(), agents.as_reader());
    let watches = Watches { operator, namespace, tool_queue, agent_queue };
    tokio::join!(
        watches.run(Kind::AgentTool, Some(tools)),
        watches.run(Kind::Agent, Some(agents)),
        watches.run(Kind::ConfigMap, None),
        apply(operator, Kind::AgentTool, tool_store, tool_requests),
        apply(operator, Kind::Agent, agent_store, agent_requests),
    );
}

struct Watches<'a> {
    operator: &'a Operator,
    namespace: Option<&'a str>,
    tool_queue: UnboundedSender<Key>,
    agent_queue: UnboundedSender<Key>,
}

impl Watches<'_> {
    async fn run(&self, kind: Kind, mut store: Option<Writer<Header>>) {
        let api = self.operator.cluster.headers(kind, self.namespace);
        let config = watcher::Config::default().timeout(WATCH_SECONDS).page_size(PAGE_SIZE);
        let mut events = pin!(watcher::watcher(api, config).backoff(watch_backoff()));
        let mut listed = HashMap::new();
        let mut is_failing = false;
        while let Some(event) = events.next().await {
            let event = match event {
                Ok(event) => event,
                Err(error) => {
                    if !is_failing && let Some(cause) = describe(error) {
                        self.operator
                            .warn(&format!("Cannot watch {}, and keeps trying. {cause}", kind.plural()));
                        is_failing = true;
                    }
                    continue;
                }
            };
            // Each try begins with `Init`, before the server is asked.
            is_failing &= matches!(event, Event::Init);
            if let Some(store) = &mut store {
                store.apply_watcher_event(&event);
            }
            match event {
                Event::Apply(header) => self.hear(header.key(kind), header.resource_version()),
                Event::Delete(header) => self.hear(header.key(kind), None),
                Event::Init => listed.clear(),
                Event::InitApply(header) => _ = listed.insert(header.key(kind), header.resource_version()),
                // Only now does the store have them.
                Event::InitDone => self.hear_list(kind, std::mem::take(&mut listed)),
            }
        }
    }

    /// What a list lacks was deleted while there was no watch.
    fn hear_list(&self, kind: Kind, mut listed: HashMap<Key, Revision>) {
        for key in self.operator.schedule.keys_read(kind, self.namespace) {
            listed.entry(key).or_default();
        }
        for (key, revision) in listed {
            self.hear(key, revision);
        }
    }

    fn hear(&self, key: Key, revision: Revision) {
        let readers = self.operator.schedule.hear(&key, revision);
        for key in readers.into_iter().chain([key]) {
            match key.kind {
                Kind::AgentTool => _ = self.tool_queue.send(key),
                Kind::Agent => _ = self.agent_queue.send(key),
                Kind::ConfigMap | Kind::Service => {}
            }
        }
    }
}

/// None where the server only asks for a new list.
fn describe(error: watcher::Error) -> Option<String> {
    use watcher::Error::*;
    match error {
        WatchError(status) if status.code == http::StatusCode::GONE => None,
        WatchError(status) => Some(ClusterError::from(kube::Error::Api(status)).to_string()),
        InitialListFailed(cause) | WatchStartFailed(cause) | WatchFailed(cause) => {
            Some(ClusterError::from(cause).to_string())
        }
        NoResourceVersion => Some(error.to_string()),
    }
}

/// Runs one pass at a time for each resource, and any number of resources at once.
async fn apply(
    operator: &Arc<Operator>,
    kind: Kind,
    store: Store<Header>,
    mut requests: UnboundedReceiver<Key>,
) {
    let queue = stream::poll_fn(move |context| requests.poll_recv(context))
        .map(move |key| Ok::<_, Infallible>(ObjectRef::new_with(&key.name, kind).within(&key.namespace)));
    let mut outcomes = pin!(applier(
        move |header, operator| AbortOnDropHandle::new(tokio::spawn(reconcile(operator, header.key(kind)))),
        // Only a panic gets here.
        move |header, _, operator| Action::requeue(operator.schedule.end(&header.key(kind), false)),
        operator.clone(),
        store,
        queue,
        controller::Config::default(),
    ));
    while let Some(outcome) = outcomes.next().await {
        if let Err(controller::Error::ObjectNotFound(gone)) = outcome {
            operator.schedule.forget(&Key::new(
                kind,
                gone.namespace.as_deref().unwrap_or_default(),
                &gone.name,
            ));
        }
    }
}

async fn reconcile(operator: Arc<Operator>, key: Key) -> Action {
    if let Some(wait) = operator.schedule.begin(&key) {
        return Action::requeue(wait);
    }
    let is_well = match reconcile_once(&Pass::new(&operator, &key)).await {
        Ok(is_well) => is_well,
        Err(Interrupted::Gone) => {
            operator.schedule.forget(&key);
            return Action::await_change();
        }
        Err(Interrupted::Outdated) => false,
        Err(Interrupted::Cluster(error)) if error.is_lost_race() => false,
        Err(Interrupted::Cluster(error)) => {
            operator.warn(&format!("{key}: {error}"));
            false
        }
    };
    Action::requeue(operator.schedule.end(&key, is_well))
}

async fn reconcile_once(pass: &Pass<'_>) -> Result<bool, Interrupted> {
    // What a dying resource owns is being deleted, and must not be made again.
    let object = pass.get(pass.key).await?.filter(|object| object.metadata.deletion_timestamp.is_none());
    let object = object.ok_or(Interrupted::Gone)?;
    match pass.key.kind {
        Kind::Agent => agents::reconcile(pass, &object).await,
        _ => tools::reconcile(pass, object).await,
    }
}
