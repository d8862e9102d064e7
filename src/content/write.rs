//! Replaces files atomically, so that a failed write leaves the old contents intact.

use std::fs;
use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use encoding_rs::{Encoding, UTF_8, UTF_16LE};

use super::reader::{FileReader, MAX_TEXT_FILE_MB};
use crate::bail;
use crate::common::Result;

const MAX_RENAME_ATTEMPTS: usize = 30;
const RENAME_RETRY_DELAY: Duration = Duration::from_millis(10);
const MAX_EDIT_ATTEMPTS: usize = 10;
/// How long a file must stay unchanged before a save counts as complete.
const DEBOUNCE_DELAY: Duration = Duration::from_millis(50);
/// Some editors rename the old file before they create the new one.
const MISSING_FILE_DELAY: Duration = Duration::from_millis(400);
/// Other editors truncate the file, and would then write into an inode that a rename has unlinked.
const EMPTY_FILE_DELAY: Duration = Duration::from_secs(2);
/// A byte that is not UTF-8 is edited as the private-use character at this offset.
const RAW_BYTE_OFFSET: u32 = 0x10_fe00;

/// Follows a symlink, and keeps the permissions of the old file.
pub fn write_atomically(path: &Path, bytes: &[u8]) -> io::Result<()> {
    write_atomically_if(path, bytes, || true).map(drop)
}

/// Calls `precondition` immediately before the rename. If that is false, changes nothing and returns false.
fn write_atomically_if(path: &Path, bytes: &[u8], precondition: impl Fn() -> bool) -> io::Result<bool> {
    let path = if path.is_symlink() { path.canonicalize()? } else { std::path::absolute(path)? };
    let permissions = fs::metadata(&path).ok().map(|metadata| metadata.permissions());
    if permissions.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("it is read-only"));
    }
    // `create_new` applies the default permissions; those of a temporary file are private.
    let mut file = tempfile::Builder::new().make_in(path.with_file_name(""), |path| fs::File::create_new(path))?;
    file.as_file_mut().write_all(bytes)?;
    permissions.map_or(Ok(()), |permissions| file.as_file().set_permissions(permissions))?;
    file.as_file().sync_all()?;
    // Windows refuses the rename while any process reads the old file, as a reload or a virus scanner may.
    for _ in 0..MAX_RENAME_ATTEMPTS {
        if !precondition() {
            return Ok(false);
        }
        match file.persist(&path) {
            Err(failure) if failure.error.kind() == io::ErrorKind::PermissionDenied => file = failure.file,
            result => return Ok(result.map(|_| true)?),
        }
        std::thread::sleep(RENAME_RETRY_DELAY);
    }
    Err(io::ErrorKind::PermissionDenied.into())
}

/// Replaces the text of the file with the result of `edit`, which receives `None` if the file does not exist.
/// Preserves the encoding, and retries if another process, such as an editor, writes the file concurrently.
pub fn edit_text_file(reader: &FileReader, path: &Path, edit: impl Fn(Option<&str>) -> Result<String>) -> Result<()> {
    let file_name = path.file_name().unwrap_or_default().display();
    let read_bytes = || reader.exists(path).then(|| reader.read_bytes(path, MAX_TEXT_FILE_MB)).transpose();
    for _ in 0..MAX_EDIT_ATTEMPTS {
        let original = read_bytes()?;
        let is_unchanged = || read_bytes().is_ok_and(|current| current == original);
        wait_for_editor(path, original.as_deref());
        if !is_unchanged() {
            continue;
        }
        let bytes = original.as_deref().unwrap_or_default();
        let (encoding, bom_length) = Encoding::for_bom(bytes).unwrap_or((UTF_8, 0));
        let (bom, body) = bytes.split_at(bom_length);
        let text = decode_text(body, encoding);
        if encode_text(&text, encoding) != body {
            bail!("{file_name} is not valid {}", encoding.name());
        }
        let edited = [bom, &encode_text(&edit(original.as_ref().map(|_| &*text))?, encoding)].concat();
        match fs::create_dir_all(path.with_file_name(""))
            .and_then(|()| write_atomically_if(path, &edited, is_unchanged))
        {
            Ok(true) => return Ok(()),
            Ok(false) => {}
            Err(error) => bail!("{file_name} cannot be written: {error}"),
        }
    }
    bail!("another program keeps writing {file_name}")
}

fn wait_for_editor(path: &Path, contents: Option<&[u8]>) {
    let (changed_path, delay) = match contents {
        None => (path.parent().unwrap_or(path), MISSING_FILE_DELAY),
        Some([]) => (path, EMPTY_FILE_DELAY),
        Some(_) => (path, DEBOUNCE_DELAY),
    };
    if let Ok(modified) = fs::metadata(changed_path).and_then(|metadata| metadata.modified()) {
        std::thread::sleep(delay.saturating_sub(modified.elapsed().unwrap_or_default()));
    }
}

fn decode_text(bytes: &[u8], encoding: &'static Encoding) -> String {
    if encoding != UTF_8 {
        return encoding.decode_without_bom_handling(bytes).0.into_owned();
    }
    let escape_byte = |byte: &u8| char::from_u32(RAW_BYTE_OFFSET + u32::from(*byte));
    let chunks = bytes.utf8_chunks();
    chunks.flat_map(|chunk| chunk.valid().chars().chain(chunk.invalid().iter().filter_map(escape_byte))).collect()
}

/// `encoding_rs` has no UTF-16 encoder.
fn encode_text(text: &str, encoding: &'static Encoding) -> Vec<u8> {
    if encoding != UTF_8 {
        let to_bytes = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        return text.encode_utf16().flat_map(to_bytes).collect();
    }
    let mut bytes = Vec::with_capacity(text.len());
    for character in text.chars() {
        match u8::try_from(u32::from(character).wrapping_sub(RAW_BYTE_OFFSET)) {
            Ok(raw_byte) => bytes.push(raw_byte),
            Err(_) => bytes.extend(character.encode_utf8(&mut [0; 4]).bytes()),
        }
    }
    bytes
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_concurrent_save_is_not_lost() {
        let directory = tempfile::tempdir().unwrap();
        let path = directory.path().join("config.toml");
        fs::write(&path, "old").unwrap();
        let edit = |text: Option<&str>| {
            if text == Some("old") {
                fs::write(&path, "saved").unwrap();
            }
            Ok(format!("{} edited", text.unwrap()))
        };
        edit_text_file(&FileReader::default(), &path, edit).unwrap();
        assert_eq!(fs::read_to_string(path).unwrap(), "saved edited");
    }
}
