//! What calling an operation may do, as far as its method and wording tell.

use heck::ToSnakeCase;

use super::verbs::Verb;
use crate::model::{Caution, Operation, split_path_key};
use crate::options::Effect;
use crate::spelling;

/// To run one of these is to read.
const READINGS: [&str; 5] = ["query", "queries", "search", "report", "analytics"];
const AFTER_NOUNS: [&str; 11] =
    ["by", "of", "status", "details", "info", "information", "history", "summary", "list", "log", "logs"];
/// A summary's verb is among its first words, and a name is no longer than this.
const LONGEST: usize = 80;
/// Before their object, these are commands far more often than the start of a noun.
const COMMANDS: [&str; 12] = [
    "copy",
    "move",
    "clone",
    "start",
    "pause",
    "resume",
    "attach",
    "subscribe",
    "suspend",
    "publish",
    "confirm",
    "accept",
];
const ADDING: [&str; 3] = ["create", "add", "insert"];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Consequences {
    pub writes: bool,
    /// It may overwrite or delete, and not only add.
    pub destroys: bool,
    /// Running it twice does no more than running it once.
    pub idempotent: bool,
}

impl Consequences {
    pub fn of(operation: &Operation) -> Self {
        let (writes, idempotent) = match operation.method.as_str() {
            "GET" if plainly_acts(operation) => (true, false),
            "GET" | "HEAD" | "OPTIONS" | "TRACE" | "QUERY" => (false, true),
            "PUT" | "DELETE" => (true, true),
            _ => (true, false),
        };
        let only_adds = operation.method == "POST"
            && ADDING.contains(&first_word(&operation.summary).trim_end_matches('s'));
        Self { writes, destroys: writes && !only_adds, idempotent }.with(operation.guidance().caution)
    }

    /// The spec's author may say that a call does more than it seems to, and never less.
    fn with(self, caution: Caution) -> Self {
        if !self.writes {
            return self.under((caution.writes || caution.destroys).then_some(Effect::Write));
        }
        Self {
            destroys: self.destroys || caution.destroys,
            idempotent: self.idempotent && !caution.is_unrepeatable,
            ..self
        }
    }

    /// With the program's word in place of the spec's. Of a write that was taken for a read, nothing more is known.
    pub fn under(self, stated: Option<Effect>) -> Self {
        match stated {
            Some(Effect::Read) => Self { writes: false, destroys: false, idempotent: true },
            Some(Effect::Write) if !self.writes => Self { writes: true, destroys: true, idempotent: false },
            _ => self,
        }
    }
}

/// In lower case.
fn words(text: &str) -> Vec<String> {
    let mut words = spelling::words(&text[..text.floor_char_boundary(LONGEST)]);
    if matches!(&words[..], [first, second, ..] if first == "add" && matches!(second.as_str(), "on" | "ons"))
    {
        words.splice(..2, ["addon".to_owned()]);
    }
    words
}

fn first_word(text: &str) -> String {
    let mut word = text[..text.floor_char_boundary(24)].to_snake_case();
    word.truncate(word.find('_').unwrap_or(word.len()));
    word
}

/// The verb of `auth.revoke`, `{name}:cancel` and `keys/delete` comes last.
fn last_part(name: &str) -> Vec<String> {
    let name = name.trim_end_matches(".json").trim_end_matches(".php").trim_end_matches("UsingGET");
    words(name.rsplit(['.', ':', '/']).next().unwrap_or_default())
}

fn plainly_acts(operation: &Operation) -> bool {
    if let Some(action) = named_action(&operation.path, "Action") {
        return is_acting_action(&words(action));
    }
    let in_summary = Verb::of_inflected(&first_word(&operation.summary));
    if in_summary == Some(Verb::Reading) {
        return false;
    }
    let path = split_path_key(&operation.path).0.trim_end_matches('/');
    let last_segment = path.rsplit('/').find(|segment| !segment.ends_with('}')).unwrap_or_default();
    let action = named_action(&operation.path, "action");
    let wording = Wording {
        in_path: last_part(action.unwrap_or(last_segment)),
        path,
        ends_path: action.is_some() || !path.ends_with('}'),
        in_id: last_part(operation.id.as_deref().unwrap_or_default()),
        in_summary,
    };
    wording.destroys() || wording.acts(operation)
}

/// As in `/#Action=RunInstances` or `/api?action=send`.
fn named_action<'a>(path: &'a str, key: &str) -> Option<&'a str> {
    let mut pairs = path.split(['?', '#', '&']).skip(1).filter_map(|pair| pair.split_once('='));
    let (_, action) = pairs.find(|(name, _)| *name == key)?;
    if action.contains('{') { None } else { Some(action) }
}

/// Amazon's query APIs offer every action as a GET, so there one acts unless it says that it reads.
fn is_acting_action(words: &[String]) -> bool {
    let verb = words.iter().find(|word| *word != "batch").and_then(|word| Verb::of(word));
    match verb {
        Some(verb) => verb != Verb::Reading,
        None => !words.last().is_some_and(|last| matches!(last.as_str(), "search" | "lookup" | "metadata")),
    }
}

struct Wording<'a> {
    path: &'a str,
    /// The words of the last segment that is no placeholder.
    in_path: Vec<String>,
    /// Before an id, a word is more likely the name of a collection.
    ends_path: bool,
    in_id: Vec<String>,
    in_summary: Option<Verb>,
}

fn leading(words: &[String]) -> Option<Verb> {
    Verb::of(words.first()?)
}

fn trailing(words: &[String]) -> Option<Verb> {
    Verb::of(words.last()?)
}

/// As in "Send an SMS". A GET that creates something mostly just renders it, and one may "send a word to get" a list.
fn is_order(summary: &[String]) -> bool {
    let Some(first) = summary.first() else { return false };
    Verb::of_inflected(first) == Some(Verb::Acting)
        && !first.starts_with("create")
        && !summary.iter().any(|word| matches!(word.as_str(), "get" | "receive" | "back"))
}

/// Whether a word that acts is also the first of many nouns.
fn may_be_noun(word: &str) -> bool {
    matches!(Verb::of_inflected(word), Some(Verb::ActingAlone | Verb::Ambiguous))
        && !matches!(word.trim_end_matches('s'), "set" | "update" | "save" | "clear")
}

/// As in "Run status" or "Block by hash".
fn starts_with_noun(prose: &[String]) -> bool {
    let [first, second, ..] = prose else { return false };
    may_be_noun(first) && AFTER_NOUNS.contains(&second.as_str())
}

impl Wording<'_> {
    /// One sign is enough, since so much is at stake.
    fn destroys(&self) -> bool {
        let Self { in_path, in_id, .. } = self;
        if in_path.len() == 1 && leading(in_path) == Some(Verb::Destroying) {
            return true;
        }
        let signs = [leading(in_path), trailing(in_path), leading(in_id), trailing(in_id), self.in_summary];
        signs.contains(&Some(Verb::Destroying)) && leading(in_id) != Some(Verb::Reading)
    }

    /// Whether an id or a summary only repeats a noun of the path, as "Open Orders" does at `/open-orders`.
    fn repeats_noun(&self, phrase: &[String]) -> bool {
        let Some(first) = phrase.first().filter(|first| may_be_noun(first)) else { return false };
        let is_command = COMMANDS.contains(&first.as_str()) || (self.ends_path && self.commands_with(first));
        if is_command && self.in_path.first() == Some(first) {
            return false;
        }
        let mut in_path = self.path.split('/').filter(|segment| !segment.ends_with('}')).flat_map(words);
        let mut noun = phrase.iter().take(2).take_while(|word| *word != "by");
        noun.all(|word| in_path.any(|own| own == *word || own.strip_suffix('s') == Some(word)))
    }

    /// Whether the path's last segment reads as a command, as `/sync` and `/stop-server` do.
    fn commands_with(&self, verb: &str) -> bool {
        let [_, .., object] = &self.in_path[..] else { return true };
        // These start nouns too, but a needless question costs less than a transfer that is sent twice.
        if matches!(verb, "transfer" | "close" | "stop" | "sync") {
            return true;
        }
        Verb::of(verb) == Some(Verb::ActingAlone) && !object.ends_with('s')
    }

    /// Two of the path, the id and the prose must agree, unless one has a word that can only be a verb.
    fn acts(&self, operation: &Operation) -> bool {
        let Self { in_path, in_id, .. } = self;
        let has_summary = !operation.summary.is_empty();
        let prose = words(if has_summary { &operation.summary } else { &operation.description });
        let in_prose = prose.first().and_then(|word| Verb::of_inflected(word));
        let all_words = in_path.iter().chain(in_id).chain(prose.iter().take(4));
        let runs_a_reading = all_words.clone().any(|word| READINGS.contains(&word.as_str()))
            && all_words.clone().any(|word| matches!(word.as_str(), "run" | "execute" | "start"));
        if in_prose == Some(Verb::Reading) || runs_a_reading || starts_with_noun(&prose) {
            return false;
        }
        let id_reads = in_id.iter().any(|word| Verb::of(word) == Some(Verb::Reading));
        let path_verb = leading(in_path);
        let id_verb = if id_reads || self.repeats_noun(in_id) { None } else { leading(in_id) };
        let prose_verb = if self.repeats_noun(&prose) { None } else { in_prose };
        let signs = [path_verb, id_verb, prose_verb];
        if signs.into_iter().flatten().filter(|verb| *verb != Verb::Reading).count() >= 2 {
            return true;
        }
        if has_summary && is_order(&prose) && leading(in_id) != Some(Verb::Reading) {
            return true;
        }
        // Kubernetes has the method in the middle of an id: `connectCoreV1GetNamespacedPodExec`.
        if [leading(in_id), trailing(in_id)].contains(&Some(Verb::Reading)) {
            return false;
        }
        if path_verb == Some(Verb::Acting) || id_verb == Some(Verb::Acting) {
            return true;
        }
        if path_verb == Some(Verb::ActingAlone) {
            return in_path.len() == 1 && self.ends_path;
        }
        // `run` alone is any operation's name.
        id_verb == Some(Verb::ActingAlone) && prose.is_empty() && *in_id != ["run"]
    }
}
