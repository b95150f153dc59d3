//! One request, through its retries and redirects, to its last response.

use url::Url;

use super::{Failure, Host, Outgoing, Reply, Response, Step, log, redirect, retry};
use crate::limits;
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
    /// A redirect answered the first request, so the server has seen it, and may have acted on it.
    pub was_redirected: bool,
}

impl Exchange<'_> {
    pub async fn fetch(self, mut draft: Draft) -> Arrival {
        let (mut is_home, mut is_idempotent) = (true, self.is_idempotent);
        for hop in 0.. {
            is_home &= redirect::keep_secrets_home(&mut draft, self.home, self.secrets);
            let attachments = if is_home { self.attachments } else { &[] };
            let mut response = Self { attachments, is_idempotent, ..self }.send(&draft, is_home).await;
            let next = redirect::location(&response).map(|location| match hop < limits::REDIRECTS {
                true => redirect::destination(&draft.url, location, self.settings),
                false => Err(format!("there were more than {} in a row", limits::REDIRECTS)),
            });
            let was_redirected = hop > 0 || next.is_some();
            match next {
                Some(Ok(url)) => {
                    let method = draft.method.clone();
                    redirect::change_method(&mut draft, response.status);
                    (draft.url, is_idempotent) = (url, is_idempotent || draft.method != method);
                    continue;
                }
                Some(Err(reason)) => {
                    response.failure =
                        Some((Failure::Refused, format!("a redirect was not followed: {reason}")))
                }
                None if response.status == Some(0) => {
                    let reason = "the server answered with a redirect, whose address a browser hides; following it blindly could leak a credential";
                    response = Response::failed(Failure::Broken, reason);
                }
                None => {}
            }
            return Arrival { response, url: draft.url, is_home, was_redirected };
        }
        unreachable!("the loop returns by the limit of redirects")
    }

    /// Sends `draft` until it is answered, or may not be sent again. Redirects are not followed.
    pub async fn send(self, draft: &Draft, home: bool) -> Response {
        let Self { host, settings, attachments, secrets, limit, .. } = self;
        let mut attempt = 0;
        loop {
            attempt += 1;
            let (request, masked, started) =
                (draft.reveal(attachments), draft.mask(attachments, secrets), host.now());
            let size = request.body.as_ref().map_or(0, |body| body.len());
            let outgoing =
                Outgoing { request, masked: masked.url.clone(), timeout: settings.timeout(), limit, home };
            let response = match host.ask(Step::Send(outgoing)).await {
                Reply::Response(response) => response,
                _ => Response::failed(Failure::Broken, "the host gave no response"),
            };
            if host.wants_log() {
                host.ask(Step::Log(log::entry(
                    masked,
                    size,
                    &response,
                    host.now() - started,
                    attempt,
                    secrets,
                )))
                .await;
            }
            match retry::delay(&response, attempt, self.is_idempotent, host.now())
                .filter(|_| attempt <= settings.retries())
            {
                Some(seconds) => host.ask(Step::Sleep(seconds)).await,
                None => return response,
            };
        }
    }
}
