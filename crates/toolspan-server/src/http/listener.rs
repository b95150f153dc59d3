//! Takes connections until the server stops.

use std::io;
use std::net::SocketAddr;
use std::pin::pin;
use std::time::Duration;

use axum::Router;
use axum::serve::Listener;
use hyper::server::conn::http1;
use hyper_util::rt::{TokioIo, TokioTimer};
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio_util::sync::CancellationToken;
use tokio_util::task::TaskTracker;

const BACKLOG: u32 = 1024;
/// Without it, a client that vanishes would keep its connection for ever. It is longer than the ten minutes for which
/// some balancers keep theirs, since a request that meets the close is lost.
const MOST_IDLE: Duration = Duration::from_secs(620);

pub(super) fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4()? } else { TcpSocket::new_v6()? };
    // A server that restarts gets its port back at once. On Windows, the option would let another take it.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.bind(address)?;
    socket.listen(BACKLOG)
}

/// Ends when the responses that were under way at the stop have been sent.
pub(super) async fn serve(mut listener: TcpListener, router: Router, stopping: &CancellationToken) {
    let connections = TaskTracker::new();
    // axum's `accept` waits out errors, such as a lack of file descriptors.
    while let Some((stream, _)) = stopping.run_until_cancelled(Listener::accept(&mut listener)).await {
        connections.spawn(serve_connection(stream, router.clone(), stopping.child_token()));
    }
    drop(listener);
    connections.close();
    connections.wait().await;
}

async fn serve_connection(stream: TcpStream, router: Router, stopping: CancellationToken) {
    // Otherwise the second part of a response waits for the client's delayed ACK.
    stream.set_nodelay(true).ok();
    let connection = http1::Builder::new()
        .timer(TokioTimer::new())
        .header_read_timeout(MOST_IDLE)
        .serve_connection(TokioIo::new(stream), TowerToHyperService::new(router));
    let mut connection = pin!(connection);
    if stopping.run_until_cancelled(connection.as_mut()).await.is_none() {
        connection.as_mut().graceful_shutdown();
        connection.await.ok();
    }
}
