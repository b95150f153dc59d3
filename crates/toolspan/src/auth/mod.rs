//! Credentials: what is secret, where each goes in a request, and the tokens that are fetched for them.

mod credentials;
mod names;
mod oauth;
mod placement;
mod stored;
mod tokens;

pub(crate) use credentials::{Credentials, OAuth, null_auth};
pub(crate) use names::{add_query_secrets, names_a_credential, names_a_secret};
pub(crate) use oauth::Authorizer;
pub use stored::{Resolved, is_secret_reference, trim_secret};
pub(crate) use stored::{Stored, VAULT};
pub(crate) use tokens::TokenCache;
