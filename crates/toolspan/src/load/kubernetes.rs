//! Kubernetes' `/openapi/v3`, which lists a document for each version of each API group.

use indexmap::IndexMap;
use url::Url;

use super::Loader;
use super::references::too_many_documents;
use crate::document::{Content, Document};
use crate::json::{Node, Text};
use crate::prose::shorten;
use crate::transport::take_login;
use crate::{Error, ErrorKind, Result, address, limits};

const INDEX_PATH: &str = "/openapi/v3";
const ADDRESS_KEY: &str = "serverRelativeURL";

pub(crate) fn is_kubernetes_index(root: &Node) -> bool {
    let first = || root.get("paths")?.entries().first();
    root.get("openapi").is_none() && first().is_some_and(|(_, entry)| entry.get(ADDRESS_KEY).is_some())
}

impl Loader<'_> {
    /// The documents that `index` lists, as one. A group whose own server is down costs only that group's tools.
    pub(super) async fn documents_of_index(&self, index: &Document) -> Result<Document> {
        let groups = index.root.get("paths").map(Node::entries).unwrap_or_default();
        if groups.len() > limits::DOCUMENTS {
            return Err(too_many_documents());
        }
        let (mut union, mut failures, mut room) = (Union::default(), Vec::new(), self.limit);
        for (group, entry) in groups {
            match self.document_of_group(index, entry, room).await {
                Ok(document) => {
                    room = room.saturating_sub(document.text.len());
                    union.add(&document.root);
                }
                Err(error) if error.kind() == ErrorKind::LimitExceeded => return Err(error),
                // The index has chosen words of that error.
                Err(_) if self.is_for_others => {
                    let message = "A document that the index lists could not be read";
                    return Err(Error::new(ErrorKind::Unreadable, message));
                }
                Err(error) => failures.push((group, error)),
            }
        }
        if failures.len() == groups.len() {
            return Err(failures.swap_remove(0).1);
        }
        let server = index.url.as_ref().map(proxy_prefix).unwrap_or_default();
        let text = union.into_spec(server).to_json();
        let mut whole = Document::read(Content::Text(&text), index.url.clone())?.in_zone(index.zone);
        for (group, error) in failures {
            whole.lacks.push(format!("The tools of `{}` are missing: {error}", shorten(group, 200)));
        }
        Ok(whole)
    }

    async fn document_of_group(&self, index: &Document, entry: &Node, limit: usize) -> Result<Document> {
        let path = entry.get(ADDRESS_KEY).and_then(Node::as_str);
        let url = index.url.as_ref().zip(path).and_then(|(index, path)| locate(index, path));
        let url =
            url.ok_or_else(|| Error::new(ErrorKind::NotOpenapi, "The index gives no address for it"))?;
        self.may_read(&url, index.url.as_ref())?;
        let loader = self.led_to(&url, index.url.as_ref(), index.zone);
        let document = loader.fetch(url.clone(), Some(&url), limit).await?;
        if document.root.get("openapi").is_none() {
            let message = format!("{} is not an OpenAPI 3 document", address::display(&url));
            return Err(Error::new(ErrorKind::NotOpenapi, message));
        }
        Ok(document)
    }
}

/// The path at which a proxy, such as Rancher, serves the cluster. The API server knows nothing of it.
fn proxy_prefix(index: &Url) -> &str {
    index.path().trim_end_matches('/').strip_suffix(INDEX_PATH).unwrap_or_default()
}

fn locate(index: &Url, path: &str) -> Option<Url> {
    let prefix = if path.starts_with(INDEX_PATH) { proxy_prefix(index) } else { "" };
    let mut url = index.join(&format!("{prefix}{path}")).ok()?;
    take_login(&mut url);
    Some(url)
}

/// The members of several objects. Of one name the first counts, since Kubernetes names a schema by its Go package
/// and type, and repeats it in each document that needs it.
type Members = IndexMap<Text, Node>;

#[derive(Default)]
struct Union {
    top: Members,
    paths: Members,
    components: IndexMap<Text, Members>,
}

impl Union {
    fn add(&mut self, root: &Node) {
        add_members(&mut self.top, root);
        if let Some(paths) = root.get("paths") {
            add_members(&mut self.paths, paths);
        }
        for (kind, named) in root.get("components").map(Node::entries).unwrap_or_default() {
            add_members(self.components.entry(kind.clone()).or_default(), named);
        }
    }

    /// `server` is empty where the paths start at the origin.
    fn into_spec(mut self, server: &str) -> Node {
        let components = self.components.into_iter().map(|(kind, named)| (kind, Node::from_iter(named)));
        self.top.insert("components".into(), components.collect());
        self.top.insert("paths".into(), Node::from_iter(self.paths));
        if !server.is_empty() {
            let server = Node::object([("url", Some(server.into()))]);
            self.top.insert("servers".into(), Node::from_iter([server]));
        }
        Node::from_iter(self.top)
    }
}

fn add_members(members: &mut Members, object: &Node) {
    for (name, value) in object.entries() {
        members.entry(name.clone()).or_insert_with(|| value.clone());
    }
}
