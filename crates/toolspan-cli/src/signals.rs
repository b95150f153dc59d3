//! Ctrl-C, SIGTERM and SIGHUP. They end the process at once, but for while a command listens with [`Stop`].

use std::io;
use std::sync::{Arc, OnceLock};

use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Signal {
    Hangup = 1,
    Interrupt = 2,
    Terminate = 15,
}

impl Signal {
    pub fn end_process(self) -> ! {
        system::raise_by_default(self);
        // The first process of a container cannot die of a signal.
        std::process::exit(128 + self as i32)
    }
}

/// Takes away the handlers of a Python or Node process that runs the command.
pub fn restore_defaults() {
    system::restore_defaults();
}

/// The request to stop that the first signal makes. A second signal ends the process at once.
#[derive(Clone, Default)]
pub struct Stop {
    signal: Arc<OnceLock<Signal>>,
    requested: CancellationToken,
    released: CancellationToken,
}

impl Stop {
    /// From now on, it is for the command to end when it is told. Call this once.
    pub fn listen() -> io::Result<Self> {
        let (sender, mut signals) = mpsc::unbounded_channel();
        system::forward_to(sender)?;
        let stop = Self::default();
        let shared = stop.clone();
        tokio::spawn(async move {
            let Some(first) = signals.recv().await else { return };
            _ = shared.signal.set(first);
            shared.requested.cancel();
            tokio::select! {
                Some(second) = signals.recv() => second.end_process(),
                () = shared.released.cancelled() => first.end_process(),
            }
        });
        Ok(stop)
    }

    /// Waits for the first signal.
    pub async fn requested(&self) -> Signal {
        self.requested.cancelled().await;
        self.signal().unwrap_or(Signal::Terminate)
    }

    /// The first signal, if one has come.
    pub fn signal(&self) -> Option<Signal> {
        self.signal.get().copied()
    }

    /// Nothing is left that a signal must wait for, so one that has come, or comes, ends the process.
    pub fn release(&self) {
        self.released.cancel();
        if let Some(signal) = self.signal() {
            signal.end_process();
        }
    }
}

#[cfg(unix)]
#[allow(unsafe_code, reason = "no safe interface reads or resets what a signal does")]
mod system {
    use std::{io, mem, ptr};

    use tokio::signal::unix::{SignalKind, signal};
    use tokio::sync::mpsc::UnboundedSender;

    use super::Signal;

    /// One that is ignored stays so, as SIGHUP is under `nohup`.
    fn heeded() -> impl Iterator<Item = Signal> {
        [Signal::Hangup, Signal::Interrupt, Signal::Terminate].into_iter().filter(|&each| !is_ignored(each))
    }

    fn is_ignored(signal: Signal) -> bool {
        // SAFETY: all zeros is a valid `sigaction`, and with no new action the call only fills it in.
        unsafe {
            let mut current: libc::sigaction = mem::zeroed();
            libc::sigaction(signal as i32, ptr::null(), &mut current) == 0
                && current.sa_sigaction == libc::SIG_IGN
        }
    }

    fn restore_default(signal: Signal) {
        // SAFETY: the default action runs no code of this process.
        unsafe { libc::signal(signal as i32, libc::SIG_DFL) };
    }

    pub fn restore_defaults() {
        for signal in heeded() {
            restore_default(signal);
        }
    }

    pub fn raise_by_default(signal: Signal) {
        restore_default(signal);
        // SAFETY: it takes only a number.
        unsafe { libc::raise(signal as i32) };
    }

    pub fn forward_to(sender: UnboundedSender<Signal>) -> io::Result<()> {
        for kind in heeded() {
            let (mut arrivals, sender) = (signal(SignalKind::from_raw(kind as i32))?, sender.clone());
            tokio::spawn(
                async move { while arrivals.recv().await.is_some() && sender.send(kind).is_ok() {} },
            );
        }
        Ok(())
    }
}

#[cfg(windows)]
mod system {
    use std::io;

    use tokio::signal::windows::{ctrl_break, ctrl_c, ctrl_close};
    use tokio::sync::mpsc::UnboundedSender;

    use super::Signal;

    pub fn restore_defaults() {}

    pub fn raise_by_default(_signal: Signal) {}

    pub fn forward_to(sender: UnboundedSender<Signal>) -> io::Result<()> {
        let (mut interrupts, mut breaks, mut closings) = (ctrl_c()?, ctrl_break()?, ctrl_close()?);
        tokio::spawn(async move {
            while !sender.is_closed() {
                _ = sender.send(tokio::select! {
                    _ = interrupts.recv() => Signal::Interrupt,
                    _ = breaks.recv() => Signal::Terminate,
                    _ = closings.recv() => Signal::Hangup,
                });
            }
        });
        Ok(())
    }
}
