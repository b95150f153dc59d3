//! Whether a value is a secret, judged by the name that it goes under.

use crate::placeholder;
use crate::redact::DISTINCTIVE;
use crate::spelling::{fold, words};

/// How far a value must be kept from view. Each grade includes the one before.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Secrecy {
    Plain,
    /// It may be a secret, so it is masked.
    Sensitive,
    /// It is a credential, so no file may hold it as a literal.
    Secret,
}

/// Where a name stands. Nearly every header that ends in "key" is a credential, and few such arguments are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum NameOf {
    /// Also a field of a token request, which is as seldom plain data.
    Header,
    /// A pair in a server's query, or a variable in its URL.
    UrlPart,
    Argument,
}

/// A name that ends in one of these is a credential's.
const ENDINGS: [&str; 19] = [
    "assertion",
    "auth",
    "authcode",
    "authentication",
    "authorisation",
    "authorization",
    "bearer",
    "cookie",
    "credential",
    "credentials",
    "jwt",
    "passphrase",
    "passwd",
    "password",
    "pwd",
    "secret",
    "session",
    "signature",
    "token",
];
/// So is one that ends in one of these and "key".
const KINDS_OF_KEY: [&str; 16] = [
    "access",
    "admin",
    "api",
    "app",
    "application",
    "auth",
    "consumer",
    "developer",
    "encryption",
    "functions",
    "license",
    "master",
    "private",
    "secret",
    "signing",
    "subscription",
];
/// Any other `token` may be a coin's, a device's or a page's, and those look as random as a key does.
const KINDS_OF_TOKEN: [&str; 6] = ["access", "api", "auth", "bearer", "private", "refresh"];
/// Tokens that only mark a place in a list, or one request.
const KINDS_OF_MARKER: [&str; 9] =
    ["continuation", "idempotency", "next", "page", "pagination", "skip", "start", "starting", "sync"];
/// A name with one of these anywhere in it may be a secret's.
const HINTS: [&str; 9] =
    ["auth", "cookie", "credential", "key", "passw", "secret", "session", "signature", "token"];
/// These have a hint in them, and name no secret. Masking their values would spoil the data that has them.
const LOOKALIKES: [&str; 14] = [
    "author",
    "authority",
    "cachekey",
    "idempotencykey",
    "keyspace",
    "keyword",
    "maxtoken",
    "objectkey",
    "partitionkey",
    "rowkey",
    "sessiontimeout",
    "shardkey",
    "sortkey",
    "tokenizer",
];
/// A name that ends in one of these says something about a credential or a request, or whom that is for.
const DESCRIPTIVE: [&str; 39] = [
    "accept",
    "account",
    "affinity",
    "agent",
    "audience",
    "consent",
    "date",
    "domain",
    "email",
    "enabled",
    "format",
    "id",
    "language",
    "lifetime",
    "locale",
    "method",
    "mode",
    "name",
    "org",
    "organization",
    "orgkey",
    "project",
    "projectkey",
    "provider",
    "realm",
    "region",
    "role",
    "routingkey",
    "scheme",
    "scope",
    "tenant",
    "tenantkey",
    "timezone",
    "type",
    "url",
    "use",
    "user",
    "version",
    "workspace",
];
/// Azure Functions and OpenWeather take their keys under these, which are plain data elsewhere.
const DISGUISES: [&str; 2] = ["appid", "code"];

/// The one test of whether `value` is a secret. Where the name leaves a doubt, the look of the value settles it.
pub(crate) fn secrecy(place: NameOf, name: &str, value: &str) -> Secrecy {
    if matches!(value, "true" | "false") {
        return Secrecy::Plain;
    }
    let folded = fold(name);
    if is_credentials_name(&folded) {
        return Secrecy::Secret;
    }
    if !has_hint(name, &folded) {
        let is_disguised = place == NameOf::UrlPart && DISGUISES.contains(&name) && may_be_issued(value);
        return if is_disguised { Secrecy::Secret } else { Secrecy::Plain };
    }
    // Ids look as random as keys do, but only a session's lets anyone in.
    let is_id = folded.ends_with("id") && !folded.contains("session");
    let is_secret = match place {
        _ if is_id || placeholder::has_any(value) => false,
        NameOf::Header => may_be_issued(value) || !ends_with_any(&folded, &DESCRIPTIVE),
        NameOf::UrlPart => may_be_issued(value),
        NameOf::Argument => false,
    };
    if is_secret { Secrecy::Secret } else { Secrecy::Sensitive }
}

/// Whether the name alone shows a credential. A `key`, a `session` or a `signature` may also be plain data.
pub(crate) fn is_always_secret(name: &str) -> bool {
    let folded = fold(name);
    let has_other_meanings = folded == "key" || ends_with_any(&folded, &["session", "signature"]);
    is_credentials_name(&folded) && !has_other_meanings
}

/// Whether the name shows a credential even in the midst of data, such as a body.
pub(crate) fn can_only_name_a_key(name: &str) -> bool {
    match fold(name).strip_suffix("token") {
        Some(kind) => KINDS_OF_TOKEN.iter().any(|known| kind.ends_with(known)),
        None => is_always_secret(name),
    }
}

/// Whether a value is so surely a credential that it may be refused. A hint in its name is not enough for that.
pub(crate) fn is_surely_secret(place: NameOf, name: &str, value: &str) -> bool {
    secrecy(place, name, value) == Secrecy::Secret && (is_always_secret(name) || may_be_issued(value))
}

/// Whether a header may let its bearer in, and so must not go to several APIs.
pub(crate) fn is_for_one_api(header: &str, value: &str) -> bool {
    if is_surely_secret(NameOf::Header, header, value) {
        return true;
    }
    if secrecy(NameOf::Header, header, value) == Secrecy::Plain || is_label(header, value) {
        return false;
    }
    // As in `X-Auth-Tenant: acme`.
    let is_plain_word = value.bytes().all(|byte| byte.is_ascii_lowercase());
    !is_plain_word || words(header).last().is_some_and(|last| last == "key")
}

/// Whether a value only describes a request, as a user's name, a project's key or a version does. Answers need it,
/// so it is not masked in them, even where it is sent as a part of a credential.
pub(super) fn is_label(name: &str, value: &str) -> bool {
    let folded = fold(name);
    let may_let_in = folded.contains("session") || ends_with_any(&folded, &["sid", "routingkey"]);
    ends_with_any(&folded, &DESCRIPTIVE) && !may_let_in && !may_be_issued(value)
}

/// Whether an argument with a secret's name only picks one of a few things, as `auth=none` and `token=ETH` do.
pub(crate) fn is_choice(name: &str, value: &str) -> bool {
    let is_short_word = value.len() < DISTINCTIVE && value.bytes().all(|byte| byte.is_ascii_alphabetic());
    is_short_word && ends_with_any(&fold(name), &["auth", "authentication", "credentials", "token"])
}

/// Whether a machine made `value` up: it has a long run of letters and digits that is no word.
pub(crate) fn looks_issued(value: &str) -> bool {
    const SHORTEST: usize = 16;
    let is_random = |run: &str| {
        let digits = run.bytes().filter(u8::is_ascii_digit).count();
        let capitals = run.bytes().filter(u8::is_ascii_uppercase).count();
        // As in "reporting2024".
        let stem = run.trim_end_matches(|letter: char| letter.is_ascii_digit());
        let is_numbered_word = digits <= 4 && stem.len() + digits == run.len() && capitals <= 4;
        run.len() >= 10 && !is_numbered_word
    };
    let is_extension =
        |end: &str| matches!(end.len(), 2..=4) && end.bytes().all(|byte| byte.is_ascii_lowercase());
    let is_file_name = value.rsplit_once('.').is_some_and(|(_, end)| is_extension(end));
    let mut runs = value.split(|letter: char| !letter.is_ascii_alphanumeric());
    value.len() >= SHORTEST && !is_file_name && !value.contains(['@', ' ']) && runs.any(is_random)
}

/// Where a name has raised the suspicion already, a long value with a digit will do, unless it is a path of words.
fn may_be_issued(value: &str) -> bool {
    let has_digit = value.contains(|letter: char| letter.is_ascii_digit());
    looks_issued(value) || (value.len() >= 20 && has_digit && !value.contains(['@', ' ', '.', ':', '/']))
}

fn is_credentials_name(folded: &str) -> bool {
    // As in `api_key_2` and `token_value`.
    let name = folded.trim_end_matches(|letter: char| letter.is_ascii_digit());
    let name = name.strip_suffix("value").unwrap_or(name);
    if let Some(kind) = name.strip_suffix("key") {
        return kind.is_empty() || ends_with_any(kind, &KINDS_OF_KEY);
    }
    name == "sig" || (ends_with_any(name, &ENDINGS) && !is_marker(name))
}

fn is_marker(folded: &str) -> bool {
    folded.strip_suffix("token").is_some_and(|kind| ends_with_any(kind, &KINDS_OF_MARKER))
}

/// Whether a hint is left once the lookalikes are taken out, each of which is one word of the name or two.
fn has_hint(name: &str, folded: &str) -> bool {
    let is_hinted = |text: &str| HINTS.iter().any(|hint| text.contains(hint));
    if !is_hinted(folded) {
        return false;
    }
    let is_lookalike = |text: &str| {
        let singular = text.strip_suffix('s').unwrap_or(text);
        LOOKALIKES.contains(&singular) || is_marker(singular)
    };
    let all_words = words(name);
    let mut words = all_words.iter().map(String::as_str).peekable();
    let mut rest = String::new();
    while let Some(word) = words.next() {
        let starts_pair = words.next_if(|next| is_lookalike(&format!("{word}{next}"))).is_some();
        rest.push_str(if starts_pair || is_lookalike(word) { " " } else { word });
    }
    is_hinted(&rest)
}

fn ends_with_any(name: &str, endings: &[&str]) -> bool {
    endings.iter().any(|ending| name.ends_with(ending))
}

#[cfg(test)]
mod tests {
    use super::NameOf::{Argument, Header, UrlPart};
    use super::Secrecy::{Plain, Secret, Sensitive};
    use super::*;

    const ISSUED: &str = "9f86d081884c7d659a2feaa0c55ad015";

    #[test]
    fn grades_names() {
        let grades = [
            (Header, Secret, "Authorization X-Cache-Api-Key X-Shard-Token X-Author-Secret X-Shop-Key X-JWT"),
            (Header, Secret, "X-Idempotency-Api-Key X-Partition-Key-Secret Cookie X-Api-Key-2 x-authKey"),
            (Header, Sensitive, "X-Routing-Key X-Auth-User X-Session-Id X-Key-Id subject_token_type"),
            (Header, Plain, "Idempotency-Key X-Idempotency-Token X-Partition-Key Cache-Key X-Author"),
            (Header, Plain, "X-Next-Token x-ms-documentdb-partitionkey X-Search-Keywords X-Tenant X-App-Id"),
            (UrlPart, Secret, "key api_key hapikey access_token sig client_assertion"),
            (UrlPart, Sensitive, "shop_key session_id"),
            (UrlPart, Plain, "author max_tokens keyword code appid pageToken"),
            (Argument, Secret, "token apiKey password client_secret"),
            (Argument, Sensitive, "project_key issueIdOrKey session_id token_name"),
            (Argument, Plain, "author authors max_tokens nextPageToken sortKeys design"),
        ];
        for (place, grade, names) in grades {
            for name in names.split(' ') {
                assert_eq!(secrecy(place, name, "plain"), grade, "{name}");
            }
        }
    }

    #[test]
    fn an_issued_value_settles_a_doubt() {
        for (place, name, grade) in [
            (Header, "X-Routing-Key", Secret),
            (Header, "X-Session-Id", Secret),
            (Header, "X-Auth-Project-Id", Sensitive),
            (Header, "X-Partition-Key", Plain),
            (UrlPart, "shop_key", Secret),
            (UrlPart, "code", Secret),
            (Argument, "project_key", Sensitive),
            (Argument, "code", Plain),
        ] {
            assert_eq!(secrecy(place, name, ISSUED), grade, "{name}");
        }
        assert_eq!(secrecy(Header, "X-Shop-Key", "{{shop}}"), Sensitive);
    }

    #[test]
    fn tells_keys_from_names() {
        let keys =
            [ISSUED, "pk_0123456789abcdef", "123e4567-e89b-12d3-a456-426614174000", "qWeRtYuIoPaSdFgHjK"];
        let names = [
            "administrator",
            "service-account-reporting",
            "jenkins-deploy-bot-2024",
            "ChristopherRobinson1987",
            "a1b2c3d4e5f6@example.com",
            "reports/2024/01/15/annual.pdf",
            "reports/Q1FinancialSummary.pdf",
        ];
        assert_eq!((keys.map(looks_issued), names.map(looks_issued)), ([true; 4], [false; 7]));
    }
}
