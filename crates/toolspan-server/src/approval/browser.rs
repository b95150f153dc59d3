//! Opens a secret address in the user's browser.
//!
//! Anyone can list a process's arguments, so the browser is given a private file that redirects to the address. Our
//! standard streams may be the MCP connection, so a launcher gets none of them. That rules out the `webbrowser` crate,
//! which hands the terminal to a text browser.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs};

use tokio::process::Command;

use crate::random::random_text;

const TEXT_BROWSERS: [&str; 9] =
    ["lynx", "links", "links2", "elinks", "w3m", "www-browser", "browsh", "carbonyl", "curl"];

/// A program that opens a file. `%s` in an argument stands for the file's URL, which otherwise comes last.
pub struct Launcher {
    program: String,
    arguments: Vec<String>,
}

/// Those to try, in order, or why there are none.
pub fn launchers() -> Result<Vec<Launcher>, String> {
    let chosen = env::var("BROWSER").unwrap_or_default();
    if chosen.trim().is_empty() {
        return system_launchers();
    }
    let entries = chosen.split(if cfg!(windows) { ';' } else { ':' });
    let graphical: Vec<Launcher> =
        entries.filter_map(Launcher::read).filter(Launcher::is_graphical).collect();
    if graphical.is_empty() {
        return Err("BROWSER names only a text browser".to_owned());
    }
    Ok(graphical)
}

fn system_launchers() -> Result<Vec<Launcher>, String> {
    let is_set = |name| env::var_os(name).is_some_and(|value| !value.is_empty());
    let has_own_desktop = cfg!(any(windows, target_os = "macos"));
    let lines: &[&str] = if has_own_desktop && is_set("SSH_CONNECTION") {
        return Err("the server runs over SSH".to_owned());
    } else if cfg!(windows) {
        &["rundll32 url.dll,FileProtocolHandler"]
    } else if cfg!(target_os = "macos") {
        &["/usr/bin/open"]
    } else if is_set("WSL_DISTRO_NAME") {
        &["wslview"]
    } else if is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") {
        &["xdg-open", "gio open", "x-www-browser"]
    } else {
        return Err(
            "the server has no display (neither DISPLAY nor WAYLAND_DISPLAY is set for it)".to_owned()
        );
    };
    Ok(lines.iter().filter_map(|line| Launcher::read(line)).collect())
}

/// Ends when a launcher has succeeded, which may be when the browser is closed, or when all have failed.
pub async fn open(launchers: &[Launcher], url: &str) -> Result<(), String> {
    let mut failures = Vec::new();
    for launcher in launchers {
        match launcher.command(url).status().await {
            Ok(status) if status.success() => return Ok(()),
            Ok(status) => failures.push(format!("`{}` failed ({status})", launcher.program)),
            Err(error) => {
                failures.push(format!("`{}` could not be started ({})", launcher.program, error.kind()))
            }
        }
    }
    Err(failures.join(", and "))
}

impl Launcher {
    fn read(line: &str) -> Option<Self> {
        // A program's path may have spaces in it.
        if Path::new(line).is_absolute() && Path::new(line).is_file() {
            return Some(Self { program: line.to_owned(), arguments: Vec::new() });
        }
        let mut words = line.split_whitespace().map(str::to_owned);
        Some(Self { program: words.next()?, arguments: words.collect() })
    }

    fn is_graphical(&self) -> bool {
        let name = Path::new(&self.program).file_stem().unwrap_or_default();
        !TEXT_BROWSERS.iter().any(|text_browser| name == *text_browser)
    }

    fn command(&self, url: &str) -> Command {
        let mut command = Command::new(&self.program);
        command.args(self.arguments.iter().map(|argument| argument.replace("%s", url)));
        if !self.arguments.iter().any(|argument| argument.contains("%s")) {
            command.arg(url);
        }
        command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
        // A browser that we start must outlive a signal to our group.
        #[cfg(unix)]
        command.process_group(0);
        command
    }
}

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
