//! An operation in which some changes are taken and some are held back.

use foldhash::HashSet;

use super::arguments::{DESCRIPTION_OF, NEW, OLD, Places};
use super::pair::{KEYED, Pair};
use crate::Tool;
use crate::catalog::schemas::{Renames, renamed};
use crate::json::Node;
use crate::model::{ArgumentLocation as In, Caution, Guidance};
use crate::openapi::{write_body, write_guidance};
use crate::schema::{Schema, SchemaId, Writer};
use crate::tool::{BODY, Slot, Target};

pub(super) struct Mix<'a> {
    pub pair: &'a Pair<'a>,
    /// The fields that stay as they are.
    pub held: &'a HashSet<String>,
    /// The fields whose change is taken.
    pub taken: &'a HashSet<String>,
    /// The names that the old version's schemas now have.
    pub renames: &'a Renames,
}

impl Mix<'_> {
    pub fn operation(&self) -> Node {
        let versions = [renamed(&self.pair.old.spec.0, self.renames), self.pair.new.spec.0.clone()];
        if self.held.is_empty() {
            return versions[NEW].clone();
        } else if self.taken.is_empty() {
            return versions[OLD].clone();
        }
        let places = self.pair.places();
        let of = |field: &str, key: &'static str| (key, versions[self.side(field)].get(key).cloned());
        let parameters: Node =
            places.iter().filter_map(|(place, slots)| self.parameter(place, slots, &versions)).collect();
        let [servers, security, accept] = KEYED.map(|(field, key)| of(field, key));
        let keys = [
            of("name", "operationId"),
            of("description", "summary"),
            of("description", "description"),
            of("tags", "tags"),
            of("deprecated", "deprecated"),
            servers,
            security,
            ("parameters", parameters.if_any()),
            ("requestBody", self.body(&places, &versions)),
            accept,
        ];
        Node::object(keys.into_iter().chain(write_guidance(&self.guidance())))
    }

    fn guidance(&self) -> Guidance {
        let of = |field: &str| self.tool(self.side(field)).operation.guidance().clone();
        let Guidance { summary, description, .. } = of("description");
        let (name, title, hidden_by) = (of("name").name, of("title").title, of("hidden").hidden_by);
        let caution = Caution { confirms: of("confirm").caution.confirms, ..of("hints").caution };
        Guidance { name, title, summary, description, hidden_by, caution }
    }

    fn side(&self, field: &str) -> usize {
        if self.held.contains(field) { OLD } else { NEW }
    }

    fn tool(&self, side: usize) -> &Tool {
        [&self.pair.before, &self.pair.after][side]
    }

    /// The description that an argument must be given, where it is not that of the version which the rest is from.
    fn description(&self, place: &str, slots: &[Option<Slot>; 2]) -> Option<Node> {
        let field = format!("{DESCRIPTION_OF}{place}");
        let side = self.side(&field);
        let differs = side != self.side(place) && (side == OLD || self.taken.contains(&field));
        if !differs {
            return None;
        }
        Some(self.tool(side).spec_description(slots[side].as_ref()?).into())
    }

    fn parameter(&self, place: &str, slots: &[Option<Slot>; 2], versions: &[Node; 2]) -> Option<Node> {
        // A placeholder has a parameter in either version, and its name goes with the path.
        let side = if place.starts_with("path:") && slots.iter().any(Option::is_none) {
            self.side("path")
        } else {
            self.side(place)
        };
        let slot = slots[side].as_ref()?;
        let Target::Parameter(at) = slot.target else { return None };
        let mut parameter = versions[side].get("parameters")?.items().get(at)?.clone();
        if let Some(named) = slots[self.side("path")].as_ref()
            && slot.location == In::Path
        {
            parameter = parameter.with("name", named.key.as_ref().map(Node::from));
        }
        if let Some(text) = self.description(place, slots) {
            parameter = parameter.with("description", Some(text));
        }
        Some(parameter)
    }

    fn body(&self, places: &Places, versions: &[Node; 2]) -> Option<Node> {
        let is_of_body = |field: &String| field.trim_start_matches(DESCRIPTION_OF).starts_with(BODY);
        let written = |side: usize| versions[side].get("requestBody").cloned();
        match (self.held.iter().any(is_of_body), self.taken.iter().any(is_of_body)) {
            (false, _) => written(NEW),
            (_, false) => written(OLD),
            _ if self.pair.has_flat_bodies() => self.flat_body(places),
            _ => {
                let body = written(self.side(BODY))?;
                match places.get(BODY).and_then(|slots| self.description(BODY, slots)) {
                    Some(text) => Some(body.with("description", Some(text))),
                    None => Some(body),
                }
            }
        }
    }

    /// The shared schema may be neither version now, so the body gets one of its own.
    fn flat_body(&self, places: &Places) -> Option<Node> {
        let mut writers = [OLD, NEW].map(|side| Writer::new(&self.tool(side).api.spec.schemas));
        let in_use = |side: usize, node: Node| if side == OLD { renamed(&node, self.renames) } else { node };
        let body = self.tool(self.side(BODY)).signature().inputs.body.as_ref()?;
        let (mut properties, mut required) = (Vec::new(), Vec::new());
        for (place, slots) in places {
            let side = self.side(place);
            let Some(Slot {
                key: Some(key), target: Target::Member { required: is_required }, schema, ..
            }) = &slots[side]
            else {
                continue;
            };
            let schema = in_use(side, writers[side].schema(*schema));
            let described = |text| {
                // In XML, a reference inside `allOf` may have another name than a bare one.
                if body.is_xml() && schema.get("$ref").is_some() {
                    return schema.with("description", Some(text));
                }
                Node::object([
                    ("description", Some(text)),
                    ("allOf", Some([schema.clone()].into_iter().collect())),
                ])
            };
            properties.push((key.clone(), self.description(place, slots).map_or(schema.clone(), described)));
            if *is_required {
                required.push(Node::from(key));
            }
        }
        let side = self.side(BODY);
        let schemas = &self.tool(side).api.spec.schemas;
        let around = Schema { members: None, ..schemas.get(body.schema).clone() };
        let mut xml = None;
        if body.xml_convention().is_some() {
            let order = schemas.members_in_order(body.schema);
            properties.sort_by_cached_key(|(key, _)| {
                order.iter().position(|own| own.name == *key).unwrap_or(usize::MAX)
            });
            xml = schemas.xml_hints(body.schema).of_root().write().if_any();
        }
        let schema = in_use(side, writers[side].level(&around))
            .with("xml", xml)
            .with("properties", Some(properties.into_iter().collect()))
            .with("required", required.into_iter().collect::<Node>().if_any());
        Some(write_body(body, |id| match id {
            SchemaId::ANY => None,
            _ if id == body.schema => Some(schema.clone()),
            _ => Some(in_use(side, writers[side].schema(id))),
        }))
    }
}
