//! A provider, or a hand-written tool, as the API that its calls go to.

use serde_json::Value;
use url::Url;

use super::cache::CacheKey;
use super::lookup::named;
use super::records::{CredentialChoice, Provider, ProviderSettings, ToolRecord, WrittenTool};
use super::{Catalog, overlays, schemas, secrets, written};
use crate::address::{self, Zone, same_origin};
use crate::auth::{Stored, is_secret_reference};
use crate::document::{Document, Documents};
use crate::json::Node;
use crate::model::Operation;
use crate::options::{Provenance, headers_over};
use crate::tool::{Api, Backend, Settings, server_url};
use crate::{Auth, Error, Options, Result};

/// The URL that a spec was fetched from, which its relative servers are joined to.
pub(super) const OWN_URL: &str = "$self";
/// Beside that URL, where it was no private address. The spec's servers then may not resolve to one.
pub(super) const OWN_ZONE: &str = "x-toolspan-zone";

/// All that an [`Api`] is made from.
pub(super) struct ApiInputs<'a> {
    /// What a call's `auth` is keyed by.
    pub label: String,
    /// A hand-written tool as an operation.
    pub lowered: Option<written::Lowered>,
    written: Option<&'a WrittenTool>,
    has_own_origin: bool,
    settings: ProviderSettings,
    spec: Node,
}

impl Catalog {
    pub(super) fn provider_inputs(&self, name: &str) -> Result<ApiInputs<'_>> {
        let Provider { settings, spec, .. } = named(&self.contents.providers, "provider", name)?;
        Ok(ApiInputs::new(name, settings.clone(), &spec.0))
    }

    pub(super) fn tool_inputs<'a>(&'a self, record: &'a ToolRecord) -> Result<ApiInputs<'a>> {
        let provider = record.provider.as_deref().map(|name| self.provider_inputs(name)).transpose()?;
        let Some(written) = &record.written else {
            return provider.ok_or_else(|| Error::option(format!("`{}` has no provider", record.id)));
        };
        let (origin, _) = written::split_url(&written.url, self.language)?;
        let mut inputs = match (provider, &origin) {
            // Another origin gets neither the provider's credential nor its headers.
            (Some(provider), Some(origin)) if self.is_elsewhere(&provider, origin)? => {
                let ProviderSettings {
                    detail,
                    timeout,
                    retries,
                    max_result_chars,
                    queries,
                    require_scopes,
                    require_claims,
                    ..
                } = provider.settings;
                let settings = ProviderSettings {
                    detail,
                    timeout,
                    retries,
                    max_result_chars,
                    queries,
                    require_scopes,
                    require_claims,
                    ..<_>::default()
                };
                ApiInputs::new(&record.id, settings, &Node::Null)
            }
            (Some(provider), _) => provider,
            (None, Some(_)) => ApiInputs::new(&record.id, ProviderSettings::default(), &Node::Null),
            (None, None) => {
                let option = self.language.option("url");
                return Err(Error::option(format!("A tool with no provider needs a whole `{option}`")));
            }
        };
        let settings = &mut inputs.settings;
        settings.headers = headers_over(written.headers.clone(), std::mem::take(&mut settings.headers));
        let mut lowered = written::lower(written, &settings.headers, self.language)?;
        settings.credential = written.credential.clone().or(settings.credential.take());
        settings.base_url = origin.as_ref().map(Url::to_string).or(settings.base_url.take());
        // A bare origin would keep the path of the spec's server.
        let spec = if origin.is_some() {
            inputs.spec.with("servers", None).with(OWN_URL, None)
        } else {
            inputs.spec.clone()
        };
        // Any of the provider's schemes may place its credential.
        let schemes = schemas::section(&spec, "securitySchemes").entries().iter();
        let security: Node =
            schemes.map(|(name, _)| Node::object([(name.as_str(), Some(Node::Array([].into())))])).collect();
        lowered.operation = lowered.operation.with("security", security.if_any());
        Ok(ApiInputs {
            lowered: Some(lowered),
            has_own_origin: origin.is_some(),
            written: Some(written),
            spec,
            ..inputs
        })
    }

    fn is_elsewhere(&self, provider: &ApiInputs<'_>, origin: &Url) -> Result<bool> {
        let api = self.api(provider, &self.no_options())?;
        let ApiInputs { label, settings, spec, .. } = provider;
        if api.transport.origins.allows(origin) {
            return Ok(false);
        } else if settings.base_url.is_some() || spec.is_container() {
            return Ok(
                !server_url(&api, &Operation::default()).is_ok_and(|server| same_origin(&server, origin))
            );
        } else if settings.credential.is_none() && settings.headers.is_empty() {
            return Ok(true);
        }
        // With no URL of its own, it is where all its tools are.
        let tools = self.contents.tools.iter().filter(|tool| tool.provider.as_ref() == Some(label));
        let mut origins =
            tools.filter_map(|tool| written::split_url(&tool.written.as_ref()?.url, self.language).ok()?.0);
        if origins.any(|other| !same_origin(&other, origin) && !api.transport.origins.allows(&other)) {
            Err(Error::option(format!(
                "The tools of `{label}` are on several origins; set its `{}` to the one that gets its credential",
                self.language.option("base_url")
            )))
        } else {
            Ok(false)
        }
    }

    pub(super) fn cache_key(&self, inputs: &ApiInputs<'_>) -> CacheKey {
        CacheKey::of(
            &(&inputs.label, &inputs.settings, inputs.written, self.credential(&inputs.settings)),
            &inputs.spec,
        )
    }

    fn credential(&self, settings: &ProviderSettings) -> Option<&Auth> {
        self.contents.credentials.get(CredentialChoice::name(&settings.credential)?)
    }

    /// The options of an API, in which each reference stands in for its secret until a request is sent.
    pub(super) fn options(&self, inputs: &ApiInputs<'_>, given: &Options) -> (Options, Stored) {
        let (mut given, settings) = (given.clone(), &inputs.settings);
        let mut stored = Stored {
            headers: settings.headers.clone(),
            memory: self.secrets_seen.clone(),
            auth: Value::Null,
        };
        let is_replaced = |name: &str| given.headers.keys().any(|other| other.eq_ignore_ascii_case(name));
        stored.headers.retain(|name, value| is_secret_reference(value) && !is_replaced(name));
        let is_label = |key: &String| self.contents.providers.contains_key(key) || key.contains(':');
        let is_for_others = |auth: &Auth| {
            Auth::keyed(&auth.0)
                .is_some_and(|keyed| keyed.keys().all(is_label) && !keyed.contains_key(&inputs.label))
        };
        let mut own = Options::from(settings.clone());
        if given.auth.as_ref().is_none_or(is_for_others) {
            let credential = self.credential(settings);
            stored.auth = credential.map(|auth| auth.0.clone()).unwrap_or_default();
            own.auth = credential.map(|auth| secrets::spelled(auth, given.language));
            given.auth = None;
        }
        if inputs.has_own_origin {
            given.base_url = given.base_url.map(origin_of);
        }
        given.verify_ssl = self.verify_ssl(given.verify_ssl, settings.verify_ssl.as_ref());
        own.client_cert = settings.client_cert.as_ref().map(|files| files.map(|file| self.kept_file(file)));
        (given.over(own), stored)
    }

    pub(super) fn api(&self, inputs: &ApiInputs<'_>, given: &Options) -> Result<Api> {
        self.refuse_unverified(inputs.settings.verify_ssl.as_ref())?;
        let (options, stored) = self.options(inputs, given);
        let url = inputs.spec.get(OWN_URL).and_then(|url| Url::parse(url.as_str()?).ok());
        let root = inputs.spec.with("openapi", Some("3.2.0".into()));
        let zone = inputs.spec.get(OWN_ZONE).and_then(Node::as_str).map(Zone::named).unwrap_or_default();
        let mut documents = Documents::new(Document::within(self.document.clone(), root, url).in_zone(zone));
        documents.remote_overlays = overlays::read_remote(&inputs.spec);
        let provenance = Provenance { name: Some(inputs.label.clone()), ..Provenance::default() };
        let backend = match inputs.written {
            Some(tool) => Backend::Template(Box::new(
                written::lower(tool, &inputs.settings.headers, self.language)?.templates,
            )),
            None => Backend::Spec,
        };
        Ok(Api {
            backend,
            tokens: self.tokens.clone(),
            ..Api::new(documents, Settings::with_provenance(options, provenance)?.referring_to(stored))?
        })
    }
}

impl ApiInputs<'_> {
    pub fn new(label: &str, settings: ProviderSettings, spec: &Node) -> Self {
        let (label, spec) = (label.to_owned(), spec.clone());
        Self { label, lowered: None, written: None, has_own_origin: false, settings, spec }
    }
}

/// A tool with a whole URL moves to another origin with its whole path.
fn origin_of(url: String) -> String {
    Url::parse(url.trim()).map_or(url, |url| address::origin(&url))
}

impl From<ProviderSettings> for Options {
    fn from(settings: ProviderSettings) -> Self {
        // The credential and the files for TLS have to be looked up. The rest of what is left out applies only to an import.
        let ProviderSettings {
            base_url,
            headers,
            server,
            server_variables,
            allowed_origins,
            keep_slashes,
            detail,
            timeout,
            retries,
            max_result_chars,
            queries,
            per_user,
            require_scopes,
            require_claims,
            credential: _,
            verify_ssl: _,
            client_cert: _,
            source: _,
            overlays: _,
            filters: _,
            names: _,
            prefix: _,
        } = settings;
        Self {
            base_url,
            headers,
            server,
            server_variables,
            allowed_origins,
            keep_slashes,
            detail,
            timeout,
            retries,
            max_result_chars,
            queries,
            per_user,
            require_scopes,
            require_claims: require_claims.into(),
            ..Self::default()
        }
    }
}
