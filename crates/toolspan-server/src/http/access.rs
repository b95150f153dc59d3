//! Where the server listens, and whom it answers.

use std::net::{IpAddr, SocketAddr, ToSocketAddrs};

use axum::http::{HeaderMap, HeaderName, HeaderValue, Method, StatusCode, header};
use axum::response::{IntoResponse, Response};
use subtle::ConstantTimeEq;
use toolspan::{Error, ErrorKind, Result};
use tower_http::cors::{AllowHeaders, AllowOrigin, CorsLayer};

use super::SESSION_ID;
use crate::upstream::{self, Upstream};

const LOOPBACK_NAMES: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Where an HTTP server listens, and whom it answers.
#[derive(Clone)]
pub struct Access {
    pub(super) address: SocketAddr,
    token: Option<String>,
    /// Empty where any name will do.
    hosts: Patterns,
    has_named_hosts: bool,
    local_origins: Patterns,
    named_origins: Patterns,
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
    Token,
    Host,
    Origin,
    MalformedUpstream,
    TokenAsUpstream,
}

impl Access {
    /// `host` is resolved once, so the address that is judged is the one that is bound. Any but loopback needs a
    /// `token`, which clients send as a bearer token.
    pub fn new(host: &str, port: u16, token: Option<String>) -> Result<Self> {
        let found = (host.trim_matches(['[', ']']), port).to_socket_addrs().into_iter().flatten();
        let Some(address) = found.min_by_key(SocketAddr::is_ipv6) else {
            return Err(Error::new(
                ErrorKind::InvalidOption,
                format!("Cannot find an address for --host `{host}`"),
            ));
        };
        let (hosts, local_origins, named_origins) = Default::default();
        let mut access = Self { address, token, hosts, has_named_hosts: false, local_origins, named_origins };
        if access.is_loopback() {
            let own = match address.ip() {
                IpAddr::V4(ip) => ip.to_string(),
                IpAddr::V6(ip) => format!("[{ip}]"),
            };
            for name in LOOPBACK_NAMES.into_iter().chain([own.as_str()]) {
                access.hosts.add_on_any_port(name);
                access.local_origins.add_on_any_port(&format!("http://{name}"));
            }
        } else if access.token.as_deref().is_none_or(str::is_empty) {
            let ip = address.ip();
            let message =
                format!("Other machines can reach {ip}, so it needs a token: pass --mcp-token env:NAME");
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

    /// Whether its clients are on this machine. Another name for it means a proxy or a tunnel.
    pub(crate) fn is_local(&self) -> bool {
        self.is_loopback() && !self.has_named_hosts
    }

    fn is_loopback(&self) -> bool {
        self.address.ip().is_loopback()
    }

    /// Lets a request in, with the credential that it brings for the API.
    pub(super) fn admit(&self, headers: &HeaderMap) -> Result<Option<Upstream>, Denial> {
        if self.token.as_deref().is_some_and(|token| !bears(headers, token)) {
            return Err(Denial::Token);
        }
        if !self.hosts.0.is_empty() && !headers.get(header::HOST).is_some_and(|host| self.hosts.allow(host)) {
            return Err(Denial::Host);
        }
        let is_allowed = |origin| self.local_origins.allow(origin) || self.named_origins.allow(origin);
        if !headers.get_all(header::ORIGIN).iter().all(is_allowed) {
            return Err(Denial::Origin);
        }
        let mut brought = headers.get_all(upstream::HEADER).iter();
        let Some(value) = brought.next() else { return Ok(None) };
        let parsed = value.to_str().ok().and_then(Upstream::parse).filter(|_| brought.next().is_none());
        let upstream = parsed.ok_or(Denial::MalformedUpstream)?;
        if self.token.as_deref().is_some_and(|token| upstream.holds(token)) {
            return Err(Denial::TokenAsUpstream);
        }
        Ok(Some(upstream))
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
            .expose_headers([HeaderName::from_static(SESSION_ID)]);
        Some(layer)
    }
}

fn bears(headers: &HeaderMap, token: &str) -> bool {
    let value = headers.get(header::AUTHORIZATION).map_or(&[][..], HeaderValue::as_bytes);
    let Some((scheme, given)) = value.split_at_checked("bearer ".len()) else { return false };
    scheme.eq_ignore_ascii_case(b"bearer ") && bool::from(given.trim_ascii().ct_eq(token.as_bytes()))
}

impl IntoResponse for Denial {
    fn into_response(self) -> Response {
        let name = upstream::HEADER;
        let (status, reason) = match self {
            Self::Token => {
                let challenge = [(header::WWW_AUTHENTICATE, "Bearer")];
                let reason = "Send the server's token as `Authorization: Bearer`";
                return (StatusCode::UNAUTHORIZED, challenge, reason).into_response();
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
