//! What is known of English, and of the words that APIs use. Nothing here is about one API.

use std::sync::LazyLock;

use foldhash::{HashMap, HashSet};

use super::action::Action;
use super::words::stem;

const FILLER: &str = "a about again also am an and any are as at be been being both but by can could d did do \
    does each for from had has have he her here him his i if in into is it its just let like ll m may might \
    must need now of on one or our out please re really s shall she should so some something t than that the \
    their them then there these they this those to together too up us using ve via want was we were what when \
    where whether which whose why will with would you your how many much all every given specific specified \
    single existing new id ids after before behind through over under onto don no not longer anymore \
    instead still yet else far named";

pub(super) const QUESTIONS: &[&str] = &[
    "what", "which", "who", "whose", "when", "where", "why", "how", "is", "are", "was", "were", "does",
    "did", "has", "am", "any",
];

/// They start a phrase about a thing that exists already.
pub(super) const DEFINITE: &[&str] =
    &["the", "this", "that", "these", "those", "my", "our", "his", "her", "their", "its"];

pub(super) const INDEFINITE: &[&str] = &["a", "an", "another", "all", "two", "some", "someone"];

pub(super) const PERSONS: &[&str] = &["me", "us", "him", "them", "it"];

pub(super) const PRONOUNS: &[&str] =
    &["me", "my", "mine", "who", "someone", "somebody", "anyone", "everyone"];

/// They may stand apart from their verb, as in "turn the alarm off".
pub(super) const PARTICLES: &[&str] = &["on", "off", "up", "down", "out", "back", "away"];

/// A value follows them.
pub(super) const NAMING: &[&str] = &["named", "titled"];

pub(super) const CLAUSE_STARTS: &[&str] =
    &["when", "whenever", "because", "so", "if", "saying", "until", "who", "which", "where"];

/// They say which ones are meant, and seldom which tool.
pub(super) const TIMES: &[&str] = &[
    "today",
    "yesterday",
    "tomorrow",
    "tonight",
    "morning",
    "afternoon",
    "evening",
    "week",
    "month",
    "quarter",
    "year",
    "ago",
    "lately",
    "last",
    "old",
    "monday",
    "tuesday",
    "wednesday",
    "thursday",
    "friday",
    "saturday",
    "sunday",
];

/// Listed verbs that are nouns unless an object follows them: "build logs", but "build a segment".
pub(super) const ALSO_NOUNS: &[&str] =
    &["book", "build", "draft", "launch", "log", "place", "print", "record", "schedule", "store", "trash"];

/// What a thing may be made.
pub(super) const STATES: &[&str] =
    &["bigger", "larger", "smaller", "private", "public", "live", "active", "default"];

/// What shows the wish in a request that starts with no verb. The first that is found counts.
pub(super) const CUES: [(Action, &str); 4] = [
    (Action::Delete, "no longer, anymore, don t need, don t want"),
    (Action::List, "list of"),
    (Action::Update, "has a new, to a new, is now, should, instead, is wrong, let the, let this, let that"),
    (Action::Create, "need a, need an, want a, want an, need another"),
];

/// Verbs that say no more than a method does.
const PLAIN_VERBS: [(Action, &str); 6] = [
    (Action::List, "list, enumerate, browse"),
    (
        Action::Get,
        "get, show, see, view, read, fetch, retrieve, return, display, describe, tell, inspect, \
        look up, look at, give me, pull up, find out, obtain, grab",
    ),
    (Action::Search, "search, find, look for, query, locate"),
    (Action::Create, "create, add, make, insert, post, put, set up, spin up, register, generate, provision"),
    (Action::Update, "update, change, edit, modify, set, patch, alter, adjust, amend, configure"),
    (
        Action::Delete,
        "delete, remove, destroy, erase, drop, discard, get rid of, throw away, tear down, \
        take down, take off, take out, take away, take back, wipe, nuke, scrap, toss, strip, clean up",
    ),
];

/// Verbs that mean something of their own as well.
const TELLING_VERBS: [(Action, &str); 5] = [
    (Action::Get, "check, download, export, count, compare, preview, recommend, print, listen"),
    (
        Action::Create,
        "start, write, leave, upload, sign up, submit, save, invite, take, raise, append, \
        draft, prepare, build, define, compose, store, record, log, book, place, launch, \
        schedule, reserve, comment on, reply to, respond to, bring in",
    ),
    (
        Action::Update,
        "rename, close, reopen, mark, move, replace, turn, switch, fix, correct, increase, \
        decrease, extend, reschedule, lower, reduce, bump, reassign, turn on, turn off, switch on, switch off",
    ),
    (
        Action::Delete,
        "kick, revoke, clear, purge, end, terminate, detach, uninstall, unsubscribe, unfollow, \
        unassign, unlink, kill, retire, disconnect, unset, trash",
    ),
    (
        Action::Perform,
        "send, run, trigger, stop, cancel, undo, give, grant, ask, assign, attach, approve, \
        accept, reject, confirm, copy, duplicate, restore, enable, disable, restart, reboot, publish, share, \
        pay, play, pause, resume, skip, follow, subscribe, merge, archive, lock, unlock, retry, reset, deploy, \
        notify, connect, join, call off, kick off, get back, bring back, shut down, hang up",
    ),
];

/// The words of one line stand for each other.
const SYNONYMS: &str = include_str!("synonyms.txt");

/// Words in the longest phrase that is listed.
pub(super) const LONGEST_PHRASE: usize = 3;

#[derive(Clone, Copy)]
pub(super) struct Verb {
    pub action: Action,
    pub is_plain: bool,
}

/// Phrases are keyed by their stems, with a space between them.
pub(super) struct Lexicon {
    filler: HashSet<&'static str>,
    verbs: HashMap<String, Verb>,
    synonyms: HashMap<String, Vec<String>>,
}

pub(super) static LEXICON: LazyLock<Lexicon> = LazyLock::new(|| {
    let verbs = |(action, verbs): (Action, &'static str), is_plain| {
        phrases(verbs).map(move |verb| (verb, Verb { action, is_plain }))
    };
    let plain = PLAIN_VERBS.into_iter().flat_map(|entry| verbs(entry, true));
    let telling = TELLING_VERBS.into_iter().flat_map(|entry| verbs(entry, false));
    let mut synonyms: HashMap<String, Vec<String>> = HashMap::default();
    for line in SYNONYMS.lines().filter(|line| !line.is_empty() && !line.starts_with('#')) {
        let (asked, meant) = line.split_once('>').unwrap_or((line, line));
        let meant: Vec<String> = phrases(meant).collect();
        for phrase in phrases(asked) {
            let others = meant.iter().filter(|other| **other != phrase).cloned();
            synonyms.entry(phrase.clone()).or_default().extend(others);
        }
    }
    Lexicon { filler: FILLER.split_whitespace().collect(), verbs: plain.chain(telling).collect(), synonyms }
});

fn phrases(list: &str) -> impl Iterator<Item = String> {
    list.split(',').map(|phrase| phrase.split_whitespace().map(stem).collect::<Vec<_>>().join(" "))
}

impl Lexicon {
    /// Takes the word in lower case, and not its stem.
    pub fn is_filler(&self, word: &str) -> bool {
        self.filler.contains(word)
    }

    pub fn verb(&self, phrase: &str) -> Option<Verb> {
        self.verbs.get(phrase).copied()
    }

    pub fn synonyms(&self, phrase: &str) -> &[String] {
        self.synonyms.get(phrase).map_or(&[], Vec::as_slice)
    }
}
