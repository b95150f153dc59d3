//! The origins that the program itself has named.

use percent_encoding::percent_decode_str;
use serde_json::json;
use url::Url;

use crate::address::{self, Zone, same_origin};
use crate::options::{Auth, Options, Provenance};
use crate::{Error, Result};

pub(crate) struct Origins {
    pub base_url: Option<Url>,
    is_base_public: bool,
    allowed: Vec<Url>,
}

impl Origins {
    /// Also gives the login that `base_url` had in it, if any.
    pub fn new(options: &Options, provenance: &Provenance) -> Result<(Self, Option<Auth>)> {
        let parse = |option: &str, text: &str| {
            let url = Url::parse(text.trim())
                .ok()
                .filter(|url| address::is_http(url) && !url.as_str().contains(['{', '}']));
            let option = options.language.option(option);
            url.ok_or_else(|| {
                Error::option(format!(
                    "The option `{option}` takes a whole http(s) URL, such as https://api.example.com"
                ))
            })
        };
        let mut base_url = options.base_url.as_ref().map(|text| parse("base_url", text)).transpose()?;
        let login = base_url.as_mut().and_then(take_login);
        let allowed = options
            .allowed_origins
            .iter()
            .map(|text| parse("allowed_origins", text))
            .collect::<Result<_>>()?;
        Ok((Self { base_url, is_base_public: provenance.is_base_url_public, allowed }, login))
    }

    pub fn is_base(&self, url: &Url) -> bool {
        self.base_url.as_ref().is_some_and(|base| same_origin(base, url))
    }

    pub fn allows(&self, url: &Url) -> bool {
        self.allowed.iter().any(|allowed| same_origin(allowed, url))
    }

    fn is_named_by_program(&self, url: &Url) -> bool {
        self.allows(url) || (self.is_base(url) && !self.is_base_public)
    }

    /// Whether `from` may send us on to `to`, as far as the URLs tell. Nothing public may point into the network
    /// that we run in.
    pub fn may_lead(&self, from: &Url, to: &Url) -> bool {
        !address::is_private(to) || address::is_private(from) || self.is_named_by_program(to)
    }

    /// The same rule for the address that the name in `to` resolves to, which only the host sees.
    pub fn is_public_only(&self, from: &Url, zone: Zone, to: &Url) -> bool {
        match zone {
            _ if self.is_named_by_program(to) => false,
            Zone::Inside => false,
            Zone::Outside => true,
            // It may be an intranet's server, which must be able to lead to itself.
            Zone::Unknown => from.host() != to.host(),
        }
    }
}

/// Takes `user:password@` out of a URL, where it would be shown, and where `fetch` refuses it.
pub(crate) fn take_login(url: &mut Url) -> Option<Auth> {
    let decoded = |text| percent_decode_str(text).decode_utf8_lossy();
    let login = json!({ "type": "basic", "username": decoded(url.username()), "password": decoded(url.password().unwrap_or_default()) });
    let has_login = !url.username().is_empty() || url.password().is_some();
    (has_login && url.set_username("").and(url.set_password(None)).is_ok()).then_some(Auth(login))
}
