//! The store in Redis or Valkey.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use redis::aio::MultiplexedConnection;
use redis::{
    AsyncConnectionConfig, Client, ErrorKind, FromRedisValue, InfoDict, Pipeline, RedisError, RedisResult,
    Value,
};
use tokio::time::timeout;

use super::backend::{Expiry, Swap, TIMEOUT};
use super::error::{Result, StoreError};

/// Time enough for every replica to connect again, and to save what it has held back.
const SETTLING: Duration = Duration::from_secs(2);

/// Its arguments are the expected value, the new one, and the options of `SET`. No value is empty, so that means none.
const SWAP: &str = "
    if (redis.call('GET', KEYS[1]) or '') ~= ARGV[1] then return 0 end
    if ARGV[2] == '' then redis.call('DEL', KEYS[1]) else redis.call('SET', KEYS[1], unpack(ARGV, 2)) end
    return 1";

pub(super) struct RedisServer {
    client: Client,
    link: Mutex<Link>,
}

#[derive(Default)]
enum Link {
    #[default]
    NotYet,
    Lost,
    Open {
        connection: MultiplexedConnection,
        regained: Option<Instant>,
    },
}

impl RedisServer {
    pub fn new(client: Client) -> Self {
        Self { client, link: Mutex::default() }
    }

    pub async fn read<const N: usize>(&self, names: [&str; N]) -> Result<[Option<String>; N]> {
        let mut reads = redis::pipe();
        for name in names {
            reads.cmd("GET").arg(name);
        }
        let values: Vec<Option<String>> = self.ask(&reads).await?;
        let mut values = values.into_iter();
        Ok(std::array::from_fn(|_| values.next().flatten()))
    }

    pub async fn swap(&self, swap: &Swap) -> Result<bool> {
        let mut script = redis::pipe();
        script.cmd("EVAL").arg(SWAP).arg(1).arg(&swap.name);
        script.arg(swap.expected.as_deref().unwrap_or_default()).arg(swap.new.as_deref().unwrap_or_default());
        match swap.expiry {
            Expiry::Never => {}
            Expiry::After(lifetime) => {
                _ = script.arg("PX").arg(lifetime.as_millis().clamp(1, 1 << 53) as u64)
            }
            Expiry::Unchanged => _ = script.arg("KEEPTTL"),
        }
        // It is not sent twice, since the second would take the first for another replica's.
        let (is_swapped,) = self.in_time(self.send(&script)).await?;
        Ok(is_swapped)
    }

    pub async fn names(&self, prefix: &str) -> Result<Vec<String>> {
        let (mut names, mut cursor) = (Vec::new(), 0);
        loop {
            let mut scan = redis::pipe();
            scan.cmd("SCAN").arg(cursor).arg("MATCH").arg(format!("{prefix}*")).arg("COUNT").arg(1000);
            let ((next, found),): ((u64, Vec<String>),) = self.ask(&scan).await?;
            names.extend(found);
            if next == 0 {
                return Ok(names);
            }
            cursor = next;
        }
    }

    /// The id of the server's process, unless no restart or failover can undo a write that it has confirmed.
    pub async fn epoch(&self) -> Result<String> {
        let mut questions = redis::pipe();
        questions.cmd("INFO").cmd("CONFIG").arg("GET").arg("append*").ignore_errors();
        // Hosted servers refuse `CONFIG`, and some refuse `INFO`.
        let (info, settings): (Value, Value) = self.ask(&questions).await?;
        let info = InfoDict::from_redis_value(info).unwrap_or_else(|_| InfoDict::new(""));
        let settings = HashMap::<String, String>::from_redis_value(settings).unwrap_or_default();
        let is_set = |name: &str, value: &str| settings.get(name).is_some_and(|set| set == value);
        let stands_alone = info.get("connected_slaves") == Some(0);
        if is_set("appendonly", "yes") && is_set("appendfsync", "always") && stands_alone {
            return Ok(String::new());
        }
        Ok(info.get("run_id").unwrap_or_default())
    }

    pub fn has_just_returned(&self) -> bool {
        matches!(*self.link.lock(), Link::Open { regained: Some(at), .. } if at.elapsed() < SETTLING)
    }

    /// For commands that change nothing. A connection that has died unnoticed costs them only a second try.
    async fn ask<T: FromRedisValue>(&self, commands: &Pipeline) -> Result<T> {
        self.in_time(async {
            match self.send(commands).await {
                Err(error) if error.is_io_error() => self.send(commands).await,
                answer => answer,
            }
        })
        .await
    }

    async fn in_time<T>(&self, work: impl Future<Output = RedisResult<T>>) -> Result<T> {
        match timeout(TIMEOUT, work).await {
            Ok(answer) => answer.map_err(explain),
            Err(_) => {
                *self.link.lock() = Link::Lost;
                Err(StoreError::Unavailable(format!("it gave no answer in {} seconds", TIMEOUT.as_secs())))
            }
        }
    }

    async fn send<T: FromRedisValue>(&self, commands: &Pipeline) -> RedisResult<T> {
        let answer = async { commands.query_async(&mut self.connection().await?).await }.await;
        // After a failover the old server still answers, but only to refuse, and the name leads to the new one.
        if answer.is_err() {
            *self.link.lock() = Link::Lost;
        }
        answer
    }

    async fn connection(&self) -> RedisResult<MultiplexedConnection> {
        if let Link::Open { connection, .. } = &*self.link.lock() {
            return Ok(connection.clone());
        }
        let untimed = AsyncConnectionConfig::new().set_connection_timeout(None).set_response_timeout(None);
        let connection = self.client.get_multiplexed_async_connection_with_config(&untimed).await?;
        let mut link = self.link.lock();
        if !matches!(*link, Link::Open { .. }) {
            let regained = matches!(*link, Link::Lost).then(Instant::now);
            *link = Link::Open { connection: connection.clone(), regained };
        }
        Ok(connection)
    }
}

/// A server's own words may repeat a command's arguments, so only its code for the error is passed on.
fn explain(error: RedisError) -> StoreError {
    if error.is_io_error() {
        return StoreError::Unavailable(error.to_string());
    }
    let kind = error.kind();
    let first_refusal = error.clone().into_server_errors().and_then(|errors| errors.first().cloned());
    let code = first_refusal.as_ref().map(|(_, refusal)| refusal.code()).or(error.code());
    let forbidden = |cause: &str| StoreError::Forbidden(cause.to_owned());
    match (kind, code) {
        // The client drops the code of an error in `SELECT`.
        _ if error.to_string().contains("refused to switch database") => {
            forbidden("it wants a password, or has no database of the number in --store")
        }
        (ErrorKind::AuthenticationFailed, _) | (_, Some("WRONGPASS")) => {
            forbidden("it refuses the user or the password in --store")
        }
        (_, Some("NOAUTH")) => forbidden("it wants a password, as in redis://:PASSWORD@HOST"),
        (_, Some("NOPERM")) => forbidden("its user may not run a command or use a key that toolspan needs"),
        (_, Some("MOVED")) => forbidden("it is in cluster mode, which toolspan does not speak"),
        (_, Some("OOM")) => StoreError::Unavailable("it is out of memory".to_owned()),
        (_, Some(code)) => StoreError::Unavailable(format!("it answers with the error {code}")),
        _ => StoreError::Unavailable("it does not answer as Redis does".to_owned()),
    }
}
