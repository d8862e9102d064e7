//! Resolves a theme's font settings to the faces that cosmic-text shapes with.

use std::sync::Arc;

use cosmic_text::fontdb::{Database, FaceInfo, Query, Source};
use cosmic_text::{Attrs, CacheKeyFlags, Family, FontSystem, Stretch, Style, Weight};

use crate::settings::{Font, FontConfig, get_system_fonts};

static BUNDLED_FONT: &[u8] = include_bytes!("../../assets/InterVariable.ttf");

#[derive(Clone, Default)]
pub struct FontFace {
    family: String,
    style: Style,
    stretch: Stretch,
    weight: Weight,
}

/// Returns the faces for regular text, for bold text and for tiles.
pub fn load_font_faces(config: &FontConfig, has_system_fonts: bool) -> (FontSystem, [FontFace; 3]) {
    let mut database = if has_system_fonts { get_system_fonts().clone() } else { Database::new() };
    let [menus, tiles] = [&config.menus, &config.tiles].map(|font| match font {
        Font::Bundled => None,
        Font::Installed(family, None) => Some(FontFace { family: family.clone(), ..FontFace::default() }),
        Font::Installed(_, Some(id)) => database.face(*id).and_then(FontFace::from_face_info),
        Font::File(bytes) => add_font_source(&mut database, Source::Binary(bytes.clone())),
    });
    // The bundled font is the fallback. It is loaded last, so that a theme's font of the same name takes precedence.
    let bundled = add_font_source(&mut database, Source::Binary(Arc::new(BUNDLED_FONT)));
    let [menus, tiles] = [menus, tiles].map(|custom| custom.or(bundled.clone()).expect("the bundled font has a name"));

    // A face selected by a name that includes a weight keeps that weight, unless the theme sets `tile_weight`.
    let keeps_face_weight = config.tile_weight == Weight::BOLD.0 && tiles.weight != Weight::NORMAL;
    let tile_weight = if keeps_face_weight { tiles.weight } else { Weight(config.tile_weight) };
    let requests = [(&menus, menus.weight), (&menus, menus.weight.max(Weight::BOLD)), (&tiles, tile_weight)];
    let mut system = FontSystem::new_with_locale_and_db("en-US".to_owned(), database);
    let faces = requests.map(|(face, weight)| face.with_nearest_weight(weight, &mut system));
    (system, faces)
}

fn add_font_source(database: &mut Database, source: Source) -> Option<FontFace> {
    let faces = database.load_font_source(source);
    Some(FontFace { weight: Weight::NORMAL, ..FontFace::from_face_info(database.face(*faces.first()?)?)? })
}

impl FontFace {
    pub fn attributes(&self) -> Attrs<'_> {
        Attrs::new()
            .family(Family::Name(&self.family))
            .style(self.style)
            .stretch(self.stretch)
            .weight(self.weight)
            .cache_key_flags(CacheKeyFlags::DISABLE_HINTING)
    }

    fn from_face_info(face: &FaceInfo) -> Option<Self> {
        let family = face.families.first()?.0.clone();
        Some(Self { family, style: face.style, stretch: face.stretch, weight: face.weight })
    }

    /// Selects the closest available weight, because cosmic-text skips a family that lacks the exact weight.
    fn with_nearest_weight(&self, requested_weight: Weight, system: &mut FontSystem) -> Self {
        let families = [Family::Name(&self.family)];
        let query = Query { families: &families, weight: requested_weight, style: self.style, stretch: self.stretch };
        let Some(face) = system.db().query(&query).and_then(|id| system.db().face(id)) else {
            return Self { weight: requested_weight, ..self.clone() };
        };
        let id = face.id;
        let face_weight = face.weight;
        let is_variable =
            system.get_font(id, requested_weight).is_some_and(|font| font.as_swash().variations().next().is_some());
        Self { weight: if is_variable { requested_weight } else { face_weight }, ..self.clone() }
    }
}
