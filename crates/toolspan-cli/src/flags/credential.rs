//! The flags of one credential.

use clap::{Args, ValueHint};

use super::{Given, List, Reference};

/// The fields of a credential that are given only as references.
pub const SECRET_FIELDS: [&str; 5] = ["token", "value", "password", "client_secret", "refresh_token"];

#[derive(Args)]
#[command(next_help_heading = "Credentials (a REF is env:NAME, file:PATH or keyring:NAME)")]
pub struct CredentialFlags {
    /// A bearer token
    #[arg(long, value_name = "REF")]
    pub token: Option<Reference>,
    /// An API key
    #[arg(long, value_name = "REF")]
    pub api_key: Option<Reference>,
    /// The key's header, if the spec does not say
    #[arg(long, value_name = "NAME")]
    pub api_key_header: Option<String>,
    /// The key's query parameter, if the spec does not say
    #[arg(long, value_name = "NAME")]
    pub api_key_param: Option<String>,
    /// For Basic, or OAuth's password grant
    #[arg(long, value_name = "NAME")]
    pub username: Option<String>,
    /// The user's password
    #[arg(long, value_name = "REF")]
    pub password: Option<Reference>,
    /// The OAuth client
    #[arg(long, value_name = "ID")]
    pub client_id: Option<String>,
    /// The OAuth client's secret
    #[arg(long, value_name = "REF")]
    pub client_secret: Option<Reference>,
    /// An OAuth refresh token. Its successor is stored in the same file or vault
    #[arg(long, value_name = "REF")]
    pub refresh_token: Option<Reference>,
    /// OAuth's token endpoint, if the spec does not say
    #[arg(long, value_name = "URL", value_hint = ValueHint::Url)]
    pub token_url: Option<String>,
    /// The OAuth scopes to ask for
    #[arg(long, value_name = "A,B")]
    pub scopes: Vec<List>,
}

impl CredentialFlags {
    /// The fields of the credential.
    pub fn given(&self) -> Given {
        let mut given = Given::default();
        given.set("token", &self.token);
        given.set("value", &self.api_key);
        given.set("header", &self.api_key_header);
        given.set("param", &self.api_key_param);
        given.set("username", &self.username);
        given.set("password", &self.password);
        given.set("client_id", &self.client_id);
        given.set("client_secret", &self.client_secret);
        given.set("refresh_token", &self.refresh_token);
        given.set("token_url", &self.token_url);
        given.set_list("scopes", &self.scopes);
        given
    }
}
