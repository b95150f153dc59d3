//! Secrets that nobody can guess.

use base64::prelude::{BASE64_URL_SAFE_NO_PAD, Engine};

/// 256 bits that can stand in a URL, a cookie or a file's name.
pub fn random_text() -> Result<String, String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| format!("the system gave no random bytes ({error})"))?;
    Ok(BASE64_URL_SAFE_NO_PAD.encode(bytes))
}
