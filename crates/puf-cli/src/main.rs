//! The `puf` command as a program of its own. The Python package starts the same library from a script.

fn main() -> std::process::ExitCode {
    puf_cli::main(std::env::args_os(), None).into()
}
