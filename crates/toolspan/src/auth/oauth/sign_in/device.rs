//! The device flow (RFC 8628): the user types a short code into a browser anywhere.

use serde::{Deserialize, Serialize};
use url::Url;

use super::pending::Pending;
use super::{SignInStep, SignedIn, refused};
use crate::auth::oauth::answer::Answer;
use crate::auth::oauth::token_request::Form;
use crate::machine::Failure;
use crate::options::Grant;
use crate::{Result, address};

const DEFAULT_INTERVAL_SECONDS: u64 = 5;
const SLOW_DOWN_SECONDS: u64 = 5;
const DEFAULT_LIFE_SECONDS: u64 = 15 * 60;
const LONGEST_LIFE_SECONDS: u64 = 60 * 60;
const LONGEST_BACKOFF_SECONDS: u64 = 60;

/// A sign-in on another device that has begun.
#[derive(Clone, Serialize)]
pub struct DeviceSignIn {
    /// The page on which the user types the code.
    pub url: String,
    /// The code, for the user to read.
    pub user_code: String,
    /// That page with the code filled in, if the server has one.
    pub complete_url: Option<String>,
    /// What the second step needs. It is a secret.
    pub pending: String,
    /// How many seconds the user has.
    pub expires_in: u64,
}

#[derive(Serialize, Deserialize)]
struct Poll {
    device_code: String,
    /// In seconds.
    interval: u64,
}

impl SignInStep<'_> {
    pub async fn begin_device(mut self) -> Result<DeviceSignIn> {
        let plan = self.plan().await?;
        let params = self.client().authorization_params.iter();
        // Zoom wants the client named here even beside Basic.
        let form = Form::default().with("client_id", self.client().client_id.as_deref());
        let form =
            params.fold(form.with_scopes(&plan.scopes), |form, (name, value)| form.with(name, Some(value)));
        let answer = self.authorizer.submit(&plan.start, &form, &mut None, &mut self.secrets).await;
        let needed = |name: &str, value: Option<String>| {
            let value = value.filter(|_| answer.response.is_success());
            value.ok_or_else(|| self.failure(&answer, &answer.lacking(name, &self.secrets)))
        };
        let page =
            |name: &str| Url::parse(&answer.field(name)?).ok().filter(address::is_http).map(String::from);
        let poll = Poll {
            device_code: needed("device_code", answer.field("device_code"))?,
            interval: seconds(&answer, "interval").unwrap_or(DEFAULT_INTERVAL_SECONDS),
        };
        let expires_in =
            seconds(&answer, "expires_in").unwrap_or(DEFAULT_LIFE_SECONDS).min(LONGEST_LIFE_SECONDS);
        Ok(DeviceSignIn {
            // The second is Google's name for it.
            url: needed("verification_uri", page("verification_uri").or_else(|| page("verification_url")))?,
            user_code: needed("user_code", answer.field("user_code"))?,
            complete_url: page("verification_uri_complete"),
            pending: self.suspend(poll, &plan.token_url, expires_in),
            expires_in,
        })
    }

    /// Asks until the user has decided, or the code has expired.
    pub async fn finish_device(mut self, pending: &str) -> Result<SignedIn> {
        let pending: Pending<Poll> = self.resume(pending)?;
        let token_url = self.token_url_of(&pending).await?;
        let Poll { device_code, interval } = &pending.details;
        self.secrets.add(device_code);
        let form =
            self.authorizer.with_params(Form::of(&Grant::DeviceCode).with("device_code", Some(device_code)));
        let (mut interval, mut client_auth) = ((*interval).clamp(1, LONGEST_LIFE_SECONDS), None);
        loop {
            let time_left = pending.expires_at as f64 - self.host().now();
            self.host().sleep(time_left.clamp(0.0, interval as f64)).await;
            self.check_in_time(&pending)?;
            let asked_at = self.host().now();
            let answer = self.authorizer.submit(&token_url, &form, &mut client_auth, &mut self.secrets).await;
            match answer.field("error").as_deref() {
                Some("authorization_pending") => {}
                Some("slow_down") => interval += SLOW_DOWN_SECONDS,
                Some("access_denied") => return Err(refused("The sign-in was denied (access_denied)")),
                _ if is_outage(&answer) => {
                    interval = interval.max((interval * 2).min(LONGEST_BACKOFF_SECONDS))
                }
                _ => return self.conclude(&answer, asked_at, &token_url, client_auth),
            }
        }
    }
}

fn seconds(answer: &Answer, name: &str) -> Option<u64> {
    answer.field(name)?.parse::<f64>().ok().map(|seconds| seconds.ceil() as u64)
}

fn is_outage(answer: &Answer) -> bool {
    match (answer.response.status, &answer.response.failure) {
        (Some(status), _) => status == 429 || status >= 500,
        (None, Some((failure, _))) => {
            matches!(failure, Failure::Connect | Failure::Timeout | Failure::Broken)
        }
        (None, None) => false,
    }
}
