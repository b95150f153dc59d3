//! One exchange over reqwest: sent once, with no redirect or cookie, and read up to a limit and a deadline.

mod body;
mod ca_files;
mod client_certs;
mod deadline;
mod failure;
mod proxy;
mod resolver;
pub mod spool;
mod tls;
mod upload;

use std::collections::HashMap;
use std::sync::OnceLock;
use std::time::Duration;

use bytes::Bytes;
use ca_files::CaFiles;
use client_certs::ClientCerts;
use deadline::Deadline;
use failure::Fault;
use parking_lot::Mutex;
use proxy::Proxies;
use reqwest::header::{ACCEPT_ENCODING, CONTENT_LENGTH, HeaderName, HeaderValue, USER_AGENT};
use reqwest::{Client, Method, Request};
use tokio::io::AsyncReadExt;
use toolspan::{CertificateFiles, Failure, Outgoing, Response, Result, Verification};

use crate::Host;
use crate::driver::duration;

/// A connection that fails is tried again, so it should not use up all of a call's time.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(10);
/// Many servers close an idle connection after five seconds. A write that met that close could not be repeated.
const IDLE_TIMEOUT: Duration = Duration::from_secs(4);
const MAX_HEADERS: usize = 512;

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// What two requests must have in common to share a connection.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Pool {
    verification: Verification,
    client_cert: Option<CertificateFiles>,
    public_only: bool,
    is_direct: bool,
}

#[derive(Default)]
pub struct Clients {
    pub ca_files: CaFiles,
    pub client_certs: ClientCerts,
    pools: Mutex<HashMap<Pool, Client>>,
    proxies: OnceLock<Result<Proxies>>,
}

impl Clients {
    /// A fault of the network is part of the response. An error is a mistake in the environment.
    pub async fn send(&self, outgoing: Outgoing, host: &Host) -> Result<Response> {
        let proxies = self.proxies.get_or_init(Proxies::from_system).as_ref().map_err(Clone::clone)?;
        // A proxy resolves the name itself, and may stand at a private address.
        let is_direct = proxies.is_direct(&outgoing.request.url);
        let pool = Pool {
            verification: outgoing.verification.clone(),
            client_cert: outgoing.client_cert.clone(),
            public_only: outgoing.public_only && is_direct,
            is_direct,
        };
        let deadline = Deadline::new(duration(outgoing.timeout), outgoing.stride);
        let mut response = Response::default();
        response.failure = match (self.client(pool, proxies), to_request(&outgoing)) {
            (Ok(client), Ok(mut request)) => {
                if let Some(upload) = outgoing.upload.clone() {
                    *request.body_mut() = Some(upload::body(upload, host.clone(), deadline.clone()));
                }
                tokio::select! {
                    biased;
                    outcome = exchange(&client, request, &outgoing, &deadline, &mut response) => outcome.err(),
                    () = deadline.passed() => Some((Failure::Timeout, "the time ran out".to_owned())),
                }
            }
            (Err(error), _) | (_, Err(error)) => Some((Failure::Refused, error.to_string())),
        };
        if !is_direct {
            response.peer = None;
            if let Some((Failure::Connect, detail)) = &mut response.failure {
                detail.push_str(", through the proxy");
            }
        }
        Ok(response)
    }

    fn client(&self, pool: Pool, proxies: &Proxies) -> Result<Client, AnyError> {
        let mut pools = self.pools.lock();
        if let Some(client) = pools.get(&pool) {
            return Ok(client.clone());
        }
        let identity = pool.client_cert.as_ref().map(|files| self.client_certs.read(files)).transpose()?;
        let mut builder = Client::builder()
            .tls_backend_preconfigured(tls::config(&pool.verification, &self.ca_files, identity)?)
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never())
            .connect_timeout(CONNECT_TIMEOUT)
            .pool_idle_timeout(IDLE_TIMEOUT)
            // Some servers know their headers only in this spelling.
            .http1_title_case_headers()
            .http1_allow_obsolete_multiline_headers_in_responses(true)
            .http1_max_headers(MAX_HEADERS);
        builder = if pool.is_direct { builder.no_proxy() } else { proxies.route(builder)? };
        if pool.public_only {
            builder = builder.dns_resolver(resolver::PublicOnly);
        }
        let client = builder.build()?;
        pools.insert(pool, client.clone());
        Ok(client)
    }
}

fn to_request(outgoing: &Outgoing) -> Result<Request, AnyError> {
    let given = &outgoing.request;
    let mut request = Request::new(given.method.parse()?, given.url.parse()?);
    let expects_body = [Method::POST, Method::PUT, Method::PATCH].contains(request.method());
    let headers = request.headers_mut();
    headers.insert(USER_AGENT, HeaderValue::from_static(outgoing.user_agent));
    headers.insert(ACCEPT_ENCODING, HeaderValue::from_static(body::ENCODINGS));
    for (name, value) in &given.headers {
        headers.insert(name.parse::<HeaderName>()?, HeaderValue::from_bytes(value.as_bytes())?);
    }
    match given.body.clone().filter(|body| !body.is_empty()) {
        Some(body) => *request.body_mut() = Some(Bytes::from_owner(body).into()),
        // hyper would give no length, which many servers answer with 411.
        None if expects_body && outgoing.upload.is_none() => drop(headers.insert(CONTENT_LENGTH, 0.into())),
        None => {}
    }
    Ok(request)
}

/// Fills in `response` as it arrives, so that what came before a failure is kept.
async fn exchange(
    client: &Client,
    request: Request,
    outgoing: &Outgoing,
    deadline: &Deadline,
    response: &mut Response,
) -> Result<(), Fault> {
    let answer = client.execute(request).await.map_err(failure::before_an_answer)?;
    response.status = Some(answer.status().as_u16());
    response.peer = answer.remote_addr().map(|address| address.ip());
    for (name, value) in answer.headers() {
        response.headers.push((name.to_string(), String::from_utf8_lossy(value.as_bytes()).into_owned()));
    }
    let body = body::decompressed(answer).await.map_err(failure::within_the_body)?;
    if let Some(spool) = outgoing.spool.as_ref().filter(|spool| spool.takes(response)) {
        return spool::receive(body, spool, outgoing, deadline, response).await;
    }
    // With one byte more, the core can refuse the body.
    let mut body = body.take(outgoing.limit as u64 + 1);
    body.read_to_end(&mut response.body).await.map(drop).map_err(failure::within_the_body)
}

#[cfg(test)]
mod tests {
    use tokio::net::TcpListener;

    use super::*;

    #[tokio::test]
    async fn a_public_request_does_not_reach_a_private_name_even_by_an_open_connection() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://localhost:{}/", listener.local_addr().unwrap().port());
        tokio::spawn(async { axum::serve(listener, axum::Router::new()).await });
        let outgoing = |public_only| Outgoing {
            request: toolspan::Request {
                method: "GET".into(),
                url: url.clone(),
                headers: vec![],
                body: None,
                files: vec![],
            },
            upload: None,
            masked: url.clone(),
            timeout: 30.0,
            stride: 100,
            limit: 100,
            spool: None,
            is_api_origin: true,
            public_only,
            verification: Verification::System,
            client_cert: None,
            user_agent: "test",
        };
        let clients = Clients::default();

        let reached = clients.send(outgoing(false), &Host::new()).await.unwrap();
        assert_eq!((reached.status, reached.peer), (Some(404), Some([127, 0, 0, 1].into())));
        let refused = clients.send(outgoing(true), &Host::new()).await.unwrap();
        let (failure, address) = refused.failure.unwrap();
        assert_eq!((refused.status, failure), (None, Failure::Private));
        assert!(toolspan::is_private_address(address.parse().unwrap()));
    }
}
