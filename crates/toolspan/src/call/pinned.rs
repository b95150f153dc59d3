//! A call's pins, where a server writes them into a URL.

use percent_encoding::percent_decode_str;
use serde_json::Value;

use super::Call;
use crate::model::{ArgumentLocation as In, Parameter};
use crate::request::name_in;

impl Call {
    /// For the model, which is not to learn what is fixed for it.
    pub(super) fn link_without_pins(&self, link: &str) -> String {
        let is_pinned_segment = |segment: &str| {
            let segment = percent_decode_str(segment).decode_utf8_lossy();
            let is_it =
                |value: &Value| value.as_str().or(value.as_number().map(|n| n.as_str())) == Some(&segment);
            self.pinned().any(|(parameter, _, value)| parameter.location == In::Path && is_it(value))
        };
        let (path, query) = link.split_once('?').unwrap_or((link, ""));
        let segments =
            path.split('/').map(|segment| if is_pinned_segment(segment) { "***" } else { segment });
        let pairs: Vec<&str> = query.split_terminator('&').filter(|pair| !self.is_pinned(pair)).collect();
        let gap = if pairs.is_empty() { "" } else { "?" };
        format!("{}{gap}{}", segments.collect::<Vec<_>>().join("/"), pairs.join("&"))
    }

    /// Each parameter that is fixed, with the name of the fixed part of it and that part's value.
    pub(super) fn pinned(&self) -> impl Iterator<Item = (&Parameter, &str, &Value)> {
        let signature = self.signature();
        signature.presets.iter().filter_map(|preset| {
            let (index, members) = preset.path.split_first()?;
            let parameter = &**signature.inputs.parameters.get(index.parse::<usize>().ok()?)?;
            let value = preset.path.iter().try_fold(&self.prepared.values, |value, key| value.get(key))?;
            Some((parameter, members.last().map_or(parameter.name.as_str(), String::as_str), value))
        })
    }

    /// Whether a `name=value` of a query is a pin's to write.
    pub(super) fn is_pinned(&self, pair: &str) -> bool {
        let key = name_in(pair);
        self.pinned().any(|(parameter, name, value)| {
            let is_named = key.eq_ignore_ascii_case(name)
                || key.starts_with(&format!("{name}["))
                || key.ends_with(&format!("[{name}]"));
            matches!(parameter.location, In::Query | In::Querystring)
                && (is_named || value.get(&key).is_some())
        })
    }
}
