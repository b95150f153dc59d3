//! The core's tests, through its public interface. One binary, so that it is linked once.

mod cases;
mod check;
mod definitions;
mod documents;
mod env;
mod extensions;
mod filters;
mod finding;
mod limits;
mod mcp;
mod meaning;
mod names;
mod on_demand;
mod outline;
mod pins;
mod properties;
mod references;
mod refusals;
mod search;
mod servers;
mod settings;
mod strict;
mod support;
mod unvalidated;
mod watch;
mod wording;
