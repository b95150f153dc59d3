//! What calling an operation may do, as far as its method and wording tell.

use heck::ToSnakeCase;

use crate::model::{Operation, split_path_key};

const DESTROYING: [&str; 20] = [
    "delete",
    "remove",
    "revoke",
    "destroy",
    "purge",
    "erase",
    "wipe",
    "uninstall",
    "terminate",
    "kill",
    "cancel",
    "reset",
    "logout",
    "signout",
    "deactivate",
    "disable",
    "unsubscribe",
    "deregister",
    "shutdown",
    "reboot",
];
const READING: [&str; 12] = [
    "get", "list", "read", "fetch", "find", "search", "retrieve", "show", "check", "describe", "view",
    "return",
];
const ADDING: [&str; 3] = ["create", "add", "insert"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Effect {
    pub writes: bool,
    /// It may overwrite or delete, and not only add.
    pub destroys: bool,
    /// Running it twice does no more than running it once.
    pub idempotent: bool,
}

impl Effect {
    pub fn of(operation: &Operation) -> Self {
        let (writes, idempotent) = match operation.method.as_str() {
            "GET" if is_plainly_destructive(operation) => (true, false),
            "GET" | "HEAD" | "OPTIONS" | "TRACE" | "QUERY" => (false, true),
            "PUT" | "DELETE" => (true, true),
            _ => (true, false),
        };
        let only_adds = operation.method == "POST" && starts_with(&operation.summary, &ADDING);
        Self { writes, destroys: writes && !only_adds, idempotent }
    }
}

/// Whether the first word of `text` is one of `verbs`, with or without a final "s".
fn starts_with(text: &str, verbs: &[&str]) -> bool {
    let words = text[..text.floor_char_boundary(24)].to_snake_case();
    let first = words.split('_').next().unwrap_or_default();
    verbs.iter().any(|verb| first.strip_prefix(verb).is_some_and(|rest| matches!(rest, "" | "s" | "es")))
}

fn is_plainly_destructive(operation: &Operation) -> bool {
    let path = split_path_key(&operation.path).0;
    let named_action = operation.path.split_once("ction=").map(|(_, action)| action);
    let last_segment =
        path.rsplit('/').find(|segment| !segment.is_empty() && !segment.ends_with('}')).unwrap_or_default();
    let id = operation.id.as_deref().unwrap_or_default();
    let mentions = |text: &str| DESTROYING.iter().any(|verb| text.contains(&verb[1..]));
    let candidates = [
        named_action.unwrap_or_default(),
        last_segment,
        id,
        &operation.summary[..operation.summary.floor_char_boundary(24)],
    ];
    if !candidates.into_iter().any(mentions) {
        return false;
    }
    // The verb of `auth.revoke`, `{name}:cancel` and `keys/delete` comes last.
    let last_part = |text: &'_ str| {
        text.trim_end_matches(".json").rsplit(['.', ':', '/']).next().unwrap_or_default().to_owned()
    };
    let (action, id_action) = (last_part(named_action.unwrap_or(last_segment)), last_part(id));
    let is_verb = |word: &str| DESTROYING.iter().any(|verb| verb.eq_ignore_ascii_case(word));
    let says_it_reads = starts_with(&operation.summary, &READING)
        || (named_action.is_none() && starts_with(&id_action, &READING));
    let leads = [&action, &id_action, operation.summary.as_str()]
        .into_iter()
        .any(|text| starts_with(text, &DESTROYING));
    let trails = [&action, &id_action]
        .into_iter()
        .any(|text| text.to_snake_case().rsplit('_').next().is_some_and(is_verb));
    (is_verb(&action) && !starts_with(&operation.summary, &READING)) || ((leads || trails) && !says_it_reads)
}
