//! Descriptions that promise a parameter which the tool lacks. A model then invents one, or trusts a result
//! that was never filtered.

use foldhash::HashSet;

use super::words::{is_among, is_filler, stem, stems, words};
use crate::Tool;
use crate::check::{FindingCode, Report};
use crate::schema::{SchemaId, Schemas};
use crate::spelling::fold;

/// An argument with one of these in its name takes criteria that its schema need not list.
const OPEN_CRITERIA: &str = "filter q query search where criteria jql expression term keyword phrase";
const ORDERING: &str = "sort order orderby sortby ordering";
/// These say only which aspect of a thing is meant, or nothing at all.
const GENERAL: &str = "id identifier name value range type parameter param field attribute criteria option \
    multiple various several other more optional optionally different certain particular following specifying \
    providing passing using setting adding including default etc either both them those query provided supplied some argument";
/// These end the list of what can be filtered by.
const CLAUSE_STARTS: &str = "to for in with using via if when that which so as from is are on at within such but \
    you use see e eg like through";
const LONGEST_CRITERION: usize = 3;
const MEMBER_LEVELS: usize = 2;

pub(super) fn advise(tools: &[&Tool], report: &mut Report) {
    for tool in tools {
        let promises = promises(tool.description());
        if promises.is_empty() {
            continue;
        }
        let offer = Offer::of(tool);
        if let Some(broken) =
            promises.iter().find(|promise| !offer.keeps(promise) && !is_own_purpose(promise, tool))
        {
            report.advise(FindingCode::PromisedParameter, tool, &|| {
                let (name, promised) = (tool.name(), broken.words.join(" "));
                let quote = match broken.verb {
                    Some(verb) => format!("\"{verb} by {promised}\""),
                    None => format!("a parameter `{}`", broken.words.join("_")),
                };
                (
                    format!(
                        "The description of `{name}` promises {quote}, but the tool has no such argument"
                    ),
                    "Declare the parameter, or take the promise out of the description".to_owned(),
                )
            });
        }
    }
}

/// `/by_location` searches by location, whatever its arguments are called.
fn is_own_purpose(promise: &Promise, tool: &Tool) -> bool {
    promise.verb == Some("search") && fold(tool.path()).contains(&promise.words.concat())
}

struct Promise {
    /// None where the description names a parameter outright.
    verb: Option<&'static str>,
    words: Vec<String>,
}

fn promises(description: &str) -> Vec<Promise> {
    let mut found = Vec::new();
    for sentence in description.split(['.', ';', ':', '(', ')', '\n']) {
        if !sentence.contains(" by ") && !sentence.contains(" param") {
            continue;
        }
        let tokens: Vec<&str> = sentence.split_whitespace().collect();
        let lower: Vec<String> =
            tokens.iter().map(|token| token.trim_matches(',').to_ascii_lowercase()).collect();
        if lower.iter().any(|word| is_among(word, "not cannot can't no never longer")) {
            continue;
        }
        for (at, word) in lower.iter().enumerate() {
            if let Some(verb) = offered_verb(&lower[..at])
                && word == "by"
            {
                found.extend(
                    criteria(&tokens[at + 1..]).into_iter().map(|words| Promise { verb: Some(verb), words }),
                );
            } else if matches!(word.as_str(), "parameter" | "param") {
                found.extend(named_parameter(&tokens[..at], &lower[..at]));
            }
        }
    }
    found
}

/// The verb of "filter the results by", where these words come before the "by".
fn offered_verb(before: &[String]) -> Option<&'static str> {
    let is_optional = before.iter().any(|word| is_among(word, "can may optionally optional"));
    let objects = before.iter().rev().take(4).take_while(|word| !is_among(word, CLAUSE_STARTS));
    objects.enumerate().find_map(|(distance, word)| match word.as_str() {
        "filter" | "filters" | "filtering" | "filterable" => Some("filter"),
        "filtered" if distance == 0 => Some("filter"),
        // Elsewhere in a sentence, "search" is mostly a noun.
        "search" | "searches" if is_optional || distance + 1 == before.len() => Some("search"),
        // "Sorted by date" only says what comes back.
        "sort" | "sorted" | "ordered" if is_optional => Some("sort"),
        "sortable" => Some("sort"),
        _ => None,
    })
}

/// The words of each item in "status, owner id or date".
fn criteria(tokens: &[&str]) -> Vec<Vec<String>> {
    let mut criteria = vec![Vec::new()];
    for token in tokens {
        let own = words(token);
        match own.first().map(String::as_str) {
            Some("and" | "or") => criteria.push(Vec::new()),
            // "By passing…" says how, not what.
            Some(word) if is_among(word, CLAUSE_STARTS) || word.ends_with("ing") => break,
            // "Tasks associated with…" is a clause.
            Some("associated" | "related" | "based") => {
                criteria.pop();
                break;
            }
            _ => {
                if let Some(last) = criteria.last_mut() {
                    last.extend_from_slice(&own);
                }
            }
        }
        if token.ends_with(',') {
            criteria.push(Vec::new());
        }
    }
    for words in &mut criteria {
        words.retain(|word| !is_filler(word));
    }
    let is_concrete = |words: &Vec<String>| {
        words.len() <= LONGEST_CRITERION
            && words.iter().any(|word| {
                !is_among(&stem(word), GENERAL) || words.len() == 1 && is_among(word, "id name type")
            })
    };
    // After an item that is no criterion, the sentence has moved on.
    criteria.into_iter().filter(|words| !words.is_empty()).take_while(is_concrete).collect()
}

/// The name in "use the `since` parameter", where these tokens come before "parameter".
fn named_parameter(tokens: &[&str], lower: &[String]) -> Option<Promise> {
    let end = lower.len() - usize::from(lower.last()? == "query");
    let [.., verb, article, _] = &lower[..end] else { return None };
    let name = tokens[end - 1];
    let is_offered = is_among(verb, "use using pass set provide specify supply") && article == "the";
    let words = words(name);
    let is_name =
        name.starts_with('`') || words.len() > 1 || !words.iter().all(|word| is_among(word, GENERAL));
    // `--flag` belongs to a command line, and `a=b` is a value of some other parameter.
    let is_foreign = name.contains("--") || name.contains('=');
    (is_offered && !is_foreign && is_name && !words.is_empty()).then_some(Promise { verb: None, words })
}

/// The words of all that a tool takes, hidden or not.
#[derive(Default)]
struct Offer {
    in_names: HashSet<String>,
    /// In allowed values, and in what arguments say about themselves.
    in_prose: Vec<HashSet<String>>,
    has_open_body: bool,
}

impl Offer {
    fn of(tool: &Tool) -> Self {
        let (inputs, schemas, mut offer) =
            (&tool.signature().inputs, &tool.api.spec.schemas, Self::default());
        let mut seen = HashSet::default();
        for parameter in &inputs.parameters {
            offer.in_names.extend(stems(&parameter.name));
            offer.in_prose.push(
                stems(parameter.description.plain()).into_iter().chain(stems(&parameter.name)).collect(),
            );
            offer.add(schemas, parameter.schema, MEMBER_LEVELS, &mut seen);
        }
        if let Some(body) = &inputs.body {
            offer.add(schemas, body.schema, MEMBER_LEVELS + 1, &mut seen);
            offer.has_open_body =
                schemas.get(body.schema).children().next().is_none() && tool.method() != "GET";
        }
        offer
    }

    fn add(&mut self, schemas: &Schemas, id: SchemaId, levels: usize, seen: &mut HashSet<usize>) {
        let schema = schemas.get(id);
        if !seen.insert(schema.identity()) {
            return;
        }
        let values = schema.values.iter().flat_map(|values| values.iter()).filter_map(|value| value.as_str());
        self.in_prose.push(values.chain([schema.description.plain()]).flat_map(stems).collect());
        if let Some(levels) = levels.checked_sub(1) {
            self.in_names.extend(schema.members().iter().flat_map(|member| stems(&member.name)));
            for child in schema.children() {
                self.add(schemas, child, levels, seen);
            }
        }
    }

    fn keeps(&self, promise: &Promise) -> bool {
        let stems: Vec<String> = promise.words.iter().map(|word| stem(word)).collect();
        let takes_any_of = |list: &str| list.split(' ').any(|word| self.in_names.contains(word));
        let telling: Vec<&String> =
            stems.iter().filter(|word| stems.len() == 1 || !is_among(word, GENERAL)).collect();
        // `propertyid` and `created` stand for "property" and "creation".
        let is_named = |word: &&String| {
            let start = &word[..word.floor_char_boundary(5)];
            self.in_names.iter().any(|name| name == *word || (word.len() > 3 && name.contains(start)))
        };
        let is_time = |word: &&String| is_among(word, "date time datetime period");
        self.has_open_body
            || telling.iter().any(is_named)
            || self.in_names.contains(&stems.concat())
            || self.in_prose.iter().any(|prose| stems.iter().all(|word| prose.contains(word)))
            || (telling.iter().any(is_time)
                && takes_any_of("since until from start end before after created updated"))
            || promise
                .verb
                .is_some_and(|verb| takes_any_of(if verb == "sort" { ORDERING } else { OPEN_CRITERIA }))
    }
}
