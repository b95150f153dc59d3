//! Saving and following a catalog's file, on a disk that is a map, so that a test chooses the order of the writers' steps.

use std::collections::BTreeMap;

use proptest::prelude::*;
use serde_json::json;
use toolspan::catalog::{Catalog, CatalogFile};
use toolspan::{ErrorKind, FileError, FileReply, FileStep, Machine, Permissions, Reply, Result, Step};

use crate::properties::seeded;
use crate::shop::Shop;

const FILE: &str = "file:///project/toolspan.json";
const OWNED: Permissions = Permissions { mode: 0o640, user: 7, group: 8 };

#[derive(Default)]
pub struct Disk {
    pub files: BTreeMap<String, (Vec<u8>, Option<Permissions>)>,
    renames: usize,
    randoms: u128,
}

impl Disk {
    fn with(catalog: &Catalog) -> Self {
        Self { files: [(FILE.to_owned(), (catalog.text().into(), Some(OWNED)))].into(), ..Self::default() }
    }

    /// None if the file is missing.
    fn perform(&mut self, step: FileStep) -> Option<FileReply> {
        match step {
            FileStep::Stat { url } => return self.files.get(&url)?.1.map(FileReply::Permissions),
            FileStep::Read { url } => return Some(FileReply::Content(self.files.get(&url)?.0.clone())),
            FileStep::ReadLink { .. } => return None,
            FileStep::List { url } => {
                let names = self.files.keys().filter_map(|file| file.strip_prefix(&url));
                return Some(FileReply::Names(names.map(str::to_owned).collect()));
            }
            FileStep::Create { url, .. } => assert!(self.files.insert(url, Default::default()).is_none()),
            FileStep::Write { url, permissions, content } => {
                *self.files.get_mut(&url)? = (content, permissions)
            }
            FileStep::Rename { url, to } => {
                let file = self.files.remove(&url)?;
                self.files.insert(to, file);
                self.renames += 1;
            }
            FileStep::Remove { url } => drop(self.files.remove(&url)?),
            _ => {}
        }
        Some(FileReply::Done)
    }

    pub fn answer(&mut self, step: FileStep) -> Reply {
        let missing = FileReply::Failed(FileError { is_missing: true, message: "No such file".to_owned() });
        Reply::File(self.perform(step).unwrap_or(missing))
    }

    fn agents(&self) -> Vec<String> {
        let catalog = Shop::empty().catalog.reopen(&self.files[FILE].0[..]).unwrap();
        catalog.agents().into_iter().map(|agent| agent.name).collect()
    }
}

struct Writer {
    machine: Machine<Catalog>,
    reply: Reply,
    slept: f64,
}

impl Writer {
    fn adding(catalog: &Catalog, agents: &[&str]) -> Self {
        let changes =
            agents.iter().map(|name| json!({ "set_agent": { "name": name } }).to_string().parse().unwrap());
        Self { machine: catalog.save(changes.collect()), reply: Reply::Continue, slept: 0.0 }
    }

    /// True once it has saved.
    fn step(&mut self, disk: &mut Disk) -> Result<bool> {
        match self.machine.resume(std::mem::replace(&mut self.reply, Reply::Continue), 0.0)? {
            Step::Done(_) => return Ok(true),
            Step::File(step) => self.reply = disk.answer(step),
            Step::Sleep(seconds) => self.slept += seconds,
            Step::Random => {
                disk.randoms += 0x9e37_79b9;
                self.reply = Reply::Random(disk.randoms.to_le_bytes());
            }
            _ => panic!("a save asked for more than files"),
        }
        Ok(false)
    }

    fn finish(&mut self, disk: &mut Disk) -> Result<()> {
        while !self.step(disk)? {}
        Ok(())
    }
}

#[test]
fn a_batch_is_one_write_that_keeps_the_owner_and_leaves_no_claim() {
    let catalog = Shop::new().catalog;
    let mut disk = Disk::with(&catalog);
    let failure = Writer::adding(&catalog, &["a", "not a name"]).finish(&mut disk).unwrap_err();
    assert_eq!((failure.kind(), disk.renames, disk.files.len()), (ErrorKind::InvalidOption, 0, 1));
    Writer::adding(&catalog, &["a", "b"]).finish(&mut disk).unwrap();
    assert_eq!((disk.agents(), disk.renames, disk.files.len()), (vec!["a".into(), "b".into()], 1, 1));
    assert_eq!(disk.files[FILE].1, Some(OWNED));
}

#[test]
fn no_order_of_steps_loses_an_update() {
    // A long run of one writer's steps outlasts its patience, so it takes the claim of another that is only slow.
    let turns = prop::collection::vec((0..3_usize, prop_oneof![8 => 1..6_usize, 1 => Just(1500)]), 0..40);
    let check = |turns: Vec<(usize, usize)>| {
        let (catalog, mut disk) = (Shop::empty().catalog, Disk::default());
        let mut writers = ["a", "b", "c"].map(|name| Some(Writer::adding(&catalog, &[name])));
        for (which, steps) in turns.into_iter().chain((0..3).map(|which| (which, usize::MAX))) {
            let Some(writer) = &mut writers[which] else { continue };
            if (0..steps).any(|_| writer.step(&mut disk).unwrap()) {
                writers[which] = None;
            }
        }
        prop_assert_eq!(disk.agents(), ["a", "b", "c"]);
        prop_assert_eq!(disk.files.len(), 1);
        Ok(())
    };
    seeded(200).run(&turns, check).unwrap();
}

/// Processes of other releases make their claims under this name too.
#[test]
fn a_claim_is_known_by_its_name_and_is_waited_for_three_seconds() {
    let catalog = Shop::empty().catalog;
    let slept_beside = |name: &str| {
        let mut disk = Disk::default();
        disk.files.insert(format!("file:///project/{name}"), Default::default());
        let mut writer = Writer::adding(&catalog, &["a"]);
        writer.finish(&mut disk).unwrap();
        (writer.slept.round(), disk.files.len())
    };
    assert_eq!(slept_beside(".toolspan.json.0123456789abcdef.claim"), (3.0, 1));
    assert_eq!(slept_beside(".toolspan.json.old.0123456789abcdef.claim"), (0.0, 2));
}

#[test]
fn a_file_that_has_gone_is_not_made_anew() {
    let catalog = Shop::new().catalog;
    for steps_before_it_goes in 0..6 {
        let (mut disk, mut writer) = (Disk::with(&catalog), Writer::adding(&catalog, &["a"]));
        (0..steps_before_it_goes).for_each(|_| assert!(!writer.step(&mut disk).unwrap()));
        disk.files.remove(FILE);
        assert!(writer.finish(&mut disk).unwrap_err().message().contains("the file has gone"));
        assert!(disk.files.is_empty());
    }
}

#[test]
fn the_last_good_version_outlasts_a_file_that_is_gone_damaged_or_unreadable() {
    let content = |text: &str| Reply::File(FileReply::Content(text.into()));
    let failed =
        |is_missing| Reply::File(FileReply::Failed(FileError { is_missing, message: "No".to_owned() }));
    let text = Shop::new().catalog.text().to_owned();
    let good = CatalogFile::new(Shop::empty().catalog).after_read("1", content(&text));
    assert!(good.is_up_to_date("1") && !good.is_up_to_date("2"));
    let cases = [
        (failed(true), None, true),
        (content(&text), None, true),
        (content("<<<<<<< HEAD"), Some(ErrorKind::NotCatalog), true),
        (failed(false), Some(ErrorKind::Unreadable), false),
    ];
    for (reply, problem, is_remembered) in cases {
        let file = good.after_read("2", reply);
        assert!(file.last_good().is_same_version(good.last_good()));
        assert_eq!(
            (file.current().err().map(|error| error.kind()), file.is_up_to_date("2")),
            (problem, is_remembered)
        );
        let mended = file.after_read("3", content(Shop::empty().catalog.text()));
        assert!(mended.current().unwrap().providers().is_empty());
    }
}
