//! The structure of Swagger 2.0 and OpenAPI 3.0, 3.1 and 3.2, as far as the Initiative's schemas enforce it.

mod document;
mod message;
mod operation;
mod schema;
mod security;
mod swagger;

pub(super) use document::DOCUMENT;
pub(super) use schema::{REFERENCE, is_known_dialect, referenced_shape, schema_shape};

/// All that a table is written with.
mod terms {
    pub(super) use crate::check::structure::spelling::*;
    pub(super) use crate::check::structure::table::Condition::*;
    pub(super) use crate::check::structure::table::Rule::{
        AtLeastOne, Declares, MoreThanExtensions, NotBoth,
    };
    pub(super) use crate::check::structure::table::Shape::*;
    pub(super) use crate::check::structure::table::*;
    pub(super) use crate::openapi::Version::{Swagger2, V3_0, V3_1, V3_2};

    pub(super) const UNIQUE: &[ListRule] = &[ListRule::Unique];
    pub(super) const NOT_EMPTY: &[ListRule] = &[ListRule::NotEmpty];
    pub(super) const NOT_EMPTY_AND_UNIQUE: &[ListRule] = &[ListRule::NotEmpty, ListRule::Unique];
    pub(super) const TEXTS: Shape = List(&Text, &[]);
    pub(super) const UNIQUE_TEXTS: Shape = List(&Text, UNIQUE);
    pub(super) const DESCRIPTION: Row<FieldRule> = may("description", Text);
}
