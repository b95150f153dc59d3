//! The backend that the user has chosen for Python's `keyring`.
//!
//! If that is not the system's keychain, the Python library would not find a secret that was put there. So it goes to
//! the vault's file, which every host reads first.

use std::path::PathBuf;
use std::{env, fs};

const VARIABLE: &str = "PYTHON_KEYRING_BACKEND";
const SYSTEM_BACKENDS: [&str; 5] = ["SecretService", "libsecret", "macOS", "Windows", "chainer"];
const IDLE_BACKENDS: [&str; 2] = ["null", "fail"];

/// Why the system's keychain is not to be used, if it is not.
pub fn reason_to_keep_out() -> Option<String> {
    if let Some(backend) = env::var(VARIABLE).ok().filter(|backend| !backend.is_empty()) {
        return objection(VARIABLE, &backend);
    }
    let path = config_folder()?.join("keyringrc.cfg");
    let config = fs::read_to_string(&path).ok()?;
    let mut settings = config.lines().filter_map(|line| line.split_once(['=', ':']));
    let (_, backend) = settings.find(|(key, _)| key.trim() == "default-keyring")?;
    objection(&path.to_string_lossy(), backend.trim())
}

/// `backend` is the path of a class, such as `keyring.backends.null.Keyring`.
fn objection(chosen_by: &str, backend: &str) -> Option<String> {
    let module = backend.strip_prefix("keyring.backends.").and_then(|rest| rest.split('.').next());
    match module {
        Some(module) if SYSTEM_BACKENDS.contains(&module) => None,
        Some(module) if IDLE_BACKENDS.contains(&module) => {
            Some(format!("{chosen_by} turns the keychain off"))
        }
        _ => Some(format!("{chosen_by} chooses `{backend}`, which only Python can use")),
    }
}

fn config_folder() -> Option<PathBuf> {
    if cfg!(windows) {
        return Some(PathBuf::from(env::var_os("LOCALAPPDATA")?).join("Python Keyring"));
    }
    let stated = env::var_os("XDG_CONFIG_HOME").filter(|folder| !folder.is_empty()).map(PathBuf::from);
    Some(stated.or_else(|| Some(env::home_dir()?.join(".config")))?.join("python_keyring"))
}
