//! The little English that advice needs.

pub(in crate::check) use crate::spelling::words;

/// Verbs that mean the same in a tool's name, each group with its plainest first.
const SYNONYMS: [&[&str]; 4] = [
    &["get", "fetch", "retrieve", "read", "show", "return", "obtain", "load"],
    &["delete", "remove", "destroy", "erase"],
    &["update", "edit", "modify", "change"],
    &["search", "find", "query", "lookup"],
];
/// Verbs that are seldom nouns in a name, so that one in the middle of it is its action.
const PLAIN_VERBS: &str = "accept activate add apply approve assign associate attach begin cancel check clear close compare \
    confirm convert copy create deactivate decline delete describe destroy detach disable disassociate dismiss download edit \
    enable execute fetch find flush generate get insert invoke list merge modify move patch ping publish put read \
    redeliver refresh register reject remove rename render replace resend reset restart restore resume retrieve \
    retry revoke search send set show start stop submit subscribe suspend sync terminate unassign unblock unlock \
    unsubscribe update upload upsert validate verify";
/// Verbs that also name things.
const NOUN_VERBS: &str = "archive batch block book build call capture change charge checkout count export follow \
    head init import index install invite link lock log login logout lookup mark open options pay post query rate \
    refund release report request reserve run save scan schedule share sign star tag test trace track transfer \
    translate trigger view vote watch write";
const FILLERS: &str = "a an the of for to in on by with from at as and or all any is are be it its this that \
    these their your you will can given specified specific single one";

pub(in crate::check) fn is_among(word: &str, list: &str) -> bool {
    let ends_word = |at: usize| list.as_bytes().get(at).is_none_or(|byte| *byte == b' ');
    list.match_indices(word).any(|(at, _)| ends_word(at.wrapping_sub(1)) && ends_word(at + word.len()))
}

pub(in crate::check) fn is_plain_verb(word: &str) -> bool {
    is_among(word, PLAIN_VERBS)
}

pub(in crate::check) fn is_verb(word: &str) -> bool {
    is_plain_verb(word) || is_among(word, NOUN_VERBS)
}

pub(in crate::check) fn is_filler(word: &str) -> bool {
    is_among(word, FILLERS)
}

/// A word without the ending of a plural or of the third person.
pub(in crate::check) fn stem(word: &str) -> String {
    match word.strip_suffix("ies") {
        Some(start) if start.len() > 1 => format!("{start}y"),
        _ if ["sses", "ches", "shes", "xes", "tuses"].iter().any(|end| word.ends_with(end)) => {
            word[..word.len() - 2].to_owned()
        }
        _ if word.ends_with("ss") || word.ends_with("us") => word.to_owned(),
        _ => word.strip_suffix('s').filter(|start| start.len() > 1).unwrap_or(word).to_owned(),
    }
}

pub(in crate::check) fn stems(text: &str) -> Vec<String> {
    words(text).iter().map(|word| stem(word)).collect()
}

/// `text` as it would be with the plainest verbs and no articles, so that two that mean the same are equal.
pub(in crate::check) fn meaning(text: &str) -> String {
    let plainest = |word: String| {
        let stem = stem(&word);
        SYNONYMS.iter().find(|group| group.contains(&stem.as_str())).map_or(word, |group| group[0].to_owned())
    };
    let kept = words(text).into_iter().filter(|word| !matches!(word.as_str(), "a" | "an" | "the"));
    kept.map(plainest).collect::<Vec<_>>().join(" ")
}
