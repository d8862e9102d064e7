//! Image files, which are decoded on demand and cached at the size at which they are drawn.

use std::hash::{Hash, Hasher};
use std::io::Cursor;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, Weak};
use std::time::SystemTime;

use image::ImageFormat;

use super::bitmap::{self, Bitmap};
use crate::bail;
use crate::common::{Error, Result};

pub const IMAGE_EXTENSIONS: [&str; 6] = ["png", "jpg", "jpeg", "jfif", "webp", "gif"];
const MAX_FILE_SIZE_MB: u64 = 64;

/// The live images that were opened by path. A theme reload reuses them, so that unchanged files are not decoded again.
static DISK_IMAGE_CACHE: Mutex<Vec<Weak<ImageData>>> = Mutex::new(Vec::new());
/// Serializes decoding, which needs far more memory than the resulting bitmap.
static DECODE_LOCK: Mutex<()> = Mutex::new(());

/// A shared handle to an image. Equality and hashing use the pointer, so the handle is a cheap cache key.
#[derive(Clone, Debug)]
pub struct Image(Arc<ImageData>);

#[derive(Debug)]
struct ImageData {
    /// The name that error messages use.
    name: String,
    source: ImageSource,
    may_be_cropped: bool,
    /// The result of the most recent decoding, or `None` before the first.
    decoded: Mutex<Option<Result<Arc<Bitmap>>>>,
}

#[derive(Debug, PartialEq)]
enum ImageSource {
    Bytes(Arc<[u8]>),
    /// A file. `size` and `modified_at` distinguish its versions in [`DISK_IMAGE_CACHE`].
    Disk {
        path: PathBuf,
        size: u64,
        modified_at: Option<SystemTime>,
    },
    /// The image has only its decoded bitmap, and cannot be decoded at a larger size.
    DecodedOnly,
}

impl Image {
    /// Returns the image and its pixel count. Only the header is parsed, because a small file can decode to gigabytes.
    pub fn from_mod_file(name: &str, bytes: Arc<[u8]>) -> Result<(Self, usize)> {
        let pixel_count = bitmap::count_pixels(Cursor::new(&bytes)).map_err(|error| add_image_context(name, error))?;
        // A mod's PNG is assumed to be artwork, which must be fully visible. Other formats are treated as photos.
        let may_be_cropped = image::guess_format(&bytes).is_ok_and(|format| format != ImageFormat::Png);
        let source = ImageSource::Bytes(bytes);
        let data = ImageData { name: name.to_owned(), source, may_be_cropped, decoded: None.into() };
        Ok((Self(data.into()), pixel_count))
    }

    /// Checks the size and the format of the file at `path`, without decoding it.
    pub fn from_path(name: &str, path: &Path) -> Result<Self> {
        let source = inspect_file(path).map_err(|error| add_image_context(name, error))?;
        let mut cache = lock(&DISK_IMAGE_CACHE);
        cache.retain(|data| data.strong_count() > 0);
        if let Some(cached) = cache.iter().filter_map(Weak::upgrade).find(|data| data.source == source) {
            return Ok(Self(cached));
        }
        let data = Arc::new(ImageData { name: name.to_owned(), source, may_be_cropped: true, decoded: None.into() });
        cache.push(Arc::downgrade(&data));
        Ok(Self(data))
    }

    pub fn may_be_cropped(&self) -> bool {
        self.0.may_be_cropped
    }

    /// Returns the cached bitmap, or `None` if the image is not decoded yet or failed to decode.
    pub fn bitmap(&self) -> Option<Arc<Bitmap>> {
        lock(&self.0.decoded).clone()?.ok()
    }

    pub fn decode_error(&self) -> Option<Error> {
        lock(&self.0.decoded).clone()?.err()
    }

    /// Returns whether [`Self::decode_for_size`] would return without decoding.
    pub fn is_decoded_for(&self, target_size: [u32; 2]) -> bool {
        match &*lock(&self.0.decoded) {
            Some(Ok(bitmap)) => bitmap.is_sufficient_for(target_size) || self.0.source == ImageSource::DecodedOnly,
            Some(Err(_)) => true,
            None => false,
        }
    }

    /// Caches a bitmap with enough pixels to cover `target_size`. This blocks for 100 ms or more on a photo.
    pub fn decode_for_size(&self, target_size: [u32; 2]) -> Result<()> {
        if !self.is_decoded_for(target_size) {
            let _guard = lock(&DECODE_LOCK);
            let decoded = match &self.0.source {
                // Another thread may have decoded the image while this one waited for the lock.
                _ if self.is_decoded_for(target_size) => return self.decode_error().map_or(Ok(()), Err),
                ImageSource::Bytes(bytes) => Bitmap::decode(Cursor::new(bytes), target_size),
                ImageSource::Disk { path, .. } => {
                    bitmap::open_file(path).and_then(|file| Bitmap::decode(file, target_size))
                }
                ImageSource::DecodedOnly => return Ok(()),
            };
            *lock(&self.0.decoded) = Some(decoded.map_err(|error| add_image_context(&self.0.name, error)));
        }
        self.decode_error().map_or(Ok(()), Err)
    }

    /// Returns a copy that holds only a bitmap for `target_size`, and not the file. Returns `None` if decoding fails.
    pub fn downscale(&self, target_size: [u32; 2]) -> Option<Self> {
        self.decode_for_size(target_size).ok()?;
        Some(Self(Arc::new(ImageData {
            name: self.0.name.clone(),
            source: ImageSource::DecodedOnly,
            may_be_cropped: self.0.may_be_cropped,
            decoded: Some(Ok(self.bitmap()?.downscale(target_size))).into(),
        })))
    }
}

impl PartialEq for Image {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Image {}

impl Hash for Image {
    fn hash<H: Hasher>(&self, state: &mut H) {
        Arc::as_ptr(&self.0).hash(state);
    }
}

fn inspect_file(path: &Path) -> Result<ImageSource> {
    let metadata = path.metadata().map_err(Error::new)?;
    if !metadata.is_file() {
        bail!("the path is not a regular file");
    }
    let size = metadata.len();
    if size > MAX_FILE_SIZE_MB << 20 {
        bail!("the file size of {size} bytes exceeds the limit of {MAX_FILE_SIZE_MB} MB");
    }
    bitmap::create_reader(bitmap::open_file(path)?)?;
    Ok(ImageSource::Disk { path: path.to_owned(), size, modified_at: metadata.modified().ok() })
}

fn add_image_context(name: &str, error: Error) -> Error {
    error.wrap_message(|message| format!("cannot use the image `{name}`: {message}"))
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
