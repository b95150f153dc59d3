//! The tools that a result may send a model to.

use std::sync::Arc;

use crate::json::Text;
use crate::tool::Tool;

/// Tools, and how a model runs them.
pub(crate) struct Offer {
    pub tools: Vec<Arc<Tool>>,
    /// The on-demand tools that it must go through, the outermost first.
    pub runners: Vec<Text>,
}
