//! Credentials, as a program gives them.

mod grant;

use std::collections::BTreeMap;
use std::fmt;

pub use grant::Grant;
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use super::{Language, read};

/// One [`Credential`], a list of them, or a mapping of them keyed by prefix or by security scheme.
#[derive(Clone, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Auth(pub Value);

impl Auth {
    /// The entry under one of an API's `keys` if there is one, and otherwise all of it.
    pub(crate) fn for_api<'a>(&self, mut keys: impl Iterator<Item = &'a str>) -> &Value {
        keys.find_map(|key| Self::keyed(&self.0)?.get(key)).unwrap_or(&self.0)
    }

    /// The entries of a mapping that is keyed by names, and so is not itself a credential.
    pub(crate) fn keyed(value: &Value) -> Option<&serde_json::Map<String, Value>> {
        let is_named =
            |(key, value): (&String, &Value)| key != "headers" && (value.is_object() || value.is_array());
        value.as_object().filter(|entries| !entries.is_empty() && entries.iter().all(is_named))
    }
}

/// Reads an `auth` for which null is a value, and not the same as leaving it out.
pub(crate) fn keeping_null<'de, D: Deserializer<'de>>(deserializer: D) -> Result<Option<Auth>, D::Error> {
    Auth::deserialize(deserializer).map(Some)
}

impl fmt::Debug for Auth {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Auth(***)")
    }
}

#[cfg(feature = "schemars")]
impl schemars::JsonSchema for Auth {
    fn schema_name() -> std::borrow::Cow<'static, str> {
        "Auth".into()
    }

    fn json_schema(generator: &mut schemars::SchemaGenerator) -> schemars::Schema {
        let (one, list) =
            (generator.subschema_for::<Credential>(), generator.subschema_for::<Vec<Credential>>());
        schemars::json_schema!({
            "description": "One credential, a list of them, or a mapping of them keyed by prefix or by security scheme.",
            "anyOf": [one, list, generator.subschema_for::<BTreeMap<String, Self>>()],
        })
    }
}

/// One credential. With no `type`, the operation's security scheme says where it goes.
#[derive(Clone, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(default)]
pub struct Credential {
    /// How it is sent, whatever the spec says.
    #[serde(rename = "type")]
    pub kind: Option<CredentialType>,
    /// A bearer token, or the access token of a sign-in that gave no refresh token.
    pub token: Option<String>,
    /// An API key.
    pub value: Option<String>,
    /// The header that takes the API key, or an OAuth 2 token in place of `Authorization`.
    pub header: Option<String>,
    /// The query parameter that takes the API key.
    pub param: Option<String>,
    /// For Basic, and for the password grant.
    pub username: Option<String>,
    /// For Basic, and for the password grant.
    pub password: Option<String>,
    /// The headers of a `custom` credential.
    pub headers: Option<BTreeMap<String, String>>,
    /// How OAuth 2 gets its tokens. By default, whichever grant the other fields fit.
    pub grant: Option<Grant>,
    /// By default, the spec's, if that is on the API's own origin.
    pub token_url: Option<String>,
    /// Where a refresh token goes, if not to `token_url`.
    pub refresh_url: Option<String>,
    /// The authorization server, whose metadata names the URLs that are left out.
    pub issuer: Option<String>,
    /// The page on which a user signs in. By default, the spec's.
    pub authorization_url: Option<String>,
    /// Where the device flow starts. By default, the spec's.
    pub device_authorization_url: Option<String>,
    /// Where the user's browser comes back to, as it is registered for the client.
    pub redirect_uri: Option<String>,
    /// The OAuth 2 client.
    pub client_id: Option<String>,
    /// The client's secret, if it has one.
    pub client_secret: Option<String>,
    /// How the client proves who it is. A secret goes by Basic, and then in the body if the server refuses that.
    pub client_auth: Option<ClientAuth>,
    /// The scopes to ask for.
    pub scopes: Vec<String>,
    /// For the refresh token grant.
    pub refresh_token: Option<String>,
    /// The token that a token exchange trades for one of this API's.
    pub subject_token: Option<String>,
    /// The URN of that token's type. By default, that of an access token.
    pub subject_token_type: Option<String>,
    /// More parameters for the token request, such as `audience`.
    pub params: BTreeMap<String, String>,
    /// More parameters for the start of a sign-in, such as `access_type`.
    pub authorization_params: BTreeMap<String, String>,
    /// A key in PEM that signs JWTs, or the JSON text of a Google service account's file.
    pub private_key: Option<String>,
    /// The name that the server knows that key by.
    pub key_id: Option<String>,
    /// How that key signs. By default `RS256`, or whichever its curve has.
    pub algorithm: Option<JwtAlgorithm>,
    /// Whom the JWT bearer grant acts as. By default, the client itself.
    pub subject: Option<String>,
    /// More claims for the JWT, or others for `iss` and `aud`. An empty one is left out.
    pub claims: BTreeMap<String, String>,
    /// The id of an AWS access key.
    pub access_key_id: Option<String>,
    /// That key's secret.
    pub secret_access_key: Option<String>,
    /// It comes with a temporary access key.
    pub session_token: Option<String>,
    /// The AWS region. By default, the one that the server's name tells.
    pub region: Option<String>,
    /// The name that the AWS service signs by. By default, the one that the server's name tells.
    pub service: Option<String>,
}

/// All that Google writes into a service account's file.
const SERVICE_ACCOUNT_KEYS: [&str; 12] = [
    "type",
    "project_id",
    "quota_project_id",
    "private_key_id",
    "private_key",
    "client_email",
    "client_id",
    "auth_uri",
    "token_uri",
    "auth_provider_x509_cert_url",
    "client_x509_cert_url",
    "universe_domain",
];

impl Credential {
    /// A service account's file may stand as a credential, with more fields added. It becomes the `private_key`.
    pub(crate) fn read(given: &Value, language: Language, path: &str) -> crate::Result<Self> {
        let Some(fields) = given.as_object().filter(|_| given["type"] == "service_account") else {
            return read(given, language, path);
        };
        let (file, added): (Map<_, _>, Map<_, _>) =
            fields.clone().into_iter().partition(|(key, _)| SERVICE_ACCOUNT_KEYS.contains(&key.as_str()));
        let private_key = Some(Value::Object(file).to_string());
        Ok(Self { private_key, ..read(&added.into(), language, path)? })
    }

    pub(crate) fn is_for_aws(&self) -> bool {
        let has_key = self.access_key_id.is_some() || self.secret_access_key.is_some();
        self.kind.map_or(has_key, |kind| kind == CredentialType::AwsSigv4)
    }

    /// The authorization server's URLs that it gives, each with the name of its field.
    pub(crate) fn server_urls(&self) -> impl Iterator<Item = (&'static str, &str)> {
        let fields = [
            ("token_url", &self.token_url),
            ("refresh_url", &self.refresh_url),
            ("issuer", &self.issuer),
            ("authorization_url", &self.authorization_url),
            ("device_authorization_url", &self.device_authorization_url),
        ];
        fields.into_iter().filter_map(|(name, url)| Some((name, url.as_deref()?)))
    }
}

/// How a credential is sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum CredentialType {
    /// Nothing is sent.
    None,
    /// `token`, as `Authorization: Bearer`.
    Bearer,
    /// `username` and `password`, as `Authorization: Basic`.
    Basic,
    /// `value`, in `header`.
    ApiKey,
    /// `value`, in the query's `param`.
    ApiKeyQuery,
    /// `headers`, as they are.
    Custom,
    /// A bearer token that toolspan fetches and renews.
    Oauth2,
    /// An AWS signature, version 4, of each request.
    AwsSigv4,
}

/// How an OAuth 2 client proves who it is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
#[serde(rename_all = "snake_case")]
pub enum ClientAuth {
    /// By its secret, in `Authorization: Basic`.
    Basic,
    /// By its secret, in the form.
    Body,
    /// By a JWT that its `private_key` has signed (RFC 7523).
    PrivateKeyJwt,
    /// By the client certificate (RFC 8705).
    TlsClientAuth,
}

/// How a JWT is signed (RFC 7518 and RFC 8037).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[cfg_attr(feature = "schemars", derive(schemars::JsonSchema))]
pub enum JwtAlgorithm {
    /// RSA with PKCS#1 padding and SHA-256.
    RS256,
    /// RSA with PKCS#1 padding and SHA-384.
    RS384,
    /// RSA with PKCS#1 padding and SHA-512.
    RS512,
    /// RSA with PSS padding and SHA-256.
    PS256,
    /// RSA with PSS padding and SHA-384.
    PS384,
    /// RSA with PSS padding and SHA-512.
    PS512,
    /// ECDSA on P-256.
    ES256,
    /// ECDSA on P-384.
    ES384,
    /// ECDSA on P-521.
    ES512,
    /// Ed25519.
    EdDSA,
}
