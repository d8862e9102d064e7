//! The timing and the color of a mod's visual effects.

use std::time::Duration;

use crate::engine::{Effect, FieldValue};
use crate::media::{Color, ColorRef, ColorRole};
use crate::render::BoardPoint;
use crate::settings::Theme;

/// Beyond this count, the oldest effects are dropped.
const MAX_ACTIVE_EFFECTS: usize = 64;
/// Texts at the same position are staggered, by at most this many intervals.
const MAX_QUEUED_TEXTS: u32 = 4;

#[derive(Clone)]
pub struct ActiveEffect {
    pub start: Duration,
    pub end: Duration,
    /// It is `None` for an effect on the whole board.
    pub position: Option<BoardPoint>,
    pub text: String,
    pub color: Color,
    pub has_burst: bool,
    pub has_shake: bool,
}

impl ActiveEffect {
    /// Appends `effect` to `effects`. It starts later than `start_time` if it would cover another text.
    pub fn schedule(
        effects: &mut Vec<Self>,
        effect: &Effect,
        position: Option<BoardPoint>,
        start_time: Duration,
        theme: &Theme,
    ) {
        let duration = theme.animation.points * 3 / 2;
        let text = format_effect_text(effect);
        let previous = effects.iter().rfind(|active_effect| {
            active_effect.position == position && !active_effect.text.is_empty() && !text.is_empty()
        });
        let start = previous.map_or(start_time, |previous| {
            (previous.start + duration / 3).clamp(start_time, start_time + duration / 3 * MAX_QUEUED_TEXTS)
        });
        let color_ref = effect.color.as_deref().and_then(|color| ColorRef::parse(color).ok());
        let color = theme.resolve_color(color_ref.unwrap_or(ColorRef::Themed(ColorRole::Title)));
        let [has_burst, has_shake] =
            [effect.burst, effect.shake].map(|flag| flag == Some(true) && !theme.animation.is_reduced);
        effects.push(Self { start, end: start + duration, position, text, color, has_burst, has_shake });
        effects.drain(..effects.len().saturating_sub(MAX_ACTIVE_EFFECTS));
    }

    /// Returns the progress from 0 to 1, or `None` if the effect is not visible at `now`.
    pub fn progress(&self, now: Duration) -> Option<f32> {
        (self.start..self.end).contains(&now).then(|| (now - self.start).div_duration_f32(self.end - self.start))
    }
}

pub fn format_effect_text(effect: &Effect) -> String {
    match &effect.text {
        Some(FieldValue::Text(text)) => text.clone(),
        Some(other) => other.to_json().to_string(),
        None => String::new(),
    }
}
