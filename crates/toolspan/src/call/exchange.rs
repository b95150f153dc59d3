//! One request, through its retries and redirects, to its last response.

use url::Url;

use super::{Failure, Host, Outgoing, Reply, Response, Step, redirect, retry};
use crate::request::{Attachment, Draft, Secrets};
use crate::tool::Settings;

#[derive(Clone, Copy)]
pub(crate) struct Exchange<'a> {
    pub host: &'a Host,
    pub settings: &'a Settings,
    /// The origin that the attachments are for.
    pub home: &'a Url,
    pub attachments: &'a [Attachment],
    pub secrets: &'a Secrets,
    pub is_idempotent: bool,
    pub limit: usize,
}

pub(crate) struct Arrival {
    pub response: Response,
    /// Where the response came from.
    pub url: Url,
    /// Whether the last request still had the credentials.
    pub is_home: bool,
    /// The server may have acted on a request before the last: a lost attempt, or one that it redirected.
    pub may_have_run_before: bool,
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
        loop {
            is_home &= redirect::keep_secrets_home(&mut draft, self.home, self.secrets);
            self.attachments = if is_home { self.attachments } else { &[] };
            let (mut response, lost_an_attempt) = self.send(&draft, is_home).await;
            may_have_run_before |= lost_an_attempt || redirect::may_have_run(&response);
            let next = redirect::next(&response, &draft.url, hops, self.settings);
            match next.and_then(|url| url.iter().try_for_each(&may_visit).and(Ok(url))) {
                Ok(Some(url)) => {
                    self.is_idempotent |= redirect::change_method(&mut draft, response.status);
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
            return Arrival { response, url: draft.url, is_home, may_have_run_before };
        }
    }

    /// Sends `draft` until it is answered, or may not be sent again. Redirects are not followed. The flag says
    /// that an attempt before the last may have run.
    pub async fn send(self, draft: &Draft, home: bool) -> (Response, bool) {
        let (mut attempt, mut lost_an_attempt) = (1, false);
        loop {
            let response = self.send_once(draft, home, attempt).await;
            let delay = retry::delay(&response, attempt, self.is_idempotent, self.host.now());
            let Some(seconds) = delay.filter(|_| attempt <= self.settings.retries()) else {
                return (response, lost_an_attempt);
            };
            lost_an_attempt |= retry::may_have_run(&response);
            attempt += 1;
            self.host.ask(Step::Sleep(seconds)).await;
        }
    }

    async fn send_once(self, draft: &Draft, home: bool, attempt: u32) -> Response {
        let Self { host, settings, attachments, secrets, limit, .. } = self;
        let (request, started) = (draft.reveal(attachments), host.now());
        let masked = secrets.scrubbed(&request.url);
        let outgoing = Outgoing { request, masked, timeout: settings.timeout(), limit, home };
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
