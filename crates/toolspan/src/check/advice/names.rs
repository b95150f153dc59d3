//! Names that are long, hold a version or do not start with their verb, each with a better one.

use foldhash::HashSet;
use heck::ToLowerCamelCase;

use super::words::{is_among, is_filler, is_plain_verb, is_verb, stem, words};
use super::{NAMED_IN_A_MESSAGE, option};
use crate::Tool;
use crate::check::{FindingCode as Code, Report, credentials};
use crate::model::split_path_key;
use crate::spelling::fold;

/// Providers allow 64 characters, and frameworks spend some of those on a server's name.
const LONGEST: usize = 48;
/// What generators add, and no reader needs.
const PADDING: &str = "api rest controller handler endpoint operation using";

struct Flaw {
    code: Code,
    /// Said of one name, and of several.
    said: [&'static str; 2],
    applies: fn(&Tool, &[String]) -> bool,
}

const FLAWS: [Flaw; 3] = [
    Flaw {
        code: Code::VersionInName,
        said: [
            "holds a version, which means nothing to a model",
            "hold a version, which means nothing to a model",
        ],
        applies: |_, words| words.iter().any(|word| is_version(word)),
    },
    Flaw {
        code: Code::NameNotVerbFirst,
        said: ["does not start with a verb", "do not start with a verb"],
        applies: starts_with_noun,
    },
    Flaw {
        code: Code::LongName,
        said: ["is long, and easily miscopied", "are long, and easily miscopied"],
        applies: |tool, _| tool.name().len() > LONGEST,
    },
];

pub(super) fn advise(tools: &[&Tool], report: &mut Report) {
    let taken: HashSet<&str> = tools.iter().map(|tool| tool.name()).collect();
    let worded: Vec<(&Tool, Vec<String>)> =
        tools.iter().map(|tool| (*tool, words(split_prefix(tool).1))).collect();
    for Flaw { code, said: [of_one, of_many], applies } in FLAWS {
        let tools: Vec<&Tool> =
            worded.iter().filter(|(tool, words)| applies(tool, words)).map(|(tool, _)| *tool).collect();
        let for_one = |tool: &Tool| {
            let to = suggestion(tool, &taken).map(|name| format!(" to `{name}`")).unwrap_or_default();
            let fix =
                format!("Rename it{to}, by its `operationId` or in the option {}", option(tool, "tools"));
            (format!("The name `{}` {of_one}", tool.name()), fix)
        };
        let for_all = || {
            let renamed =
                |tool: &&Tool| Some(format!("`{}` to `{}`", tool.name(), suggestion(tool, &taken)?));
            let examples: Vec<String> = tools.iter().filter_map(renamed).take(NAMED_IN_A_MESSAGE).collect();
            let such_as =
                if examples.is_empty() { String::new() } else { format!(": {}", examples.join(", ")) };
            (
                format!("{} names {of_many}, such as `{}`", tools.len(), tools[0].name()),
                format!(
                    "Rename them with a rule in the option {}, or one by one in {}{such_as}",
                    option(tools[0], "names"),
                    option(tools[0], "tools")
                ),
            )
        };
        report.advise_together(code, &tools, &for_one, &for_all);
    }
}

/// The prefix is the program's own choice.
fn split_prefix(tool: &Tool) -> (&str, &str) {
    let prefix = tool.api.options.prefix.as_deref().filter(|prefix| !prefix.is_empty());
    let rest =
        prefix.and_then(|prefix| tool.name().strip_prefix(prefix)?.strip_prefix('_')).unwrap_or(tool.name());
    tool.name().split_at(tool.name().len() - rest.len())
}

/// `v2`, `v1beta1` or `20240131`.
fn is_version(word: &str) -> bool {
    if word.parse().is_ok_and(|date: u32| (20_000_000..21_000_000).contains(&date)) {
        return true;
    }
    let Some(rest) = word.strip_prefix('v').filter(|rest| rest.starts_with(|c: char| c.is_ascii_digit()))
    else {
        return false;
    };
    matches!(rest.trim_matches(|c: char| c.is_ascii_digit()), "" | "alpha" | "beta" | "p")
}

fn literal_segments(tool: &Tool) -> impl DoubleEndedIterator<Item = &str> {
    split_path_key(tool.path())
        .0
        .split('/')
        .filter(|segment| !segment.is_empty() && !segment.starts_with('{'))
}

/// Also where the words run together, as in `listusers`, but not in `listings`.
fn starts_with_verb(word: &str) -> bool {
    let mut usual = "get list search find create update delete".split(' ');
    is_verb(word) || usual.any(|verb| word.strip_prefix(verb).is_some_and(|rest| rest.len() > 4))
}

/// No list has every verb, so a first word is a noun only if the verb comes later or the path names a thing by it.
fn starts_with_noun(tool: &Tool, words: &[String]) -> bool {
    let Some((first, rest)) = words.split_first().filter(|(first, _)| !starts_with_verb(first)) else {
        return false;
    };
    // The last segment of `POST /orders/{id}/ship` is an action.
    let mut things = literal_segments(tool).rev().skip(usize::from(tool.method() != "GET"));
    let leads = |segment: &str| {
        (1..=words.len().min(3)).any(|count| stem(&words[..count].concat()) == stem(&fold(segment)))
    };
    let is_plural = stem(first) != *first && !is_verb(&stem(first));
    // In `shareList` the list is a thing, and in `shares_list` an action.
    let is_action = |word: &String| {
        is_plain_verb(word) && (tool.name().contains(['_', '-']) || !is_among(word, "list set"))
    };
    is_plural || rest.iter().any(is_action) || things.any(leads)
}

fn verb_of_method(tool: &Tool) -> &'static str {
    match tool.method() {
        "GET" if tool.path().ends_with('s') => "list",
        "POST" => "create",
        "PUT" | "PATCH" => "update",
        "DELETE" => "delete",
        _ => "get",
    }
}

/// A free name without the flaws, from the name itself or from the summary.
fn suggestion(tool: &Tool, taken: &HashSet<&str>) -> Option<String> {
    if credentials::is_in_name(tool) {
        return None;
    }
    let (prefix, own) = split_prefix(tool);
    let is_snake = own.contains(['_', '-']) || !own.contains(|c: char| c.is_ascii_uppercase());
    let spelled = |words: Vec<String>| {
        let name = words.join("_");
        prefix.to_owned() + &if is_snake { name } else { name.to_lower_camel_case() }
    };
    let from_name = tidied(tool, words(own));
    let mut summary = words(&tool.operation.summary);
    summary.retain(|word| !matches!(word.as_str(), "a" | "an" | "the"));
    if let Some(verb) = summary.first_mut() {
        *verb = stem(verb);
    }
    let from_summary = Some(summary).filter(|words| words.first().is_some_and(|first| is_verb(first)));
    // What a name is about stands at its end.
    let shortened = (2..from_name.len().min(LONGEST)).map(|start| {
        [&from_name[0]]
            .into_iter()
            .chain(&from_name[start..])
            .filter(|word| !is_filler(word))
            .cloned()
            .collect()
    });
    let mut whole = [Some(from_name.clone()), from_summary];
    // Many words in a new order read worse than a summary does.
    if from_name.len() > 3 {
        whole.reverse();
    }
    let candidates = whole.into_iter().flatten().chain(shortened);
    let is_sound = |words: &Vec<String>| {
        words.len() > 1 && !words.iter().any(|word| is_version(word)) && !is_filler(&words[words.len() - 1])
    };
    let is_free = |name: &String| name.len() <= LONGEST && name.is_ascii() && !taken.contains(name.as_str());
    candidates.filter(is_sound).map(spelled).find(is_free)
}

/// The verb first, and no version, padding or repeat.
fn tidied(tool: &Tool, mut words: Vec<String>) -> Vec<String> {
    // Generators end a name with `UsingGET`.
    words.truncate(words.iter().position(|word| word == "using").unwrap_or(words.len()));
    let mut seen = HashSet::default();
    words.retain(|word| !is_version(word) && !is_among(word, PADDING) && seen.insert(stem(word)));
    if starts_with_noun(tool, &words) || words.len() == 1 && !is_verb(&words[0]) {
        let at =
            words.iter().position(|word| is_plain_verb(word) || word.eq_ignore_ascii_case(tool.method()));
        let verb = at.map_or(verb_of_method(tool).to_owned(), |at| words.remove(at));
        words.insert(0, verb);
    }
    // Others end it with the method alone.
    if words.len() > 2 {
        words.pop_if(|last| last.eq_ignore_ascii_case(tool.method()) && !tool.path().contains(last.as_str()));
    }
    words
}
