//! What the markup of a documentation page says about its spec.

use url::Url;

use super::html::{Tag, Tags};
use super::settings::{LONGEST_ADDRESS, Shown, ViewerSettings, mentions_viewer};

/// Words in the names of the viewers' own code, which is large and names no spec.
const LIBRARIES: [&str; 6] = ["bundle", "standalone", ".min.", "polyfill", "jquery", "swagger-ui.js"];

const MOST_SCRIPT_TAGS: usize = 100;

pub(super) struct Markup {
    pub settings: ViewerSettings,
    /// The scripts that may hold the settings, the likeliest first.
    pub scripts: Vec<Url>,
    /// What its relative addresses start from.
    pub base: Url,
}

impl Markup {
    pub fn read(html: &str, page: &Url) -> Self {
        let (mut settings, mut sources, mut base) = (ViewerSettings::default(), Vec::new(), None);
        for tag in Tags::of(html) {
            if tag.is("base") {
                base = base.or(tag.attribute("href"));
            } else if tag.is("script") && sources.len() < MOST_SCRIPT_TAGS {
                sources.extend(tag.attribute("src"));
            }
            read_tag(&tag, page, &mut settings);
        }
        // Its script works this address out.
        if settings.is_empty() && sources.iter().any(|source| source.contains("/drf-yasg/")) {
            settings = ViewerSettings::of_address("?format=openapi".to_owned());
        }
        if !mentions_viewer(html) {
            sources.clear();
        }
        let base = base.filter(|href| href.len() <= LONGEST_ADDRESS).and_then(|href| page.join(&href).ok());
        let base = base.unwrap_or_else(|| page.clone());
        let scripts = sources.iter().filter_map(|source| base.join(source).ok()).filter(may_hold_settings);
        let (likely, others): (Vec<_>, _) = scripts.partition(|url| file_name(url).contains("init"));
        Self { settings, scripts: [likely, others].concat(), base }
    }
}

fn read_tag(tag: &Tag<'_>, page: &Url, settings: &mut ViewerSettings) {
    let id = tag.attribute("id").unwrap_or_default();
    let is_viewer = id == "api-reference" || mentions_viewer(&id);
    // Redoc's and RapiDoc's, Stoplight's, Scalar's, and Gitea's.
    let names = [
        ("spec-url", true),
        ("apiDescriptionUrl", true),
        ("data-url", is_viewer),
        ("data-source", is_viewer),
    ];
    let addresses =
        names.into_iter().filter(|(_, counts)| *counts).filter_map(|(name, _)| tag.attribute(name));
    settings.single.extend(addresses.filter(|address| !address.trim().is_empty()).map(Shown::Address));
    if let Some(configuration) = tag.attribute("data-configuration").filter(|_| is_viewer) {
        settings.read(&configuration, page);
    }
    if id == "api-reference" && !tag.code.trim().is_empty() {
        settings.single.push(Shown::Text(tag.code.to_owned()));
    } else if is_viewer || mentions_viewer(tag.code) || tag.code.contains("createApiReference") {
        settings.read(tag.code, page);
    }
}

fn may_hold_settings(script: &Url) -> bool {
    let name = file_name(script);
    !LIBRARIES.iter().any(|library| name.contains(library))
}

fn file_name(url: &Url) -> String {
    url.path().rsplit('/').next().unwrap_or_default().to_ascii_lowercase()
}
