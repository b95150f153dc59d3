//! toolspan in a Kubernetes cluster.
//!
//! The [`operator`] validates each AgentTool and stores its spec in a ConfigMap. A [`Follower`] gives an Agent's tools
//! from what is stored, and follows changes. What a manifest means is decided in [`toolspan::manifest`].

mod blocking;
mod object;
mod login;
mod cluster;
mod ownership;
mod config_map;
mod status;
mod follower;
pub mod operator;

pub use follower::{DEFAULT_WAIT, FollowOptions, Follower, Update, Version};
pub use object::is_valid_name;
