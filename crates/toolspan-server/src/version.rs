//! A version of the tools, ready to serve.

use std::sync::{Arc, OnceLock};

use tokio::sync::watch;
use tokio::task::spawn_blocking;
use toolspan::{Dialect, Result};
use toolspan_native::{Host, Toolset};

use crate::{Log, Source};

pub(crate) struct Version {
    /// What clients see.
    pub tools: Toolset,
    pub instructions: Option<String>,
    definitions: OnceLock<String>,
}

impl Version {
    fn new(host: &Host, loaded: toolspan::Toolset, on_demand: bool) -> Result<Arc<Self>> {
        let served = if on_demand { loaded.on_demand_with_read_tool()? } else { loaded };
        let tools = host.attach(served.with_mcp_names());
        let instructions = tools.instructions().map(str::to_owned);
        Ok(Arc::new(Self { tools, instructions, definitions: OnceLock::new() }))
    }

    /// The list of tools, as JSON text. It blocks until that is written.
    pub fn definitions(&self) -> &str {
        self.definitions.get_or_init(|| self.tools.definitions(Dialect::Mcp, false))
    }

    /// Writes the list of tools, off the threads that run calls.
    pub async fn prepare(self: Arc<Self>) {
        if self.definitions.get().is_none() {
            spawn_blocking(move || self.definitions().len()).await.ok();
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
