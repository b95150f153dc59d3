//! Stands in for `storage` in a build without the vault, where no refresh token is behind a reference.

use super::session::{Fingerprint, SharedSession};
use crate::Result;
use crate::machine::Host;

pub(super) struct Turn;

impl Turn {
    pub async fn end(self) {}
}

pub(super) fn is_writable(_: &str) -> bool {
    false
}

pub(super) async fn lineage_of(_: &Host, _: Option<&str>, _: Option<&str>) -> Option<Fingerprint> {
    None
}

pub(super) async fn take_turn(_: &Host, _: &SharedSession, _: f64) -> Option<Turn> {
    Some(Turn)
}

pub(super) async fn write(_: &Host, _: &SharedSession, _: &str) -> Result<()> {
    Ok(())
}

pub(super) async fn note_rotation(_: &Host, _: &SharedSession, _: &str) {}
