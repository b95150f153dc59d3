//! Stands in for `jwt` where the feature `signing` is off. A credential with a private key is refused at load.

use url::Url;

use super::OAuth;
use crate::machine::Host;
use crate::options::{Credential, Language};

#[derive(Clone, Copy)]
pub(super) enum Assertion {
    Grant,
    Client,
}

pub(super) fn prepare(_: &mut Credential, _: Language) -> Result<(), String> {
    Ok(())
}

pub(super) async fn issue(_: &Host, _: &OAuth, _: Assertion, _: &Url) -> Result<String, String> {
    Err("this build cannot sign".to_owned())
}
