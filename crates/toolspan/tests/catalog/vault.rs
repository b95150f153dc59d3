//! The vault, and refresh tokens that processes share, on a computer that is two maps.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;
use toolspan::{
    Auth, CallOptions, FileReply, FileStep, KeychainAction, KeychainStep, Machine, Options, Outcome, Reply,
    Request, Response, Result, Step, TokenCache, Toolset, find_secret, vault,
};

use crate::properties::seeded;
use crate::storage::Disk;

const VAULT: &str = "file:///home/.config/toolspan/vault.json";
/// As the first release wrote it, with one more name that its keychain has.
const VERSION_1: &str = r#"{
  "toolspan_vault": 1,
  "secrets": {
    "shop": "demo-token",
    "caf\u00e9.token": "p\u00e4ssword \"\u00e9\" \ud83d\ude00",
    "elsewhere": null
  }
}
"#;

#[derive(Default)]
struct Computer {
    disk: Disk,
    /// None where there is no keychain.
    keychain: Option<BTreeMap<String, String>>,
    randoms: u128,
    /// The OAuth server takes only `refresh-` and this number.
    refreshes: usize,
}

impl Computer {
    fn with_keychain() -> Self {
        Self { keychain: Some(BTreeMap::new()), ..Self::default() }
    }

    fn run<T>(&mut self, mut machine: Machine<T>) -> Result<T> {
        let mut reply = Reply::Continue;
        loop {
            match machine.resume(reply, 0.0)?.pause() {
                Ok(step) => reply = self.answer(step),
                Err(end) => return Ok(end),
            }
        }
    }

    fn get(&mut self, name: &str) -> Result<String> {
        self.run(find_secret(format!("keyring:{name}")))
    }

    fn answer(&mut self, step: Step<()>) -> Reply {
        match step {
            Step::File(FileStep::Locate { path, .. }) => {
                Reply::File(FileReply::Url(format!("file://{}", path.replace('~', "/home"))))
            }
            Step::File(step) => self.disk.answer(step),
            Step::Keychain(step) => self.use_keychain(step),
            Step::Random => {
                self.randoms += 0x9e37_79b9;
                Reply::Random(self.randoms.to_le_bytes())
            }
            Step::Send(outgoing) => Reply::Response(self.serve(&outgoing.request)),
            Step::Warn { message } => panic!("{message}"),
            _ => Reply::Unhandled,
        }
    }

    /// It has the limit of Windows'.
    fn use_keychain(&mut self, KeychainStep { name, action, .. }: KeychainStep) -> Reply {
        let Some(entries) = &mut self.keychain else { return Reply::Unhandled };
        match action {
            KeychainAction::Get => return entries.get(&name).cloned().map_or(Reply::Missing, Reply::Secret),
            KeychainAction::Set { secret } if secret.encode_utf16().count() > 1280 => {
                return Reply::Failed("too long".to_owned());
            }
            KeychainAction::Set { secret } => entries.insert(name, secret),
            KeychainAction::Delete => entries.remove(&name),
        };
        Reply::Continue
    }

    fn serve(&mut self, request: &Request) -> Response {
        if let Some(form) = &request.body {
            let expected = format!("grant_type=refresh_token&refresh_token=refresh-{}", self.refreshes);
            assert_eq!(String::from_utf8_lossy(form), expected);
            self.refreshes += 1;
        }
        let body =
            json!({ "access_token": "access", "refresh_token": format!("refresh-{}", self.refreshes) });
        Response { status: Some(200), body: body.to_string().into(), ..Response::default() }
    }
}

#[test]
fn a_vault_of_the_first_release_opens_whole_and_stays_so_after_a_change() {
    let mut computer = Computer::with_keychain();
    computer.disk.files.insert(VAULT.to_owned(), (VERSION_1.into(), None));
    computer.keychain = Some([("elsewhere".to_owned(), "in the keychain".to_owned())].into());
    computer.run(vault::set("keyring:new", "added\n")).unwrap();
    let entries = computer.run(vault::list()).unwrap();
    let found: Vec<_> =
        entries.iter().map(|entry| (computer.get(&entry.name).unwrap(), entry.file.is_some())).collect();
    let expected =
        [("pässword \"é\" 😀", true), ("in the keychain", false), ("added", false), ("demo-token", true)];
    assert_eq!(found, expected.map(|(secret, is_in_file)| (secret.to_owned(), is_in_file)));
}

#[test]
fn a_vault_that_is_not_understood_is_neither_quoted_nor_overwritten() {
    let damaged = [r#"{"secrets": {"a": "hunter22"#, r#"{"toolspan_vault": 2, "secrets": {}}"#, "[1]", ""];
    for content in damaged {
        let mut computer = Computer::with_keychain();
        computer.disk.files.insert(VAULT.to_owned(), (content.into(), None));
        for error in [computer.get("a").unwrap_err(), computer.run(vault::set("a", "b")).unwrap_err()] {
            assert!(
                error.to_string().ends_with("vault.json is damaged, or is from a newer toolspan"),
                "{error}"
            );
        }
        assert_eq!(computer.disk.files[VAULT].0, content.as_bytes());
        assert_eq!(computer.keychain, Some(BTreeMap::new()));
    }
}

#[test]
fn a_secret_that_cannot_be_found_says_why() {
    let mut computer = Computer::with_keychain();
    computer.run(vault::set("long", &"x".repeat(3000))).unwrap();
    assert!(computer.get("other").unwrap_err().to_string().ends_with("`toolspan secret set other`"));
    computer.keychain.as_mut().unwrap().pop_last();
    assert!(computer.get("long").unwrap_err().to_string().ends_with("a part of the secret is missing"));
    computer.keychain = None;
    assert!(computer.get("long").unwrap_err().to_string().contains("it is in the keychain"));
    assert!(computer.run(vault::remove("long")).unwrap_err().to_string().starts_with("Nothing is removed"));
    computer.keychain = Some(BTreeMap::new());
    assert!(computer.get("long").unwrap_err().to_string().contains("it was put in another keychain"));
}

#[test]
fn a_token_file_in_utf_16_is_read_and_takes_its_successor() {
    let mut computer = Computer::default();
    let saved = "\u{feff}refresh-0\r\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    computer.disk.files.insert("file:///token".to_owned(), (saved, None));
    assert_eq!(computer.run(find_secret("file:/token".to_owned())).unwrap(), "refresh-0");
    let result = computer.run(process("file:/token").call("me", "{}", &CallOptions::default())).unwrap();
    assert_eq!(result.outcome, Outcome::Ok);
    assert_eq!(computer.disk.files["file:///token"].0, b"refresh-1\n");
}

#[test]
fn any_secret_comes_back_from_the_keychain_and_leaves_nothing_behind() {
    let secret = prop_oneof!["[a-zé😀]{1,20}", "[a-zé😀]{900,3000}", Just("toolspan-parts:ab:1".to_owned())];
    let check = |secrets: Vec<String>| {
        let mut computer = Computer::with_keychain();
        for secret in secrets {
            prop_assert_eq!(computer.run(vault::set("name", &secret)).unwrap().file, None);
            prop_assert_eq!(computer.get("name").unwrap(), secret);
        }
        prop_assert!(computer.run(vault::remove("name")).unwrap());
        prop_assert!(!computer.run(vault::remove("name")).unwrap());
        prop_assert_eq!(computer.keychain, Some(BTreeMap::new()));
        Ok(())
    };
    seeded(32).run(&prop::collection::vec(secret, 1..4), check).unwrap();
}

/// The toolset of a process that has read `refresh-0` by this reference.
fn process(reference: &str) -> Toolset {
    let spec =
        "{openapi: 3.1.0, servers: [{url: 'https://api.test'}], paths: {/me: {get: {operationId: me}}}}";
    let auth = Auth(json!({ "refresh_token": "refresh-0", "token_url": "https://id.test/token" }));
    let tools = Toolset::parse(spec, Options { auth: Some(auth), ..Options::default() }).unwrap();
    let tokens = TokenCache::default();
    tokens.store_at("refresh-0", reference);
    tools.keep_tokens_in(&tokens);
    tools
}

#[test]
fn no_order_of_steps_and_no_cancel_spends_a_token_twice_or_loses_one() {
    let check = |(cancel_after, order): (Vec<usize>, Vec<usize>)| {
        let mut computer = Computer::with_keychain();
        computer.run(vault::set("rt", "refresh-0")).unwrap();
        let processes = ["keyring:rt"; 3].map(process);
        let start = |(at, steps_left): (usize, usize)| {
            (
                processes[at % processes.len()].call("me", "{}", &CallOptions::default()),
                Reply::Continue,
                steps_left,
            )
        };
        let mut calls: Vec<_> = cancel_after.into_iter().enumerate().map(start).collect();
        for choice in order.into_iter().chain(0..) {
            let Some(at) = choice.checked_rem(calls.len()) else { break };
            let (mut call, reply, steps_left) = calls.remove(at);
            if steps_left == 0 {
                call.cancel();
            }
            match call.resume(reply, 0.0).unwrap().pause() {
                _ if steps_left == 0 && !call.must_finish() => {}
                Ok(step) => calls.insert(at, (call, computer.answer(step), steps_left.saturating_sub(1))),
                Err(result) => prop_assert_eq!(result.outcome, Outcome::Ok),
            }
        }
        prop_assert_eq!(computer.get("rt").unwrap(), format!("refresh-{}", computer.refreshes));
        prop_assert!(computer.disk.files.keys().all(|url| !url.ends_with(".claim")));
        Ok(())
    };
    let cancel_after = prop::collection::vec(prop_oneof![0..50_usize, Just(usize::MAX)], 2..6);
    seeded(128).run(&(cancel_after, prop::collection::vec(0..60_usize, 1000)), check).unwrap();
}

#[test]
fn a_crowd_of_writers_does_not_keep_itself_out() {
    struct Writer {
        machine: Machine<vault::Entry>,
        reply: Reply,
        wakes_at: f64,
    }
    let mut computer = Computer::default();
    let mut writers = Vec::new();
    for number in 0..100 {
        let machine = vault::set(&format!("name-{number}"), "secret");
        writers.push(Writer { machine, reply: Reply::Continue, wakes_at: 0.0 });
    }
    // Each step takes a millisecond of a clock that is only counted.
    for millisecond in 0..10_000 {
        let now = f64::from(millisecond) / 1000.0;
        writers.retain_mut(|writer| {
            if writer.wakes_at > now {
                return true;
            }
            let reply = std::mem::replace(&mut writer.reply, Reply::Continue);
            match writer.machine.resume(reply, now).unwrap().pause() {
                Ok(Step::Sleep(seconds)) => writer.wakes_at = now + seconds,
                Ok(step) => writer.reply = computer.answer(step),
                Err(_) => return false,
            }
            true
        });
    }
    assert_eq!((writers.len(), computer.run(vault::list()).unwrap().len()), (0, 100));
}
