//! What one tool says about itself.

use crate::model::{ArgumentLocation, split_path_key, template_parts};
use crate::prose;
use crate::ranking::words::{self, is_plural};
use crate::ranking::{Action, Profile, SearchField, action_of};
use crate::schema::Schema;
use crate::tool::Tool;

const LONGEST_TITLE: usize = 120;
/// The rest of a description is about permissions, limits and other operations.
const LONGEST_PROSE: usize = 400;
/// A longer list is of data, such as countries, and not of things that can be done.
const MOST_VALUES: usize = 16;
/// A body with no more members than this keeps what it is about a level further in.
const WRAPPER_MEMBERS: usize = 5;
const MOST_MEMBERS: usize = 100;
/// Of two ways to a resource, the shorter is the usual one. This is for each fixed segment before the last.
const NESTED: f32 = 0.95;
const DEEPEST: usize = 12;
const DEPRECATED: f32 = 0.7;

/// Gives `add` each of the tool's texts.
pub(super) fn read(tool: &Tool, mut add: impl FnMut(SearchField, &str)) -> Profile {
    let purpose = tool.purpose();
    let description = purpose.trim_start_matches("Deprecated. ");
    // A tool with no words of its own is described by its method and path, which are read below.
    let description = if description.ends_with(tool.path()) { "" } else { description };
    let summary = tool.operation.summary.trim();
    let opening = if !summary.is_empty() && description.starts_with(summary) { summary } else { description };
    let title = prose::first_sentence(opening, LONGEST_TITLE);
    add(SearchField::Title, title);
    add(
        SearchField::Prose,
        prose::shorten(description.strip_prefix(title).unwrap_or(description), LONGEST_PROSE),
    );
    add(SearchField::Name, tool.name());
    if tool.id() != tool.name() {
        add(SearchField::Name, tool.id());
    }
    for tag in tool.tags() {
        add(SearchField::Tags, tag);
    }

    let path = split_path_key(tool.path()).0.trim_end_matches('/');
    let fixed = template_parts(path).flat_map(|(literal, _)| literal.split('/'));
    let mut segments: Vec<&str> = fixed.filter(|segment| words::split(segment).next().is_some()).collect();
    let resource = segments.pop().unwrap_or_default();
    let depth = segments.len().min(DEEPEST);
    add(SearchField::Resource, resource);
    for segment in segments {
        add(SearchField::Parents, segment);
    }

    read_arguments(tool, &mut add);

    let ends_in_id = path.ends_with('}');
    let last_word = words::split(resource).last();
    let is_collection = !ends_in_id && last_word.is_some_and(is_plural);
    let verb = match words::split(title).next() {
        Some(first) => action_of(first),
        None => words::split(tool.name())
            .find(|word| !word.eq_ignore_ascii_case(tool.method()))
            .and_then(action_of),
    };
    let verb = verb.or_else(|| last_word.filter(|_| !ends_in_id && !is_collection).and_then(action_of));
    let is_read_by_post = tool.method() == "POST" && !tool.effect().writes;
    Profile {
        action: Action::of(
            if is_read_by_post { "QUERY" } else { tool.method() },
            ends_in_id,
            is_collection,
            verb,
        ),
        standing: NESTED.powi(depth as i32) * if tool.is_deprecated() { DEPRECATED } else { 1.0 },
    }
}

fn read_arguments(tool: &Tool, add: &mut impl FnMut(SearchField, &str)) {
    let (slots, schemas) = (&tool.signature().slots, &tool.api.spec.schemas);
    let is_wrapper =
        slots.iter().filter(|slot| slot.location == ArgumentLocation::Body).count() <= WRAPPER_MEMBERS;
    for slot in slots {
        add(SearchField::Arguments, &slot.name);
        let schema = schemas.get(slot.schema);
        let values =
            schema.values.as_deref().filter(|values| values.len() <= MOST_VALUES).unwrap_or_default();
        for value in values.iter().filter_map(|value| value.as_str()) {
            add(SearchField::Arguments, value);
        }
        if is_wrapper {
            let inner = schema.items.map_or(schema, |items| schemas.get(items));
            let forms = inner.any_of.iter().map(|branch| schemas.get(*branch)).chain([inner]);
            for member in forms.flat_map(Schema::members).take(MOST_MEMBERS) {
                add(SearchField::Members, &member.name);
            }
        }
    }
}
