//! Loads the images and sounds that a theme refers to.
//!
//! Paths are relative to `directory`. An empty path yields `None`, which lets a theme remove an inherited asset.

use std::path::Path;

use crate::common::{Error, Result, describe_unsupported_image, text};
use crate::content::{ContentLoader, THEME_EXTENSIONS, display_path, has_extension, resolve_path};
use crate::media::{AudioClip, Image};

/// No game has more ranks than this, so further images in a directory are ignored.
const MAX_RANK_IMAGES: usize = 100;
const MAX_SOUND_SIZE_MB: u64 = 16;

pub fn load_image(content: &ContentLoader, directory: &Path, path: &str) -> Result<Option<Image>> {
    if path.is_empty() { Ok(None) } else { load_image_file(content, &resolve_path(directory, path)).map(Some) }
}

/// Returns one result for each rank. Each of `paths` is an image file, or a directory of them.
pub fn load_rank_images(content: &ContentLoader, directory: &Path, paths: &[String]) -> Vec<Result<Option<Image>>> {
    let mut images = Vec::new();
    for path in paths.iter().take(MAX_RANK_IMAGES) {
        let resolved_path = resolve_path(directory, path);
        if path.is_empty() || !resolved_path.is_dir() {
            images.push(load_image(content, directory, path));
            continue;
        }
        match content.list_images(&resolved_path) {
            Ok(image_paths) if image_paths.is_empty() => {
                let display_path = display_path(&resolved_path);
                let message = format!("the directory `{display_path}` has no PNG, JPEG, WebP or GIF images");
                images.push(Err(Error::new(message)));
            }
            Ok(image_paths) => {
                let remaining_capacity = MAX_RANK_IMAGES.saturating_sub(images.len());
                let image_paths = image_paths.iter().take(remaining_capacity);
                images.extend(image_paths.map(|image_path| load_image_file(content, image_path).map(Some)));
            }
            Err(error) => images.push(Err(error)),
        }
    }
    images
}

pub fn load_audio_clip(content: &ContentLoader, directory: &Path, path: &str) -> Result<Option<AudioClip>> {
    if path.is_empty() {
        return Ok(None);
    }
    let bytes = content
        .read_bytes(&resolve_path(directory, path), MAX_SOUND_SIZE_MB)
        .map_err(|error| Error::new(format!("the sound {error}")))?;
    AudioClip::from_bytes(path, bytes.into()).map(Some)
}

fn load_image_file(content: &ContentLoader, path: &Path) -> Result<Image> {
    let display_path = display_path(path);
    if !content.exists(path) {
        let mut error = Error::new(format!("`{display_path}` does not exist"));
        error.hint = find_similar_file_name(content, path).map(|name| format!("did you mean `{name}`?"));
        return Err(error);
    }
    // The extension is checked only after a failure, because a JPEG with the wrong extension is usable.
    Image::from_path(&display_path, path).map_err(|error| match describe_unsupported_image(path) {
        Some(reason) => Error::new(format!("cannot use `{display_path}`: {reason}")),
        None => error,
    })
}

/// Searches the siblings of `path`, except theme files.
fn find_similar_file_name(content: &ContentLoader, path: &Path) -> Option<String> {
    let get_file_name = |path: &Path| path.file_name().unwrap_or_default().to_string_lossy().into_owned();
    let mut siblings = content.list_directory(&path.with_file_name(""));
    siblings.retain(|sibling| !has_extension(sibling, &THEME_EXTENSIONS));
    let sibling_names: Vec<_> = siblings.iter().map(|sibling| get_file_name(sibling)).collect();
    text::find_closest_match(&get_file_name(path), &sibling_names).cloned()
}
