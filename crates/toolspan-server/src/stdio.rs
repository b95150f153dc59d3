//! Serves one client over standard input and output.
//!
//! Each stream has a thread of its own. A read of standard input cannot be cancelled, and must not keep the
//! runtime from ending.

use std::future::{Future, ready};
use std::io::{self, BufRead, BufReader, Read, Write};
use std::sync::Arc;
use std::thread;
use std::time::Duration;

use rmcp::model::{ClientJsonRpcMessage, GetExtensions, ServerJsonRpcMessage};
use rmcp::transport::Transport;
use rmcp::{RoleServer, serve_server};
use tokio::sync::{mpsc, oneshot};
use toolspan::{Error, ErrorKind, Result, limits};

use crate::call::TooLate;
use crate::caller::Caller;
use crate::handler::Handler;
use crate::server::Shared;
use crate::wire::{self, Listing, Refusal};

const LINE_BYTES: usize = limits::ARGUMENT_BYTES;
/// What a pipe holds, and so what is worth reading or writing at once.
const BUFFER_BYTES: usize = 64 << 10;
const READ_AHEAD_MESSAGES: usize = 64;
const RETRY: Duration = Duration::from_millis(2);

type Incoming = Result<ClientJsonRpcMessage, Refusal>;

pub(crate) async fn serve(server: Arc<Shared>) -> Result<()> {
    let (reader, incoming) = mpsc::channel(READ_AHEAD_MESSAGES);
    let (outgoing, writer) = mpsc::unbounded_channel();
    let (has_written, written) = oneshot::channel();
    let listing = Listing::default();
    start_thread("stdin", move || read_lines(&reader))?;
    start_thread("stdout", {
        let (server, listing) = (server.clone(), listing.clone());
        move || {
            if write_lines(writer, &listing).is_err() {
                server.stopping.cancel();
            }
            has_written.send(()).ok();
        }
    })?;

    let mut changes = server.changes();
    let handler =
        Handler { server: server.clone(), caller: Caller::default(), session: Some(Arc::default()), listing };
    let streams = Streams { server: server.clone(), incoming, outgoing, has_asked: false };
    // It fails if the input ends before the first request, which is no fault.
    if let Ok(service) = serve_server(handler, streams).await {
        // A client of the stateless era is told only if it subscribes.
        let has_shaken_hands = service.peer_info().is_some();
        while has_shaken_hands && server.next_change(&mut changes).await {
            service.notify_tool_list_changed().await.ok();
        }
        service.waiting().await.ok();
    }
    written.await.ok();
    Ok(())
}

fn start_thread(name: &str, work: impl FnOnce() + Send + 'static) -> Result<()> {
    match thread::Builder::new().name(name.to_owned()).spawn(work) {
        Ok(_) => Ok(()),
        Err(error) => Err(Error::new(ErrorKind::Internal, format!("Cannot start a thread: {error}"))),
    }
}

fn read_lines(messages: &mpsc::Sender<Incoming>) {
    let mut input = BufReader::with_capacity(BUFFER_BYTES, Patient(io::stdin()));
    let mut line = Vec::new();
    while let Ok(1..) = input.by_ref().take(LINE_BYTES as u64 + 1).read_until(b'\n', &mut line) {
        let message = if line.len() > LINE_BYTES && !line.ends_with(b"\n") {
            input.skip_until(b'\n').ok();
            Some(Err(Refusal::too_large(LINE_BYTES)))
        } else {
            (!line.trim_ascii().is_empty()).then(|| wire::decode(&line))
        };
        if message.is_some_and(|message| messages.blocking_send(message).is_err()) {
            return;
        }
        line.clear();
        line.shrink_to(BUFFER_BYTES);
    }
}

/// Messages that wait together go out in one write.
fn write_lines(
    mut messages: mpsc::UnboundedReceiver<ServerJsonRpcMessage>,
    listing: &Listing,
) -> io::Result<()> {
    let mut lines = Vec::new();
    while let Some(message) = messages.blocking_recv() {
        wire::encode(&message, listing, &mut lines);
        lines.push(b'\n');
        if messages.is_empty() || lines.len() >= BUFFER_BYTES {
            let mut output = Patient(io::stdout().lock());
            output.write_all(&lines)?;
            output.flush()?;
            lines.clear();
            lines.shrink_to(2 * BUFFER_BYTES);
        }
    }
    Ok(())
}

/// A standard stream that waits even if another process, such as Node, has made it non-blocking.
struct Patient<T>(T);

impl<T> Patient<T> {
    fn retry<R>(&mut self, mut attempt: impl FnMut(&mut T) -> io::Result<R>) -> io::Result<R> {
        loop {
            match attempt(&mut self.0) {
                Err(error) if error.kind() == io::ErrorKind::WouldBlock => thread::sleep(RETRY),
                outcome => return outcome,
            }
        }
    }
}

impl<T: Read> Read for Patient<T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.retry(|stream| stream.read(buffer))
    }
}

impl<T: Write> Write for Patient<T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.retry(|stream| stream.write(bytes))
    }

    fn flush(&mut self) -> io::Result<()> {
        self.retry(T::flush)
    }
}

struct Streams {
    server: Arc<Shared>,
    incoming: mpsc::Receiver<Incoming>,
    outgoing: mpsc::UnboundedSender<ServerJsonRpcMessage>,
    has_asked: bool,
}

impl Streams {
    fn admit(&self, incoming: Incoming) -> Option<ClientJsonRpcMessage> {
        match incoming {
            Ok(ClientJsonRpcMessage::Request(mut request)) => {
                let extensions = request.request.extensions_mut();
                extensions.insert(self.server.requests.token());
                if self.server.stopping.is_cancelled() {
                    extensions.insert(TooLate);
                }
                Some(ClientJsonRpcMessage::Request(request))
            }
            // rmcp would end at an answer to nothing, if that came before the handshake.
            Ok(ClientJsonRpcMessage::Response(_) | ClientJsonRpcMessage::Error(_)) if !self.has_asked => None,
            Ok(message) => Some(message),
            Err(refusal) => {
                self.outgoing.send(refusal.into_message()).ok();
                None
            }
        }
    }
}

impl Transport<RoleServer> for Streams {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        self.has_asked |= matches!(message, ServerJsonRpcMessage::Request(_));
        ready(self.outgoing.send(message).map_err(|_| io::ErrorKind::BrokenPipe.into()))
    }

    /// The input ends, for rmcp, only when a server that is stopping has answered every request.
    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        loop {
            let incoming = tokio::select! {
                incoming = self.incoming.recv() => incoming,
                () = self.server.requests.wait() => return None,
            };
            let Some(incoming) = incoming else {
                self.server.stopping.cancel();
                self.server.requests.wait().await;
                return None;
            };
            if let Some(message) = self.admit(incoming) {
                return Some(message);
            }
        }
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}
