//! Creates theme files in the user's `themes` directory. Existing files are never overwritten.

use std::fs;
use std::io::Write;
use std::path::{Path, PathBuf};

use toml_edit::{DocumentMut, Value};

use crate::bail;
use crate::common::{Error, Result};
use crate::content::{ContentLoader, SCHEME_EXTENSIONS, ThemeSource, display_path, has_extension};

const STARTER_THEME: &str = include_str!("starter-theme.toml");

/// Creates the theme `name` as a copy of the theme `from`, or else from the starter template. Returns its path.
pub fn create_theme(content: &ContentLoader, name: &str, from: Option<&str>) -> Result<PathBuf> {
    let source = from.map(|name_or_path| content.find_theme(name_or_path, Path::new(""))).transpose()?;
    match content.find_theme(name, &content.config_directory) {
        Ok(ThemeSource::File(path)) => {
            bail!("{} already exists and was not modified", display_path(&path))
        }
        Ok(bundled) if Some(&bundled) != source.as_ref() => {
            let hint = format!("choose another name, or add `--from {name}` to edit your own copy");
            return Err(Error::new(format!("`{name}` is a bundled theme")).with_hint(hint));
        }
        _ => {}
    }
    let mut text = match source {
        Some(source) => build_theme_copy(content, &source)?,
        None => STARTER_THEME.to_owned(),
    };
    if content.exists(&content.config_directory.join("schema/theme.json")) && !text.contains("#:schema") {
        text.insert_str(0, "#:schema ../schema/theme.json\n");
    }
    write_new_theme_file(content, name, &text)
}

/// Creates a theme that inherits from `parent` and uses the images in `image_directory`, and returns its name.
/// If a theme already uses that directory, returns its name instead.
pub fn create_image_theme(content: &ContentLoader, image_directory: &Path, parent: &ThemeSource) -> Result<String> {
    let images_line = format!("images = {}\n", to_absolute_path_value(image_directory)?);
    let has_images_line = |name: &String| {
        let source = content.find_theme(name, &content.config_directory);
        source.and_then(|source| source.read(content)).is_ok_and(|(_, text)| text.contains(&images_line))
    };
    let existing_names = content.list_theme_names();
    if let Some(name) = existing_names.iter().find(|name| has_images_line(name)) {
        return Ok(name.clone());
    }
    let directory_name = image_directory.file_name().unwrap_or_default().to_string_lossy();
    let stem = directory_name.replace(|character: char| !character.is_alphanumeric(), "-");
    let stem = Some(stem.trim_matches('-')).filter(|stem| !stem.is_empty()).unwrap_or("pictures");
    let is_unused =
        |name: &String| existing_names.iter().all(|existing| existing.to_lowercase() != name.to_lowercase());
    let mut candidates = [stem.to_owned()].into_iter().chain((2..).map(|number| format!("{stem}-{number}")));
    let name = candidates.find(is_unused).unwrap_or_default();
    let parent = to_inherits_value(content, parent)?;
    write_new_theme_file(content, &name, &format!("inherits = {parent}\n{images_line}number_badge = true\n"))?;
    Ok(name)
}

/// Returns the text of a copy of `source`. For a base16 scheme, which is not TOML, and for a file in another
/// directory, whose relative paths would break, the result inherits from `source` instead.
fn build_theme_copy(content: &ContentLoader, source: &ThemeSource) -> Result<String> {
    let (display_path, text) = source.read(content)?;
    if let ThemeSource::File(path) = source
        && (has_extension(path, &SCHEME_EXTENSIONS) || !is_in_themes_directory(content, path))
    {
        // The first two lines of the starter are its heading and its own `inherits`.
        let commented_lines = STARTER_THEME.lines().skip(2).map(|line| match line.chars().next() {
            None | Some('#' | '[') => format!("{line}\n"),
            Some(_) => format!("# {line}\n"),
        });
        return Ok(format!(
            "inherits = {}\n{}",
            to_inherits_value(content, source)?,
            commented_lines.collect::<String>()
        ));
    }
    let mut document: DocumentMut =
        text.parse().map_err(|_| Error::new(format!("{display_path} is not valid TOML")))?;
    // The copy has no `name`, so that the picker does not list two themes with the same display name.
    document.retain(|key, _| !key.eq_ignore_ascii_case("name"));
    Ok(document.to_string())
}

/// Refers to `source` by name where possible, so that the parent and the child still work after being shared.
fn to_inherits_value(content: &ContentLoader, source: &ThemeSource) -> Result<Value> {
    match source {
        ThemeSource::File(path) if !is_in_themes_directory(content, path) => to_absolute_path_value(path),
        _ => Ok(source.name().into()),
    }
}

fn is_in_themes_directory(content: &ContentLoader, path: &Path) -> bool {
    path.parent() == Some(&content.config_directory.join("themes"))
}

fn to_absolute_path_value(path: &Path) -> Result<Value> {
    let absolute_path = std::path::absolute(path).map_err(Error::new)?;
    let Some(text) = absolute_path.to_str() else { bail!("the path {} is not valid Unicode", absolute_path.display()) };
    Ok(text.into())
}

fn write_new_theme_file(content: &ContentLoader, name: &str, text: &str) -> Result<PathBuf> {
    let directory = content.config_directory.join("themes");
    let path = directory.join(format!("{name}.toml"));
    fs::create_dir_all(directory)
        .and_then(|()| fs::File::create_new(&path)?.write_all(text.as_bytes()))
        .map_err(|error| Error::new(format!("cannot write {}: {error}", display_path(&path))))?;
    Ok(path)
}
