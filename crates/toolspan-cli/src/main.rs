use std::process::ExitCode;

fn main() -> ExitCode {
    toolspan_cli::run(std::env::args_os().skip(1).collect()).into()
}
