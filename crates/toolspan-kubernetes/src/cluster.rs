//! The few calls that toolspan makes to an API server.

use std::fmt;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use k8s_openapi::api::core::v1::Event;
use kube::api::{DeleteParams, ListParams, PostParams, Preconditions};
use kube::core::ObjectMeta;
use kube::runtime::watcher::ExponentialBackoff;
use kube::{Api, Client, ResourceExt};
use tokio::sync::Semaphore;
use tokio::time::timeout;
use toolspan::ErrorKind;

use crate::login;
use crate::object::{Header, Key, Kind, Object};

const TIMEOUT: Duration = Duration::from_secs(30);
const REQUESTS_AT_ONCE: usize = 8;

#[derive(Debug)]
pub enum ClusterError {
    /// The API server itself says that there is no such object. A gateway's 404 says nothing of that.
    NotFound(String),
    Refused {
        status: u16,
        message: String,
    },
    NoAnswer(String),
}

impl ClusterError {
    pub fn is(&self, expected: StatusCode) -> bool {
        matches!(self, Self::Refused { status, .. } if *status == expected)
    }

    /// A quota, a policy or a schema is against the write, so the resource's owner should know.
    pub fn is_rejection(&self) -> bool {
        matches!(self, Self::Refused { status: 400 | 403 | 413 | 422, .. })
    }

    /// Someone else wrote, or deleted, first.
    pub fn is_lost_race(&self) -> bool {
        matches!(self, Self::NotFound(_)) || self.is(StatusCode::CONFLICT)
    }
}

impl fmt::Display for ClusterError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::NotFound(message) | Self::Refused { message, .. } => {
                write!(f, "The cluster refused: {message}")
            }
            Self::NoAnswer(cause) => write!(f, "No answer from the cluster: {cause}"),
        }
    }
}

impl From<kube::Error> for ClusterError {
    fn from(error: kube::Error) -> Self {
        let kube::Error::Api(status) = error else { return Self::NoAnswer(login::describe(&error)) };
        // Where the body is no Status, as from a gateway, kube makes up a reason and gives the body as the message.
        let is_from_api_server = !status.reason.contains(' ') && !status.message.is_empty();
        match (is_from_api_server, status.code) {
            (true, 404) => Self::NotFound(status.message),
            (true, code) => Self::Refused { status: code, message: status.message },
            (false, 404) => Self::Refused {
                status: 404,
                message: "HTTP 404, from a gateway or because deploy/crds.yaml is not applied".to_owned(),
            },
            (false, code) => Self::Refused { status: code, message: format!("HTTP {code}") },
        }
    }
}

impl From<ClusterError> for toolspan::Error {
    fn from(error: ClusterError) -> Self {
        Self::new(ErrorKind::Unreadable, error.to_string())
    }
}

pub type Result<T> = std::result::Result<T, ClusterError>;

#[derive(Clone)]
pub struct Cluster {
    client: Client,
    turns: Arc<Semaphore>,
}

impl Cluster {
    pub async fn connect(kubeconfig: Option<&Path>) -> toolspan::Result<Self> {
        let client = login::client(kubeconfig).await?;
        Ok(Self { client, turns: Arc::new(Semaphore::new(REQUESTS_AT_ONCE)) })
    }

    /// That of the pod, or of the kubeconfig's context.
    pub fn namespace(&self) -> &str {
        self.client.default_namespace()
    }

    /// For lists and watches, in one namespace or in all.
    pub fn headers(&self, kind: Kind, namespace: Option<&str>) -> Api<Header> {
        match namespace {
            Some(namespace) => Api::namespaced_with(self.client.clone(), namespace, &kind),
            None => Api::all_with(self.client.clone(), &kind),
        }
    }

    pub async fn get(&self, key: &Key) -> Result<Option<Object>> {
        match self.send(self.objects(key).get(&key.name)).await {
            Err(ClusterError::NotFound(_)) => Ok(None),
            found => found.map(Some),
        }
    }

    pub async fn list(&self, kind: Kind, namespace: Option<&str>, params: &ListParams) -> Result<Vec<Key>> {
        let listed = self.send(self.headers(kind, namespace).list(params)).await?;
        Ok(listed.iter().map(|header| header.key(kind)).collect())
    }

    /// Creates it, or replaces `current`. Either fails if someone else has been there since.
    pub async fn put(&self, key: &Key, mut wanted: Object, current: Option<&Object>) -> Result<Object> {
        let (api, params) = (self.objects(key), PostParams::default());
        let Some(current) = current else { return self.send(api.create(&params, &wanted)).await };
        wanted.metadata = laid_over(wanted.metadata, current.metadata.clone());
        self.send(api.replace(&key.name, &params, &wanted)).await
    }

    pub async fn put_status(&self, key: &Key, object: &Object) -> Result<Object> {
        self.send(self.objects(key).replace_status(&key.name, &PostParams::default(), object)).await
    }

    /// Fails if someone else has been there since.
    pub async fn delete(&self, key: &Key, current: &Object) -> Result<()> {
        let unchanged = Preconditions { resource_version: current.resource_version(), uid: None };
        let params = DeleteParams::default().preconditions(unchanged);
        self.send(self.objects(key).delete(&key.name, &params)).await.map(drop)
    }

    /// kube's own recorder needs the group `events.k8s.io` and the verb `patch`, which the operator's role lacks.
    pub async fn post_event(&self, namespace: &str, event: &Event) -> Result<()> {
        let events = Api::<Event>::namespaced(self.client.clone(), namespace);
        self.send(events.create(&PostParams::default(), event)).await.map(drop)
    }

    fn objects(&self, key: &Key) -> Api<Object> {
        Api::namespaced_with(self.client.clone(), &key.namespace, &key.kind)
    }

    async fn send<T>(&self, request: impl Future<Output = kube::Result<T>>) -> Result<T> {
        let _turn = self.turns.acquire().await;
        match timeout(TIMEOUT, request).await {
            Ok(answer) => Ok(answer?),
            Err(_) => Err(ClusterError::NoAnswer(format!("it was silent for {} seconds", TIMEOUT.as_secs()))),
        }
    }
}

/// Keeps the labels, annotations and finalizers that others have added.
fn laid_over(ours: ObjectMeta, mut current: ObjectMeta) -> ObjectMeta {
    current.labels.get_or_insert_default().extend(ours.labels.unwrap_or_default());
    current.annotations.get_or_insert_default().extend(ours.annotations.unwrap_or_default());
    ObjectMeta { owner_references: ours.owner_references, ..current }
}

/// For a watch that fails. It never gives up.
pub fn watch_backoff() -> ExponentialBackoff {
    backon::ExponentialBuilder::new()
        .with_min_delay(Duration::from_secs(1))
        .with_max_delay(Duration::from_secs(3))
        .with_jitter()
        .without_max_times()
        .into()
}
