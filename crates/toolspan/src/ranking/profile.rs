//! The places where a tool speaks of itself, and how much each counts.

use super::Action;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum SearchField {
    /// The summary, or else the first sentence.
    Title,
    Name,
    /// The last fixed segment of the path.
    Resource,
    /// The segments before it.
    Parents,
    Tags,
    Prose,
    /// The names of the arguments, and the values that they list.
    Arguments,
    /// The names of their members.
    Members,
}

impl SearchField {
    pub const ALL: [Self; 8] = [
        Self::Title,
        Self::Name,
        Self::Resource,
        Self::Parents,
        Self::Tags,
        Self::Prose,
        Self::Arguments,
        Self::Members,
    ];

    pub fn weight(self) -> f32 {
        match self {
            Self::Title => 1.6,
            Self::Resource => 1.4,
            Self::Name => 1.0,
            Self::Parents => 0.8,
            Self::Tags => 0.5,
            Self::Prose => 0.45,
            Self::Arguments => 0.3,
            Self::Members => 0.1,
        }
    }
}

/// What ranking needs of a tool besides its words.
pub(crate) struct Profile {
    pub action: Action,
    /// From 0 to 1: how likely it is to be wanted, whatever the query.
    pub standing: f32,
}
