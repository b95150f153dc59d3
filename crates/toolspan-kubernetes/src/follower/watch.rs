//! Hearing of changes to an Agent and its AgentTools.
//!
//! kube's `watcher` begins with a list, which the role `toolspan-reader` does not permit. So these are plain watches,
//! each of which begins with the state of things.

use std::collections::{HashMap, HashSet};
use std::fmt;
use std::time::Duration;

use futures_util::stream::{self, BoxStream};
use futures_util::{Stream, StreamExt, TryStreamExt};
use kube::api::{WatchEvent, WatchParams};
use kube::runtime::WatchStreamExt;
use kube::{Api, ResourceExt};
use tokio::time::sleep;

use crate::cluster::{Cluster, ClusterError, watch_backoff};
use crate::login::WATCH_SECONDS;
use crate::object::{Header, Key, Kind, Revision};

/// Keeps a server that ends each watch at once from being asked without a pause.
const REOPEN_DELAY: Duration = Duration::from_millis(250);
const NOTICES_AT_ONCE: usize = 1024;

/// What one watch covers: the Agent, or the AgentTools of a namespace.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Scope {
    kind: Kind,
    namespace: String,
    name: Option<String>,
}

impl Scope {
    fn around(key: &Key) -> Self {
        let name = (key.kind == Kind::Agent).then(|| key.name.clone());
        Self { kind: key.kind, namespace: key.namespace.clone(), name }
    }
}

impl fmt::Display for Scope {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.kind.plural(), self.namespace)?;
        self.name.as_ref().map_or(Ok(()), |name| write!(f, "/{name}"))
    }
}

enum Notice {
    Opened(Scope),
    Changed(Key, Revision),
    Failed(Scope, ClusterError),
}

pub struct Watches {
    cluster: Cluster,
    scopes: HashSet<Scope>,
    failing: HashSet<Scope>,
    notices: BoxStream<'static, Vec<Notice>>,
}

impl Watches {
    pub fn new(cluster: Cluster) -> Self {
        Self { cluster, scopes: HashSet::new(), failing: HashSet::new(), notices: stream::empty().boxed() }
    }

    /// Waits until any of `seen` may have changed. Gives a warning for each watch that has begun to fail.
    pub async fn news(&mut self, seen: &HashMap<Key, Revision>) -> Vec<String> {
        self.cover(seen.keys().map(Scope::around).collect());
        let mut warnings = Vec::new();
        let mut is_stale = false;
        while !is_stale && let Some(notices) = self.notices.next().await {
            let mut heard = HashMap::new();
            for notice in notices {
                match notice {
                    // No watch tells of a deletion that came before it, so each begins with a look.
                    Notice::Opened(scope) => {
                        self.failing.remove(&scope);
                        is_stale = true;
                    }
                    Notice::Changed(key, revision) => {
                        heard.insert(key, revision);
                    }
                    Notice::Failed(scope, error) => {
                        if self.failing.insert(scope.clone()) {
                            warnings.push(format!("Cannot watch {scope}, so it is polled. {error}"));
                        }
                        is_stale = true;
                    }
                }
            }
            is_stale |=
                heard.iter().any(|(key, revision)| seen.get(key).is_some_and(|seen| seen != revision));
        }
        warnings
    }

    fn cover(&mut self, scopes: HashSet<Scope>) {
        if scopes != self.scopes {
            let watches = scopes.iter().map(|scope| watch(&self.cluster, scope.clone()));
            self.notices = stream::select_all(watches).ready_chunks(NOTICES_AT_ONCE).boxed();
            self.failing.retain(|scope| scopes.contains(scope));
            self.scopes = scopes;
        }
    }
}

/// It never ends.
fn watch(cluster: &Cluster, scope: Scope) -> BoxStream<'static, Notice> {
    let api = cluster.headers(scope.kind, Some(&scope.namespace));
    let watches = stream::repeat(scope.clone()).then(move |scope| open(api.clone(), scope));
    let notices = watches.try_flatten().backoff(watch_backoff());
    notices
        .map(move |notice| notice.unwrap_or_else(|error| Notice::Failed(scope.clone(), error.into())))
        .boxed()
}

/// It ends after some minutes, or when the server has lost track.
async fn open(api: Api<Header>, scope: Scope) -> kube::Result<impl Stream<Item = kube::Result<Notice>>> {
    sleep(REOPEN_DELAY).await;
    let mut params = WatchParams::default().timeout(WATCH_SECONDS).disable_bookmarks();
    params.field_selector = scope.name.as_ref().map(|name| format!("metadata.name={name}"));
    let kind = scope.kind;
    let changes = api.watch(&params, "").await?.try_filter_map(move |event| async move {
        match event {
            WatchEvent::Added(header) | WatchEvent::Modified(header) => {
                Ok(Some(Notice::Changed(header.key(kind), header.resource_version())))
            }
            WatchEvent::Deleted(header) => Ok(Some(Notice::Changed(header.key(kind), None))),
            WatchEvent::Bookmark(_) | WatchEvent::Error(_) => Ok(None),
        }
    });
    Ok(stream::iter([Ok(Notice::Opened(scope))]).chain(changes))
}
