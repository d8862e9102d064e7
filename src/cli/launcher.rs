//! `lua2048 launcher`: installs a desktop entry and an icon.

use std::fs;
use std::io::{self, Write};

use anyhow::{Context, Result, ensure};
use etcetera::BaseStrategy;

use crate::common::text::escape_control_characters;

const DESKTOP_ENTRY: &str = include_str!("../../assets/lua2048.desktop");
const ICON: &str = include_str!("../../assets/icon.svg");

/// The entry has the absolute path of the program, because the desktop's `PATH` may differ from the shell's.
pub fn run() -> Result<()> {
    ensure!(
        cfg!(all(unix, not(target_os = "macos"))),
        "`launcher` supports only Linux desktops; on this system, create a shortcut to the program"
    );
    let program = std::env::current_exe()?;
    let program =
        program.to_str().with_context(|| format!("the program path {} is not valid UTF-8", program.display()))?;
    let entry = DESKTOP_ENTRY.replace("Exec=lua2048", &format!("Exec={}", quote_exec_argument(program)));

    let data_directory = etcetera::choose_base_strategy()?.data_dir();
    for (name, text) in [("icons/hicolor/scalable/apps/lua2048.svg", ICON), ("applications/lua2048.desktop", &entry)] {
        let path = data_directory.join(name);
        let result = fs::create_dir_all(path.with_file_name("")).and_then(|()| fs::write(&path, text));
        result.with_context(|| format!("cannot write {}", path.display()))?;
        writeln!(io::stdout(), "wrote {}", escape_control_characters(&path.display().to_string()))?;
    }
    Ok(())
}

/// An argument of `Exec` is escaped twice: with shell quoting, and then as a desktop entry string.
fn quote_exec_argument(argument: &str) -> String {
    let mut quoted = String::from('"');
    for character in argument.chars() {
        match character {
            '\\' => quoted += r"\\\\",
            '"' | '`' | '$' => quoted += &format!(r"\\{character}"),
            '%' => quoted += "%%",
            '\n' => quoted += r"\n",
            _ => quoted.push(character),
        }
    }
    quoted + "\""
}
