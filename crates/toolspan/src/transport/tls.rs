//! Whose certificates `verify_ssl` speaks for.
//!
//! | Server | `false` | A CA file |
//! | --- | --- | --- |
//! | The API's origin | Not checked | That file alone |
//! | The origin of the spec that the program has named | Not checked | That file, or the system's authorities |
//! | A token endpoint, an operation's own server, or one of `allowed_origins` | The system's authorities | That file, or the system's |
//! | Any other | The system's authorities | The system's authorities |

use url::Url;

use super::Transport;
use crate::address::same_origin;
use crate::machine::Verification;
use crate::options::VerifySsl;

pub(super) fn verification_of_api(option: Option<&VerifySsl>) -> Verification {
    match option {
        None | Some(VerifySsl::Enabled(true)) => Verification::System,
        Some(VerifySsl::Enabled(false)) => Verification::Off,
        Some(VerifySsl::CaFile(file)) => Verification::CaFile(file.clone()),
    }
}

impl Transport {
    /// For a server that a redirect, a link or a reference leads to.
    pub fn verification_of(&self, url: &Url) -> Verification {
        if self.origins.is_base(url) {
            self.verification.clone()
        } else if self.origins.allows(url) {
            self.verification_beside_api()
        } else {
            Verification::System
        }
    }

    /// For an operation's server or a token endpoint of the API at `api_server`.
    pub fn verification_within_api(&self, url: &Url, api_server: &Url) -> Verification {
        if same_origin(url, api_server) { self.verification.clone() } else { self.verification_beside_api() }
    }

    /// For the spec itself. Until that has been read, the API's origin may not be known, and is most often the same.
    pub fn verification_of_source(&self, url: &Url) -> Verification {
        if self.origins.is_base(url) || self.verification == Verification::Off {
            self.verification.clone()
        } else {
            self.verification_beside_api()
        }
    }

    /// A server that works with the API may be on its intranet, or public.
    fn verification_beside_api(&self) -> Verification {
        match &self.verification {
            Verification::CaFile(file) => Verification::SystemOrCaFile(file.clone()),
            _ => Verification::System,
        }
    }
}
