//! One pass over one resource. It reads and writes through here, so that the schedule knows news from its own echo.

use k8s_openapi::api::core::v1::{Event, EventSource};
use k8s_openapi::apimachinery::pkg::apis::meta::v1::Time;
use k8s_openapi::jiff::Timestamp;
use kube::core::ObjectMeta;
use kube::{Resource, ResourceExt};

use super::Operator;
use crate::cluster::{self, ClusterError};
use crate::object::{Key, Object};
use crate::status::Verdict;

const COMPONENT: &str = "toolspan-operator";

/// Why a pass ended with no verdict.
pub enum Interrupted {
    Gone,
    /// Something that it had read has changed since.
    Outdated,
    Cluster(ClusterError),
}

impl From<ClusterError> for Interrupted {
    fn from(error: ClusterError) -> Self {
        Self::Cluster(error)
    }
}

pub struct Pass<'a> {
    pub(super) operator: &'a Operator,
    pub key: &'a Key,
}

impl<'a> Pass<'a> {
    pub(super) fn new(operator: &'a Operator, key: &'a Key) -> Self {
        Self { operator, key }
    }

    pub async fn get(&self, key: &Key) -> cluster::Result<Option<Object>> {
        // Noted first, so that a change during the request is not missed.
        self.see(key, None);
        let object = self.operator.cluster.get(key).await?;
        self.see(key, object.as_ref());
        Ok(object)
    }

    pub async fn put(&self, key: &Key, wanted: Object, current: Option<&Object>) -> cluster::Result<Object> {
        let written = self.operator.cluster.put(key, wanted, current).await?;
        self.see(key, Some(&written));
        Ok(written)
    }

    pub async fn put_status(&self, object: &Object) -> cluster::Result<()> {
        let written = self.operator.cluster.put_status(self.key, object).await?;
        self.see(self.key, Some(&written));
        Ok(())
    }

    pub async fn delete(&self, key: &Key, current: &Object) -> cluster::Result<()> {
        self.operator.cluster.delete(key, current).await?;
        self.see(key, None);
        Ok(())
    }

    /// Gives up on slow work at news, so that a mended URL need not wait for the wrong one.
    pub async fn unless_outdated<T>(&self, work: impl Future<Output = T>) -> Result<T, Interrupted> {
        tokio::select! {
            biased;
            outcome = work => Ok(outcome),
            () = self.operator.schedule.news(self.key) => Err(Interrupted::Outdated),
        }
    }

    /// Tells of a verdict in the log, and in an event.
    pub async fn report(&self, object: &Object, verdict: &Verdict) {
        let line = format!("{}: {}: {}", self.key, verdict.reason, verdict.message);
        if verdict.is_good {
            self.operator.info(&line);
        } else {
            self.operator.warn(&line);
        }
        let now = Time(Timestamp::now());
        let event = Event {
            metadata: ObjectMeta { generate_name: Some("toolspan-".to_owned()), ..ObjectMeta::default() },
            involved_object: object.object_ref(&self.key.kind),
            type_: Some(if verdict.is_good { "Normal" } else { "Warning" }.to_owned()),
            reason: Some(verdict.reason.to_owned()),
            message: Some(verdict.message.clone()),
            source: Some(EventSource { component: Some(COMPONENT.to_owned()), host: None }),
            reporting_component: Some(COMPONENT.to_owned()),
            reporting_instance: Some(COMPONENT.to_owned()),
            first_timestamp: Some(now.clone()),
            last_timestamp: Some(now),
            ..Event::default()
        };
        if let Err(error) = self.operator.cluster.post_event(&self.key.namespace, &event).await {
            self.operator.warn(&format!("{}: Its event was not posted. {error}", self.key));
        }
    }

    fn see(&self, key: &Key, object: Option<&Object>) {
        self.operator.schedule.see(self.key, key, object.and_then(ResourceExt::resource_version));
    }
}
