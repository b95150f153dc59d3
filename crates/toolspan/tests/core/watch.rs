//! `SpecWatcher`: when a spec is loaded again, and which versions are refused.

use serde_json::{Value, json};
use toolspan::{FileReply, FileStep, Machine, Options, Reply, Result, Source, SpecWatcher, Step};

use crate::support::spec;

/// Runs it against one file with this text, which is also its stamp.
fn run<T>(mut machine: Machine<T>, text: &str) -> Result<T> {
    let mut reply = Reply::Continue;
    loop {
        reply = match machine.resume(reply, 0.0)? {
            Step::Done(end) => return Ok(end),
            Step::Read { .. } => Reply::Content(text.into()),
            Step::File(FileStep::Stamp { .. }) => Reply::File(FileReply::Stamp(text.to_owned())),
            _ => panic!("a local spec asked for more than its file"),
        };
    }
}

fn watching(text: &str) -> SpecWatcher {
    let watcher = SpecWatcher::new(Source::Address("file:///api.json".to_owned(), None), Options::default());
    run(watcher.load(), text).unwrap();
    watcher
}

/// The number of tools, if the poll gives a new version.
fn poll(watcher: &SpecWatcher, text: &str) -> Result<Option<usize>> {
    Ok(run(watcher.poll(), text)?.map(|tools| tools.tools().len()))
}

fn with_operations(operations: &[Value]) -> String {
    let paths =
        operations.iter().enumerate().map(|(at, operation)| (format!("/{at}"), json!({ "get": operation })));
    spec(paths.collect()).to_string()
}

#[test]
fn a_file_is_loaded_again_once_it_has_stopped_changing() {
    let [one, two, three] = [1, 2, 3].map(|count| with_operations(&vec![json!({}); count]));
    let watcher = watching(&one);
    let polls = [&one, &one, &two, &three, &three, &three].map(|text| poll(&watcher, text).unwrap());
    assert_eq!(polls, [None, None, None, None, Some(3), None]);
}

#[test]
fn an_edit_that_adds_damage_is_refused_once_and_old_damage_is_no_obstacle() {
    let broken =
        |name: &str| json!({ "parameters": [{ "$ref": format!("#/components/parameters/{name}") }] });
    let watcher = watching(&with_operations(&[broken("Old")]));
    for text in
        ["{\"openapi\":".to_owned(), with_operations(&[]), with_operations(&[broken("Old"), broken("New")])]
    {
        assert_eq!([(); 3].map(|()| poll(&watcher, &text).is_err()), [false, true, false], "{text}");
    }
    let grown = with_operations(&[json!({}), broken("Old")]);
    assert_eq!([(); 2].map(|()| poll(&watcher, &grown).unwrap()), [None, Some(2)]);
}

#[test]
fn an_edit_that_renames_a_pinned_argument_of_one_tool_is_refused() {
    let taking = |name: &str| json!({ "parameters": [{ "name": name, "in": "query" }] });
    let options = Options { pins: [("tenant".to_owned(), json!("mine"))].into(), ..Options::default() };
    let watcher = SpecWatcher::new(Source::Address("file:///api.json".to_owned(), None), options);
    run(watcher.load(), &with_operations(&[taking("tenant"), taking("tenant")])).unwrap();

    let renamed = with_operations(&[taking("tenant"), taking("tenantId")]);
    poll(&watcher, &renamed).unwrap();
    assert!(poll(&watcher, &renamed).unwrap_err().to_string().contains("`tenant` is pinned"));
    let grown = with_operations(&[taking("tenant"), taking("tenant"), taking("other")]);
    assert_eq!([(); 2].map(|()| poll(&watcher, &grown).unwrap()), [None, Some(3)]);
}

#[test]
fn a_spec_given_as_text_has_no_files_to_watch() {
    let text = with_operations(&[json!({})]);
    let watcher = SpecWatcher::new(Source::Text(text.clone()), Options::default());
    run(watcher.load(), "").unwrap();
    assert!(!watcher.has_files() && watching(&text).has_files());
}
