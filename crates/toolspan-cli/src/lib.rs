//! The `toolspan` command. It is a library so that the Python extension and the Node addon can hold it too.

use std::ffi::OsString;

/// Runs the command with these arguments, which leave out the program's name, and gives its exit status.
pub fn run(_arguments: Vec<OsString>) -> u8 {
    2
}
