//! Loading a spec or manifests, and the documents that they refer to. The core says what to read, and the host
//! reads it.

mod folder;
mod loader;

pub(crate) use loader::Loader;
use url::Url;

use crate::call::Host;
use crate::document::{Document, Documents};
use crate::manifest::{self, Resources};
use crate::openapi::Version;
use crate::options::Auth;
use crate::tool::Settings;
use crate::{Content, Error, ErrorKind, Machine, Options, Reply, Result, Step, Toolset};

/// Where a spec is.
#[derive(Clone, Debug)]
pub enum Source {
    /// A path or URL as a person wrote it, and the `file:` URL that it would be as a path, where there are files.
    Address(String, Option<String>),
    /// The spec itself.
    Text(String),
}

impl Source {
    /// From the plain values in which it crosses a binding.
    pub fn new(source: String, as_file: Option<String>, is_text: bool) -> Self {
        if is_text { Self::Text(source) } else { Self::Address(source, as_file) }
    }
}

impl Toolset {
    /// Starts to load a spec or manifests, with the other documents that the tools need.
    pub fn load(source: Source, options: Options) -> Machine<Toolset> {
        Machine::new(
            |host| async move { Opened::read(&host, source, options).await?.toolset(Some(&host)).await },
        )
    }
}

/// A source that has been read, with none of what it refers to.
pub(crate) enum Opened {
    Spec(Box<Document>, Box<Settings>, Option<loader::Login>),
    Manifests(Resources, Box<Options>),
}

impl Opened {
    pub async fn read(host: &Host, source: Source, options: Options) -> Result<Self> {
        let (written, as_file) = match source {
            Source::Text(text) => return Self::parse(Content::Text(&text), options),
            Source::Address(written, as_file) => (written, as_file),
        };
        let settings = settings_for_any_source(&options)?;
        let mut url = locate(&written, as_file.as_deref())?;
        let login = loader::Login::take(&mut url, options.language)?;
        let loader = Loader { login: login.as_ref(), ..Loader::new(Some(host), &settings) };
        match loader.source(url).await? {
            loader::Found::Document(document) => Self::of(*document, options, settings, login),
            loader::Found::Folder(url, listing) => {
                Ok(Self::Manifests(folder::read(&loader, &url, &listing).await?, Box::new(options)))
            }
        }
    }

    pub fn parse(content: Content<'_>, options: Options) -> Result<Self> {
        let settings = settings_for_any_source(&options)?;
        Self::of(Document::read(content, None)?, options, settings, None)
    }

    fn of(
        document: Document,
        options: Options,
        settings: Settings,
        login: Option<loader::Login>,
    ) -> Result<Self> {
        if manifest::holds_resources(&document.root) {
            return Ok(Self::Manifests(Resources::of([document])?, Box::new(options)));
        } else if options.agent.is_some() {
            // It may be no spec either, but a catalog.
            Version::of(&Documents::new(document))?;
            return Err(Error::option(
                "The option `agent` is set, but the source is a spec, which has no agents",
            ));
        }
        let lacks_auth = options.auth.is_some() && settings.options.auth.is_none();
        let settings = if lacks_auth { Settings::new(options)? } else { settings };
        Ok(Self::Spec(Box::new(document), Box::new(settings), login))
    }

    /// With no `host`, nothing more is read.
    pub async fn toolset(self, host: Option<&Host>) -> Result<Toolset> {
        match self {
            Self::Spec(root, settings, login) => {
                let loader = Loader { login: login.as_ref(), ..Loader::new(host, &settings) };
                let documents = loader.with_referenced(*root).await?;
                Toolset::of(documents, *settings)
            }
            Self::Manifests(resources, options) => manifest::toolset(host, &resources, &options).await,
        }
    }

    pub fn without_io(self) -> Result<Toolset> {
        if let Self::Spec(root, settings, _) = self {
            return Toolset::of(Documents::new(*root), *settings);
        }
        match Machine::new(|_| self.toolset(None)).resume(Reply::Continue, 0.0)? {
            Step::Done(toolset) => Ok(toolset),
            _ => Err(Error::new(ErrorKind::Internal, "Parsing asked for I/O")),
        }
    }
}

/// The documents of a source that must be a spec.
pub(crate) async fn spec_documents(host: &Host, source: Source, options: Options) -> Result<Documents> {
    let Opened::Spec(root, settings, login) = Opened::read(host, source, options).await? else {
        return Err(Error::new(ErrorKind::NotOpenapi, "The source is Kubernetes manifests, not one spec"));
    };
    Loader { login: login.as_ref(), ..Loader::new(Some(host), &settings) }.with_referenced(*root).await
}

/// `auth` that is keyed by AgentTool need not be valid for one API, so its faults wait until the source is known.
fn settings_for_any_source(options: &Options) -> Result<Settings> {
    Settings::new(options.clone()).or_else(|error| match &options.auth {
        Some(auth) if Auth::keyed(&auth.0).is_some() => {
            Settings::new(Options { auth: None, ..options.clone() })
        }
        _ => Err(error),
    })
}

fn locate(written: &str, as_file: Option<&str>) -> Result<Url> {
    let written = written.trim();
    let unreadable = |message: &str| Error::new(ErrorKind::Unreadable, message);
    if written.is_empty() {
        return Err(unreadable("The source is empty; give the spec's path or URL"));
    } else if written.contains('\n') || written.starts_with("{\"") {
        return Err(unreadable(
            "The source looks like a spec's text, not its path or URL; use `parse` for that",
        ));
    }
    let is_url = written.contains("://") || written.starts_with("file:");
    let address = if is_url {
        written
    } else {
        as_file.ok_or_else(|| unreadable("There are no files here; give a whole URL"))?
    };
    let mut url = Url::parse(address)
        .map_err(|error| unreadable(&format!("The source is not a valid URL: {error}")))?;
    url.set_fragment(None);
    match url.scheme() {
        "http" | "https" | "file" => Ok(url),
        scheme => Err(unreadable(&format!(
            "`{scheme}:` is not a scheme that can be read; use http, https, file or a path"
        ))),
    }
}
