#![doc = include_str!("../README.md")]
#![warn(missing_docs)]

mod address;
mod call;
pub mod catalog;
mod check;
mod diagnostic;
mod document;
mod error;
mod image;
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
mod spelling;
mod suggest;
mod tool;

pub use address::is_private_address;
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
