//! Which tools a model can reach through a toolset, so that a result names no other.

use std::sync::Arc;

use super::runners::Runners;
use crate::json::Text;
use crate::tool::{Offer, ToolList};

pub(super) fn of(tools: &ToolList) -> Arc<[Offer]> {
    tools.offers.get_or_init(|| through(tools, &[]).into()).clone()
}

fn through(tools: &ToolList, runners: &[Text]) -> Vec<Offer> {
    let (mut own, mut offers) = (Vec::new(), Vec::new());
    for same_api in tools.tools().chunk_by(|a, b| Arc::ptr_eq(&a.api, &b.api)) {
        let first = &same_api[0];
        match first.api.stands_for() {
            None => own.extend_from_slice(same_api),
            Some(behind) => {
                let Some(runner) = Runners::beside(tools, first).for_reads() else { continue };
                offers.extend(through(behind, &[runners, &[runner.into()]].concat()));
            }
        }
    }
    offers.insert(0, Offer { tools: own, runners: runners.to_vec() });
    offers
}
