//! The grants of OAuth 2, and their names.

use serde::{Deserialize, Serialize};

/// How OAuth 2 gets its tokens.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(from = "String", into = "String")]
pub enum Grant {
    /// As the client itself.
    ClientCredentials,
    /// With a user's name and password.
    Password,
    /// With a refresh token.
    RefreshToken,
    /// A user signs in with a browser, which comes back with a code.
    AuthorizationCode,
    /// A user signs in on another device (RFC 8628).
    DeviceCode,
    /// For another token (RFC 8693).
    TokenExchange,
    /// With a JWT that a private key has signed (RFC 7523).
    JwtBearer,
    /// A vendor's own, such as Zoom's `account_credentials`.
    Other(String),
}

impl Grant {
    pub(crate) const STANDARD: &[Self] = &[
        Self::ClientCredentials,
        Self::Password,
        Self::RefreshToken,
        Self::AuthorizationCode,
        Self::DeviceCode,
        Self::TokenExchange,
        Self::JwtBearer,
    ];

    /// What a credential calls it.
    pub(crate) fn name(&self) -> &str {
        match self {
            Self::ClientCredentials => "client_credentials",
            Self::Password => "password",
            Self::RefreshToken => "refresh_token",
            Self::AuthorizationCode => "authorization_code",
            Self::DeviceCode => "device_code",
            Self::TokenExchange => "token_exchange",
            Self::JwtBearer => "jwt_bearer",
            Self::Other(name) => name,
        }
    }

    /// What a token request calls it.
    pub(crate) fn grant_type(&self) -> &str {
        match self {
            Self::DeviceCode => "urn:ietf:params:oauth:grant-type:device_code",
            Self::TokenExchange => "urn:ietf:params:oauth:grant-type:token-exchange",
            Self::JwtBearer => "urn:ietf:params:oauth:grant-type:jwt-bearer",
            _ => self.name(),
        }
    }

    /// Only a person can get its first token.
    pub(crate) fn needs_sign_in(&self) -> bool {
        matches!(self, Self::AuthorizationCode | Self::DeviceCode)
    }

    /// Once its refresh token is lost, a program has no way to another.
    pub(crate) fn lives_on_refresh_token(&self) -> bool {
        self.needs_sign_in() || *self == Self::RefreshToken
    }
}

impl From<String> for Grant {
    fn from(name: String) -> Self {
        let standard = Self::STANDARD.iter().find(|grant| grant.name() == name || grant.grant_type() == name);
        standard.cloned().unwrap_or(Self::Other(name))
    }
}

impl From<Grant> for String {
    fn from(grant: Grant) -> Self {
        grant.name().to_owned()
    }
}

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for Grant {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Grant".into()
    }

    fn json_schema(_: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let named = |grant: &Self| serde_json::json!({ "const": grant.name() });
        schemars::json_schema!({
            "description": "How OAuth 2 gets its tokens: a standard grant, or a vendor's own.",
            "anyOf": [{ "oneOf": Self::STANDARD.iter().map(named).collect::<Vec<_>>() }, { "type": "string" }],
        })
    }
}
