//! Reading a spec into the form in which a catalog would keep it.

use foldhash::HashSet;
use serde_json::Value;
use url::Url;

use super::{Review, matching, naming};
use crate::auth::Resolved;
use crate::auth::sign_in::oauth_part;
use crate::catalog::api::{OWN_URL, OWN_ZONE};
use crate::catalog::change::Editor;
use crate::catalog::lookup::new_id;
use crate::catalog::overlays::{REMOTE_OVERLAYS, write_remote};
use crate::catalog::records::{Contents, Fragment, Provider, ToolRecord};
use crate::catalog::secrets::without_secrets;
use crate::catalog::{Catalog, CredentialChoice};
use crate::machine::Host;
use crate::openapi::Answers;
use crate::tool::{Settings, ToolList};
use crate::toolset::spec_documents;
use crate::{
    Auth, DiagnosticCode, Error, Language, Machine, Options, OverlaySource, Result, Source, address,
};

const LISTED_NOTES: usize = 20;

impl Catalog {
    /// Starts to compare a provider with a spec, or with the one that it last imported. The provider may be new.
    /// `changes` are to its [`ProviderSettings`](crate::catalog::ProviderSettings), and happen when the review is
    /// applied. For `nonce`, see [`Catalog::change`].
    pub fn review(
        &self,
        provider: &str,
        source: Option<Source>,
        changes: Value,
        nonce: &str,
    ) -> Machine<Review> {
        let (catalog, name, nonce) = (self.clone(), provider.to_owned(), nonce.to_owned());
        Machine::new(|host| async move { catalog.compare(&host, &name, source, &changes, &nonce, &[]).await })
    }

    /// `unsaved` are references that are not in the vault yet, each with its secret.
    pub(in crate::catalog) async fn compare(
        &self,
        host: &Host,
        name: &str,
        source: Option<Source>,
        changes: &Value,
        nonce: &str,
        unsaved: &[(String, String)],
    ) -> Result<Review> {
        let mut editor = Editor::new(self, nonce);
        editor.set_provider(name, changes)?;
        let Editor { contents, mut vault, .. } = editor;
        let draft = self.draft(contents);
        let source = source.map_or_else(|| draft.last_source(name), Ok)?;
        let unsaved = [unsaved, &vault.secrets].concat();
        let given = unsaved.iter().map(|(reference, secret)| (reference.clone(), Ok(secret.clone())));
        let read = draft.read_spec(host, name, source.clone(), Resolved(given.collect())).await;
        let read = read.and_then(|tools| Ok((draft.incoming(name, &source, &tools)?, tools)));
        if read.is_err() {
            self.warn_of_spent_tokens(host, &unsaved).await;
        }
        let (mut incoming, tools) = read?;
        // Only now is it known where the spec takes a key.
        if let Some(provider) = incoming.providers.get_mut(name) {
            let is_given = |setting: &str| changes.get(&*self.language.spell(setting)).is_some();
            vault.settings(name, &mut provider.settings, &provider.spec.0, is_given)?;
        }
        let incoming = draft.with(&incoming)?;
        let review = Review {
            notes: [tools.unmatched_actions(), notes(&tools), incoming.refused_token_urls()].concat(),
            ..self.offer(name, &incoming)?
        };
        self.store_secrets(host, &vault.secrets).await?;
        Ok(review)
    }

    fn refused_token_urls(&self) -> Vec<String> {
        if !self.contents.credentials.values().any(|auth| oauth_part(&auth.0, Language::Rust).is_some()) {
            return Vec::new();
        }
        self.toolset(&self.no_options()).map(|tools| tools.refused_token_urls()).unwrap_or_default()
    }

    fn last_source(&self, name: &str) -> Result<Source> {
        let stored = self.contents.providers.get(name).and_then(|provider| provider.settings.source.as_ref());
        let url =
            stored.and_then(|source| Url::options().base_url(self.document.url.as_ref()).parse(source).ok());
        let lacking =
            || Error::option(format!("The provider `{name}` has no `source` to read again; give a spec"));
        url.map(|url| Source::Address(url.into(), None)).ok_or_else(lacking)
    }

    /// Every operation, whatever the filters say. Secrets are asked for only if the spec or an overlay is on the API's origin.
    async fn read_spec(&self, host: &Host, name: &str, source: Source, given: Resolved) -> Result<ToolList> {
        let (mut options, stored) = self.options(&self.provider_inputs(name)?, &self.no_options());
        let settings = &self.contents.providers[name].settings;
        options.overlays = self.overlays_to_read(&settings.overlays);
        let origins = Settings::new(options.clone())?.transport.origins;
        let is_on_api = |written: &str| Url::parse(written.trim()).is_ok_and(|url| origins.is_base(&url));
        if matches!(&source, Source::Address(written, _) if is_on_api(written))
            || options.overlays.iter().filter_map(OverlaySource::address).any(is_on_api)
        {
            let mut resolved = stored.resolve(host).await;
            resolved.0.extend(given.0);
            stored.keep_refresh_tokens(&resolved, &self.tokens);
            // A spec that anyone may read must not need a secret, and the server says if it is not one.
            options.auth = stored
                .auth(&resolved)
                .ok()
                .map(|auth| crate::catalog::secrets::spelled(&Auth(auth), self.language));
            options.headers.retain(|name, _| !stored.headers.contains_key(name));
            options
                .headers
                .extend(stored.headers(&resolved).into_iter().flatten().map(|own| (own.name, own.secret)));
        }
        let documents = spec_documents(host, source, options, &self.tokens).await?;
        let naming =
            Options { names: settings.names.clone(), prefix: settings.prefix.clone(), ..self.no_options() };
        ToolList::with_hidden(documents, Settings::new(naming)?)
    }

    /// A catalog of one provider, with the endpoints that this one has, ignores, or would be offered.
    fn incoming(&self, name: &str, source: &Source, all: &ToolList) -> Result<Contents> {
        let Provider { settings, ignored, .. } = &self.contents.providers[name];
        let wanted = all.select(&settings.filters)?;
        let held: Vec<_> = self.contents.tools.iter().filter(|tool| tool.is_imported_by(name)).collect();
        let known: Vec<String> =
            held.iter().map(|tool| tool.endpoint()).chain(ignored.iter().cloned()).collect();
        let offered: Vec<String> = all.tools().iter().map(|tool| tool.operation.to_string()).collect();
        let api = all.distinct_apis().next().ok_or_else(|| Error::option("The source is not one spec"))?;
        let mut ids: HashSet<String> = self.contents.ids_in_use().map(str::to_owned).collect();
        let (mut tools, mut operations, mut now_ignored) = (Vec::new(), Vec::new(), ignored.clone());
        for ((tool, found), endpoint) in
            all.tools().iter().zip(matching::pair(&known, &offered)).zip(&offered)
        {
            let id = match found.and_then(|at| held.get(at)) {
                Some(record) => record.id.clone(),
                None if found.is_none() && wanted.find(tool.name()).is_none() => continue,
                None => new_id(Some(name), tool.name(), |id| ids.contains(id)),
            };
            if let Some(at) = found.and_then(|at| at.checked_sub(held.len())) {
                now_ignored[at].clone_from(endpoint);
            }
            ids.insert(id.clone());
            operations.push((tool.operation_under(settings.filters.operations.as_ref()), &tool.source));
            tools.push(ToolRecord {
                id,
                provider: Some(name.to_owned()),
                method: tool.method().to_owned(),
                path: tool.path().to_owned(),
                name: tool.name().to_owned(),
                ..ToolRecord::default()
            });
        }
        let operations: Vec<_> = operations.iter().map(|(own, source)| (own, *source)).collect();
        let (written, shared) = api.spec.write(&operations, Answers::Kept);
        for (record, operation) in tools.iter_mut().zip(written) {
            record.spec = Fragment(operation);
        }
        naming::keep_numbers(&self.contents, &mut tools);
        let own_url =
            api.url().filter(|url| address::is_http(url)).map(|url| address::display(url).as_str().into());
        let zone = api.spec.documents().zone().name().map(Into::into);
        let shared = shared.with(OWN_URL, own_url).with(OWN_ZONE, zone);
        let spec = Fragment(shared.with(REMOTE_OVERLAYS, write_remote(api.spec.documents())));
        let mut provider =
            Provider { settings: settings.clone(), ignored: now_ignored, spec, ..Provider::default() };
        provider.settings.source = self.stored_source(source, api.url()).or(provider.settings.source);
        let mut credentials = self.contents.credentials.clone();
        credentials.retain(|own, _| CredentialChoice::name(&settings.credential) == Some(own));
        Ok(Contents {
            credentials,
            providers: [(name.to_owned(), provider)].into(),
            tools,
            ..Contents::default()
        })
    }

    /// A URL as it was given, since a redirect may lead to one version only. A file relative to the catalog's own.
    fn stored_source(&self, source: &Source, read_from: Option<&Url>) -> Option<String> {
        let Source::Address(written, _) = source else { return None };
        if let Some(url) = Url::parse(written.trim()).ok().filter(address::is_http) {
            return Some(without_secrets(&url).into());
        }
        Some(self.relative_url(read_from?))
    }
}

/// The flaws that cost a tool or an argument, which would otherwise look like changes to the API.
fn notes(tools: &ToolList) -> Vec<String> {
    use DiagnosticCode::{BrokenReference, SkippedOperation, SkippedParameter, UnfetchedReference};
    let noted = tools.distinct_apis().flat_map(|api| api.spec.documents().diagnostics());
    let costly = noted.filter(|note| {
        matches!(note.code, BrokenReference | UnfetchedReference | SkippedOperation | SkippedParameter)
    });
    let said = |note: crate::Diagnostic| match note.location {
        Some(place) => format!("{} (line {})", note.message, place.line),
        None => note.message,
    };
    costly.take(LISTED_NOTES).map(said).collect()
}
