//! Times loading GitHub's spec and using ten of its tools, beside merely skipping over its JSON.
//!
//! `cargo bench --bench ten_tools -- SPEC` prints the milliseconds of each, as JSON.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use serde_json::json;
use toolspan::{CallOptions, Dialect, Options, Toolset};

const RUNS: usize = 31;
const TOOLS: [&str; 10] = [
    "repos_get",
    "repos_update",
    "repos_list-branches",
    "repos_list-commits",
    "repos_list-releases",
    "repos_create-fork",
    "issues_list-for-repo",
    "issues_list-labels-for-repo",
    "pulls_list",
    "actions_list-workflow-runs-for-repo",
];

type Outcome = Result<(), Box<dyn Error>>;

fn main() -> Outcome {
    // `cargo test --all-targets` runs this too, with no spec.
    let Some(path) = std::env::args().find(|argument| argument.ends_with(".json")) else { return Ok(()) };
    let spec = std::fs::read_to_string(path)?;
    let jobs: [fn(&str) -> Outcome; 3] = [skip, define, define_and_request];
    let mut times = jobs.map(|_| Vec::new());
    for _ in 0..RUNS {
        for (job, times) in jobs.iter().zip(&mut times) {
            let started = Instant::now();
            job(black_box(&spec))?;
            times.push(started.elapsed());
        }
    }
    let medians = times.map(|mut times| times.select_nth_unstable(RUNS / 2).1.as_secs_f64() * 1000.0);
    println!("{}", json!(medians));
    Ok(())
}

fn skip(spec: &str) -> Outcome {
    Ok(jiter::Jiter::new(spec.as_bytes()).next_skip().map_err(|error| error.to_string())?)
}

fn define(spec: &str) -> Outcome {
    load(spec).map(drop)
}

fn define_and_request(spec: &str) -> Outcome {
    let tools = load(spec)?;
    for name in TOOLS {
        black_box(tools.request(name, r#"{"owner": "octo", "repo": "hello"}"#, &CallOptions::default())?);
    }
    Ok(())
}

fn load(spec: &str) -> Result<Toolset, Box<dyn Error>> {
    let options = Options { operations: Some(TOOLS.map(String::from).into()), ..Options::default() };
    let tools = Toolset::parse(spec, options)?;
    black_box(tools.definitions(Dialect::Anthropic, false));
    Ok(tools)
}
