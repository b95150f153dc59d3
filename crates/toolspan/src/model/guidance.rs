//! What the author of a spec has written about an operation for agents.

use std::sync::LazyLock;

use crate::json::Text;

/// That of an operation with none.
pub(super) static NONE: LazyLock<Guidance> = LazyLock::new(Guidance::default);

/// It can hide a tool and make it more careful. Nothing here can say that a call is safer than its method.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Guidance {
    pub name: Option<Text>,
    /// For people.
    pub title: Option<Text>,
    /// In place of the operation's summary.
    pub summary: Option<Text>,
    /// In place of the operation's summary and description.
    pub description: Option<Text>,
    /// The extension that says that it is no tool.
    pub hidden_by: Option<&'static str>,
    pub caution: Caution,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Caution {
    /// A person should confirm each call, though it may only read.
    pub confirms: bool,
    pub writes: bool,
    pub destroys: bool,
    /// A second run of this write would do more than the first.
    pub is_unrepeatable: bool,
    /// Whether it deals with parties outside the API.
    pub is_open_world: Option<bool>,
}
