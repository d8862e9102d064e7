use csscolorparser::Color as CssColor;

use crate::common::{Error, Result, text};

/// An sRGB color with straight alpha, as `[red, green, blue, alpha]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Color(pub [u8; 4]);

/// A color space for interpolation. The variants parse from their CSS names.
#[derive(Clone, Copy, Debug, PartialEq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "kebab-case")]
pub enum ColorSpace {
    Srgb,
    SrgbLinear,
    Hsl,
    Oklab,
    Oklch,
}

impl Color {
    pub const BLACK: Self = Self([0, 0, 0, 255]);
    pub const WHITE: Self = Self([255; 4]);

    /// Parses a CSS color, or hex digits after `0x`. The error for a misspelled name suggests a CSS name or one of
    /// `extra_names`.
    pub fn parse<'a>(text: &str, extra_names: impl IntoIterator<Item = &'a str>) -> Result<Self> {
        csscolorparser::parse(text.trim_prefix("0x")).map(Self::from_css).map_err(|_| {
            if text.trim().is_empty() {
                return Error::new("the color is empty").with_hint("write one like #f2b179, or `transparent`");
            }
            if text.starts_with('#') || text.starts_with("0x") || text.contains('(') {
                return Error::new(format!("`{}` is not a color", text::truncate(text, 60)))
                    .with_hint("write one like #f2b179 or rgb(242 177 121)");
            }
            let css_names = csscolorparser::NAMED_COLORS.keys().map(|name| name.as_str());
            Error::new(text::format_unknown_name("color", text, extra_names.into_iter().chain(css_names)))
        })
    }

    /// Composites this color over `background`, which is treated as opaque.
    pub fn over(self, background: Self) -> Self {
        let alpha = u32::from(self.0[3]);
        let blend = |channel: usize| {
            ((u32::from(self.0[channel]) * alpha + u32::from(background.0[channel]) * (255 - alpha) + 127) / 255) as u8
        };
        Self([blend(0), blend(1), blend(2), 255])
    }

    /// Multiplies alpha by `opacity`.
    pub fn with_opacity(self, opacity: f32) -> Self {
        let [red, green, blue, alpha] = self.0;
        Self([red, green, blue, (f32::from(alpha) * opacity).round() as u8])
    }

    /// Returns the WCAG contrast ratio, from 1 to 21.
    pub fn contrast_ratio(self, other: Self) -> f32 {
        let first = self.luminance() + 0.05;
        let second = other.luminance() + 0.05;
        first.max(second) / first.min(second)
    }

    /// Returns whichever of `dark` and `light` has the higher contrast against this color.
    pub fn pick_text_color(self, dark: Self, light: Self) -> Self {
        if dark.over(self).contrast_ratio(self) >= light.over(self).contrast_ratio(self) { dark } else { light }
    }

    /// Mixes in the least black or white that gives a contrast of `min_contrast` against `background`.
    pub fn with_min_contrast(self, background: Self, min_contrast: f32) -> Self {
        let is_sufficient = |color: Self| color.over(background).contrast_ratio(background) >= min_contrast;
        if is_sufficient(self) {
            return self;
        }
        let target = background.pick_text_color(Self::BLACK, Self::WHITE);
        let mix = |percent: u8| self.mix(target, f32::from(percent) / 100.0, ColorSpace::Oklab);
        let percents: [u8; 100] = std::array::from_fn(|index| index as u8);
        mix(percents.partition_point(|percent| !is_sufficient(mix(*percent))) as u8)
    }

    /// Interpolates towards `other` like CSS `color-mix`. `fraction` is the weight of `other`, from 0 to 1.
    pub fn mix(self, other: Self, fraction: f32, space: ColorSpace) -> Self {
        let mut first = self.to_components(space);
        let mut second = other.to_components(space);
        let weights = [first[3] * (1.0 - fraction), second[3] * fraction];
        let alpha = weights[0] + weights[1];
        if alpha == 0.0 {
            return Self::default();
        }
        let mut mixed = [0, 1, 2].map(|index| (first[index] * weights[0] + second[index] * weights[1]) / alpha);
        if matches!(space, ColorSpace::Hsl | ColorSpace::Oklch) {
            // A gray has no hue, so it uses that of the other color. Hue is interpolated along the shorter arc.
            if first[1] < 0.001 {
                first[0] = second[0];
            } else if second[1] < 0.001 {
                second[0] = first[0];
            }
            mixed[0] = first[0] + fraction * ((second[0] - first[0] + 180.0).rem_euclid(360.0) - 180.0);
        }
        Self::from_css(match (space, mixed) {
            (ColorSpace::Srgb, [red, green, blue]) => CssColor::new(red, green, blue, alpha),
            (ColorSpace::SrgbLinear, [red, green, blue]) => CssColor::from_linear_rgba(red, green, blue, alpha),
            (ColorSpace::Hsl, [hue, saturation, lightness]) => CssColor::from_hsla(hue, saturation, lightness, alpha),
            (ColorSpace::Oklab, [lightness, a, b]) => CssColor::from_oklaba(lightness, a, b, alpha),
            (ColorSpace::Oklch, [hue, chroma, lightness]) => {
                CssColor::from_oklcha(lightness, chroma, hue.to_radians(), alpha)
            }
        })
    }

    /// Returns the Euclidean distance in Oklab, from 0 to about 1.
    pub fn perceptual_distance(self, other: Self) -> f32 {
        let first = self.to_components(ColorSpace::Oklab);
        let second = other.to_components(ColorSpace::Oklab);
        (0..3).map(|index| (first[index] - second[index]).powi(2)).sum::<f32>().sqrt()
    }

    /// Adds `amount` to the Oklab lightness. A negative `amount` darkens the color.
    pub fn lighten(self, amount: f32) -> Self {
        let [lightness, a, b, alpha] = self.to_components(ColorSpace::Oklab);
        Self::from_css(CssColor::from_oklaba((lightness + amount).clamp(0.0, 1.0), a, b, alpha))
    }

    pub fn to_linear_rgb(self) -> [f32; 3] {
        let [red, green, blue, _] = self.to_components(ColorSpace::SrgbLinear);
        [red, green, blue]
    }

    /// Returns the components with alpha last. In a polar space, hue in degrees is first and saturation or chroma second.
    fn to_components(self, space: ColorSpace) -> [f32; 4] {
        let [red, green, blue, alpha] = self.0;
        let color = CssColor::from_rgba8(red, green, blue, alpha);
        match space {
            ColorSpace::Srgb => color.to_array(),
            ColorSpace::SrgbLinear => color.to_linear_rgba(),
            ColorSpace::Hsl => color.to_hsla(),
            ColorSpace::Oklab => color.to_oklaba(),
            ColorSpace::Oklch => {
                let [lightness, chroma, hue, alpha] = color.to_oklcha();
                [hue.to_degrees(), chroma, lightness, alpha]
            }
        }
    }

    fn from_css(color: CssColor) -> Self {
        Self(color.to_rgba8())
    }

    fn luminance(self) -> f32 {
        let [red, green, blue] = self.to_linear_rgb();
        0.2126 * red + 0.7152 * green + 0.0722 * blue
    }
}
