//! A computation that pauses whenever it needs the host.
//!
//! The policies are written as `async` functions, which the compiler turns into the state machine. There is no
//! runtime: each [`Machine::resume`] polls once, and the only thing ever awaited is the host's reply.

mod message;
mod step;

use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

pub use message::{Failure, LogEntry, Request, Response};
use parking_lot::Mutex;
pub use step::{Outgoing, Proposal, Reply, Step};

use crate::{Error, ErrorKind, Result};

/// A call or a load in progress. Dropping it cancels it.
pub struct Machine<T> {
    future: Option<Pin<Box<dyn Future<Output = Result<T>> + Send>>>,
    host: Host,
}

/// The policies' end of the line to the host.
#[derive(Clone, Default)]
pub(crate) struct Host(Arc<Mutex<Mailbox>>);

#[derive(Default)]
struct Mailbox {
    step: Option<Step<()>>,
    reply: Option<Reply>,
    now: f64,
    wants_log: bool,
}

impl Host {
    pub async fn ask(&self, step: Step<()>) -> Reply {
        self.0.lock().step = Some(step);
        std::future::poll_fn(|_| {
            let mut mailbox = self.0.lock();
            if mailbox.step.is_some() {
                Poll::Pending
            } else {
                Poll::Ready(mailbox.reply.take().unwrap_or(Reply::Continue))
            }
        })
        .await
    }

    /// Seconds since 1970, as of the last reply.
    pub fn now(&self) -> f64 {
        self.0.lock().now
    }

    pub fn wants_log(&self) -> bool {
        self.0.lock().wants_log
    }
}

impl<T> Machine<T> {
    pub(crate) fn new<F: Future<Output = Result<T>> + Send + 'static>(run: impl FnOnce(Host) -> F) -> Self {
        let host = Host::default();
        Self { future: Some(Box::pin(run(host.clone()))), host }
    }

    /// Also answers [`Step::Log`] after each exchange.
    pub fn with_log(self, wants_log: bool) -> Self {
        self.host.0.lock().wants_log = wants_log;
        self
    }

    /// Runs up to the next step. `reply` answers the last step, and is [`Reply::Continue`] at the start. `now`
    /// is in seconds since 1970; its fraction is also the only source of jitter.
    pub fn resume(&mut self, reply: Reply, now: f64) -> Result<Step<T>> {
        let future = self
            .future
            .as_mut()
            .ok_or_else(|| Error::new(ErrorKind::Misuse, "This call has already ended"))?;
        {
            let mut mailbox = self.host.0.lock();
            (mailbox.reply, mailbox.now) = (Some(reply), now);
        }
        if let Poll::Ready(outcome) = future.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            self.future = None;
            return outcome.map(Step::Done);
        }
        let step = self.host.0.lock().step.take().and_then(|step| step.pause().ok());
        step.ok_or_else(|| Error::new(ErrorKind::Internal, "The call paused without asking for anything"))
    }
}
