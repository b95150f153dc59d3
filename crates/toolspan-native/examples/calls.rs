//! Loads a spec and makes some calls. It prints each exchange to standard error, and each result as a line of JSON.
//!
//! ```sh
//! cargo run -p toolspan-native --example calls -- openapi.yaml '{"tags": ["pets"]}' get_pet '{"id": 7}'
//! ```

use std::error::Error;

use serde_json::{Value, json};
use toolspan::{Data, Language};
use toolspan_native::{Host, source};

#[tokio::main]
async fn main() -> Result<(), Box<dyn Error>> {
    let words: Vec<String> = std::env::args().skip(1).collect();
    let [spec, options, calls @ ..] = words.as_slice() else {
        return Err("Expected SPEC OPTIONS [TOOL ARGUMENTS]...".into());
    };

    let host = Host::new().with_log(|exchange| eprintln!("{exchange:?}"));
    let tools = host.load(source(spec), Language::Rust.options(options)?).await?;
    for [name, arguments] in calls.as_chunks().0 {
        let result = tools.call(name, arguments).await?;
        let data = match result.data {
            Data::Json(text) => serde_json::from_str(&text)?,
            Data::Text(text) => Value::String(text),
            Data::Bytes(_) | Data::None => Value::Null,
        };
        let (outcome, status, text, request) = (result.outcome, result.status, result.text, result.request);
        println!(
            "{}",
            json!({"outcome": outcome, "status": status, "text": text, "data": data, "file": result.file, "request": request})
        );
    }
    host.shutdown().await;
    Ok(())
}
