//! The life of a call, policy by policy, on a simulated clock. Nothing here touches a network.

mod approval;
mod credentials;
mod expressions;
mod following;
mod generated_servers;
mod headers;
mod links;
mod log;
mod oauth;
mod page_shapes;
mod pages;
mod per_user;
mod private_addresses;
mod properties;
mod queries;
mod redirect;
mod requirements;
mod results;
mod retry;
mod scenario;
mod scrubbing;
mod sign_in;
mod vendors;
mod verification;
mod verdicts;
