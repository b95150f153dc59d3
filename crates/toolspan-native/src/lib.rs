#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod catalog;
mod driver;
mod fetch;
mod files;
mod host;
mod http;
mod keychain;
mod toolset;

pub use catalog::Catalog;
pub use files::{file_url, source};
pub use host::Host;
pub use toolset::Toolset;
