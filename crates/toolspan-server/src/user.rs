//! A person, or a service, for whom the issuer vouches.

use serde_json::Value;

/// It has no `Debug`, since it holds their token.
pub(crate) struct User {
    subject: String,
    id: String,
    claims: Value,
    expires: u64,
    token: String,
}

impl User {
    /// From a token that has been validated. None unless it names a subject, and says when it ends.
    pub fn new(issuer: &str, claims: Value, token: &str) -> Option<Self> {
        let subject = claims["sub"].as_str().filter(|subject| !subject.is_empty())?.to_owned();
        let expires = claims["exp"].as_f64()? as u64;
        // An issuer's URL has no fragment, so no two users have the same id.
        let id = format!("{issuer}#{subject}");
        Some(Self { subject, id, claims, expires, token: token.to_owned() })
    }

    pub fn subject(&self) -> &str {
        &self.subject
    }

    /// The key of all that belongs to them. It is the same in each of their tokens.
    pub fn id(&self) -> &str {
        &self.id
    }

    pub fn claims(&self) -> &Value {
        &self.claims
    }

    /// When their token ends, in seconds since 1970.
    pub fn expires(&self) -> u64 {
        self.expires
    }

    /// Their token, which may go back to the issuer in exchange for another, and nowhere else.
    pub fn token_for_exchange(&self) -> &str {
        &self.token
    }
}
