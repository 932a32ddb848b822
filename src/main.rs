fn main() -> std::process::ExitCode {
    jev_pilot::cli::main()
}
