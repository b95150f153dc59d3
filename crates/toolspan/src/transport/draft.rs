//! A request before its secrets are put in, so that it can be shown, or sent elsewhere, without them.

use std::sync::Arc;

use percent_encoding::percent_decode_str;
use url::Url;

use super::headers;
use crate::address::encode;
use crate::machine::{FileBody, Request};
use crate::model::ArgumentLocation as In;
use crate::redact::{MASK, Secrets};

#[derive(Clone)]
pub(crate) struct Draft {
    pub method: String,
    pub url: Url,
    pub headers: Vec<(String, String)>,
    /// With `files`, this is only for show: it has each file's reference and size in place of its content.
    pub body: Option<Arc<[u8]>>,
    pub files: Option<Arc<FileBody>>,
}

/// A secret, and its place in a request.
#[derive(Clone)]
pub(crate) struct Attachment {
    pub location: In,
    pub name: String,
    /// What stands before the secret and may be shown, such as "Bearer ".
    pub label: String,
    pub secret: String,
}

impl Attachment {
    pub fn new(location: In, name: &str, secret: &str) -> Self {
        Self { location, name: name.to_owned(), label: String::new(), secret: secret.to_owned() }
    }

    /// Its secret is not known until the request is signed.
    pub fn is_pending(&self) -> bool {
        self.secret.is_empty()
    }

    pub fn authorization(scheme: &str, secret: &str) -> Self {
        Self { label: format!("{scheme} "), ..Self::new(In::Header, "authorization", secret) }
    }
}

impl Draft {
    pub fn get(url: Url) -> Self {
        Self { method: "GET".to_owned(), url, headers: Vec::new(), body: None, files: None }
    }

    /// Of the body, or empty.
    pub fn media_type(&self) -> &str {
        let header = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("content-type"));
        header.map_or("", |(_, value)| value)
    }

    pub fn reveal(&self, attachments: &[Attachment]) -> Request {
        self.with(attachments, |attachment| match attachment.location {
            In::Query => encode(&attachment.secret).into_owned(),
            _ => format!("{}{}", attachment.label, attachment.secret),
        })
    }

    pub fn mask(&self, attachments: &[Attachment], secrets: &Secrets) -> Request {
        // A server may also have written a secret into a redirect or a next link.
        let mut masked = self.with(attachments, |attachment| format!("{}{MASK}", attachment.label));
        secrets.scrub(&mut masked.url);
        for (_, value) in &mut masked.headers {
            secrets.scrub(value);
        }
        masked.body = masked.body.map(|body| secrets.scrubbed_bytes(&body).map_or(body, Arc::from));
        masked
    }

    /// An attachment replaces whatever else has its name, so that no argument can stand in for a credential.
    fn with(&self, attachments: &[Attachment], value: impl Fn(&Attachment) -> String) -> Request {
        let (mut url, mut headers) = (self.url.to_string(), self.headers.clone());
        for attachment in attachments {
            let name = attachment.name.as_str();
            match attachment.location {
                In::Query => {
                    let (start, query) = url.split_once('?').unwrap_or((&url, ""));
                    let is_other = |pair: &&str| {
                        percent_decode_str(pair.split('=').next().unwrap_or_default()).ne(name.bytes())
                    };
                    let others: String =
                        query.split_terminator('&').filter(is_other).flat_map(|pair| [pair, "&"]).collect();
                    url = format!("{start}?{others}{}={}", encode(name), value(attachment));
                }
                In::Cookie => headers::set_cookie(&mut headers, name, &value(attachment)),
                _ if name.eq_ignore_ascii_case("cookie") => {
                    headers::add_cookies(&mut headers, &value(attachment))
                }
                _ => headers::set(&mut headers, name, value(attachment)),
            }
        }
        let files = self.files.as_ref().map(|body| body.files()).unwrap_or_default();
        Request { method: self.method.clone(), url, headers, body: self.body.clone(), files }
    }
}
