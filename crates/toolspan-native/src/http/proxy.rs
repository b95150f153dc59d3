//! Which proxy a request goes through. As with curl and Python, a variable in lower case wins, and an exception may
//! name a port. reqwest's own rules have neither.

use std::env;

use hyper_util::client::proxy::matcher::Matcher;
use reqwest::{ClientBuilder, Proxy};
use toolspan::{Error, ErrorKind, Result};
use url::Url;

pub enum Proxies {
    /// No variable names a proxy, so the settings of macOS or Windows hold.
    System(Box<Matcher>),
    /// Each proxy is empty if there is none.
    Variables { http: String, https: String, exceptions: String },
}

impl Proxies {
    pub fn from_system() -> Result<Self> {
        let (all, http, https) = (proxy("all_proxy")?, proxy("http_proxy")?, proxy("https_proxy")?);
        if all.is_none() && http.is_none() && https.is_none() {
            return Ok(Self::System(Matcher::from_system().into()));
        }
        let or_all =
            |own: Option<String>| own.filter(|url| !url.is_empty()).or(all.clone()).unwrap_or_default();
        let exceptions = variable("no_proxy").map(|(_, list)| list).unwrap_or_default();
        Ok(Self::Variables { http: or_all(http), https: or_all(https), exceptions })
    }

    pub fn is_direct(&self, url: &str) -> bool {
        let is_unmatched = |matcher: &Matcher| url.parse().is_ok_and(|uri| matcher.intercept(&uri).is_none());
        match self {
            Self::System(matcher) => is_unmatched(matcher),
            Self::Variables { http, https, exceptions } => {
                let hosts = Url::parse(url).map(|url| hosts_excepted(exceptions, &url)).unwrap_or_default();
                is_unmatched(&Matcher::builder().http(http).https(https).no(hosts).build_lossy())
            }
        }
    }

    /// Makes it a client for the requests that are not direct.
    pub fn route(&self, mut client: ClientBuilder) -> reqwest::Result<ClientBuilder> {
        let Self::Variables { http, https, .. } = self else { return Ok(client) };
        if !http.is_empty() {
            client = client.proxy(Proxy::http(http)?);
        }
        if !https.is_empty() {
            client = client.proxy(Proxy::https(https)?);
        }
        Ok(client)
    }
}

/// The name as it is spelled in the environment, and the value.
fn variable(lower_case: &str) -> Option<(String, String)> {
    [lower_case.to_owned(), lower_case.to_ascii_uppercase()].into_iter().find_map(|name| {
        let value = env::var_os(&name)?.to_string_lossy().into_owned();
        Some((name, value))
    })
}

/// reqwest would pass over a proxy that it cannot read, and send directly.
fn proxy(lower_case: &str) -> Result<Option<String>> {
    let Some((name, url)) = variable(lower_case) else { return Ok(None) };
    if Matcher::builder().all(&url).build_strict().is_err() {
        // The value may hold a password.
        let message = format!("The proxy in the environment's {name} is not an HTTP or SOCKS URL");
        return Err(Error::new(ErrorKind::InvalidOption, message));
    }
    Ok(Some(url))
}

/// The exceptions that hold for the scheme and port of `url`, as a list of hosts alone.
fn hosts_excepted(exceptions: &str, url: &Url) -> String {
    let (scheme, port) = (format!("{}://", url.scheme()), url.port_or_known_default().unwrap_or_default());
    let port = format!(":{port}");
    let hosts = exceptions.split(',').map(|entry| {
        let entry = entry.trim().trim_start_matches(&scheme);
        // The last part of a bare IPv6 address is no port.
        let host = entry.strip_suffix(&port).filter(|host| !host.contains(':') || host.ends_with(']'));
        host.unwrap_or(entry).trim_matches(['[', ']'])
    });
    hosts.collect::<Vec<_>>().join(",")
}
