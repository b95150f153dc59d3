//! The ways to an OAuth 2 token that a spec describes.

use crate::json::Text;
use crate::options::Grant;

/// Its URLs are as the spec writes them, and may be relative to the server.
#[derive(Clone, Debug)]
pub(crate) struct Flow {
    pub grant: Grant,
    /// Where a sign-in starts: the authorization endpoint, or that of the device flow.
    pub authorization_url: Option<Text>,
    pub token_url: Text,
    pub refresh_url: Option<Text>,
    /// Those that a user can grant.
    pub scopes: Vec<Text>,
}
