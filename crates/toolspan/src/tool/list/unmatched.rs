//! The corrections that overlays have not made.

use super::ToolList;

const LISTED_ACTIONS: usize = 20;

impl ToolList {
    /// A sentence for each action that matches nothing, with its place.
    pub fn unmatched_actions(&self) -> Vec<String> {
        let mut notes = Vec::new();
        for documents in self.distinct_apis().map(|api| api.spec.documents()) {
            for (place, _, message) in documents.unmatched_actions() {
                let location = documents.locate(*place);
                let place = if location.file.is_some() { location.to_string() } else { location.pointer };
                notes.push(format!("{message} ({place})"));
            }
        }
        if notes.len() > LISTED_ACTIONS {
            let unlisted = notes.drain(LISTED_ACTIONS..).count();
            notes.push(format!("{unlisted} more of the overlays' actions match nothing"));
        }
        notes
    }
}
