//! The pages at which a sign-in ends. They have no script, form or link.

use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};

use crate::html::{STYLE, escaped};
use crate::store::StoreError;

const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";
const ASK_AGAIN: &str = "Ask your agent to try again, and it will give you a new link.";

pub(super) enum Page {
    /// To this API.
    SignedIn(String),
    Expired,
    WrongUser,
    UnknownBrowser,
    /// The user or an authorization server has said no, for this reason.
    Refused(String),
    Failed(String),
}

impl From<StoreError> for Page {
    fn from(error: StoreError) -> Self {
        Self::Failed(error.to_string())
    }
}

impl IntoResponse for Page {
    fn into_response(self) -> Response {
        let sentence = |reason: &str| format!("{}.", reason.trim_end_matches('.'));
        let (status, title, text) = match self {
            Self::SignedIn(api) => {
                (StatusCode::OK, "Signed in", format!("Your agent now acts as you at {api}. You can close this tab."))
            }
            Self::Expired => {
                (StatusCode::NOT_FOUND, "This link no longer works", format!("It was used, or has expired. {ASK_AGAIN}"))
            }
            Self::WrongUser => (
                StatusCode::FORBIDDEN,
                "This link is for another user",
                "Nothing was connected. If someone sent it to you, do not use it. If it is your own, this browser is \
                 signed in to another account than your agent is: sign out, and open the link again."
                    .to_owned(),
            ),
            Self::UnknownBrowser => (
                StatusCode::FORBIDDEN,
                "This sign-in cannot go on here",
                format!("It has ended, or it began in another browser, or cookies are blocked. {ASK_AGAIN}"),
            ),
            Self::Refused(reason) => {
                (StatusCode::FORBIDDEN, "You are not signed in", format!("{} {ASK_AGAIN}", sentence(&reason)))
            }
            Self::Failed(reason) => (
                StatusCode::SERVICE_UNAVAILABLE,
                "The sign-in has failed",
                format!("{} Open the link again later, or tell whoever runs this server.", sentence(&reason)),
            ),
        };
        let text = escaped(&text);
        let document = format!(
            r#"<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title} · toolspan</title>
<style>{STYLE}</style>
<header>toolspan</header>
<main><h1>{title}</h1><p>{text}</p></main>
</html>"#
        );
        let headers =
            [(header::CONTENT_SECURITY_POLICY, POLICY), (header::X_CONTENT_TYPE_OPTIONS, "nosniff")];
        (status, headers, Html(document)).into_response()
    }
}
