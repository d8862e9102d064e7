//! Persists the window size in the data directory, so that a resize does not modify the user's config.

use std::fs;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::settings::WindowConfig;

const FILE_NAME: &str = "window.json";
/// Logical pixels reserved for the title bar and a desktop panel.
const SCREEN_MARGIN: [f64; 2] = [16.0, 80.0];

/// Sizes are in logical pixels.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct WindowGeometry {
    /// The size in the config when this was saved. If the config has changed since, its size takes precedence.
    #[serde(rename = "configured")]
    configured_size: [u32; 2],
    pub size: [f64; 2],
    #[serde(rename = "is_maximised")]
    pub is_maximized: bool,
}

impl WindowGeometry {
    pub fn from_config(config: WindowConfig) -> Self {
        Self {
            configured_size: [config.width, config.height],
            size: [config.width.into(), config.height.into()],
            is_maximized: false,
        }
    }

    pub fn load(data_directory: Option<&Path>, config: WindowConfig) -> Self {
        let default = Self::from_config(config);
        let read_saved = |data_directory: &Path| {
            serde_json::from_slice::<Self>(&fs::read(data_directory.join(FILE_NAME)).ok()?).ok()
        };
        let is_valid = |saved: &Self| {
            saved.configured_size == default.configured_size && saved.size.iter().all(|side| *side >= 100.0)
        };
        data_directory.and_then(read_saved).filter(is_valid).unwrap_or(default)
    }

    /// Shrinks the size to fit `screen_size`, and preserves the aspect ratio.
    pub fn fit_to_screen(self, screen_size: Option<[f64; 2]>) -> Self {
        let Some(screen_size) = screen_size else { return self };
        let get_scale = |axis: usize| ((screen_size[axis] - SCREEN_MARGIN[axis]) / self.size[axis]).clamp(0.05, 1.0);
        Self { size: self.size.map(|side| (side * get_scale(0).min(get_scale(1))).floor()), ..self }
    }

    pub fn save(self, data_directory: &Path) {
        // A failure is ignored, because the next window then opens at the configured size.
        _ = fs::write(
            data_directory.join(FILE_NAME),
            serde_json::to_string(&self).expect("numbers and booleans are serializable"),
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_field_names_are_stable() {
        let geometry = WindowGeometry { configured_size: [540, 720], size: [900.0, 500.0], is_maximized: true };
        let expected = r#"{"configured":[540,720],"size":[900.0,500.0],"is_maximised":true}"#;
        assert_eq!(serde_json::to_string(&geometry).unwrap(), expected);
    }
}
