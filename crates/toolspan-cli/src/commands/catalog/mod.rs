//! The commands that edit a catalog.

pub mod agent;
pub mod credential;
mod file;
mod flags;
pub mod import;
mod inline_json;
pub mod login;
mod parameter;
pub mod provider;
pub mod tool;
