//! When each resource is due: after a change to what it read, on an interval, and with backoff.
//!
//! A watch also reports the operator's own writes. Those are no news, and must not cause a fetch or cut a backoff short.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::Notify;
use tokio::time::Instant;

use crate::object::{Key, Kind, Revision};
use crate::status::Verdict;

pub struct Schedule {
    refresh: Duration,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// For each AgentTool and Agent.
    records: HashMap<Key, Record>,
    /// For each resource, those whose last pass read it.
    readers: HashMap<Key, HashSet<Key>>,
}

#[derive(Default)]
struct Record {
    /// What its last pass read or wrote.
    seen: HashMap<Key, Revision>,
    /// What the watches have said of those since.
    heard: HashMap<Key, Revision>,
    on_heard: Arc<Notify>,
    due: Option<Instant>,
    failures: u32,
    last_trouble: Option<Verdict>,
}

impl Record {
    fn has_news(&self) -> bool {
        self.heard.iter().any(|(key, revision)| self.seen.get(key) != Some(revision))
    }
}

impl State {
    fn record(&mut self, key: &Key) -> &mut Record {
        self.records.entry(key.clone()).or_default()
    }

    fn forget_reads(&mut self, reader: &Key) {
        let Some(record) = self.records.get_mut(reader) else { return };
        record.heard.clear();
        for (key, _) in record.seen.drain() {
            let Some(readers) = self.readers.get_mut(&key) else { continue };
            readers.remove(reader);
            if readers.is_empty() {
                self.readers.remove(&key);
            }
        }
    }
}

impl Schedule {
    pub fn new(refresh: Duration) -> Self {
        Self { refresh, state: Mutex::default() }
    }

    /// Begins a pass, or says how long it is until one is due.
    pub fn begin(&self, key: &Key) -> Option<Duration> {
        let mut state = self.state.lock();
        let record = state.record(key);
        if record.has_news() {
            record.failures = 0;
        } else if let Some(wait) = record.due.and_then(|due| due.checked_duration_since(Instant::now())) {
            return Some(wait);
        }
        state.forget_reads(key);
        None
    }

    /// Ends a pass, and says how long it is until the next.
    pub fn end(&self, key: &Key, is_well: bool) -> Duration {
        let mut state = self.state.lock();
        let record = state.record(key);
        let backoff = Duration::from_secs(2_u64.saturating_pow(record.failures));
        let wait = if is_well { self.refresh } else { backoff.min(self.refresh) };
        // Resources that were applied together should not be fetched together for ever.
        let wait = wait.mul_f64(0.9 + 0.2 * fastrand::f64());
        record.failures = if is_well { 0 } else { record.failures.saturating_add(1) };
        record.due = Instant::now().checked_add(wait);
        wait
    }

    pub fn forget(&self, key: &Key) {
        let mut state = self.state.lock();
        state.forget_reads(key);
        state.records.remove(key);
    }

    /// Notes that the pass of `reader` has read or written `key`.
    pub fn see(&self, reader: &Key, key: &Key, revision: Revision) {
        let mut state = self.state.lock();
        state.record(reader).seen.insert(key.clone(), revision);
        state.readers.entry(key.clone()).or_default().insert(reader.clone());
    }

    /// Notes what a watch has said, and gives those whom it concerns.
    pub fn hear(&self, key: &Key, revision: Revision) -> HashSet<Key> {
        let mut state = self.state.lock();
        let readers = state.readers.get(key).cloned().unwrap_or_default();
        for reader in &readers {
            let record = state.record(reader);
            record.heard.insert(key.clone(), revision.clone());
            record.on_heard.notify_one();
        }
        readers
    }

    /// The resources of a kind that some pass has read, in one namespace or in all.
    pub fn keys_read(&self, kind: Kind, namespace: Option<&str>) -> Vec<Key> {
        let is_wanted = |key: &&Key| key.kind == kind && namespace.is_none_or(|it| it == key.namespace);
        self.state.lock().readers.keys().filter(is_wanted).cloned().collect()
    }

    /// Waits until something that the pass has read has changed.
    pub async fn news(&self, key: &Key) {
        let on_heard = self.state.lock().record(key).on_heard.clone();
        while !self.state.lock().record(key).has_news() {
            on_heard.notified().await;
        }
    }

    /// Notes what is wrong with a resource now, and gives what was before.
    pub fn replace_trouble(&self, key: &Key, trouble: Option<Verdict>) -> Option<Verdict> {
        std::mem::replace(&mut self.state.lock().record(key).last_trouble, trouble)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const REFRESH: Duration = Duration::from_secs(300);

    fn key(kind: Kind) -> Key {
        Key::new(kind, "shop", "orders")
    }

    fn is_about(wait: Duration, seconds: f64) -> bool {
        (0.89..=1.11).contains(&(wait.as_secs_f64() / seconds))
    }

    #[test]
    fn failures_double_the_wait_up_to_the_refresh_interval() {
        let (schedule, tool) = (Schedule::new(REFRESH), key(Kind::AgentTool));
        for failures in 0..100 {
            assert!(is_about(schedule.end(&tool, false), 2_f64.powi(failures).min(300.0)));
        }
        assert!(is_about(schedule.end(&tool, true), 300.0));
        assert!(is_about(schedule.end(&tool, false), 1.0));
    }

    #[test]
    fn its_own_write_is_no_news_even_if_the_watch_tells_of_it_first() {
        let (schedule, tool, stored) = (Schedule::new(REFRESH), key(Kind::AgentTool), key(Kind::ConfigMap));
        assert_eq!(schedule.begin(&tool), None);
        schedule.see(&tool, &stored, None);
        schedule.hear(&stored, Some("1".into()));
        schedule.see(&tool, &stored, Some("1".into()));
        schedule.end(&tool, true);
        assert!(schedule.begin(&tool).is_some());

        assert_eq!(schedule.hear(&stored, None), HashSet::from([tool.clone()]));
        assert_eq!(schedule.begin(&tool), None);
    }

    #[test]
    fn nothing_is_kept_of_a_resource_that_is_gone() {
        let (schedule, tool) = (Schedule::new(REFRESH), key(Kind::AgentTool));
        schedule.see(&tool, &key(Kind::ConfigMap), None);
        schedule.forget(&tool);
        let state = schedule.state.lock();
        assert!(state.records.is_empty() && state.readers.is_empty());
    }
}
