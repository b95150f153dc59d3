//! An operation in which some changes are taken and some are held back.

use foldhash::HashSet;

use super::arguments::{DESCRIPTION_OF, NEW, OLD, Places};
use super::pair::{KEYED, Pair};
use crate::Tool;
use crate::catalog::schemas::{Renames, renamed};
use crate::json::Node;
use crate::model::ArgumentLocation as In;
use crate::openapi::write_body;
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
        Node::object([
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
        ])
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
        let body = self.tool(side).signature().inputs.body.as_ref()?;
        let around = Schema { members: None, ..self.tool(side).api.spec.schemas.get(body.schema).clone() };
        let schema = in_use(side, writers[side].level(&around))
            .with("properties", Some(properties.into_iter().collect()))
            .with("required", required.into_iter().collect::<Node>().if_any());
        Some(write_body(body, |id| match id {
            SchemaId::ANY => None,
            _ if id == body.schema => Some(schema.clone()),
            _ => Some(in_use(side, writers[side].schema(id))),
        }))
    }
}
