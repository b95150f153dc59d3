//! Text that says where a secret is.

/// The start of a reference to the vault.
pub(crate) const VAULT: &str = "keyring:";

/// The list is closed, since a literal secret may hold a colon too.
#[derive(Clone, Copy)]
pub(crate) enum Reference<'a> {
    /// An environment variable, by its name.
    Env(&'a str),
    /// A file, by its path.
    File(&'a str),
    /// An entry of the vault, by its name.
    Vault(&'a str),
    /// Only the program's own resolver knows what it means.
    Resolver,
}

impl<'a> Reference<'a> {
    pub fn parse(text: &'a str) -> Option<Self> {
        match text.split_once(':')? {
            (_, "") => None,
            ("env", name) => Some(Self::Env(name)),
            ("file", path) => Some(Self::File(path)),
            ("keyring", name) => Some(Self::Vault(name)),
            ("secret", _) => Some(Self::Resolver),
            _ => None,
        }
    }
}

/// Whether `text` says where a secret is, and is not itself one.
pub fn is_secret_reference(text: &str) -> bool {
    Reference::parse(text).is_some()
}

/// The secret itself, without what an editor adds to a file.
pub fn trim_secret(text: &str) -> &str {
    text.trim_start_matches('\u{feff}').trim_end_matches(['\r', '\n'])
}
