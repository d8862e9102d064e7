//! Colors, fills, images and audio clips.

mod audio;
mod bitmap;
mod color;
mod color_role;
mod fill;
mod image;

pub use self::image::{IMAGE_EXTENSIONS, Image};
pub use audio::{AudioClip, PcmBuffer, SoundKind, find_mod_sound};
pub use bitmap::Bitmap;
pub use color::{Color, ColorSpace};
pub use color_role::{ColorRef, ColorRole};
pub use fill::{Fill, Gradient, GradientDirection};
