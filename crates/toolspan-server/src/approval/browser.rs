//! Leads the user's browser to a secret address.
//!
//! Anyone can list a process's arguments, so the browser is given a private file that redirects to the address.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{env, fs};

use crate::random::random_text;

/// A file that only its owner can read, and that leads to an address. It is deleted when it is dropped.
pub struct Redirect(PathBuf);

impl Redirect {
    pub fn write(address: &str) -> Result<Self, String> {
        let path = readable_folder().join(format!("toolspan-approval-{}.html", &random_text()?[..16]));
        Self::create(path, address)
            .map_err(|error| format!("a temporary file could not be written ({})", error.kind()))
    }

    fn create(path: PathBuf, address: &str) -> io::Result<Self> {
        let mut options = fs::OpenOptions::new();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let mut file = options.write(true).create_new(true).open(&path)?;
        let redirect = Self(path);
        writeln!(
            file,
            r#"<!doctype html><meta http-equiv="refresh" content="0;url={address}"><title>toolspan</title>"#
        )?;
        Ok(redirect)
    }

    pub fn path(&self) -> &Path {
        &self.0
    }
}

impl Drop for Redirect {
    fn drop(&mut self) {
        _ = fs::remove_file(&self.0);
    }
}

/// Ubuntu's browsers are snaps, which see the home folder but not the system's temporary one.
fn readable_folder() -> PathBuf {
    let has_snap =
        |home: &PathBuf| ["snap/firefox", "snap/chromium"].iter().any(|snap| home.join(snap).is_dir());
    env::home_dir().filter(has_snap).unwrap_or_else(env::temp_dir)
}
