//! An Agent's tools from a cluster, for `load_agent`.

use std::future::poll_fn;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use pyo3::prelude::*;
use tokio::runtime::{Builder, Runtime};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use toolspan::TokenCache;
use toolspan_kubernetes::{FollowOptions, Update, Version};

use crate::CALLER;
use crate::convert::{Handle, raise};
use crate::gil::between_forks;

const LOGIN_INTERVAL: Duration = Duration::from_secs(10);

/// It holds no runtime or connection, which only `run` has on its stack. So a forked child can drop it safely.
#[pyclass(frozen, module = "toolspan._core")]
pub struct Follower {
    settings: FollowOptions,
    /// OAuth tokens must outlast each version of the tools.
    tokens: Arc<TokenCache>,
    /// Locked only under the GIL, and so never during a fork.
    newest: parking_lot::Mutex<Option<Version>>,
    stopped: CancellationToken,
}

#[pymethods]
impl Follower {
    #[new]
    fn new(agent: String, kubeconfig: Option<PathBuf>, wait: f64, options: &str) -> PyResult<Self> {
        let wait = Duration::try_from_secs_f64(wait.max(0.0)).unwrap_or(Duration::MAX);
        let settings =
            FollowOptions { agent, kubeconfig, wait, options: CALLER.options(options).map_err(raise)? };
        Ok(Self { settings, tokens: Arc::default(), newest: None.into(), stopped: CancellationToken::new() })
    }

    /// One that goes on from this one's tools, in a forked child.
    fn successor(&self) -> Self {
        Self {
            settings: self.settings.clone(),
            tokens: self.tokens.clone(),
            newest: self.newest.lock().clone().into(),
            stopped: CancellationToken::new(),
        }
    }

    /// Follows the cluster on this thread until `stop`. It raises only before the first call of `on_tools`.
    fn run(
        &self,
        py: Python<'_>,
        on_tools: &Bound<'_, PyAny>,
        on_warning: &Bound<'_, PyAny>,
    ) -> PyResult<()> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let outcome = self.follow(py, &runtime, |update| match update {
            Update::Warning(warning) => on_warning.call1((warning,)).map(drop),
            Update::Version(version) => {
                let toolset = version.toolset().clone();
                toolset.keep_tokens_in(&self.tokens);
                *self.newest.lock() = Some(version);
                on_tools.call1((Handle(toolspan_boundary::Handle::new(toolset)),)).map(drop)
            }
        });
        // A credential plugin or the lookup of a name may hang.
        runtime.shutdown_background();
        outcome
    }

    fn stop(&self) {
        self.stopped.cancel();
    }
}

impl Follower {
    fn follow(
        &self,
        py: Python<'_>,
        runtime: &Runtime,
        tell: impl Fn(Update) -> PyResult<()>,
    ) -> PyResult<()> {
        let (settings, inherited) = (self.settings.clone(), self.newest.lock().clone());
        let started = match inherited {
            Some(version) => self.resume(py, runtime, version, &tell)?,
            None => {
                let started = self.wait(py, runtime, toolspan_kubernetes::Follower::start(settings));
                started.transpose().map_err(raise)?
            }
        };
        let Some(mut follower) = started else { return Ok(()) };
        while let Some(warning) = follower.try_next() {
            tell(warning)?;
        }
        tell(Update::Version(follower.current().clone()))?;
        while let Some(update) = self.wait(py, runtime, follower.next()) {
            tell(update)?;
        }
        Ok(())
    }

    /// A child that cannot log in has the tools of its parent until it can.
    fn resume(
        &self,
        py: Python<'_>,
        runtime: &Runtime,
        inherited: Version,
        tell: impl Fn(Update) -> PyResult<()>,
    ) -> PyResult<Option<toolspan_kubernetes::Follower>> {
        let attempt = || toolspan_kubernetes::Follower::resume(self.settings.clone(), inherited.clone());
        let mut resumed = self.wait(py, runtime, attempt());
        if let Some(Err(error)) = &resumed {
            tell(Update::Warning(format!("The tools stay as they are. {error}")))?;
            tell(Update::Version(inherited.clone()))?;
        }
        while let Some(Err(_)) = resumed {
            resumed = self.wait(py, runtime, async {
                sleep(LOGIN_INTERVAL).await;
                attempt().await
            });
        }
        Ok(resumed.and_then(Result::ok))
    }

    /// None once it is stopped. A fork waits while `work` is busy, and not while it is idle.
    fn wait<T: Send>(
        &self,
        py: Python<'_>,
        runtime: &Runtime,
        work: impl Future<Output = T> + Send,
    ) -> Option<T> {
        py.detach(|| {
            let mut work = pin!(self.stopped.run_until_cancelled(work));
            runtime.block_on(poll_fn(|context| between_forks(|| work.as_mut().poll(context))))
        })
    }
}
