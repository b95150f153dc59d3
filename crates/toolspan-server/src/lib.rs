#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod approval;
mod call;
mod handler;
mod http;
mod server;
mod source;
mod stdio;
mod upstream;
mod version;
mod wire;

pub use http::Access;
pub use server::{Log, Server, Settings};
pub use source::Source;
