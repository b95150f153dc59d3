//! One request, through its retries and redirects, to its last response.

use url::Url;

use super::{Attachment, Draft, Transport, redirect, retry};
use crate::address::Zone;
use crate::machine::{Failure, Host, Outgoing, Reply, Response, Step};
use crate::redact::Secrets;

const USER_AGENT: &str = concat!("toolspan/", env!("CARGO_PKG_VERSION"));

#[derive(Clone, Copy)]
pub(crate) struct Exchange<'a> {
    pub host: &'a Host,
    pub transport: &'a Transport,
    /// The origin that the attachments are for.
    pub home: &'a Url,
    pub attachments: &'a [Attachment],
    pub secrets: &'a Secrets,
    pub is_idempotent: bool,
    /// The request may not reach a private address.
    pub public_only: bool,
    pub limit: usize,
}

pub(crate) struct Arrival {
    pub response: Response,
    /// Where the response came from.
    pub url: Url,
    pub zone: Zone,
    /// Whether the last request still had the credentials.
    pub is_home: bool,
    /// The server may have acted on a request before the last: a lost attempt, or one that it redirected.
    pub may_have_run_before: bool,
    /// The redirect that made a GET of another method: its status, and where it led.
    pub became_get: Option<(u16, Url)>,
}

impl Exchange<'_> {
    pub async fn fetch(self, draft: Draft) -> Arrival {
        self.fetch_within(draft, |_| Ok(())).await
    }

    /// `may_visit` can refuse a redirect that would otherwise be followed, with its reason.
    pub async fn fetch_within(
        mut self,
        mut draft: Draft,
        may_visit: impl Fn(&Url) -> Result<(), String>,
    ) -> Arrival {
        let (mut is_home, mut may_have_run_before, mut hops) = (true, false, 0);
        let mut became_get = None;
        loop {
            is_home &= redirect::keep_secrets_home(&mut draft, self.home, self.secrets);
            self.attachments = if is_home { self.attachments } else { &[] };
            let (mut response, lost_an_attempt) = self.send(&draft, is_home).await;
            may_have_run_before |= lost_an_attempt || redirect::may_have_run(&response);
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
            return Arrival { response, url: draft.url, zone, is_home, may_have_run_before, became_get };
        }
    }

    /// Sends `draft` until it is answered, or may not be sent again. Redirects are not followed. The flag says
    /// that an attempt before the last may have run.
    pub async fn send(self, draft: &Draft, home: bool) -> (Response, bool) {
        let (mut attempt, mut lost_an_attempt) = (1, false);
        loop {
            let response = self.send_once(draft, home, attempt).await;
            let delay = retry::delay(&response, attempt, self.is_idempotent, self.host.now());
            let Some(seconds) = delay.filter(|_| attempt <= self.transport.retries) else {
                return (response, lost_an_attempt);
            };
            lost_an_attempt |= retry::may_have_run(&response);
            attempt += 1;
            self.host.ask(Step::Sleep(seconds)).await;
        }
    }

    async fn send_once(self, draft: &Draft, home: bool, attempt: u32) -> Response {
        let Self { host, transport, attachments, secrets, limit, public_only, .. } = self;
        let (request, started) = (draft.reveal(attachments), host.now());
        let masked = secrets.scrubbed(&request.url);
        let timeout = transport.timeout;
        let outgoing =
            Outgoing { request, masked, timeout, limit, home, public_only, user_agent: USER_AGENT };
        let response = match host.ask(Step::Send(outgoing)).await {
            Reply::Response(response) => response,
            _ => Response::failed(Failure::Broken, "the host gave no response"),
        };
        if host.wants_log() {
            host.ask(Step::Log(self.log_entry(draft, &response, host.now() - started, attempt))).await;
        }
        response
    }
}
