//! Times loading GitHub's spec with no overlay, and with each of those that are named.
//!
//! `cargo bench --bench overlays -- SPEC OVERLAY…` prints the milliseconds of each, as JSON. The files are JSON.

use std::error::Error;
use std::hint::black_box;
use std::time::Instant;

use serde_json::json;
use toolspan::{DiagnosticCode, Options, OverlaySource, Toolset};

const RUNS: usize = 31;

fn main() -> Result<(), Box<dyn Error>> {
    let mut texts =
        std::env::args().filter(|argument| argument.ends_with(".json")).map(std::fs::read_to_string);
    // `cargo test --all-targets` runs this too, with no spec.
    let Some(spec) = texts.next().transpose()? else { return Ok(()) };
    let mut cases = vec![Options::default()];
    for text in texts {
        let overlays = vec![OverlaySource::Document(serde_json::from_str(&text?)?)];
        let options = Options { overlays, ..Options::default() };
        let notes = Toolset::parse(spec.as_str(), options.clone())?.diagnostics();
        if let Some(idle) = notes.into_iter().find(|note| note.code == DiagnosticCode::UnmatchedAction) {
            return Err(idle.message.into());
        }
        cases.push(options);
    }
    let mut times = vec![Vec::new(); cases.len()];
    for _ in 0..RUNS {
        for (options, times) in cases.iter().zip(&mut times) {
            let started = Instant::now();
            black_box(Toolset::parse(black_box(spec.as_str()), options.clone())?);
            times.push(started.elapsed());
        }
    }
    let medians = times.iter_mut().map(|times| times.select_nth_unstable(RUNS / 2).1.as_secs_f64() * 1000.0);
    println!("{}", json!(medians.collect::<Vec<_>>()));
    Ok(())
}
