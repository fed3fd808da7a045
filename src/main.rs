//! The `mexer` program.

fn main() -> std::process::ExitCode {
    mexer::cli::main()
}
