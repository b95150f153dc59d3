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
pub(crate) use stored::Stored;
pub(crate) use tokens::TokenCache;

pub(crate) use crate::secret_store::{Resolved, VAULT, is_secret_reference};
