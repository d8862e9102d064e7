//! Embeds the bundled mods, themes and config. They are compiled into each binary and not into the library, so that
//! editing one of them does not recompile the library. After adding a file, touch this one to trigger a rebuild.

use include_dir::include_dir;
use lua2048::content::EmbeddedAssets;

static ASSETS: EmbeddedAssets = EmbeddedAssets {
    mods: include_dir!("$CARGO_MANIFEST_DIR/mods"),
    themes: include_dir!("$CARGO_MANIFEST_DIR/themes"),
    config: include_str!("../config.toml"),
};

pub fn register_bundled_assets() {
    ASSETS.register();
}
