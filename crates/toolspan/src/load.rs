//! Loading a spec and the documents that it refers to. The core says what to read, and the host reads it.

use std::sync::Arc;

use url::Url;

use crate::address::{self, same_origin};
use crate::call::{Exchange, Host, describe_failure};
use crate::document::{Document, Documents, Needs, spec_too_large};
use crate::model::Security;
use crate::openapi::Version;
use crate::request::{Credentials, Draft, take_login};
use crate::tool::Settings;
use crate::{Content, Error, ErrorKind, Machine, Options, Reply, Result, Step, Toolset, limits};

/// Where a spec is.
#[derive(Clone, Debug)]
pub enum Source {
    /// A path or URL as a person wrote it, and the `file:` URL that it would be as a path, where there are files.
    Address(String, Option<String>),
    /// The spec itself.
    Text(String),
}

impl Source {
    /// From the plain values in which it crosses a binding.
    pub fn new(source: String, as_file: Option<String>, is_text: bool) -> Self {
        if is_text { Self::Text(source) } else { Self::Address(source, as_file) }
    }
}

impl Toolset {
    /// Starts to load a spec, with the other documents that its tools need.
    pub fn load(source: Source, options: Options) -> Machine<Toolset> {
        Machine::new(|host| async move {
            let (documents, settings) = Loader::read(&host, source, options).await?;
            Toolset::of(documents, settings)
        })
    }
}

pub(crate) struct Loader<'a> {
    host: &'a Host,
    settings: &'a Settings,
    /// The login that the spec's URL had in it, with that URL.
    login: Option<(Arc<Credentials>, Url)>,
}

impl Loader<'_> {
    /// The documents of a spec, and the options that they were read under.
    pub async fn read(host: &Host, source: Source, options: Options) -> Result<(Documents, Settings)> {
        let settings = Settings::new(options)?;
        let mut loader = Loader { host, settings: &settings, login: None };
        let root = match source {
            Source::Text(text) => Document::read(Content::Text(&text), None)?,
            Source::Address(written, as_file) => {
                let mut url = locate(&written, as_file.as_deref())?;
                if let Some(login) = take_login(&mut url) {
                    loader.login = Some((
                        Arc::new(Credentials::read(&login.0, settings.options.language)?),
                        url.clone(),
                    ));
                }
                loader.fetch(url, None, limits::SPEC_BYTES).await?
            }
        };
        let mut documents = Documents::new(root);
        Version::of(&documents)?;
        loader.add_referenced(&mut documents).await?;
        Ok((documents, settings))
    }

    /// A document that cannot be had costs only what refers to it.
    async fn add_referenced(&self, documents: &mut Documents) -> Result<()> {
        let (mut needs, mut bytes) = (Needs::new(documents), documents.bytes());
        while let Some((url, referrer)) = needs.next(documents) {
            if documents.count() >= limits::DOCUMENTS {
                let message = format!("The spec has more than the limit of {} documents", limits::DOCUMENTS);
                return Err(Error::new(ErrorKind::LimitExceeded, message));
            }
            let document = match self.may_read(&url, referrer.as_ref()) {
                Ok(()) => self.fetch(url.clone(), Some(&url), limits::SPEC_BYTES.saturating_sub(bytes)).await,
                Err(refusal) => Err(refusal),
            };
            match &document {
                Ok(document) => bytes += document.text.len(),
                Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error.clone()),
                Err(_) => {}
            }
            documents.add(url, document.map_err(|error| error.to_string()));
        }
        Ok(())
    }

    fn may_read(&self, url: &Url, referrer: Option<&Url>) -> Result<()> {
        let shown = address::display(url);
        let refusal = match url.scheme() {
            // A `file:` URL with a host is a network share, which Windows would log in to.
            "file" if referrer.is_some_and(|from| from.scheme() == "file" && from.host() == url.host()) => {
                return Ok(());
            }
            "file" => format!("only a local spec may refer to the file {shown}"),
            "http" | "https"
                if self.settings.origins.allows(url)
                    || referrer.is_some_and(|from| same_origin(from, url)) =>
            {
                return Ok(());
            }
            "http" | "https" => {
                format!(
                    "{shown} is on another origin; add it to `{}` to allow that",
                    self.settings.options.language.spell("allowed_origins")
                )
            }
            scheme => format!("`{scheme}:` is not a scheme that can be read"),
        };
        Err(Error::new(ErrorKind::ForbiddenUrl, refusal))
    }

    /// With `within`, a redirect may lead only where a reference from there could.
    async fn fetch(&self, url: Url, within: Option<&Url>, limit: usize) -> Result<Document> {
        let unreadable = |reason: &str| {
            Error::new(ErrorKind::Unreadable, format!("Could not read {}: {reason}", address::display(&url)))
        };
        let (body, own_url) = if url.scheme() == "file" {
            let Reply::Response(response) = self.host.ask(Step::Read(url.to_string(), limit)).await else {
                return Err(unreadable("no reply"));
            };
            response
                .failure
                .map_or(Ok((response.body, url.clone())), |(_, reason)| Err(unreadable(&reason)))?
        } else {
            self.download(&url, within, limit).await.map_err(|reason| unreadable(&reason))?
        };
        if body.len() > limit {
            return Err(spec_too_large());
        }
        Document::read(Content::Bytes(&body), Some(own_url))
    }

    /// The bytes, and the URL that they came from in the end.
    async fn download(
        &self,
        url: &Url,
        within: Option<&Url>,
        limit: usize,
    ) -> Result<(Vec<u8>, Url), String> {
        let Self { host, settings, .. } = *self;
        let is_base = settings.origins.is_base(url);
        let login = self.login.as_ref().filter(|(_, of)| same_origin(of, url)).map(|(login, _)| login);
        let credentials = login.or(is_base.then_some(&settings.credentials)).cloned().unwrap_or_default();
        let (headers, mut attachments) =
            if is_base { crate::request::fixed_headers(&settings.options.headers) } else { <_>::default() };
        let mut secrets = credentials.secrets.clone();
        attachments.iter().for_each(|attachment| secrets.add_header(&attachment.secret));
        attachments.extend(credentials.place(&Security::default(), &[]));
        let exchange = Exchange {
            host,
            settings,
            home: url,
            attachments: &attachments,
            secrets: &secrets,
            is_idempotent: true,
            limit,
        };
        let may_visit = |to: &Url| {
            within.map_or(Ok(()), |_| self.may_read(to, within).map_err(|error| error.to_string()))
        };
        let arrival = exchange.fetch_within(Draft { headers, ..Draft::get(url.clone()) }, may_visit).await;
        let (response, language) = (arrival.response, settings.options.language);
        if response.is_success() && response.failure.is_none() {
            return Ok((response.body, arrival.url));
        }
        let needs_credential = matches!(response.status, Some(401 | 403)) && !is_base;
        let hint = format!(
            " The credential is used for the spec only if it is on the origin of `{}`.",
            language.spell("base_url")
        );
        Err(describe_failure(&response, &secrets, 200, host.now(), language)
            + if needs_credential { &hint } else { "" })
    }
}

fn locate(written: &str, as_file: Option<&str>) -> Result<Url> {
    let written = written.trim();
    let unreadable = |message: &str| Error::new(ErrorKind::Unreadable, message);
    if written.is_empty() {
        return Err(unreadable("The source is empty; give the spec's path or URL"));
    } else if written.contains('\n') || written.starts_with("{\"") {
        return Err(unreadable(
            "The source looks like a spec's text, not its path or URL; use `parse` for that",
        ));
    }
    let is_url = written.contains("://") || written.starts_with("file:");
    let address = if is_url {
        written
    } else {
        as_file.ok_or_else(|| unreadable("There are no files here; give a whole URL"))?
    };
    let mut url = Url::parse(address)
        .map_err(|error| unreadable(&format!("The source is not a valid URL: {error}")))?;
    url.set_fragment(None);
    match url.scheme() {
        "http" | "https" | "file" => Ok(url),
        scheme => Err(unreadable(&format!(
            "`{scheme}:` is not a scheme that can be read; use http, https, file or a path"
        ))),
    }
}
