//! Fits a tool's schema into its token budget: prose goes first, then depth, the deepest first.

mod part;

use std::borrow::Cow;

use super::outline::{DEEPEST, Extent, Heading, Outline, Overflow, TAKES_REFERENCE, UNLIMITED, add_sentence};
use super::reading;
use super::tags::Tags;
use super::terse::{is_told_by_tool, terse, without_paging_lesson};
use super::writer::{CountingWriter, PER_TOKEN, prose_cost};
use crate::model::{ArgumentLocation, Body, Format};
use crate::options::Detail;
use crate::schema::{Base64, Fact, Schemas, Types};
use crate::tool::{Slot, Target, Tool, names};
use crate::{DiagnosticCode, prose};

const FULL_TOKENS: usize = 4000;
const COMPACT_TOKENS: usize = 1000;
/// What one argument requires is kept past the budget, up to this much, or a schema that doubles at each level
/// would never end.
const REQUIRED_TOKENS: usize = 12_000;

const UNVALIDATED: &str =
    "This schema is only a guide. Values that do not fit it are sent as they are given.";

pub(in crate::tool) struct ShownSchema {
    pub schema: String,
    pub has_odd_values: bool,
    /// An estimate for the whole definition.
    pub tokens: usize,
}

/// A usual name, and the keys around the description and the schema.
const ENVELOPE_TOKENS: usize = 20;

/// How much the arguments themselves say.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wording {
    /// Just as the spec does, for a part that has been asked for.
    Verbatim,
    Whole,
    Short,
    Brief,
}

struct Fitter<'a> {
    tool: &'a Tool,
    schemas: &'a Schemas,
    slots: &'a [Slot],
    /// toolspan's own arguments, which follow the API's.
    reading: &'a [&'static str],
    budget: usize,
    wording: Wording,
}

pub(in crate::tool) fn show(tool: &Tool) -> ShownSchema {
    let detail = tool.api.options.detail.unwrap_or_default();
    let (tokens, wording) =
        if detail == Detail::Full { (FULL_TOKENS, Wording::Whole) } else { (COMPACT_TOKENS, Wording::Brief) };
    let budget = (tokens * PER_TOKEN).saturating_sub(prose_cost(tool.description()) + 40 * PER_TOKEN);
    let (schemas, slots, reading) = (&tool.api.spec.schemas, &tool.signature().slots, &tool.shown_reading());
    let mut fitter = Fitter { tool, schemas, slots, reading, budget, wording };
    if detail == Detail::Compact {
        return fitter.shed_depth(1);
    }
    fitter.write(|_| Extent::ALL, budget).unwrap_or_else(|Overflow| {
        let message = format!(
            "`{}` is shown in part, to stay near {FULL_TOKENS} tokens; calls are checked in full",
            tool.name()
        );
        tool.api.spec.documents().note(tool.operation.place, DiagnosticCode::TrimmedSchema, message);
        fitter.shed_prose().unwrap_or_else(|Overflow| {
            fitter.wording = Wording::Short;
            fitter.shed_depth(DEEPEST)
        })
    })
}

impl<'a> Fitter<'a> {
    fn shed_prose(&self) -> Result<ShownSchema, Overflow> {
        let attempt = |prose| {
            self.write(|at| Extent { prose: prose + self.head_start(at), ..Extent::ALL }, self.budget)
        };
        let least = attempt(0)?;
        Ok((1..=3).map_while(|prose| attempt(prose).ok()).last().unwrap_or(least))
    }

    /// The members of a whole body are what the arguments of another tool are.
    fn head_start(&self, at: usize) -> usize {
        usize::from(self.slots[at].target == Target::Body)
    }

    /// Starts from what must be shown, and opens the arguments a level at a time, the cheapest first.
    fn shed_depth(&mut self, levels: usize) -> ShownSchema {
        let (mut extents, mut sizes) = self.least();
        let mut spent: usize = sizes.iter().map(|size| size.cost).sum();
        for _ in 0..=levels {
            let room = self.budget.saturating_sub(spent);
            let growing = (0..extents.len())
                .filter(|at| sizes[*at].can_grow && extents[*at].optional < levels + self.head_start(*at));
            let mut steps: Vec<(usize, Extent, Option<Size>)> = growing
                .map(|at| {
                    let deeper = Extent { optional: extents[at].optional + 1, ..extents[at] };
                    (at, deeper, self.measure(at, deeper, sizes[at].cost + room))
                })
                .collect();
            if steps.is_empty() {
                break;
            }
            steps.sort_by_key(|(at, _, size)| size.map(|size| size.cost.saturating_sub(sizes[*at].cost)));
            for (at, deeper, size) in steps {
                match size.filter(|size| spent - sizes[at].cost + size.cost <= self.budget) {
                    Some(size) => {
                        (spent, extents[at], sizes[at]) = (spent - sizes[at].cost + size.cost, deeper, size)
                    }
                    None => sizes[at].can_grow = false,
                }
            }
        }
        self.write(|at| extents[at], UNLIMITED)
            .unwrap_or_else(|Overflow| unreachable!("nothing overflows an unlimited allowance"))
    }

    /// Each argument with its required members, and with less prose if even that is past the budget.
    fn least(&mut self) -> (Vec<Extent>, Vec<Size>) {
        let (extents, sizes): (Vec<Extent>, Vec<Size>) =
            (0..self.slots.len()).map(|at| self.required_part(at)).unzip();
        if self.wording == Wording::Brief || sizes.iter().map(|size| size.cost).sum::<usize>() <= self.budget
        {
            return (extents, sizes);
        }
        self.wording = Wording::Brief;
        self.least()
    }

    /// Past the ceiling, a union keeps its first branch whole and the tags of the rest; then depth goes after all.
    fn required_part(&self, at: usize) -> (Extent, Size) {
        let prose = if self.wording == Wording::Brief { 0 } else { self.head_start(at) };
        let attempt = |(required, whole_branches)| {
            let extent = Extent { optional: 0, required, whole_branches, prose, examples: false };
            let size = self.measure(
                at,
                extent,
                if required == 0 { UNLIMITED } else { REQUIRED_TOKENS * PER_TOKEN },
            )?;
            Some((extent, Size { can_grow: size.can_grow && whole_branches == UNLIMITED, ..size }))
        };
        let attempts = [(DEEPEST, UNLIMITED), (DEEPEST, 1), (8, 1), (4, 1), (2, 1), (0, 1)];
        attempts.into_iter().find_map(attempt).unwrap_or((Extent::ALL, Size::default()))
    }

    fn measure(&self, at: usize, extent: Extent, allowance: usize) -> Option<Size> {
        let mut outline = Outline::new(self.schemas, CountingWriter::new(None), allowance);
        self.argument(&mut outline, &self.slots[at], extent).ok()?;
        let listing = if self.slots[at].required { 4 * PER_TOKEN } else { 0 };
        Some(Size { cost: outline.writer.spent + listing, can_grow: outline.is_trimmed })
    }

    fn write(&self, extent: impl Fn(usize) -> Extent, allowance: usize) -> Result<ShownSchema, Overflow> {
        let mut outline = Outline::new(
            self.schemas,
            CountingWriter::new(Some(String::with_capacity(64 + 192 * self.slots.len()))),
            allowance,
        );
        outline.writer.open('{');
        outline.writer.keyword("type");
        outline.writer.term("object");
        outline.writer.keyword("properties");
        outline.writer.open('{');
        for (at, slot) in self.slots.iter().enumerate() {
            self.argument(&mut outline, slot, extent(at))?;
        }
        for name in self.reading {
            reading::write(&mut outline.writer, name, self.wording == Wording::Brief);
        }
        outline.writer.close('}');
        if self.slots.iter().any(|slot| slot.required) {
            outline.writer.keyword("required");
            outline.writer.open('[');
            for slot in self.slots.iter().filter(|slot| slot.required) {
                outline.writer.word(&slot.name);
            }
            outline.writer.close(']');
        }
        if self.tool.signature().takes_unknown_members {
            outline.writer.keyword("additionalProperties");
            outline.writer.literal("true");
        }
        if !self.tool.validates() {
            outline.writer.keyword("description");
            outline.writer.prose(UNVALIDATED);
        }
        outline.writer.close('}');
        let tokens =
            (outline.writer.spent + prose_cost(self.tool.description())) / PER_TOKEN + ENVELOPE_TOKENS;
        Ok(ShownSchema {
            schema: outline.writer.text.unwrap_or_default(),
            has_odd_values: outline.has_odd_values,
            tokens,
        })
    }

    fn argument(&self, outline: &mut Outline<'a>, slot: &'a Slot, extent: Extent) -> Result<(), Overflow> {
        let (inputs, schema) = (&self.tool.signature().inputs, self.schemas.get(slot.schema));
        let parameter =
            if let Target::Parameter(at) = slot.target { Some(&inputs.parameters[at]) } else { None };
        let mut description = self.description(outline, slot);
        for remark in self.remarks(slot) {
            add_sentence(description.to_mut(), &remark);
        }
        let example = parameter.and_then(|parameter| parameter.example.as_ref());
        let heading =
            Heading { description, example, deprecated: parameter.is_some_and(|p| p.deprecated), tags: None };
        outline.takes_references = parameter.is_none() && self.tool.api.options.files.is_some();
        outline.writer.key(&slot.name);
        outline.argument(schema, &heading, extent)
    }

    /// The program's own words are only ever cut. The spec's lose what tells a model nothing, too.
    fn description(&self, outline: &mut Outline<'a>, slot: &'a Slot) -> Cow<'a, str> {
        let cut = |text| match self.wording {
            Wording::Verbatim | Wording::Whole => text,
            Wording::Short => prose::shorten(text, 200),
            Wording::Brief => prose::first_sentence(text, 100),
        };
        let edited = self.tool.own.as_ref().filter(|own| !own.descriptions.is_empty());
        if let Some(own) = edited.and_then(|own| own.descriptions.get(&slot.place())) {
            return cut(prose::shorten(own, prose::LONGEST)).into();
        }
        let mut text = cut(self.tool.spec_description(slot));
        if self.wording == Wording::Verbatim {
            return text.into();
        } else if slot.location == ArgumentLocation::Query {
            text = without_paging_lesson(text, &slot.name, self.wording == Wording::Brief);
        }
        match outline.described_alike(text, &slot.name) {
            Some(earlier) => format!("As for `{earlier}`.").into(),
            // With several that it requires, the tool's name would not tell which is which.
            None if self.is_only_required(slot) && is_told_by_tool(text, &slot.name, self.tool.name()) => {
                "".into()
            }
            None => terse(text, &slot.name, self.schemas.get(slot.schema)),
        }
    }

    fn is_only_required(&self, slot: &Slot) -> bool {
        slot.required && self.slots.iter().filter(|other| other.required).nth(1).is_none()
    }

    /// Whether an argument takes a reference although its schema does not show that.
    fn takes_reference_by_place(&self, body: &Body, slot: &Slot) -> bool {
        if self.tool.api.options.files.is_none() {
            return false;
        }
        let (schema, is_whole) = (self.schemas.get(slot.schema), slot.target == Target::Body);
        let is_raw = matches!(body.format, Format::Text) || body.is_untyped();
        let base64 = if is_whole {
            Base64::described_by(body.description.plain())
        } else {
            Base64::in_name(&slot.name)
        };
        schema.evident_types().contains(Types::STRING)
            && !schema.takes_file()
            && ((is_whole && is_raw) || base64.is_some())
    }

    /// What the model must know about an argument, and its schema cannot say.
    fn remarks(&self, slot: &Slot) -> impl Iterator<Item = String> {
        let body = self
            .tool
            .signature()
            .inputs
            .body
            .as_ref()
            .filter(|_| !matches!(slot.target, Target::Parameter(_)));
        let content = body.and_then(|body| match body.format {
            Format::Binary | Format::Multipart(_) if self.tool.api.spec.holds_file(slot.schema) => {
                Some("A file's content, as text or a data URL.".to_owned())
            }
            Format::Text if slot.target == Target::Body => Some(format!("Sent as {}.", body.media_type)),
            _ => None,
        });
        let reference = body.filter(|body| self.takes_reference_by_place(body, slot));
        let reference = reference.map(|_| TAKES_REFERENCE.to_owned());
        let is_conditional = slot.target == Target::Member { required: true } && !slot.required;
        let conditional = is_conditional.then(|| "Required if there is a body.".to_owned());
        let original = slot
            .key
            .as_ref()
            .filter(|key| names::loses_letters(key))
            .map(|key| format!("The API calls it {key}."));
        let is_last_member = matches!(slot.target, Target::Member { .. })
            && self.slots.last().is_some_and(|last| last.name == slot.name);
        let fewest = body
            .filter(|_| is_last_member)
            .and_then(|body| self.schemas.get(body.schema).fact(Fact::MinProperties));
        let fewest = fewest
            .filter(|count| count.as_f64() > Some(0.0))
            .map(|count| format!("The body needs at least {count} of its arguments."));
        let tags = body.and_then(|body| {
            let object = self.schemas.get(body.schema);
            let tags = Tags::of(object).filter(|tags| slot.key.as_deref() == Some(tags.property))?;
            tags.sentence(self.schemas, object)
        });
        [content, reference, tags, conditional, original, fewest].into_iter().flatten()
    }
}

#[derive(Clone, Copy, Default)]
struct Size {
    cost: usize,
    can_grow: bool,
}
