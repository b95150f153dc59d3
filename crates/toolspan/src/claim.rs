//! Lock files, and atomic changes to a file that several processes share. Node has no `flock`, so this needs none.
//!
//! A writer first makes a claim: an empty file beside the target, named `.NAME.<16 hex digits>.claim`. If no other claim
//! is there, it reads the target, writes the new content into its claim, and renames that over the target. A claim that
//! stays too long is removed by whoever waits for it. Were its writer only slow, the rename fails and it starts again,
//! so no timing can lose an update. Every release must name its claims alike, or they would not exclude each other.

use std::collections::BTreeMap;
use std::sync::{Arc, Weak};

use percent_encoding::percent_decode_str;

use crate::machine::file::{FileError, FileReply, FileStep, Permissions, display_path};
use crate::machine::{Host, Machine, Step};
use crate::{Error, ErrorKind, Result};

/// How long a writer waits for a claim before it takes that to be abandoned.
const PATIENCE_SECONDS: f64 = 3.0;
/// A turn can last as long as a request does, so its holder shows that it is alive by writing to its claim.
const HEARTBEAT_SECONDS: f64 = 1.0;
/// A holder that is alive but stuck loses its turn after this many.
const MOST_HEARTBEATS: u32 = 600;
/// How long a turn outlasts its last heartbeat.
const TURN_PATIENCE_SECONDS: f64 = 5.0;
const SHORTEST_PAUSE_SECONDS: f64 = 0.002;
/// A pause is random, up to a bound that starts here and doubles at each collision.
const FIRST_PAUSE_BOUND_SECONDS: f64 = 0.015;
const LONGEST_PAUSE_SECONDS: f64 = 0.5;
/// As many as Linux follows.
const MAX_LINKS: usize = 40;
const SUFFIX: &str = ".claim";
const ID_DIGITS: usize = 16;
const OWNER_ONLY: u32 = 0o600;

/// Who may read a file after it has been changed. Either way it keeps its owner.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// Whoever could before. For a new file the umask decides.
    Kept,
    /// Its owner alone.
    Private,
}

/// Replaces a file's content with what `change` makes of it, and gives what `change` gave beside that. `change` gets
/// None if there is no file, and may be called more than once.
pub(crate) async fn update<T, F>(
    host: &Host,
    url: &str,
    mode: Mode,
    mut change: impl FnMut(Option<Vec<u8>>) -> F,
) -> Result<T>
where
    F: Future<Output = Result<(Vec<u8>, T)>>,
{
    let failed = |error| not_saved(url, &error);
    let mut patience = PATIENCE_SECONDS;
    loop {
        let claim = Claim::take(host, url, patience, mode).await.map_err(failed)?;
        let attempt = async {
            let old = host.read_file(&claim.target.url()).await.map_err(failed)?;
            let (new, value) = change(old.clone()).await?;
            let is_saved = old.as_ref() == Some(&new) || claim.commit(new).await.map_err(failed)?;
            Ok(is_saved.then_some(value))
        };
        let outcome: Result<Option<T>> = attempt.await;
        claim.release().await;
        if let Some(value) = outcome? {
            return Ok(value);
        }
        // Writers that are all this slow would otherwise remove each other's claims for ever.
        patience *= 2.0;
    }
}

/// One process's turn at work that takes long. If it is dropped without [`Turn::end`], the others wait out their
/// patience.
pub(crate) struct Turn {
    claim: Claim,
    /// The heartbeat stops when this is dropped.
    _alive: Arc<()>,
}

impl Turn {
    /// Waits for a turn at `url`, which need not exist. None after `longest_wait` seconds, or if the call is cancelled.
    pub async fn take(host: &Host, url: &str, longest_wait: f64) -> Result<Option<Self>, FileError> {
        let mut waiter = Waiter::new(host, url, TURN_PATIENCE_SECONDS, Mode::Private).await?;
        waiter.reads_heartbeats = true;
        while waiter.waited <= longest_wait && !host.is_cancelled() {
            if let Some(claim) = waiter.attempt().await? {
                let alive = Arc::new(());
                host.ask(heartbeat(claim.url.clone(), Arc::downgrade(&alive), 1)).await;
                return Ok(Some(Self { claim, _alive: alive }));
            }
        }
        Ok(None)
    }

    pub async fn end(self) {
        self.claim.release().await;
    }
}

fn heartbeat(url: String, alive: Weak<()>, count: u32) -> Step<()> {
    let machine = Machine::new(|host| async move {
        if alive.strong_count() > 0 && count <= MOST_HEARTBEATS {
            host.ask(heartbeat(url.clone(), alive, count + 1)).await;
            let content = count.to_string().into_bytes();
            host.file(FileStep::Write { url, permissions: None, content }).await.ok();
        }
        Ok(())
    });
    Step::Later { seconds: HEARTBEAT_SECONDS, machine }
}

/// A process that wants a claim, and what it has seen of the others'.
struct Waiter<'a> {
    host: &'a Host,
    target: Target,
    mode: Mode,
    patience: f64,
    reads_heartbeats: bool,
    /// The sum of its pauses, since the host's clock may be set back or forth.
    waited: f64,
    /// How often it has made a claim and found another there.
    collisions: i32,
    /// When each claim was first seen, by its id and its heartbeat.
    first_seen: BTreeMap<(String, Option<Vec<u8>>), f64>,
}

impl<'a> Waiter<'a> {
    async fn new(host: &'a Host, url: &str, patience: f64, mode: Mode) -> Result<Self, FileError> {
        let target = Target::behind_links(host, url).await?;
        host.file(FileStep::CreateFolder { url: target.folder.clone() }).await?;
        Ok(Self {
            host,
            target,
            mode,
            patience,
            reads_heartbeats: false,
            waited: 0.0,
            collisions: 0,
            first_seen: BTreeMap::new(),
        })
    }

    /// If another claim is there, it pauses, and gives None.
    async fn attempt(&mut self) -> Result<Option<Claim>, FileError> {
        let Self { host, mode, .. } = *self;
        let random = random_number(host).await;
        // Waiters look before they claim, or a crowd of them would keep each other out for ever.
        let mut others = if self.collisions > 0 { self.target.claim_ids(host).await? } else { Vec::new() };
        if others.is_empty() {
            let id = format!("{random:0ID_DIGITS$x}");
            let claim = Claim {
                host: host.clone(),
                url: self.target.claim_url(&id),
                target: self.target.clone(),
                mode,
            };
            let creation_mode = if mode == Mode::Private { OWNER_ONLY } else { 0o666 };
            host.file(FileStep::Create { url: claim.url.clone(), mode: creation_mode }).await?;
            let ids = self.target.claim_ids(host).await;
            if ids.as_ref().is_ok_and(|ids| ids.iter().all(|other| *other == id)) {
                return Ok(Some(claim));
            }
            claim.release().await;
            others = ids?;
            others.retain(|other| *other != id);
            self.collisions += 1;
        }
        for other in others {
            self.remove_if_abandoned(other).await?;
        }

        let jitter = (random % 1000) as f64 / 1000.0;
        let bound = (FIRST_PAUSE_BOUND_SECONDS * 2_f64.powi(self.collisions)).min(LONGEST_PAUSE_SECONDS);
        let pause = SHORTEST_PAUSE_SECONDS + jitter * bound;
        host.ask(Step::Sleep(pause)).await;
        self.waited += pause;
        Ok(None)
    }

    async fn remove_if_abandoned(&mut self, id: String) -> Result<(), FileError> {
        let url = self.target.claim_url(&id);
        let heartbeat =
            if self.reads_heartbeats { self.host.read_file(&url).await.ok().flatten() } else { None };
        let first_seen = *self.first_seen.entry((id, heartbeat)).or_insert(self.waited);
        if self.waited - first_seen > self.patience {
            FileError::allow_missing(self.host.file(FileStep::Remove { url }).await)?;
        }
        Ok(())
    }
}

/// The right to replace a file.
struct Claim {
    host: Host,
    url: String,
    target: Target,
    mode: Mode,
}

impl Claim {
    /// Another's claim is removed after `patience` seconds.
    async fn take(host: &Host, url: &str, patience: f64, mode: Mode) -> Result<Self, FileError> {
        let mut waiter = Waiter::new(host, url, patience, mode).await?;
        loop {
            if let Some(claim) = waiter.attempt().await? {
                return Ok(claim);
            }
        }
    }

    async fn release(self) {
        // A claim that cannot be removed only delays the next writer.
        self.host.file(FileStep::Remove { url: self.url }).await.ok();
    }

    /// False if the claim has been taken away meanwhile, and so nothing was saved.
    async fn commit(&self, content: Vec<u8>) -> Result<bool, FileError> {
        let permissions = self.permissions_to_keep().await?;
        let write = FileStep::Write { url: self.url.clone(), permissions, content };
        let rename = FileStep::Rename { url: self.url.clone(), to: self.target.url() };
        for step in [write, rename] {
            if FileError::allow_missing(self.host.file(step).await)?.is_none() {
                return Ok(false);
            }
        }
        // This makes the rename outlast a power cut. Windows cannot open a folder, and does not need to.
        self.host.file(FileStep::Sync { url: self.target.folder.clone() }).await.ok();
        Ok(true)
    }

    async fn permissions_to_keep(&self) -> Result<Option<Permissions>, FileError> {
        let stat = self.host.file(FileStep::Stat { url: self.target.url() }).await;
        match FileError::allow_missing(stat)? {
            Some(FileReply::Permissions(old)) if self.mode == Mode::Private => {
                Ok(Some(Permissions { mode: OWNER_ONLY, ..old }))
            }
            Some(FileReply::Permissions(old)) => Ok(Some(old)),
            Some(_) => Err(FileError::unexpected_reply()),
            None => Ok(None),
        }
    }
}

/// The file that is claimed. Both parts are spelled as in its URL, and the folder ends with `/`.
#[derive(Clone)]
struct Target {
    folder: String,
    name: String,
}

impl Target {
    /// A rename would replace a link itself, so this is the file that the link leads to, even if that is not there yet.
    async fn behind_links(host: &Host, url: &str) -> Result<Self, FileError> {
        let mut url = url.to_owned();
        for _ in 0..=MAX_LINKS {
            let Ok(FileReply::Link(next)) = host.file(FileStep::ReadLink { url: url.clone() }).await else {
                let (folder, name) = url.rsplit_once('/').unwrap_or(("", &url));
                return Ok(Self { folder: format!("{folder}/"), name: name.to_owned() });
            };
            url = next;
        }
        Err(FileError::new("Too many levels of symbolic links"))
    }

    fn url(&self) -> String {
        format!("{}{}", self.folder, self.name)
    }

    fn claim_url(&self, id: &str) -> String {
        format!("{}.{}.{id}{SUFFIX}", self.folder, self.name)
    }

    async fn claim_ids(&self, host: &Host) -> Result<Vec<String>, FileError> {
        let FileReply::Names(names) = host.file(FileStep::List { url: self.folder.clone() }).await? else {
            return Err(FileError::unexpected_reply());
        };
        let prefix = format!(".{}.", percent_decode_str(&self.name).decode_utf8_lossy());
        let is_id = |id: &&str| id.len() == ID_DIGITS && id.bytes().all(|digit| digit.is_ascii_hexdigit());
        let ids = names.iter().filter_map(|name| name.strip_prefix(&prefix)?.strip_suffix(SUFFIX));
        Ok(ids.filter(is_id).map(str::to_owned).collect())
    }
}

/// The file that `url` leads to, which need not exist.
pub(crate) async fn behind_links(host: &Host, url: &str) -> Result<String, FileError> {
    Ok(Target::behind_links(host, url).await?.url())
}

async fn random_number(host: &Host) -> u64 {
    u128::from_le_bytes(host.random().await) as u64
}

fn not_saved(url: &str, error: &FileError) -> Error {
    Error::new(ErrorKind::Unreadable, format!("Could not save {}: {}", display_path(url), error.message))
}
