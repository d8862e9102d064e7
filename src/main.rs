mod bundled;

fn main() -> std::process::ExitCode {
    bundled::register_bundled_assets();
    lua2048::cli::main()
}
