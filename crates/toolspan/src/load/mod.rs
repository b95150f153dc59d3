//! Reads documents through the host, and only those that the one which refers to them may have.

mod resources;
mod source;

use std::sync::Arc;

pub(crate) use resources::{GROUP, holds_resources};
pub use source::Source;
pub(crate) use source::locate;
use url::Url;

use crate::address::{self, Zone, same_origin};
use crate::auth::{Authorization, Credentials, Endpoint, GivenBy, add_named_secret, add_query_secrets};
use crate::document::{Content, Document, Documents, Needs, spec_too_large};
use crate::machine::{Failure, Host, Reply, Response, Step};
use crate::model::Security;
use crate::openapi::Version;
use crate::options::Language;
use crate::redact::Secrets;
use crate::tool::Settings;
use crate::transport::{Arrival, Draft, Exchange, describe_failure, take_login};
use crate::{Error, ErrorKind, Result, limits};

type ReadKey<'a> = dyn Fn(&Url) -> Result<Document> + Sync + 'a;

#[derive(Clone, Copy)]
pub(crate) struct Loader<'a> {
    /// None where there is to be no I/O.
    pub host: Option<&'a Host>,
    pub settings: &'a Settings,
    pub login: Option<&'a Login>,
    /// Gives the documents that are keys of a ConfigMap.
    pub keys: Option<&'a ReadKey<'a>>,
    /// The operator reads for people who may have no right to see the answer, and keeps what it has read. So no
    /// error quotes a response, no redirect leaves the origin, and a document that is missing fails the whole.
    pub is_for_others: bool,
    /// What is fetched was named from outside, and may not be at a private address.
    pub public_only: bool,
    /// What is fetched is on another origin than the spec that the program has named.
    pub is_off_source: bool,
    /// Bytes in all documents together.
    pub limit: usize,
}

/// The login that a source's URL had in it.
pub(crate) struct Login {
    credentials: Arc<Credentials>,
    of: Url,
}

impl Login {
    pub fn secrets(&self) -> &Secrets {
        &self.credentials.secrets
    }

    pub fn take(url: &mut Url, language: Language) -> Result<Option<Self>> {
        let Some(login) = take_login(url) else { return Ok(None) };
        Ok(Some(Self {
            credentials: Arc::new(Credentials::read(&login.0, GivenBy::Program, language)?),
            of: url.clone(),
        }))
    }
}

pub(crate) enum Found {
    Document(Box<Document>),
    /// With the host's list of the files in it.
    Folder(Url, Vec<String>),
}

impl<'a> Loader<'a> {
    pub fn new(host: Option<&'a Host>, settings: &'a Settings) -> Self {
        Self {
            host,
            settings,
            login: None,
            keys: None,
            is_for_others: false,
            public_only: false,
            is_off_source: false,
            limit: limits::SPEC_BYTES,
        }
    }

    pub async fn source(&self, url: Url) -> Result<Found> {
        self.find(url, None, self.limit).await
    }

    /// A spec with the documents that its tools need. One that cannot be had costs only what refers to it.
    pub async fn with_referenced(&self, root: Document) -> Result<Documents> {
        let mut documents = Documents::new(root);
        if self.host.is_none() && self.keys.is_none() {
            return Ok(documents);
        }
        Version::of(&documents)?;
        let (mut needs, mut bytes) = (Needs::new(&documents), documents.bytes());
        while let Some((url, referrer)) = needs.next(&documents) {
            if documents.count() >= limits::DOCUMENTS {
                let message = format!("The spec has more than the limit of {} documents", limits::DOCUMENTS);
                return Err(Error::new(ErrorKind::LimitExceeded, message));
            }
            let is_guarded =
                |from| self.settings.transport.origins.is_public_only(from, documents.zone(), &url);
            let is_off_source = documents.url().is_none_or(|source| !same_origin(source, &url));
            let loader =
                Self { public_only: referrer.as_ref().is_some_and(is_guarded), is_off_source, ..*self };
            let document = match self.may_read(&url, referrer.as_ref()) {
                Ok(()) => loader.fetch(url.clone(), Some(&url), self.limit.saturating_sub(bytes)).await,
                Err(refusal) => Err(refusal),
            };
            match document.as_ref().map_err(|error| (error, error.kind())) {
                Ok(document) => bytes += document.text.len(),
                Err((_, ErrorKind::ForbiddenUrl)) => {}
                Err((error, ErrorKind::LimitExceeded)) => return Err(error.clone()),
                Err((error, _)) if self.is_for_others => return Err(error.clone()),
                Err(_) => {}
            }
            documents.add(url, document.map_err(|error| error.to_string()));
        }
        Ok(documents)
    }

    pub fn may_read(&self, url: &Url, referrer: Option<&Url>) -> Result<()> {
        let shown = address::display(url);
        let refusal = match url.scheme() {
            // A `file:` URL with a host is a network share, which Windows would log in to.
            "file" if referrer.is_some_and(|from| from.scheme() == "file" && from.host() == url.host()) => {
                return Ok(());
            }
            "file" => format!("only a local spec may refer to the file {shown}"),
            "http" | "https"
                if self.settings.transport.origins.allows(url)
                    || referrer.is_some_and(|from| same_origin(from, url)) =>
            {
                return Ok(());
            }
            "http" | "https" => {
                format!(
                    "{shown} is on another origin; add it to `{}` to allow that",
                    self.settings.options.language.option("allowed_origins")
                )
            }
            // The other keys of the ConfigMap that holds the spec.
            _ if self.keys.is_some() && referrer.is_some_and(|from| from.join(".") == url.join(".")) => {
                return Ok(());
            }
            scheme => format!("`{scheme}:` is not a scheme that can be read"),
        };
        Err(Error::new(ErrorKind::ForbiddenUrl, refusal))
    }

    /// With `within`, a redirect may lead only where a reference from there could.
    pub async fn fetch(&self, url: Url, within: Option<&Url>, limit: usize) -> Result<Document> {
        self.fetch_stream(url, within, limit).await?.single()
    }

    /// As [`Self::fetch`], for a file that may hold several YAML documents.
    pub async fn fetch_stream(&self, url: Url, within: Option<&Url>, limit: usize) -> Result<Document> {
        match self.find(url, within, limit).await? {
            Found::Document(document) => Ok(*document),
            Found::Folder(url, _) => Err(unreadable(&url, "it is a folder")),
        }
    }

    async fn find(&self, url: Url, within: Option<&Url>, limit: usize) -> Result<Found> {
        let is_file = url.scheme() == "file";
        if let Some(keys) = self.keys
            && !is_file
            && !address::is_http(&url)
        {
            return Ok(Found::Document(Box::new(keys(&url)?)));
        }
        let host = self.host.ok_or_else(|| unreadable(&url, "`parse` does no I/O; use `load`"))?;
        let (body, own_url, zone) = if is_file {
            match host.ask(Step::Read { url: url.to_string(), limit }).await {
                Reply::Content(content) => (content, url, Zone::Inside),
                Reply::Folder(files) => return Ok(Found::Folder(url, files)),
                Reply::Failed(reason) => return Err(unreadable(&url, &reason)),
                _ => return Err(unreadable(&url, "there are no files here")),
            }
        } else {
            self.download(host, &url, within, limit).await.map_err(|reason| unreadable(&url, &reason))?
        };
        if body.len() > limit {
            return Err(spec_too_large());
        }
        Ok(Found::Document(Box::new(
            Document::read_stream(Content::Bytes(&body), Some(own_url))?.in_zone(zone),
        )))
    }

    /// The bytes, and where they came from in the end.
    async fn download(
        &self,
        host: &Host,
        url: &Url,
        within: Option<&Url>,
        limit: usize,
    ) -> Result<(Vec<u8>, Url, Zone), String> {
        let settings = self.settings;
        let is_base = settings.transport.origins.is_base(url);
        let login = self.login.filter(|login| same_origin(&login.of, url)).map(|login| &login.credentials);
        let credentials = login.or(is_base.then_some(&settings.credentials)).cloned().unwrap_or_default();
        let (headers, secret_headers) =
            if is_base { crate::request::fixed_headers(&settings.options.headers) } else { <_>::default() };
        let mut secrets = credentials.secrets.clone();
        add_query_secrets(&mut secrets, url);
        for header in &secret_headers {
            add_named_secret(&mut secrets, &header.name, &header.secret);
        }
        let (transport, public_only) = (&settings.transport, self.public_only);
        let endpoint = Endpoint {
            security: &Security::default(),
            schemes: &[],
            server: url,
            api_server: url,
            is_public_only: public_only,
            transport,
            tokens: None,
        };
        let authorization = Authorization::new(Arc::default(), credentials, None, secret_headers, &endpoint);
        let verification = &if self.is_off_source {
            transport.verification_of(url)
        } else {
            transport.verification_of_source(url)
        };
        let exchange =
            Exchange { host, transport, origin: url, verification, is_idempotent: true, public_only, limit };
        let may_visit = |to: &Url| {
            within.map_or(Ok(()), |_| self.may_read(to, within).map_err(|error| error.to_string()))
        };
        let mut signer = authorization.signer(host, endpoint, &mut secrets);
        let fetched =
            exchange.fetch_within(Draft { headers, ..Draft::get(url.clone()) }, &mut signer, may_visit).await;
        let Arrival { response, url, zone, .. } =
            fetched.map_err(|unsigned| format!("no {} could be had", unsigned.lacking))?;
        let language = settings.options.language;
        if response.is_success() && response.failure.is_none() {
            return Ok((response.body, url, zone));
        } else if self.is_for_others {
            return Err(without_content(&response));
        }
        let needs_credential = matches!(response.status, Some(401 | 403)) && !is_base;
        let hint = format!(
            " The credential is used for the spec only if it is on the origin of `{}`.",
            language.option("base_url")
        );
        Err(describe_failure(&response, &secrets, 200, host.now(), language)
            + if needs_credential { &hint } else { "" })
    }
}

fn unreadable(url: &Url, reason: &str) -> Error {
    Error::new(ErrorKind::Unreadable, format!("Could not read {}: {reason}", address::display(url)))
}

/// What went wrong, in words of which the server chose none.
fn without_content(response: &Response) -> String {
    match (&response.failure, response.status) {
        (Some((Failure::Connect, detail)), _) => format!("could not connect: {detail}"),
        (Some((Failure::Tls, _)), _) => "its TLS certificate was refused".to_owned(),
        (Some((Failure::Private, _)), _) => "its name resolves to a private address".to_owned(),
        (Some((Failure::Timeout, _)), _) => "it did not answer in time".to_owned(),
        (Some((Failure::Refused, _)), Some(300..400)) => {
            "it redirects to another origin, or in a circle".to_owned()
        }
        (None, Some(status @ (401 | 403))) => {
            format!(
                "HTTP {status}. The operator has no credentials, so give this spec as `value` or `valueFrom`"
            )
        }
        (None, Some(status)) => format!("HTTP {status}"),
        _ => "the answer broke off, or is not HTTP".to_owned(),
    }
}
