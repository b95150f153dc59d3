//! Whether a request goes through a proxy, by the rules that reqwest follows.

use hyper_util::client::proxy::matcher::Matcher;
use toolspan::{Error, ErrorKind, Result};

const VARIABLES: [&str; 6] =
    ["ALL_PROXY", "all_proxy", "HTTP_PROXY", "http_proxy", "HTTPS_PROXY", "https_proxy"];

pub struct Proxies(Matcher);

impl Proxies {
    /// reqwest would pass over a proxy that it cannot read, and send directly.
    pub fn from_system() -> Result<Self> {
        for name in VARIABLES {
            let value = std::env::var_os(name).unwrap_or_default().to_string_lossy().into_owned();
            if Matcher::builder().all(value).build_strict().is_err() {
                // The value may hold a password.
                let message = format!("The proxy in the environment's {name} is not an HTTP or SOCKS URL");
                return Err(Error::new(ErrorKind::InvalidOption, message));
            }
        }
        Ok(Self(Matcher::from_system()))
    }

    pub fn is_direct(&self, url: &str) -> bool {
        url.parse().is_ok_and(|uri| self.0.intercept(&uri).is_none())
    }
}
