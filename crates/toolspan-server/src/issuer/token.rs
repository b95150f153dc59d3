//! Validates one JWT, as RFC 9068 asks of a resource server.

use jsonwebtoken::errors::ErrorKind;
use jsonwebtoken::{Header, Validation};
use serde_json::Value;

use super::Rejection::{self, Invalid};
use super::keys::{Keys, is_asymmetric};
use crate::user::User;

pub(super) const EXPIRED: Rejection = Invalid("The token has expired");
const NOT_SIGNED: Rejection = Invalid("The token is not signed by a key of the issuer");
const TOKEN_BYTES: usize = 32 << 10;
/// How far the issuer's clock may be ahead. Expiry has no such margin, since a client can renew its token.
const CLOCK_SKEW_SECONDS: u64 = 60;

/// One that is not yet validated.
pub(super) struct Token<'a> {
    text: &'a str,
    header: Header,
}

pub(super) struct Expected<'a> {
    pub issuer: &'a str,
    pub audiences: &'a [String],
    pub now: u64,
}

impl<'a> Token<'a> {
    /// Refuses what no key could make good, so that it causes no request to the issuer.
    pub fn read(text: &'a str) -> Result<Self, Rejection> {
        if text.len() > TOKEN_BYTES {
            return Err(Invalid("The token is larger than the limit of 32 KiB"));
        }
        let header = jsonwebtoken::decode_header(text).ok().filter(is_asymmetric);
        let header =
            header.ok_or(Invalid("The token is not a JWT signed with RSA, P-256, P-384 or Ed25519"))?;
        // Most issuers still write `JWT`, or nothing, where RFC 9068 has `at+jwt`.
        let kind = header.typ.as_deref().unwrap_or("jwt").to_ascii_lowercase();
        if !matches!(kind.trim_start_matches("application/"), "jwt" | "at+jwt") {
            return Err(Invalid("The token is not an access token"));
        }
        Ok(Self { text, header })
    }

    /// A token that names no key may be of a new one, which only its signature can tell.
    pub fn has_key_in(&self, keys: &Keys) -> bool {
        let mut validation = self.validation();
        validation.validate_aud = false;
        let has_signed = |key| jsonwebtoken::decode::<Value>(self.text, key, &validation).is_ok();
        keys.fitting(&self.header).any(|key| self.header.kid.is_some() || has_signed(key))
    }

    pub fn validate(&self, keys: &Keys, expected: &Expected) -> Result<User, Rejection> {
        let claims = self.claims(keys, expected.audiences)?;
        if claims["iss"] != expected.issuer {
            return Err(Invalid("The token is from another issuer"));
        }
        let has_begun = |start: f64| start <= (expected.now + CLOCK_SKEW_SECONDS) as f64;
        if claims.get("nbf").is_some_and(|start| !start.as_f64().is_some_and(has_begun)) {
            return Err(Invalid("The token is not valid yet"));
        }
        // It is good only with a proof of its holder's key, which we do not check.
        if claims.get("cnf").is_some() {
            return Err(Invalid("The token is bound to a key, and this server takes only bearer tokens"));
        }
        let user =
            User::new(expected.issuer, claims, self.text).ok_or(Invalid("The token lacks sub or exp"))?;
        if expected.now < user.expires() { Ok(user) } else { Err(EXPIRED) }
    }

    /// Its claims, if one of the keys has signed them for one of the audiences.
    fn claims(&self, keys: &Keys, audiences: &[String]) -> Result<Value, Rejection> {
        let mut validation = self.validation();
        validation.set_audience(audiences);
        validation.set_required_spec_claims(&["aud"]);
        for key in keys.fitting(&self.header) {
            match jsonwebtoken::decode(self.text, key, &validation).map_err(|error| error.into_kind()) {
                Ok(token) => return Ok(token.claims),
                Err(ErrorKind::InvalidAudience | ErrorKind::MissingRequiredClaim(_)) => {
                    return Err(Invalid("The token is for another audience"));
                }
                Err(_) => {}
            }
        }
        Err(NOT_SIGNED)
    }

    /// Times are left to us: beside serde_json's `arbitrary_precision`, the library cannot read one with a fraction.
    fn validation(&self) -> Validation {
        let mut validation = Validation::new(self.header.alg);
        validation.validate_exp = false;
        validation.required_spec_claims.clear();
        validation
    }
}
