//! Opens an address in the user's browser.
//!
//! Our standard streams may be an MCP connection, so a launcher gets none of them. That rules out the `webbrowser`
//! crate, which hands the terminal to a text browser.

use std::env;
use std::path::Path;
use std::process::Stdio;

use tokio::process::Command;

const TEXT_BROWSERS: [&str; 9] =
    ["lynx", "links", "links2", "elinks", "w3m", "www-browser", "browsh", "carbonyl", "curl"];

/// A program that opens an address. `%s` in an argument stands for that, which otherwise comes last.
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
        return Err("toolspan runs over SSH".to_owned());
    } else if cfg!(windows) {
        &["rundll32 url.dll,FileProtocolHandler"]
    } else if cfg!(target_os = "macos") {
        &["/usr/bin/open"]
    } else if is_set("WSL_DISTRO_NAME") {
        &["wslview"]
    } else if is_set("DISPLAY") || is_set("WAYLAND_DISPLAY") {
        &["xdg-open", "gio open", "x-www-browser"]
    } else {
        return Err("toolspan has no display (neither DISPLAY nor WAYLAND_DISPLAY is set for it)".to_owned());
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
