//! One request, through its retries and redirects, to its last response.

use url::Url;

use super::{
    Attachment, Draft, Signer, TraceContext, Transport, Unsigned, client_cert, log, redirect, retry, upload,
};
use crate::address::{Zone, same_origin};
use crate::limits;
use crate::machine::{Failure, Host, Outgoing, Response, Spool, Step, Verification};
use crate::redact::Secrets;

const USER_AGENT: &str = concat!("toolspan/", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Copy)]
pub(crate) struct Exchange<'a> {
    pub host: &'a Host,
    pub transport: &'a Transport,
    /// The origin that the credentials are for.
    pub origin: &'a Url,
    /// How the certificate of that origin is checked.
    pub verification: &'a Verification,
    /// That origin is offered the client certificate, if there is one.
    pub offers_certificate: bool,
    pub is_idempotent: bool,
    /// The request may not reach a private address.
    pub public_only: bool,
    pub limit: usize,
    pub spool: Option<&'a Spool>,
}

pub(crate) struct Arrival {
    pub response: Response,
    /// Where the response came from.
    pub url: Url,
    pub zone: Zone,
    /// No request has left the API's origin, so the last one still had the credentials.
    pub stayed_on_origin: bool,
    /// The server may have acted on a request before the last: a lost attempt, or one that it redirected.
    pub may_have_run_before: bool,
    /// The redirect that made a GET of another method: its status, and where it led.
    pub became_get: Option<(u16, Url)>,
}

/// What came of the attempts at one request.
struct Attempts {
    last: Response,
    /// One before the last may have run.
    is_one_lost: bool,
}

/// Whom a request goes to, and so what goes with it.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Recipient {
    /// It gets the credentials, and the headers and auth of the caller's own client.
    Api,
    /// It gets the credentials that are meant for it.
    Issuer,
    /// It gets neither.
    Stranger,
}

impl Exchange<'_> {
    pub async fn fetch(self, draft: Draft, signer: &mut dyn Signer) -> Result<Arrival, Unsigned> {
        self.fetch_within(draft, signer, |_| Ok(())).await
    }

    /// `may_visit` can refuse a redirect that would otherwise be followed, with its reason. An error means that
    /// nothing was sent.
    pub async fn fetch_within(
        mut self,
        mut draft: Draft,
        signer: &mut dyn Signer,
        may_visit: impl Fn(&Url) -> Result<(), String>,
    ) -> Result<Arrival, Unsigned> {
        let (mut recipient, mut may_have_run_before, mut hops) = (Recipient::Api, false, 0);
        let mut became_get = None;
        loop {
            if !same_origin(&draft.url, self.origin) {
                recipient = Recipient::Stranger;
                redirect::strip_secrets(&mut draft, signer.secrets());
            } else if recipient == Recipient::Api {
                signer.respell(&mut draft.url);
            }
            let Attempts { last: mut response, is_one_lost } =
                match self.send(&draft, recipient, signer).await {
                    Ok(attempts) => attempts,
                    Err(unsigned) if hops == 0 => return Err(unsigned),
                    Err(Unsigned { lacking, .. }) => {
                        let reason = format!("a redirect was not followed: no {lacking} could be had");
                        Attempts { last: Response::failed(Failure::Refused, reason), is_one_lost: false }
                    }
                };
            may_have_run_before |= is_one_lost || redirect::may_have_run(&response);
            let zone = if self.public_only { Zone::Outside } else { Zone::of(&draft.url, response.peer) };
            let next = redirect::next(&response, &draft, hops, self.transport);
            match next.and_then(|url| url.iter().try_for_each(&may_visit).and(Ok(url))) {
                Ok(Some(url)) => {
                    if redirect::change_method(&mut draft, response.status) {
                        self.is_idempotent = true;
                        became_get = response.status.map(|status| (status, url.clone()));
                    }
                    self.public_only = self.transport.origins.is_public_only(&draft.url, zone, &url);
                    (draft.url, hops) = (url, hops + 1);
                    continue;
                }
                Ok(None) => {}
                Err(reason) => {
                    response.status.take_if(|status| *status == redirect::HIDDEN);
                    response.failure =
                        Some((Failure::Refused, format!("a redirect was not followed: {reason}")));
                }
            }
            let stayed_on_origin = recipient == Recipient::Api;
            return Ok(Arrival {
                response,
                url: draft.url,
                zone,
                stayed_on_origin,
                may_have_run_before,
                became_get,
            });
        }
    }

    /// Sends a request for a credential, such as a token request. No redirect is followed, since secrets may be
    /// in its body.
    pub async fn ask_issuer(self, draft: &Draft, attachments: &[Attachment], secrets: &Secrets) -> Response {
        let mut signer = super::signer::FixedSigner { attachments, secrets };
        match self.send(draft, Recipient::Issuer, &mut signer).await {
            Ok(attempts) => attempts.last,
            Err(unsigned) => *unsigned.response,
        }
    }

    /// Sends `draft` until it is answered, or may not be sent again.
    async fn send(
        self,
        draft: &Draft,
        recipient: Recipient,
        signer: &mut dyn Signer,
    ) -> Result<Attempts, Unsigned> {
        let (mut earlier, mut attempt): (Option<Attempts>, _) = (None, 1);
        loop {
            let signed =
                if recipient == Recipient::Stranger { Ok(Vec::new()) } else { signer.sign(draft).await };
            let attachments = match signed {
                Ok(attachments) => attachments,
                // Once something has been sent, what came of it is what the caller needs to know.
                Err(unsigned) => return earlier.ok_or(unsigned),
            };
            let last = self.send_once(draft, recipient, &attachments, signer.secrets(), attempt).await;
            let is_one_lost =
                earlier.is_some_and(|earlier| earlier.is_one_lost || retry::may_have_run(&earlier.last));
            let delay = retry::delay(&last, attempt, self.is_idempotent, self.host.now());
            let attempts = Attempts { last, is_one_lost };
            let Some(seconds) = delay.filter(|_| attempt <= self.transport.retries) else {
                return Ok(attempts);
            };
            self.host.sleep(seconds).await;
            if self.host.is_cancelled() {
                return Ok(attempts);
            }
            (earlier, attempt) = (Some(attempts), attempt + 1);
        }
    }

    async fn send_once(
        self,
        draft: &Draft,
        recipient: Recipient,
        attachments: &[Attachment],
        secrets: &Secrets,
        attempt: u32,
    ) -> Response {
        let Self { host, transport, limit, public_only, .. } = self;
        let (mut request, started) = (draft.reveal(attachments), host.now());
        if let Some(trace) = host.extension::<TraceContext>().filter(|_| recipient == Recipient::Api) {
            trace.add_to(&mut request);
        }
        let is_on_origin = same_origin(&draft.url, self.origin);
        let is_entitled = self.offers_certificate && recipient != Recipient::Stranger;
        let certificate = transport.client_cert.as_ref().filter(|_| is_entitled);
        let outgoing = Outgoing {
            masked: secrets.scrubbed(&request.url),
            request,
            upload: None,
            timeout: transport.timeout,
            stride: limits::TRANSFER_STRIDE,
            limit,
            spool: self.spool.cloned(),
            is_api_origin: recipient == Recipient::Api,
            public_only,
            verification: if is_on_origin {
                self.verification.clone()
            } else {
                transport.verification_of(&draft.url)
            },
            client_cert: certificate.cloned(),
            user_agent: USER_AGENT,
        };
        let mut response = match &draft.files {
            Some(body) => upload::send(host, outgoing, body).await,
            None => host.send(outgoing).await,
        };
        client_cert::explain_refusal(&mut response, certificate.is_some(), transport);
        if host.wants_log() {
            let entry = log::entry(host, draft, attachments, secrets, &response, started, attempt);
            host.ask(Step::Log(entry)).await;
        }
        response
    }
}
