//! What an authorization server answers to a form, in the standard's words or in its own.

use url::form_urlencoded;

use super::session::AccessToken;
use crate::excerpt;
use crate::json::{self, Node, Text};
use crate::machine::{Failure, Response};
use crate::redact::Secrets;

pub(super) const RESPONSE_BYTES: usize = 1 << 20;
const ERROR_CHARS: usize = 400;

pub(super) struct Answer {
    pub response: Response,
    fields: Node,
}

impl Answer {
    pub fn read(response: Response) -> Self {
        // JSON that parses has arrived whole, even if the connection broke after it. A form may not have.
        let fields = match json::parse(&String::from_utf8_lossy(&response.body).as_ref().into()) {
            Ok(fields) => fields,
            Err(_) if response.failure.is_some() => Node::Null,
            Err(_) => form_urlencoded::parse(response.body.trim_ascii())
                .map(|(name, value)| (Text::from(&*name), Node::from(&*value)))
                .collect(),
        };
        Self { response, fields }
    }

    /// None for a field that is empty. Slack puts a user's token under `authed_user`, and a bot's at the top.
    pub fn field(&self, name: &str) -> Option<String> {
        let of_user = self.fields.get("authed_user").filter(|_| self.fields.get("access_token").is_none());
        let value = self.fields.get(name).or_else(|| of_user?.get(name))?;
        let text = value.as_str().or(value.as_number())?;
        (!text.is_empty()).then(|| text.to_owned())
    }

    /// Its code and its description, which Zoom calls `reason`, fit to be shown.
    pub fn error(&self, secrets: &Secrets) -> Option<String> {
        let words = self.field("error_description").or_else(|| self.field("reason"));
        let description = words.map(|words| format!(": {words}")).unwrap_or_default();
        Some(excerpt::clip(secrets.scrubbed(self.field("error")? + &description), ERROR_CHARS))
    }

    /// The server has understood, and says no. GitHub and Slack say so with status 200.
    pub fn is_refusal(&self) -> bool {
        match self.response.status {
            Some(200) => self.field("error").is_some() && self.field("access_token").is_none(),
            status => matches!(status, Some(400 | 401 | 403 | 422)),
        }
    }

    /// The refusal is about who asks, and not about what is asked for.
    pub fn blames_client(&self) -> bool {
        let body = String::from_utf8_lossy(&self.response.body).to_ascii_lowercase();
        let names_client = body.contains("client") || body.contains("invalid_request");
        self.is_refusal()
            && !body.contains("invalid_grant")
            && (names_client || self.response.status == Some(401))
    }

    /// The standard has a word for it that has nothing to do with the client's secret.
    pub fn blames_grant(&self) -> bool {
        const CODES: [&str; 8] = [
            "invalid_grant",
            "invalid_scope",
            "invalid_target",
            "unsupported_grant_type",
            "authorization_pending",
            "slow_down",
            "access_denied",
            "expired_token",
        ];
        self.field("error").is_some_and(|code| CODES.contains(&code.as_str()))
    }

    /// It counts even beside an access token that is of no use, since the old one has been spent.
    pub fn refresh_token(&self) -> Option<String> {
        self.field("refresh_token").filter(|_| self.response.is_success())
    }

    /// The error is the response, fit to be shown.
    pub fn access_token(&self, asked_at: f64, secrets: &Secrets) -> Result<AccessToken, Response> {
        let is_usable =
            |token: &String| self.response.is_success() && http::HeaderValue::from_str(token).is_ok();
        let token = self.field("access_token").filter(is_usable);
        let token = token.ok_or_else(|| self.lacking("access_token", secrets))?;
        let life = self.field("expires_in").and_then(|seconds| seconds.parse().ok());
        Ok(AccessToken::new(token, asked_at, life.unwrap_or(f64::INFINITY)))
    }

    /// The response, fit to be shown as the reason that there is no `wanted` field.
    pub fn lacking(&self, wanted: &str, secrets: &Secrets) -> Response {
        let mut response = self.response.clone();
        if !response.is_success() {
            // The calls that wait are shown it too, and do not know the Basic login that was sent.
            response.body.truncate(RESPONSE_BYTES);
            response.body = secrets.scrubbed_bytes(&response.body).unwrap_or(response.body);
            return response;
        } else if response.failure.is_some() {
            // What arrived of a broken answer may be a token that we cannot know to scrub.
            return Response { body: Vec::new(), ..response };
        }
        let cause = self.error(secrets).map(|error| format!(" ({error})")).unwrap_or_default();
        Response::failed(Failure::Refused, format!("the answer holds no `{wanted}`{cause}"))
    }
}
