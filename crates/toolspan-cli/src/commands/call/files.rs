//! `--file NAME PATH`: files as a call's arguments.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::Path;

use serde_json::{Map, Value};
use toolspan::{FileArgument, Toolset};

use crate::error::{Error, Result};
use crate::output::prompt;

/// By the name of their argument.
pub type Files = BTreeMap<String, Vec<FileArgument>>;

/// `words` has each name followed by its path.
pub fn read(words: &[OsString]) -> Result<Files> {
    let mut files = Files::new();
    for [argument, path] in words.as_chunks().0 {
        files.entry(argument.to_string_lossy().into_owned()).or_default().push(read_one(Path::new(path))?);
    }
    Ok(files)
}

fn read_one(path: &Path) -> Result<FileArgument> {
    if path == "-" {
        return Ok(FileArgument { content: prompt::read_input()?, name: None, media_type: None });
    }
    let unreadable = |error| Error::usage(format!("In --file, {} cannot be read: {error}", path.display()));
    let content = std::fs::read(path).map_err(unreadable)?;
    // A pipe's name, such as /dev/fd/63, says nothing of what it holds.
    let name = path.file_name().filter(|_| path.is_file()).map(|name| name.to_string_lossy().into_owned());
    let media_type = mime_guess::from_path(path).first_raw().map(str::to_owned);
    Ok(FileArgument { content, name, media_type })
}

pub fn add_to(arguments: &mut Map<String, Value>, files: &Files, tools: &Toolset, name: &str) -> Result<()> {
    for (argument, files) in files {
        let tool = tools.get(name)?;
        let values = files.iter().map(|file| file.to_value(tool, argument).map(Value::from));
        let Some(mut values) = values.collect::<Option<Vec<_>>>() else {
            return Err(Error::failed(format!(
                "`{argument}` takes text, and its --file is not text. If the API wants base64, encode the file first"
            )));
        };
        let value = if values.len() == 1 { values.remove(0) } else { values.into() };
        if arguments.insert(argument.clone(), value).is_some() {
            return Err(Error::usage(format!("`{argument}` is given both as a value and as a --file")));
        }
    }
    Ok(())
}
