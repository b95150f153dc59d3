//! Sessions, for clients of the handshake era.
//!
//! A session's id holds all that a server must know of the handshake, so any replica, or a server that has restarted,
//! takes it up. What is kept here can be lost: running requests, open questions and grants.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use rmcp::model::{ClientCapabilities, ClientJsonRpcMessage, ElicitationCapability, RequestId};
use sha2::{Digest, Sha256};
use tokio::sync::mpsc;
use tokio_util::sync::CancellationToken;

use crate::approval;

const MOST_SESSIONS: usize = 10_000;
const MOST_IDLE: Duration = Duration::from_secs(60 * 60);

/// The modes of elicitation that a client has.
#[derive(Clone, Copy, Default, PartialEq)]
struct Modes {
    form: bool,
    url: bool,
}

/// How an id ends, for each.
const ENDINGS: [(&str, Modes); 4] = [
    ("plain", Modes { form: false, url: false }),
    ("forms", Modes { form: true, url: false }),
    ("links", Modes { form: false, url: true }),
    ("both", Modes { form: true, url: true }),
];

/// 128 random bits as text, or none if the system has none to give.
pub(super) fn random_id() -> Option<String> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).ok()?;
    Some(format!("{:032x}", u128::from_le_bytes(bytes)))
}

pub(super) fn new_id(capabilities: &ClientCapabilities) -> Option<String> {
    let declared = capabilities.elicitation.as_ref();
    let modes = declared.map(|modes| Modes { form: modes.supports_form(), url: modes.supports_url() });
    let (ending, _) = ENDINGS.iter().find(|(_, known)| *known == modes.unwrap_or_default())?;
    Some(format!("{}-{ending}", random_id()?))
}

#[derive(Default)]
pub(super) struct Session {
    modes: Modes,
    pub grants: Arc<approval::Session>,
    /// The client has deleted it.
    pub ended: CancellationToken,
    /// What cancels each request that is not yet answered.
    pub running: Mutex<HashMap<RequestId, CancellationToken>>,
    /// By the id that the client knows.
    pub questions: Mutex<HashMap<RequestId, Question>>,
    stream: Mutex<CancellationToken>,
}

/// A request of the server's, which the client answers in a later POST.
pub(super) struct Question {
    /// The id that its asker knows.
    pub id: RequestId,
    pub asker: mpsc::UnboundedSender<ClientJsonRpcMessage>,
}

impl Session {
    pub fn capabilities(&self) -> ClientCapabilities {
        let mut capabilities = ClientCapabilities::default();
        if self.modes != Modes::default() {
            let elicitation = capabilities.elicitation.insert(ElicitationCapability::new());
            elicitation.form = self.modes.form.then(Default::default);
            elicitation.url = self.modes.url.then(Default::default);
        }
        capabilities
    }

    pub fn cancel(&self, request: &RequestId) {
        if let Some(running) = self.running.lock().get(request) {
            running.cancel();
        }
    }

    /// False if it answers no open question of this session.
    pub fn deliver(&self, mut answer: ClientJsonRpcMessage) -> bool {
        let id = match &mut answer {
            ClientJsonRpcMessage::Response(response) => Some(&mut response.id),
            ClientJsonRpcMessage::Error(error) => error.id.as_mut(),
            _ => None,
        };
        let Some(id) = id else { return false };
        let Some(question) = self.questions.lock().remove(id) else { return false };
        *id = question.id;
        question.asker.send(answer).is_ok()
    }

    /// Ends the last stream of notifications, since each must go out only once, and gives what ends the new one.
    pub fn replace_stream(&self) -> CancellationToken {
        let new = self.ended.child_token();
        std::mem::replace(&mut *self.stream.lock(), new.clone()).cancel();
        new
    }
}

/// A digest of the id and of the caller's identity, so that the same id is another session in other hands.
type Key = [u8; 32];

#[derive(Default)]
pub(super) struct Sessions(Mutex<HashMap<Key, Entry>>);

struct Entry {
    session: Arc<Session>,
    last_used: Instant,
}

impl Entry {
    fn is_in_use(&self) -> bool {
        Arc::strong_count(&self.session) > 1
    }

    fn has_expired(&self, now: Instant) -> bool {
        !self.is_in_use() && now.duration_since(self.last_used) > MOST_IDLE
    }
}

impl Sessions {
    /// None for an id that no replica has made, and while the most sessions that are kept are all in use.
    pub fn find(&self, id: &str, caller: Option<&str>, now: Instant) -> Option<Arc<Session>> {
        let (_, ending) = id.split_once('-')?;
        let (_, modes) = *ENDINGS.iter().find(|(known, _)| *known == ending)?;
        let caller = caller.unwrap_or_default();
        let key: Key =
            Sha256::new().chain_update(id).chain_update("\n").chain_update(caller).finalize().into();
        let mut entries = self.0.lock();
        if let Some(entry) = entries.get_mut(&key).filter(|entry| !entry.has_expired(now)) {
            entry.last_used = now;
            return Some(entry.session.clone());
        }
        if entries.len() >= MOST_SESSIONS {
            forget_oldest(&mut entries);
        }
        if entries.len() >= MOST_SESSIONS {
            return None;
        }
        let session = Arc::new(Session { modes, ..Session::default() });
        entries.insert(key, Entry { session: session.clone(), last_used: now });
        Some(session)
    }
}

/// A tenth at a time, so that few requests pay for the search.
fn forget_oldest(entries: &mut HashMap<Key, Entry>) {
    let idle = entries.iter().filter(|(_, entry)| !entry.is_in_use());
    let mut idle: Vec<(Instant, Key)> = idle.map(|(key, entry)| (entry.last_used, *key)).collect();
    idle.sort_unstable();
    for (_, key) in idle.iter().take(MOST_SESSIONS / 10) {
        entries.remove(key);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_idle_session_starts_afresh_but_one_in_use_does_not() {
        let (sessions, start) = (Sessions::default(), Instant::now());
        let held = sessions.find("a-forms", None, start).unwrap();
        let idle = Arc::downgrade(&sessions.find("b-forms", None, start).unwrap());
        let later = start + 2 * MOST_IDLE;
        assert!(Arc::ptr_eq(&held, &sessions.find("a-forms", None, later).unwrap()));
        assert!(sessions.find("b-forms", None, later).unwrap().modes.form);
        assert!(idle.upgrade().is_none());
    }

    #[test]
    fn only_so_many_are_kept() {
        let (sessions, start) = (Sessions::default(), Instant::now());
        let held = sessions.find("first-plain", None, start).unwrap();
        for number in 0..3 * MOST_SESSIONS {
            assert!(sessions.find(&format!("{number}-plain"), None, Instant::now()).is_some());
            assert!(sessions.0.lock().len() <= MOST_SESSIONS);
        }
        assert!(Arc::ptr_eq(&held, &sessions.find("first-plain", None, Instant::now()).unwrap()));
    }
}
