//! Credentials: what is secret, where each goes in a request, and the tokens that are fetched for them.

mod credentials;
mod names;
mod oauth;
mod placement;
mod stored;

pub(crate) use credentials::{Credentials, null_auth};
pub(crate) use names::{add_query_secrets, names_a_credential, names_a_secret};
pub use oauth::TokenCache;
pub(crate) use oauth::{Authorizer, OAuth};
pub(crate) use stored::Stored;

pub(crate) use crate::secret_store::{Resolved, VAULT, is_secret_reference};
