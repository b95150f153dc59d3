//! A version of the tools, ready to serve.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use serde_json::Value;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use toolspan::{Dialect, Result};
use toolspan_native::{Host, Toolset};

use crate::{Log, Source};

pub(crate) struct Version {
    /// Also those that only some callers see.
    pub tools: Toolset,
    pub has_per_user_api: bool,
    /// The list for a caller with no claims, as JSON text.
    definitions: OnceLock<Arc<str>>,
}

impl Version {
    fn new(host: &Host, loaded: toolspan::Toolset, on_demand: bool) -> Result<Arc<Self>> {
        let served = if on_demand { loaded.on_demand_with_read_tool()? } else { loaded };
        let tools = host.attach(served.with_mcp_names());
        let has_per_user_api = !tools.per_user_apis().is_empty();
        Ok(Arc::new(Self { tools, has_per_user_api, definitions: OnceLock::new() }))
    }

    pub fn instructions_for(&self, context: &BTreeMap<String, Value>) -> Option<String> {
        if self.tools.has_requirements() {
            return self.tools.for_context(context).instructions().map(str::to_owned);
        }
        self.tools.instructions().map(str::to_owned)
    }

    /// The list of tools, as JSON text. It is written off the threads that run calls.
    pub async fn definitions_for(self: Arc<Self>, context: BTreeMap<String, Value>) -> Option<Arc<str>> {
        if self.tools.has_requirements() {
            let write = move || self.tools.for_context(&context).definitions(Dialect::Mcp, false).into();
            return spawn_blocking(write).await.ok();
        }
        self.clone().prepare().await;
        self.definitions.get().cloned()
    }

    async fn prepare(self: Arc<Self>) {
        if self.definitions.get().is_none() {
            let write = move || {
                _ = self.definitions.get_or_init(|| self.tools.definitions(Dialect::Mcp, false).into())
            };
            spawn_blocking(write).await.ok();
        }
    }
}

/// Serves the first version at once, and each later one when its list is written.
pub(crate) fn follow(source: Source, on_demand: bool, log: Log) -> Result<watch::Receiver<Arc<Version>>> {
    let Source { host, mut versions } = source;
    let first = Version::new(&host, versions.borrow_and_update().clone(), on_demand)?;
    tokio::spawn(first.clone().prepare());
    let (served, receiver) = watch::channel(first);
    tokio::spawn(async move {
        loop {
            tokio::select! {
                Ok(()) = versions.changed() => {}
                () = served.closed() => return,
            }
            let loaded = versions.borrow_and_update().clone();
            let count = loaded.tools().len();
            match Version::new(&host, loaded, on_demand) {
                Ok(version) => {
                    version.clone().prepare().await;
                    let retired = served.send_replace(version);
                    log(&format!("Reloaded: {count} tools"));
                    spawn_blocking(move || drop(retired));
                }
                Err(error) => log(&crate::source::not_reloaded(&error)),
            }
        }
    });
    Ok(receiver)
}
