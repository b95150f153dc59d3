//! Checking a source that may not even load.

use super::Opened;
use crate::auth::TokenCache;
use crate::check::{Finding, Report, advise_on_agent, check_into, refusal};
use crate::load::Source;
use crate::machine::Machine;
use crate::options::Options;

/// Starts to check a spec, with the other documents that its tools need.
///
/// A document that does not load is a finding. A source that cannot be read, or a bad option, is an error.
pub fn check(source: Source, options: Options) -> Machine<Vec<Finding>> {
    check_with_tokens(source, options, &TokenCache::default())
}

/// [`check`], with the OAuth 2 tokens of [`Toolset::load_with_tokens`](super::Toolset::load_with_tokens).
pub fn check_with_tokens(source: Source, options: Options, tokens: &TokenCache) -> Machine<Vec<Finding>> {
    let tokens = tokens.share();
    Machine::new(|host| async move {
        let is_of_one_agent = options.agent.is_some();
        let tools = match Opened::read(&host, source, options, tokens).await {
            Ok(opened) => opened.tools_to_check(&host).await,
            Err(error) => Err(error),
        };
        let (tools, agents) = match tools {
            Ok(found) => found,
            Err(error) => return refusal(error),
        };
        let mut report = Report::default();
        check_into(&tools, &mut report);
        for (name, tools) in &agents {
            advise_on_agent(name, tools, is_of_one_agent, &mut report);
        }
        Ok(report.finish())
    })
}
