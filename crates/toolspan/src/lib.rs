//! Turns an OpenAPI document into tools that an AI agent can call, and runs those calls safely.
//!
//! This crate makes every decision and does no I/O: it has no clock, no randomness and no environment. A call
//! is a [`Machine`] that says what to send or how long to wait, and the host does that with its own HTTP stack.
//!
//! ```
//! use toolspan::{CallOptions, Dialect, Options, Reply, Response, Step, Toolset};
//!
//! let spec = "{openapi: 3.1.0, servers: [{url: 'https://pets.test'}], paths: {'/pets/{id}': {get: {operationId: getPet}}}}";
//! let tools = Toolset::parse(spec, Options::default())?;
//! assert!(tools.definitions(Dialect::Anthropic, false).contains("getPet"));
//!
//! let mut call = tools.call("getPet", r#"{"id": "7"}"#, &CallOptions::default());
//! let mut reply = Reply::Continue;
//! let result = loop {
//!     reply = match call.resume(reply, 0.0)? {
//!         Step::Send(outgoing) => {
//!             assert_eq!(outgoing.request.url, "https://pets.test/pets/7");
//!             Reply::Response(Response { status: Some(200), body: br#"{ "name": "Rex" }"#.into(), ..Response::default() })
//!         }
//!         Step::Done(result) => break result,
//!         _ => Reply::Continue,
//!     };
//! };
//! assert_eq!(result.text, r#"{"name":"Rex"}"#);
//! # Ok::<(), toolspan::Error>(())
//! ```

#![warn(missing_docs)]

mod address;
mod call;
pub mod catalog;
mod check;
mod diagnostic;
mod document;
mod error;
mod json;
pub mod limits;
mod load;
pub mod manifest;
mod media;
mod model;
mod on_demand;
mod openapi;
mod options;
mod prose;
mod request;
mod respond;
mod schema;
mod search;
mod suggest;
mod tool;

pub use call::{
    CallResult, Data, Failure, LogEntry, Machine, Outcome, Outgoing, Proposal, Reply, Response, Step,
};
pub use check::{Finding, FindingCode, Severity, check};
pub use diagnostic::{Diagnostic, DiagnosticCode};
pub use document::Content;
pub use error::{Error, ErrorKind, Location, Result};
pub use load::Source;
pub use model::ArgumentLocation;
pub use options::{
    Approval, ApprovalRule, Auth, CallOptions, ClientAuth, Credential, CredentialType, Detail, EnvConfig,
    Filters, Grant, Language, LoopResponses, Options, Paging, PagingStyle, ServerChoice, ToolOptions,
    VerifySsl, from_env,
};
pub use request::{BuiltRequest, Request, Resolved, is_secret_reference, trim_secret};
pub use respond::{Ending, Job, RespondOptions, Turn};
pub use search::SearchOptions;
pub use tool::{Argument, Dialect, Tool, Toolset};
