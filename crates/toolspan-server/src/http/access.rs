//! Where the server listens, and whom it answers.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;

use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use toolspan::{Error, ErrorKind, Result};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::SESSION_ID;
use crate::caller::Caller;
use crate::issuer::{Issuer, REFETCH_PERIOD, Rejection};
use crate::upstream::{self, Upstream};

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Where an HTTP server listens, and whom it answers.
#[derive(Clone)]
pub struct Access {
    pub(super) address: SocketAddr,
    gate: Gate,
    pub(super) metrics_token: Option<String>,
    /// Empty where any name will do.
    hosts: Patterns,
    has_named_hosts: bool,
    /// That of the audience, which is always allowed.
    public_host: Patterns,
    local_origins: Patterns,
    named_origins: Patterns,
}

/// What a client must send as its bearer token.
#[derive(Clone)]
enum Gate {
    Open,
    SharedToken(String),
    Issuer(Arc<Issuer>),
}

/// Hosts or origins. One that ends with `:*` matches on any port.
#[derive(Clone, Default)]
struct Patterns(Vec<String>);

impl Patterns {
    fn add_on_any_port(&mut self, name: &str) {
        self.0.extend([name.to_owned(), format!("{name}:*")]);
    }

    fn allow(&self, value: &HeaderValue) -> bool {
        let Ok(value) = value.to_str() else { return false };
        let is_port = |text: &str| text.parse::<u16>().is_ok();
        let without_port = value.rsplit_once(':').filter(|(_, port)| is_port(port)).map(|(name, _)| name);
        self.0.iter().any(|pattern| match pattern.strip_suffix(":*") {
            Some(name) => without_port.is_some_and(|given| given.eq_ignore_ascii_case(name)),
            None => value.eq_ignore_ascii_case(pattern),
        })
    }
}

/// Why a request is not let in.
pub(super) enum Denial {
    /// None, or not the shared one.
    NoToken,
    Token(Rejection),
    Host,
    Origin,
    MalformedUpstream,
    TokenAsUpstream,
}

impl Access {
    /// `host` is resolved once, so the address that is judged is the one that is bound. Any but loopback needs a
    /// `token`, which clients send as a bearer token.
    pub fn new(host: &str, port: u16, token: Option<String>) -> Result<Self> {
        Self::behind(
            host,
            port,
            token.filter(|token| !token.is_empty()).map_or(Gate::Open, Gate::SharedToken),
        )
    }

    /// Each client sends a token of the `issuer`, which says who its user is.
    pub fn for_users_of(host: &str, port: u16, issuer: Issuer) -> Result<Self> {
        let public_name = issuer.audience().host_str().unwrap_or_default().to_owned();
        let mut access = Self::behind(host, port, Gate::Issuer(issuer.into()))?;
        access.public_host.add_on_any_port(&public_name);
        Ok(access)
    }

    fn behind(host: &str, port: u16, gate: Gate) -> Result<Self> {
        let found = (host.trim_matches(['[', ']']), port).to_socket_addrs().into_iter().flatten();
        let Some(address) = found.min_by_key(SocketAddr::is_ipv6) else {
            return Err(Error::new(
                ErrorKind::InvalidOption,
                format!("Cannot find an address for --host `{host}`"),
            ));
        };
        let (hosts, public_host, local_origins, named_origins) = Default::default();
        let mut access = Self {
            address,
            gate,
            metrics_token: None,
            hosts,
            has_named_hosts: false,
            public_host,
            local_origins,
            named_origins,
        };
        if access.is_loopback() {
            let own = match address.ip() {
                IpAddr::V4(ip) => ip.to_string(),
                IpAddr::V6(ip) => format!("[{ip}]"),
            };
            for name in LOOPBACK_NAMES.into_iter().chain([own.as_str()]) {
                access.hosts.add_on_any_port(name);
                access.local_origins.add_on_any_port(&format!("http://{name}"));
            }
        } else if matches!(access.gate, Gate::Open) {
            let ip = address.ip();
            let message = format!(
                "Other machines can reach {ip}, so it needs a token: pass --mcp-token env:NAME, or --issuer"
            );
            return Err(Error::new(ErrorKind::InvalidOption, message));
        }
        Ok(access)
    }

    /// Names that clients may use for the server. With none, a server that is not on loopback takes any name, since a
    /// page that rebinds one lacks the token.
    pub fn with_hosts(mut self, names: &[String]) -> Self {
        self.has_named_hosts |= !names.is_empty();
        for name in names {
            self.hosts.add_on_any_port(name);
        }
        self
    }

    /// Origins of the web pages that may use the server.
    pub fn with_origins(mut self, origins: &[String]) -> Self {
        self.named_origins.0.extend(origins.iter().map(|origin| origin.trim_end_matches('/').to_owned()));
        self
    }

    /// The bearer token for `/metrics`. With none, a client of `/mcp` may read them, unless there is an issuer.
    pub fn with_metrics_token(mut self, token: String) -> Self {
        self.metrics_token = Some(token);
        self
    }

    pub(crate) fn issuer(&self) -> Option<&Arc<Issuer>> {
        match &self.gate {
            Gate::Issuer(issuer) => Some(issuer),
            Gate::Open | Gate::SharedToken(_) => None,
        }
    }

    /// Whether its one user is at this machine. Another name for it means a proxy or a tunnel.
    pub(crate) fn is_local(&self) -> bool {
        self.is_loopback() && !self.has_named_hosts && self.issuer().is_none()
    }

    fn is_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }

    pub(super) async fn admit(&self, headers: &HeaderMap) -> Result<Caller, Denial> {
        let token = bearer_token(headers);
        if let Gate::SharedToken(shared) = &self.gate
            && !bears(headers, shared)
        {
            return Err(Denial::NoToken);
        }
        self.check_host_and_origin(headers)?;
        let user = match self.issuer() {
            Some(issuer) => Some(issuer.user_of(token.ok_or(Denial::NoToken)?).await.map_err(Denial::Token)?),
            None => None,
        };
        let upstream = brought_credential(headers)?;
        let own_token = token.filter(|_| !matches!(self.gate, Gate::Open));
        if upstream.as_ref().zip(own_token).is_some_and(|(upstream, token)| upstream.holds(token)) {
            return Err(Denial::TokenAsUpstream);
        }
        Ok(Caller { user, upstream })
    }

    fn check_host_and_origin(&self, headers: &HeaderMap) -> Result<(), Denial> {
        let is_known = |host| self.hosts.allow(host) || self.public_host.allow(host);
        if !self.hosts.0.is_empty() && !headers.get(header::HOST).is_some_and(is_known) {
            return Err(Denial::Host);
        }
        let is_allowed = |origin| self.local_origins.allow(origin) || self.named_origins.allow(origin);
        if !headers.get_all(header::ORIGIN).iter().all(is_allowed) {
            return Err(Denial::Origin);
        }
        Ok(())
    }

    /// None unless origins were named.
    pub(super) fn cors(&self) -> Option<CorsLayer> {
        if self.named_origins.0.is_empty() {
            return None;
        }
        let origins = self.named_origins.clone();
        let layer = CorsLayer::new()
            .allow_origin(AllowOrigin::predicate(move |origin, _| origins.allow(origin)))
            .allow_methods([Method::GET, Method::POST, Method::DELETE])
            .allow_headers(AllowHeaders::mirror_request())
            .expose_headers([
                HeaderName::from_static(SESSION_ID),
                header::WWW_AUTHENTICATE,
                header::RETRY_AFTER,
            ]);
        Some(layer)
    }
}

pub(super) fn bears(headers: &HeaderMap, expected: &str) -> bool {
    bearer_token(headers).is_some_and(|token| token.as_bytes().ct_eq(expected.as_bytes()).into())
}

fn bearer_token(headers: &HeaderMap) -> Option<&str> {
    let value = str::from_utf8(headers.get(header::AUTHORIZATION)?.as_bytes()).ok()?;
    let (scheme, token) = value.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token.trim_ascii())
}

/// The one for the API.
fn brought_credential(headers: &HeaderMap) -> Result<Option<Upstream>, Denial> {
    let mut brought = headers.get_all(upstream::HEADER).iter();
    let Some(value) = brought.next() else { return Ok(None) };
    let parsed = value.to_str().ok().and_then(Upstream::parse).filter(|_| brought.next().is_none());
    parsed.map(Some).ok_or(Denial::MalformedUpstream)
}

impl IntoResponse for Denial {
    fn into_response(self) -> Response {
        let name = upstream::HEADER;
        let (status, reason) = match self {
            Self::NoToken | Self::Token(Rejection::Invalid(_)) => {
                let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
                let reason = "Send the server's token as `Authorization: Bearer`";
                return (StatusCode::UNAUTHORIZED, challenge, reason).into_response();
            }
            // A 401 would make the client drop a token that may be good.
            Self::Token(rejection @ Rejection::Unavailable) => {
                let wait = [(header::RETRY_AFTER, REFETCH_PERIOD.as_secs())];
                return (StatusCode::SERVICE_UNAVAILABLE, wait, rejection.to_string()).into_response();
            }
            Self::Host => (StatusCode::MISDIRECTED_REQUEST, "This Host is not among --mcp-hosts".to_owned()),
            Self::Origin => (StatusCode::FORBIDDEN, "This Origin is not among --mcp-origins".to_owned()),
            Self::MalformedUpstream => (
                StatusCode::BAD_REQUEST,
                format!("{name} takes one of `Bearer TOKEN`, `Basic BASE64` or a key"),
            ),
            Self::TokenAsUpstream => {
                (StatusCode::BAD_REQUEST, format!("{name} holds the MCP token, which is never passed on"))
            }
        };
        (status, reason).into_response()
    }
}
