//! Where the tools come from, and how a change to them is noticed.

use std::time::Duration;

use tokio::runtime::Handle;
use tokio::sync::watch;
use tokio::task::spawn_blocking;
use tokio::time::sleep;
use toolspan::{Error, Options, Result, SpecWatcher, Toolset, catalog};
use toolspan_native::{Catalog, Host};

use crate::Log;

const POLL: Duration = Duration::from_millis(500);

/// Each version of a toolset, and the host that calls them all, so that connections and tokens outlast a reload.
pub struct Source {
    pub(crate) host: Host,
    pub(crate) versions: watch::Receiver<Toolset>,
}

impl Source {
    /// Serves whatever `versions` holds.
    pub fn new(host: &Host, versions: watch::Receiver<Toolset>) -> Self {
        Self { host: host.clone(), versions }
    }

    /// A spec or manifests, loaded again when a file that they came from changes.
    pub async fn spec(host: &Host, source: toolspan::Source, options: Options, log: Log) -> Result<Self> {
        host.read_tls_files(&options)?;
        let watcher = SpecWatcher::new(source, options);
        watcher.keep_tokens_in(host.tokens());
        let first = host.run(watcher.load()).await?;
        note_unmatched_actions(&first, &log);
        if !watcher.has_files() {
            return Ok(Self::new(host, watch::channel(first).1));
        }
        let (reader, runtime) = (host.clone(), Handle::current());
        Ok(Self::polling(host, first, move || {
            let polled = runtime.block_on(reader.run(watcher.poll()));
            let tools = polled.inspect_err(|error| log(&not_reloaded(error))).ok()??;
            note_unmatched_actions(&tools, &log);
            Some(tools)
        }))
    }

    /// A catalog's tools, or those of the agent that `options` names.
    pub fn catalog(file: Catalog, options: Options, log: Log) -> Result<Self> {
        file.host().read_tls_files(&options)?;
        let seen = file.current()?;
        let first = seen.toolset(&options)?;
        if let Some(fault) = withholding(&seen) {
            log(&fault);
        }
        for warning in first.refused_token_urls() {
            log(&format!("Warning: {warning}"));
        }
        let host = file.host().clone();
        let mut watcher = CatalogWatcher { file, options, seen, last_good: first.clone(), damage: None, log };
        Ok(Self::polling(&host, first, move || watcher.poll()))
    }

    /// `poll` gives a new version if there is one. It runs on a thread where it holds up no call.
    fn polling(
        host: &Host,
        first: Toolset,
        mut poll: impl FnMut() -> Option<Toolset> + Send + 'static,
    ) -> Self {
        let (sender, versions) = watch::channel(first);
        tokio::spawn(async move {
            while !sender.is_closed() {
                sleep(POLL).await;
                let Ok((found, lent)) = spawn_blocking(move || (poll(), poll)).await else { return };
                poll = lent;
                if let Some(version) = found {
                    sender.send_replace(version);
                }
            }
        });
        Self::new(host, versions)
    }
}

struct CatalogWatcher {
    file: Catalog,
    options: Options,
    seen: catalog::Catalog,
    last_good: Toolset,
    /// Why the file could not be read at the last poll, which is said only once.
    damage: Option<Error>,
    log: Log,
}

impl CatalogWatcher {
    fn poll(&mut self) -> Option<Toolset> {
        let said = self.damage.take();
        let catalog = match self.file.current() {
            Ok(catalog) => catalog,
            Err(error) => {
                if said.as_ref() != Some(&error) {
                    (self.log)(&not_reloaded(&error));
                }
                self.damage = Some(error);
                return None;
            }
        };
        if std::ptr::eq(catalog.text(), self.seen.text()) || catalog.text() == self.seen.text() {
            self.seen = catalog;
            return None;
        }
        self.seen = catalog;
        match self.tools() {
            Ok(tools) => {
                self.last_good = tools.clone();
                if let Some(fault) = withholding(&self.seen) {
                    (self.log)(&fault);
                }
                Some(tools)
            }
            // The file is sound, so the edit may have taken tools away on purpose.
            Err(error) => {
                (self.log)(&format!("No tools are served: {error}"));
                Some(Toolset::default())
            }
        }
    }

    fn tools(&self) -> Result<Toolset> {
        let tools = self.seen.toolset(&self.options)?;
        tools.check_keeps_pins(&self.last_good)?;
        Ok(tools)
    }
}

/// A tool that such an action was to remove or correct is served as the spec has it.
fn note_unmatched_actions(tools: &Toolset, log: &Log) {
    for note in tools.unmatched_actions() {
        log(&format!("Note: {note}"));
    }
}

fn withholding(catalog: &catalog::Catalog) -> Option<String> {
    catalog.faults().next().map(|fault| format!("{fault}, so tools may be withheld. Run `toolspan check`"))
}

pub(crate) fn not_reloaded(error: &Error) -> String {
    format!("Not reloaded, so the last good version is still served: {error}")
}
