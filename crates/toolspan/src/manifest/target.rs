//! Where an AgentTool's calls go.

use url::Url;

use super::declaration::{NO_CREDENTIALS, refuse_credentials};
use super::field::ManifestField;
use super::resources::{ResourceKind, Resources};
use crate::auth::NameOf;
use crate::transport::take_login;
use crate::{Result, address, suggest};

pub(super) struct Target<'a> {
    pub field: ManifestField<'a>,
    url: Url,
    /// Where `url` still lacks its port.
    pub named_port: Option<NamedPort<'a>>,
}

pub(super) struct NamedPort<'a> {
    pub namespace: String,
    pub service: String,
    field: ManifestField<'a>,
}

impl<'a> Target<'a> {
    pub fn read(api: &ManifestField<'a>) -> Result<Self> {
        let (choice, field) = api.one_of(&["url", "serviceRef"])?;
        if choice == "url" {
            return Ok(Self { url: whole_url(&field)?, field, named_port: None });
        }
        let field = field.only(&["name", "namespace", "port", "portName"])?;
        let (service, namespace) = (field.need("name")?.label()?, field.namespace()?);
        let (port, named_port) = match field.one_of(&["port", "portName"])? {
            ("port", port) => (port.number_up_to(u16::MAX)?, None),
            (_, name) => {
                name.label()?;
                (80, Some(NamedPort { namespace: namespace.clone(), service: service.clone(), field: name }))
            }
        };
        let url = format!("http://{service}.{namespace}.svc.cluster.local:{port}").parse();
        Ok(Self { url: url.map_err(|_| field.fault("makes no valid host name"))?, field, named_port })
    }

    pub fn url(&self, resources: &Resources) -> Result<Url> {
        let mut url = self.url.clone();
        if let Some(port) = &self.named_port {
            _ = url.set_port(Some(port.number(resources)?));
        }
        Ok(url)
    }
}

impl NamedPort<'_> {
    fn number(&self, resources: &Resources) -> Result<u16> {
        let service = resources.need(ResourceKind::Service, &self.namespace, &self.service, &self.field)?;
        let ports = ManifestField::root(service).need("spec")?.need("ports")?.items()?;
        let (name, wanted) = (|port: &ManifestField<'_>| port.get("name")?.text().ok(), self.field.text()?);
        match ports.iter().find(|port| name(port).as_ref() == Some(&wanted)) {
            Some(port) => port.need("port")?.number_up_to(u16::MAX),
            None => {
                let near = suggest::did_you_mean(&wanted, ports.iter().filter_map(name));
                Err(self.field.fault(format!("names no port of {service}{near}")))
            }
        }
    }
}

fn whole_url(field: &ManifestField<'_>) -> Result<Url> {
    let text = field.text()?;
    let url = Url::parse(&text).ok().filter(|url| address::is_http(url) && !text.contains(['{', '}']));
    let mut url =
        url.ok_or_else(|| field.fault("must be a whole http(s) URL, such as https://api.example.com"))?;
    if take_login(&mut url).is_some() {
        return Err(field.fault(NO_CREDENTIALS));
    }
    refuse_credentials(field, NameOf::UrlPart, url.query_pairs())?;
    Ok(url)
}

/// `path` below the target's own path, and so never on another origin.
pub(super) fn endpoint(target: &Url, path: &str) -> Url {
    let path = path.split('#').next().unwrap_or_default();
    let (path, query) = path.split_once('?').map_or((path, None), |(path, query)| (path, Some(query)));
    let queries: Vec<&str> = target.query().into_iter().chain(query).collect();
    let mut url = target.clone();
    url.set_path(&format!("{}/{}", target.path().trim_end_matches('/'), path.trim_start_matches('/')));
    url.set_query((!queries.is_empty()).then(|| queries.join("&")).as_deref());
    url.set_fragment(None);
    url
}
