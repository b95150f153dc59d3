//! Which names stand for a secret.

use heck::ToSnakeCase;
use url::Url;

use crate::redact::Secrets;

/// Whether a configured header, or a pair in the server's query, is treated as a credential.
pub(crate) fn names_a_secret(name: &str) -> bool {
    const WORDS: [&str; 9] =
        ["auth", "cookie", "key", "token", "secret", "passw", "session", "signature", "credential"];
    // These hold one of the words, and name no secret. Masking their values would spoil the data that has them.
    const LOOKALIKES: [&str; 13] = [
        "authority",
        "author",
        "keyword",
        "keyspace",
        "partition_key",
        "cache_key",
        "shard_key",
        "sort_key",
        "row_key",
        "object_key",
        "max_tokens",
        "tokenizer",
        "session_timeout",
    ];
    let mut rest = format!("_{}_", name.to_snake_case());
    for lookalike in LOOKALIKES {
        for spelling in [lookalike.to_owned(), lookalike.replace('_', ""), format!("{lookalike}s")] {
            rest = rest.replace(&format!("_{spelling}_"), "_ _");
        }
    }
    let rest = rest.replace('_', "");
    WORDS.iter().any(|word| rest.contains(word)) && !rest.contains("idempotency")
}

pub(crate) fn add_query_secrets(secrets: &mut Secrets, url: &Url) {
    url.query_pairs().filter(|(name, _)| names_a_secret(name)).for_each(|(_, value)| secrets.add(&value));
}

/// Narrower than [`names_a_secret`], since arguments such as `project_key` and `session_id` only say what to act on.
pub(crate) fn names_a_credential(argument: &str) -> bool {
    const KINDS_OF_KEY: [&str; 8] =
        ["api", "access", "secret", "private", "auth", "app", "subscription", "consumer"];
    let mut name = argument.to_ascii_lowercase();
    name.retain(|letter| letter.is_ascii_alphabetic());
    match name.strip_suffix("key") {
        Some(kind) => kind.is_empty() || KINDS_OF_KEY.iter().any(|known| kind.ends_with(known)),
        None => names_a_secret(&name) && !name.ends_with("id") && !name.ends_with("pagetoken"),
    }
}
