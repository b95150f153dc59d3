//! Windows has no modes or numbered owners. A new file takes its access rights from its folder.

use std::fs::{File, Metadata};
use std::io;
use std::os::windows::fs::MetadataExt;
use std::path::Path;

use toolspan::Permissions;

pub fn stamp(metadata: &Metadata) -> String {
    format!("{} {} {}", metadata.file_size(), metadata.last_write_time(), metadata.creation_time())
}

pub fn permissions(metadata: &Metadata) -> Permissions {
    let mode = if metadata.permissions().readonly() { 0o444 } else { 0o666 };
    Permissions { mode, user: 0, group: 0 }
}

pub fn create(path: &Path, _mode: u32) -> io::Result<()> {
    File::create_new(path).map(drop)
}

pub fn open_for_reading(path: &Path) -> io::Result<File> {
    File::open(path)
}

pub fn open_for_writing(path: &Path, _permissions: Option<Permissions>) -> io::Result<File> {
    File::options().write(true).open(path)
}
