//! Several stores on one file stand for the processes of one machine. Valkey is tried in `tests/team`.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use futures_util::future::join_all;
use tempfile::TempDir;

use super::*;

const OLD: &str = "an old key, of at least thirty-two bytes";
const NEW: &str = "a new key, of at least thirty-two bytes";

struct Machine(TempDir);

impl Machine {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn path(&self) -> PathBuf {
        self.0.path().join("store")
    }

    fn start(&self, keys: &[&str]) -> Store {
        let keys: Vec<String> = keys.iter().map(|key| key.to_string()).collect();
        Store::new(Some(&StoreAddress(Place::File(self.path()))), &keys, Arc::new(|_| {}))
    }

    fn text(&self) -> String {
        fs::read_to_string(self.path()).unwrap()
    }

    fn write(&self, text: &str) {
        fs::write(self.path(), text).unwrap();
    }
}

fn user(name: &str) -> Key {
    Key::new("token", &[name])
}

async fn token(store: &Store, name: &str) -> Result<Option<String>> {
    store.get(&user(name)).await
}

#[tokio::test]
async fn reading_makes_no_file_and_writing_needs_no_key() {
    let machine = Machine::new();
    let store = machine.start(&[]);
    assert_eq!(token(&store, "ann").await, Ok(None));
    assert_eq!(store.take::<String>(&user("ann")).await, Ok(None));
    store.delete(&user("ann")).await.unwrap();
    assert_eq!(fs::read_dir(machine.0.path()).unwrap().count(), 0);

    store.put(&user("ann@example.com"), &"her-token", None).await.unwrap();
    assert_eq!(token(&machine.start(&[]), "ann@example.com").await, Ok(Some("her-token".into())));
    assert!(!machine.text().contains("ann@") && !machine.text().contains("her-token"));
}

#[tokio::test]
async fn processes_agree_with_a_map_through_rewrites() {
    let machine = Machine::new();
    let stores = [machine.start(&[OLD]), machine.start(&[OLD]), machine.start(&[OLD])];
    let mut expected = HashMap::new();
    let mut seed: u64 = 18;
    let mut below = |count: usize| {
        seed = seed.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (seed >> 33) as usize % count
    };
    for step in 0..1000 {
        let (store, name) = (&stores[below(3)], below(10).to_string());
        match below(6) {
            0 => assert_eq!(store.take(&user(&name)).await, Ok(expected.remove(&name))),
            1 => {
                store.delete(&user(&name)).await.unwrap();
                expected.remove(&name);
            }
            2 => {
                store.put(&user(&name), &"expired", Some(Duration::ZERO)).await.unwrap();
                expected.remove(&name);
            }
            3 => assert_eq!(token(store, &name).await, Ok(expected.get(&name).cloned())),
            _ => {
                store.put(&user(&name), &step.to_string(), None).await.unwrap();
                expected.insert(name, step.to_string());
            }
        }
    }
    assert!(machine.text().lines().count() < 250);
}

#[tokio::test]
async fn one_of_many_takes_an_entry() {
    let machine = Machine::new();
    machine.start(&[]).put(&user("ann"), &1, None).await.unwrap();
    let taken = join_all((0..8).map(async |_| machine.start(&[]).take::<u8>(&user("ann")).await.unwrap()));
    assert_eq!(taken.await.into_iter().flatten().collect::<Vec<_>>(), [1]);
}

#[tokio::test]
async fn a_lease_gives_turns() {
    let machine = Machine::new();
    let add_one = async |_| {
        let store = machine.start(&[]);
        let _lease = store.lease(&user("ann")).await.unwrap();
        let count: u8 = store.get(&user("ann")).await.unwrap().unwrap_or_default();
        store.put(&user("ann"), &(count + 1), None).await.unwrap();
    };
    join_all((0..8).map(add_one)).await;
    assert_eq!(machine.start(&[]).get(&user("ann")).await, Ok(Some(8)));
}

#[tokio::test]
async fn a_wrong_key_changes_nothing_and_a_rotation_keeps_all() {
    let machine = Machine::new();
    machine.start(&[OLD]).put(&user("ann"), &"a", None).await.unwrap();
    let (before, new) = (machine.text(), machine.start(&[NEW]));
    assert_eq!(token(&new, "ann").await, Err(StoreError::WrongKey));
    assert_eq!(new.put(&user("ann"), &"b", None).await, Err(StoreError::WrongKey));
    assert_eq!(new.delete(&user("ann")).await, Err(StoreError::WrongKey));
    assert_eq!(machine.text(), before);

    let rotation = Rotation::run(&machine.start(&[NEW, OLD]).0.entries).await.unwrap();
    assert_eq!((rotation.moved, rotation.unreadable), (2, 0));
    assert_eq!(token(&new, "ann").await, Ok(Some("a".into())));
}

#[tokio::test]
async fn a_value_opens_only_under_its_own_name() {
    let machine = Machine::new();
    let store = machine.start(&[OLD]);
    store.put(&user("ann"), &"hers", None).await.unwrap();
    store.put(&user("bob"), &"his", None).await.unwrap();
    let lines: Vec<serde_json::Value> = machine.text().lines().map(|line| line.parse().unwrap()).collect();
    let [.., ann, bob] = &lines[..] else { panic!("{lines:?}") };
    machine.write(&format!("{}{}\n", machine.text(), json!({ "name": bob["name"], "value": ann["value"] })));

    assert!(matches!(token(&store, "bob").await, Err(StoreError::Unreadable(_))));
    assert!(matches!(store.put(&user("bob"), &"new", None).await, Err(StoreError::Unreadable(_))));
    store.delete(&user("bob")).await.unwrap();
    assert_eq!(token(&store, "bob").await, Ok(None));
}

#[tokio::test]
async fn a_crash_in_a_write_loses_only_that_write() {
    let machine = Machine::new();
    let store = machine.start(&[OLD]);
    store.put(&user("ann"), &"first", None).await.unwrap();
    let kept = machine.text().len();
    store.put(&user("ann"), &"second", None).await.unwrap();
    let whole = machine.text();
    for end in (kept..whole.len() - 1).step_by(9).chain([whole.len() - 1]) {
        machine.write(&whole[..end]);
        store.put(&user("bob"), &"later", None).await.unwrap();
        let (restarted, lacks_only_line_break) = (machine.start(&[OLD]), end == whole.len() - 1);
        let expected = if lacks_only_line_break { "second" } else { "first" };
        assert_eq!(token(&restarted, "ann").await, Ok(Some(expected.into())));
        assert_eq!(token(&restarted, "bob").await, Ok(Some("later".into())));
    }
}

#[tokio::test]
async fn a_damaged_line_is_named_and_left() {
    let machine = Machine::new();
    machine.start(&[OLD]).put(&user("ann"), &"a", None).await.unwrap();
    let damaged = machine.text().replacen("\"name\"", "\"na", 1);
    machine.write(&damaged);
    let error = machine.start(&[OLD]).put(&user("bob"), &"b", None).await.unwrap_err();
    assert!(error.to_string().contains("line 2 of"), "{error}");
    assert_eq!(machine.text(), damaged);
}
