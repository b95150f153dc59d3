//! Real specs: no operation is lost, every definition passes its dialect's rules, and arguments made from each
//! tool's schema build a request.

mod copies;
#[cfg(feature = "openapiv3")]
mod differential;
mod generate;
mod rules;
#[path = "../core/support.rs"]
#[allow(dead_code)]
mod support;

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Mutex;

use copies::{differences, imported};
use serde_json::{Value, json};
use support::{found, load_with, repository};
use toolspan::{CallOptions, Options, Tool, Toolset};
use url::Url;

const BASE_URL: &str = "https://api.test";
const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

/// The roots that `../shared/specs` lists, with their numbers of operations. None where that folder is absent.
fn shared_specs() -> Vec<(PathBuf, usize)> {
    let folder = repository().join("../shared/specs");
    let index: Vec<Value> = std::fs::read(folder.join("index.json"))
        .map_or(Vec::new(), |text| serde_json::from_slice(&text).unwrap());
    let root = |entry: &Value| {
        (folder.join(entry["path"].as_str().unwrap()), entry["operations"].as_u64().unwrap() as usize)
    };
    index.iter().map(root).collect()
}

#[test]
fn the_shared_specs_are_whole() {
    run(shared_specs().into_iter().map(|(path, operations)| (path, Some(operations))).collect());
}

#[test]
#[ignore = "takes minutes; `make corpus` fetches the specs and runs it"]
fn the_openapi_directory_is_whole() {
    let mut pending =
        vec![PathBuf::from(std::env::var_os("CORPUS").expect("CORPUS names a folder of specs"))];
    let mut specs = Vec::new();
    while let Some(path) = pending.pop() {
        if path.is_dir() {
            pending.extend(path.read_dir().unwrap().map(|entry| entry.unwrap().path()));
        } else if path.extension().is_some_and(|end| end == "json") && !path.ends_with("_index.json") {
            specs.push((path, None));
        }
    }
    assert!(!specs.is_empty());
    run(specs);
}

#[derive(Default)]
struct Report {
    operations: usize,
    requests: usize,
    /// Sets of arguments that the generator could not make to fit the schema, such as for a lookahead pattern.
    ungenerated: usize,
    faults: BTreeSet<String>,
}

fn run(specs: Vec<(PathBuf, Option<usize>)>) {
    let (count, pending, total) = (specs.len(), Mutex::new(specs), Mutex::new(Report::default()));
    let work = || {
        while let Some((path, operations)) = { pending.lock().unwrap().pop() } {
            let report = examine(&path, operations.unwrap_or_else(|| count_operations(&path)));
            let mut total = total.lock().unwrap();
            total.operations += report.operations;
            total.requests += report.requests;
            total.ungenerated += report.ungenerated;
            total
                .faults
                .extend(report.faults.iter().map(|fault| format!("{}: {fault:.400}", path.display())));
        }
    };
    std::thread::scope(|scope| {
        for _ in 0..std::thread::available_parallelism().unwrap().get() {
            drop(scope.spawn(work));
        }
    });
    let Report { operations, requests, ungenerated, faults } = total.into_inner().unwrap();
    for fault in &faults {
        println!("{}", fault.replace('\n', " "));
    }
    println!(
        "{count} specs, {operations} tools, {requests} requests, {ungenerated} not generated, {} faults",
        faults.len()
    );
    assert!(faults.is_empty());
}

/// Counted apart from the core, with another parser.
fn count_operations(path: &Path) -> usize {
    let spec: Value = serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
    let referenced = |item: &Value| {
        spec.pointer(
            &percent_encoding::percent_decode_str(item["$ref"].as_str()?.strip_prefix('#')?)
                .decode_utf8_lossy(),
        )
    };
    let count = |item: &Value| {
        METHODS
            .iter()
            .filter(|method| item.get(method).or_else(|| referenced(item)?.get(method)).is_some())
            .count()
    };
    spec["paths"]
        .as_object()
        .into_iter()
        .flatten()
        .filter(|(key, _)| !key.starts_with("x-"))
        .map(|(_, item)| count(item))
        .sum()
}

fn examine(path: &Path, operations: usize) -> Report {
    let mut report = Report::default();
    let read = |url: &str, _: &[_]| found(std::fs::read(Url::parse(url).ok()?.to_file_path().ok()?).ok()?);
    let url = Url::from_file_path(path.canonicalize().unwrap()).unwrap();
    let tools = match load_with(url.as_str(), &json!({ "base_url": BASE_URL }), read) {
        Ok(tools) => tools,
        Err(error) => return Report { faults: [error.to_string()].into(), ..report },
    };
    report.operations = tools.tools().len();
    if report.operations != operations {
        report.faults.insert(format!("{} tools for {operations} operations", report.operations));
    }
    report.faults.extend(rules::breaches(&tools));
    let options = Options { base_url: Some(BASE_URL.into()), ..Options::default() };
    let (catalog, drifts) = imported(url.as_str(), read);
    report.faults.extend(drifts.then(|| "a second import is not the same".to_owned()));
    let copies = [
        ("its catalog", catalog.toolset(&options).unwrap()),
        ("`to_spec`", Toolset::parse(tools.to_spec().unwrap().as_str(), options).unwrap()),
    ];
    report.faults.extend(differences(&tools, &copies));
    for tool in tools.tools() {
        build_requests(&tools, tool, &mut report);
    }
    report
}

/// One request with only what is required, and one with every argument.
fn build_requests(tools: &Toolset, tool: &Tool, report: &mut Report) {
    let mut schema: Value = serde_json::from_str(tool.input_schema()).unwrap();
    generate::with_all_patterns(&mut schema);
    for with_optional in [false, true] {
        let arguments = generate::arguments(&schema, with_optional);
        match tools.request(tool.name(), &arguments.to_string(), &CallOptions::default()) {
            Ok(_) => report.requests += 1,
            Err(error)
                if !jsonschema::draft202012::new(&schema).is_ok_and(|shown| shown.is_valid(&arguments)) =>
            {
                eprintln!("not generated for {}: {:.200}", tool.name(), error.to_string().replace('\n', " "));
                report.ungenerated += 1;
            }
            Err(error) => drop(report.faults.insert(format!("{} ({with_optional}): {error}", tool.name()))),
        }
    }
}
