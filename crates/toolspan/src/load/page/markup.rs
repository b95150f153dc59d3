//! What the markup of a documentation page says about its spec.

use url::Url;

use super::html::{Tag, Tags};
use super::settings::{Shown, ViewerSettings, mentions_viewer};

/// Words in the names of the viewers' own code, which is large and names no spec.
const LIBRARIES: [&str; 6] = ["bundle", "standalone", ".min.", "polyfill", "jquery", "swagger-ui.js"];

pub(super) struct Markup {
    pub settings: ViewerSettings,
    /// The scripts that may hold the settings, the likeliest first.
    pub scripts: Vec<Url>,
    /// What its relative addresses start from.
    pub base: Url,
}

impl Markup {
    pub fn read(html: &str, page: &Url) -> Self {
        let mut markup =
            Self { settings: ViewerSettings::default(), scripts: Vec::new(), base: page.clone() };
        let mut is_of_drf_yasg = false;
        for tag in Tags::of(html) {
            if tag.is("base") {
                markup.base =
                    tag.attribute("href").and_then(|href| page.join(&href).ok()).unwrap_or(markup.base);
            } else if let Some(source) = tag.attribute("src").filter(|_| tag.is("script")) {
                is_of_drf_yasg |= source.contains("/drf-yasg/");
                markup.scripts.extend(markup.base.join(&source).ok().filter(may_hold_settings));
            }
            read_tag(&tag, page, &mut markup.settings);
        }
        if is_of_drf_yasg && markup.settings.is_empty() {
            markup.settings.single.push(Shown::Address("?format=openapi".to_owned()));
        }
        if !mentions_viewer(html) {
            markup.scripts.clear();
        }
        let (likely, others): (Vec<_>, _) =
            markup.scripts.into_iter().partition(|url| file_name(url).contains("init"));
        Self { scripts: [likely, others].concat(), ..markup }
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
