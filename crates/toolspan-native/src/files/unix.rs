//! Modes, owners and links.

use std::fs::{self, File, Metadata};
use std::io;
use std::os::unix::fs::{MetadataExt, OpenOptionsExt, PermissionsExt, fchown};
use std::path::Path;

use toolspan::Permissions;

pub fn stamp(metadata: &Metadata) -> String {
    let modified = (metadata.mtime(), metadata.mtime_nsec());
    let changed = (metadata.ctime(), metadata.ctime_nsec());
    format!("{} {} {modified:?} {changed:?}", metadata.ino(), metadata.size())
}

pub fn permissions(metadata: &Metadata) -> Permissions {
    Permissions { mode: metadata.mode() & 0o7777, user: metadata.uid(), group: metadata.gid() }
}

pub fn create(path: &Path, mode: u32) -> io::Result<()> {
    File::options().write(true).create_new(true).mode(mode).open(path).map(drop)
}

/// Opening a pipe would otherwise wait for its writer.
pub fn open_for_reading(path: &Path) -> io::Result<File> {
    File::options().read(true).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK).open(path)
}

pub fn open_for_writing(path: &Path, permissions: Option<Permissions>) -> io::Result<File> {
    let file = File::options().write(true).custom_flags(libc::O_NOFOLLOW).open(path)?;
    if let Some(Permissions { mode, user, group }) = permissions {
        // Anyone may keep a group that they are in, but only root may keep another owner.
        fchown(&file, None, Some(group)).ok();
        file.set_permissions(fs::Permissions::from_mode(mode))?;
        fchown(&file, Some(user), None).ok();
    }
    Ok(file)
}
