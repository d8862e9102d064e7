use std::fs;
use std::path::PathBuf;
use std::process::Command;

use lua2048::content::ContentLoader;
use lua2048::model::LaunchOptions;
use lua2048::settings::{Overrides, Settings, Theme};
use tempfile::TempDir;

use super::{BINARY_PATH, PROJECT_ROOT, TestApp, bundled, pad_board};

/// A temporary config directory and data directory for one test.
pub struct TestDirectory(TempDir);

pub struct CommandOutput {
    pub exit_code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl TestDirectory {
    pub fn new() -> Self {
        bundled::register_bundled_assets();
        Self(TempDir::new().unwrap())
    }

    pub fn with_files(files: &[(&str, &str)]) -> Self {
        let directory = Self::new();
        files.iter().for_each(|(path, text)| _ = directory.write(path, text));
        directory
    }

    pub fn with_config(config: &str) -> Self {
        Self::with_files(&[("config.toml", config)])
    }

    /// Writes `config`, and copies the database and mod of release 0e3bba4. The fixture must never be regenerated.
    pub fn from_release_0e3bba4(config: &str) -> Self {
        let fixture = PathBuf::from(PROJECT_ROOT).join("tests/fixtures/release-0e3bba4");
        let directory = Self::with_files(&[("config.toml", config)]);
        directory.write("mods/bonus.lua", fs::read(fixture.join("bonus.lua")).unwrap());
        directory.write("../data/saves.sqlite", fs::read(fixture.join("saves.sqlite")).unwrap());
        directory
    }

    /// Resolves `relative_path` against the config directory.
    pub fn path(&self, relative_path: &str) -> PathBuf {
        self.0.path().join("home").join(relative_path)
    }

    pub fn data_directory(&self) -> PathBuf {
        self.0.path().join("data")
    }

    pub fn database_path(&self) -> PathBuf {
        self.data_directory().join("saves.sqlite")
    }

    /// Holds the database's write lock, as another program could, until the connection is dropped.
    pub fn lock_database(&self) -> rusqlite::Connection {
        let connection = rusqlite::Connection::open(self.database_path()).unwrap();
        connection.execute_batch("BEGIN IMMEDIATE").unwrap();
        connection
    }

    pub fn set_database_read_only(&self, is_read_only: bool) {
        let mut permissions = self.database_path().metadata().unwrap().permissions();
        permissions.set_readonly(is_read_only);
        fs::set_permissions(self.database_path(), permissions).unwrap();
    }

    pub fn write(&self, relative_path: &str, contents: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path(relative_path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, contents).unwrap();
        path
    }

    pub fn read(&self, relative_path: &str) -> String {
        fs::read_to_string(self.path(relative_path)).unwrap()
    }

    pub fn command(&self, args: &[&str]) -> Command {
        let mut command = Command::new(BINARY_PATH);
        command
            .args(args)
            .current_dir(self.0.path())
            .env("LUA2048_HOME", self.path(""))
            .env("LUA2048_DATA", self.data_directory());
        command.env_remove("DISPLAY").env_remove("WAYLAND_DISPLAY").env_remove("WAYLAND_SOCKET");
        command
    }

    pub fn run(&self, args: &[&str]) -> CommandOutput {
        self.run_with_stdin(args, "")
    }

    pub fn run_with_stdin(&self, args: &[&str], input: impl Into<Vec<u8>>) -> CommandOutput {
        let output = assert_cmd::Command::from_std(self.command(args)).write_stdin(input).output().unwrap();
        let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
        assert!(!stderr.contains("panicked"), "{stderr}");
        CommandOutput { exit_code: output.status.code().unwrap(), stdout, stderr }
    }

    pub fn load_settings(&self) -> (Settings, Vec<String>) {
        let (settings, errors) = Settings::load(&ContentLoader::new(&self.path("")), &Overrides::default());
        (settings, errors.iter().map(|error| error.to_string()).collect())
    }

    /// Installs `code` as the mod `test`, and selects it in the config.
    pub fn with_mod(code: &str) -> Self {
        Self::with_files(&[("mods/test.lua", code), ("config.toml", "mods = 'test'")])
    }

    /// Returns the light theme. Panics if the settings have an error.
    #[track_caller]
    pub fn load_theme(&self) -> Theme {
        let (settings, errors) = self.load_settings();
        assert_eq!(errors, [""; 0]);
        (*settings.light_theme).clone()
    }

    pub fn launch_options(&self) -> LaunchOptions {
        LaunchOptions {
            config_directory: self.path(""),
            data_directory: Some(self.data_directory()),
            hot_reload: true,
            ..LaunchOptions::default()
        }
    }

    pub fn open_app(&self) -> TestApp {
        TestApp::new(self.launch_options())
    }

    pub fn open_with_seed(&self, seed: u64) -> TestApp {
        TestApp::new(LaunchOptions { seed: Some(seed), ..self.launch_options() })
    }

    pub fn open_with_board(&self, top_rows: &str) -> TestApp {
        TestApp::new(LaunchOptions { seed: Some(1), board: Some(pad_board(top_rows)), ..self.launch_options() })
    }
}
