//! Hands records to the host, and lets no write go while one is owed.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::Mutex;

use crate::limits;
use crate::machine::{AuditRecord, AuditStep, Host, Machine, Reply, Step};

/// One place that records go to, with those that it has yet to take. Its clones share them.
#[derive(Clone, Default)]
pub struct Audit(Arc<Mutex<Backlog>>);

#[derive(Default)]
struct Backlog {
    held: VecDeque<AuditRecord>,
    /// Those that are held, and those that are being offered again.
    owed: usize,
}

/// A record on its way to the host. It is held again if that fails, or is cut short.
struct Offer<'a> {
    audit: &'a Audit,
    record: Option<AuditRecord>,
    is_owed: bool,
}

impl Audit {
    /// Offers a call's record and, once that is taken, those that are held.
    pub fn keep(&self, record: AuditRecord) -> Machine<()> {
        let audit = self.clone();
        Machine::new(|host| async move {
            let offer = Offer { audit: &audit, record: Some(record.clone()), is_owed: false };
            match offer.make(&host).await {
                Ok(()) => _ = audit.catch_up(&host).await,
                Err(cause) => {
                    let line = record.to_line();
                    host.warn(format!(
                        "The audit failed ({cause}). No write is sent until it takes this record: {line}"
                    ))
                    .await;
                }
            }
            Ok(())
        })
    }

    /// Offers the records that are held, as a host does before it ends. None if there are none.
    pub fn flush(&self) -> Option<Machine<()>> {
        let audit = (self.0.lock().owed > 0).then(|| self.clone())?;
        Some(Machine::new(|host| async move {
            if let Err(cause) = audit.catch_up(&host).await {
                let count = audit.0.lock().owed;
                host.warn(format!("The audit failed again ({cause}). Records that it lacks: {count}")).await;
            }
            Ok(())
        }))
    }

    /// Whether a write may be sent. `intent` is its record so far.
    pub(super) async fn admit(&self, host: &Host, intent: AuditRecord) -> bool {
        let tool = intent.tool.clone();
        let admitted = match self.catch_up(host).await {
            Ok(()) if self.0.lock().owed > 0 => Err("it has yet to take an earlier record".to_owned()),
            Ok(()) => taken(host.ask(Step::Intent(AuditStep::new(intent))).await),
            Err(cause) => Err(cause),
        };
        if let Err(cause) = &admitted {
            host.warn(format!("A call to `{tool}` was not sent, since the audit failed ({cause})")).await;
        }
        admitted.is_ok()
    }

    async fn catch_up(&self, host: &Host) -> Result<(), String> {
        loop {
            let Some(record) = self.0.lock().held.pop_front() else { return Ok(()) };
            Offer { audit: self, record: Some(record), is_owed: true }.make(host).await?;
        }
    }
}

impl Offer<'_> {
    async fn make(mut self, host: &Host) -> Result<(), String> {
        if let Some(record) = self.record.clone() {
            taken(host.ask(Step::Audit(AuditStep::new(record))).await)?;
        }
        self.record = None;
        Ok(())
    }
}

impl Drop for Offer<'_> {
    fn drop(&mut self) {
        let mut backlog = self.audit.0.lock();
        match self.record.take() {
            Some(record) if self.is_owed => backlog.held.push_front(record),
            Some(record) if backlog.owed < limits::HELD_AUDIT_RECORDS => {
                backlog.held.push_back(record);
                backlog.owed += 1;
            }
            None if self.is_owed => backlog.owed -= 1,
            _ => {}
        }
    }
}

fn taken(reply: Reply) -> Result<(), String> {
    match reply {
        Reply::Failed(cause) => Err(cause),
        _ => Ok(()),
    }
}
