use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Stdio};

use serde_json::Value;

use super::{TestDirectory, pad_board};

/// A running `lua2048 pipe`.
pub struct PipeProcess {
    child: Child,
    responses: BufReader<ChildStdout>,
    _directory: TestDirectory,
}

impl PipeProcess {
    /// Adds `--seed 1` unless `flags` has a seed.
    pub fn new(flags: &str) -> Self {
        Self::in_directory(TestDirectory::new(), flags)
    }

    /// Plays `code` as the mod `test`.
    pub fn with_mod(code: &str) -> Self {
        Self::in_directory(TestDirectory::with_files(&[("mods/test.lua", code)]), "--mod test")
    }

    pub fn in_directory(directory: TestDirectory, flags: &str) -> Self {
        let mut command = directory.command(&["pipe"]);
        command.args(flags.split_whitespace()).args(["--seed", "1"].iter().filter(|_| !flags.contains("--seed")));
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        Self { responses: BufReader::new(child.stdout.take().unwrap()), child, _directory: directory }
    }

    /// Sends the `;`-separated `commands` and returns the last response. Panics if any response has an error.
    #[track_caller]
    pub fn run(&mut self, commands: &str) -> Value {
        let mut response = Value::Null;
        for command in commands.split(';') {
            response = self.send(command);
            assert!(response.get("error").is_none(), "{command}: {response}");
        }
        response
    }

    /// Like [`Self::run`], on a 4x4 board that begins with `top_rows`.
    #[track_caller]
    pub fn run_on_board(&mut self, top_rows: &str, commands: &str) -> Value {
        self.run(&format!("board {};{commands}", pad_board(top_rows)))
    }

    pub fn send(&mut self, command: &str) -> Value {
        writeln!(self.child.stdin.as_ref().unwrap(), "{command}").unwrap();
        let mut line = String::new();
        self.responses.read_line(&mut line).unwrap();
        serde_json::from_str(&line).unwrap_or_else(|_| panic!("no response to `{command}`"))
    }
}

impl Drop for PipeProcess {
    fn drop(&mut self) {
        drop(self.child.stdin.take());
        self.child.wait().unwrap();
    }
}

/// Returns the text of each cell of the board in `response`, row by row.
pub fn split_board_cells(response: &Value) -> Vec<&str> {
    response["board"].as_str().unwrap().split([' ', '/']).collect()
}

pub fn count_tiles(response: &Value) -> usize {
    split_board_cells(response).iter().filter(|cell| !matches!(**cell, "." | "#")).count()
}
