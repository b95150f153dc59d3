//! A folder of manifests, read as `kubectl apply -f` reads one: its YAML and JSON files, and no subfolder.

use url::Url;

use super::Resources;
use crate::load::Loader;
use crate::{Error, ErrorKind, Result, address, limits};

const EXTENSIONS: [&str; 3] = [".yaml", ".yml", ".json"];

pub(crate) async fn read_folder(loader: &Loader<'_>, folder: &Url, listing: &[String]) -> Result<Resources> {
    let mut files: Vec<Url> = listing.iter().filter_map(|url| url.parse().ok()).filter(is_wanted).collect();
    files.sort();
    if files.len() > limits::DOCUMENTS {
        let message = format!("The folder has more than the limit of {} files", limits::DOCUMENTS);
        return Err(Error::new(ErrorKind::LimitExceeded, message));
    }
    let (mut documents, mut room) = (Vec::new(), loader.limit);
    for file in files {
        let document = loader.fetch_stream(file, None, room).await?;
        room = room.saturating_sub(document.text.len());
        documents.push(document);
    }
    let resources = Resources::of(documents)?;
    if resources.declares_nothing() {
        let message = format!(
            "The directory {} has no AgentTool or Agent in its .yaml, .yml and .json files. For a spec, name its file",
            address::display(folder)
        );
        return Err(Error::new(ErrorKind::Unreadable, message));
    }
    Ok(resources)
}

/// Editors and macOS leave hidden files with the same extension.
fn is_wanted(file: &Url) -> bool {
    let name = file.path().rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    !name.starts_with('.') && EXTENSIONS.iter().any(|extension| name.ends_with(extension))
}
