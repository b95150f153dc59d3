//! One document over HTTP, with the credentials that are meant for its origin.

use std::sync::Arc;

use url::Url;

use super::{Fetched, Loader};
use crate::Result;
use crate::address::same_origin;
use crate::auth::{Authorization, Credentials, Endpoint, GivenBy, add_named_secret, add_query_secrets};
use crate::machine::{Failure, Host, Response};
use crate::model::Security;
use crate::options::Language;
use crate::redact::Secrets;
use crate::transport::{Arrival, Draft, Exchange, Unsigned, describe_failure, take_login};

const QUOTED_CHARS: usize = 200;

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

/// What a request for a document shows of who asks, beside static keys.
#[derive(Clone, Copy)]
struct Proof {
    token: bool,
    certificate: bool,
}

impl Loader<'_> {
    /// The error is the reason that there is no document.
    pub(super) async fn download(
        &self,
        host: &Host,
        url: &Url,
        within: Option<&Url>,
        limit: usize,
    ) -> Result<Fetched, String> {
        let (credentials, language) = (self.credentials_for(url), self.settings.options.language);
        let mut secrets = credentials.secrets.clone();
        add_query_secrets(&mut secrets, url);
        // A spec that anyone may read needs no token, and may be what says where tokens come from.
        let mut proof = Proof {
            token: credentials.has_asked_for_token(),
            certificate: self.settings.transport.origins.is_base(url),
        };
        let mut sent = self.send(host, url, within, limit, proof, &mut secrets).await;
        if self.may_be_the_api() && sent.as_ref().is_ok_and(may_want_certificate) {
            proof.certificate = true;
            sent = self.send(host, url, within, limit, proof, &mut secrets).await;
        }
        if !proof.token && credentials.takes_token() && sent.as_ref().is_ok_and(asks_to_sign_in) {
            proof.token = true;
            sent = self.send(host, url, within, limit, proof, &mut secrets).await;
        }
        let describe =
            |response: &Response| describe_failure(response, &secrets, QUOTED_CHARS, host.now(), language);
        let Arrival { response, url: own_url, zone, .. } = match sent {
            Ok(arrival) => arrival,
            Err(Unsigned { lacking, response }) => {
                return Err(format!("no {lacking} could be had for it. {}", describe(&response)));
            }
        };
        if response.is_success() && response.failure.is_none() {
            return Ok(Fetched { body: response.body, url: own_url, zone });
        } else if self.is_for_others {
            return Err(without_content(&response));
        }
        let mut reason = describe(&response);
        if matches!(response.status, Some(401 | 403)) && !self.settings.transport.origins.is_base(url) {
            let option = language.option("base_url");
            reason +=
                &format!(" The credential is used for the spec only if it is on the origin of `{option}`.");
        }
        Err(reason)
    }

    /// With no `base_url`, the API's origin is unknown until the spec has been read, which may take the certificate.
    fn may_be_the_api(&self) -> bool {
        let transport = &self.settings.transport;
        transport.client_cert.is_some() && transport.origins.base_url.is_none() && !self.is_off_source
    }

    fn credentials_for(&self, url: &Url) -> Arc<Credentials> {
        let login = self.login.filter(|login| same_origin(&login.of, url)).map(|login| &login.credentials);
        let own = self.settings.transport.origins.is_base(url).then_some(&self.settings.credentials);
        login.or(own).cloned().unwrap_or_default()
    }

    async fn send(
        &self,
        host: &Host,
        url: &Url,
        within: Option<&Url>,
        limit: usize,
        proof: Proof,
        secrets: &mut Secrets,
    ) -> Result<Arrival, Unsigned> {
        let (settings, public_only) = (self.settings, self.public_only);
        let transport = &settings.transport;
        let base_url = transport.origins.base_url.as_ref().filter(|base_url| same_origin(base_url, url));
        let (headers, secret_headers) =
            base_url.map(|_| crate::request::fixed_headers(&settings.options.headers)).unwrap_or_default();
        for header in &secret_headers {
            add_named_secret(secrets, &header.name, &header.secret);
        }
        let server = base_url.unwrap_or(url);
        let endpoint = Endpoint {
            security: &Security::default(),
            schemes: &[],
            server,
            api_server: server,
            spec_server: None,
            is_public_only: public_only,
            transport,
            tokens: self.tokens.filter(|_| proof.token),
        };
        let authorization =
            Authorization::new(Arc::default(), self.credentials_for(url), None, secret_headers, &endpoint);
        let verification = &if self.is_off_source {
            transport.verification_of(url)
        } else {
            transport.verification_of_source(url)
        };
        let exchange = Exchange {
            host,
            transport,
            origin: url,
            verification,
            offers_certificate: proof.certificate,
            is_idempotent: true,
            public_only,
            limit,
            spool: None,
        };
        let may_visit = |to: &Url| {
            within.map_or(Ok(()), |_| self.may_read(to, within).map_err(|error| error.to_string()))
        };
        let draft = Draft { headers, ..Draft::get(url.clone()) };
        let mut signer = authorization.signer(host, endpoint, secrets);
        let arrival = exchange.fetch_within(draft.clone(), &mut signer, may_visit).await?;
        // A token from before this load may have been revoked since.
        if arrival.response.status == Some(401) && arrival.stayed_on_origin && signer.renew() {
            return exchange.fetch_within(draft, &mut signer, may_visit).await;
        }
        Ok(arrival)
    }
}

/// A refusal, or the way to another origin's page, as a proxy that signs people in answers.
fn asks_to_sign_in(arrival: &Arrival) -> bool {
    let is_page = || arrival.response.header("content-type").is_some_and(|media| media.contains("html"));
    if arrival.stayed_on_origin { matches!(arrival.response.status, Some(401 | 403)) } else { is_page() }
}

/// A server ends the handshake, or hangs up after it. nginx answers 400.
fn may_want_certificate(arrival: &Arrival) -> bool {
    let Response { status, failure, .. } = &arrival.response;
    let is_cut_off = matches!(failure, Some((Failure::Refused | Failure::Broken | Failure::Connect, _)));
    arrival.stayed_on_origin && status.map_or(is_cut_off, |status| matches!(status, 400 | 401 | 403))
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
