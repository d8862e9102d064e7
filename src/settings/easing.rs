use schemars::JsonSchema;
use strum::{EnumString, VariantNames};

/// The timing function of an animation.
#[derive(Clone, Copy, Debug, Default, PartialEq, JsonSchema, EnumString, VariantNames)]
#[schemars(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Easing {
    Linear,
    Ease,
    EaseIn,
    EaseOut,
    #[default]
    EaseInOut,
    Overshoot,
    Bounce,
}

impl Easing {
    /// Maps the elapsed fraction `time` to the animation's progress. Both start at 0 and end at 1.
    pub fn evaluate(self, time: f32) -> f32 {
        let remaining = 1.0 - time;
        match self {
            _ if time >= 1.0 => 1.0,
            Self::Linear => time,
            Self::Ease => Self::EaseInOut.evaluate(time.powf(0.65)),
            Self::EaseIn => time * time,
            Self::EaseOut => 1.0 - remaining * remaining,
            Self::EaseInOut => time * time * (3.0 - 2.0 * time),
            Self::Overshoot => 1.0 - remaining * remaining * (2.2 * remaining - 1.2),
            Self::Bounce => evaluate_bounce(time),
        }
    }
}

/// The curve accelerates to the target, and then rebounds along two parabolas.
fn evaluate_bounce(time: f32) -> f32 {
    let rebound =
        |start: f32, end: f32, height: f32| 1.0 - 4.0 * height * (time - start) * (end - time) / (end - start).powi(2);
    match time {
        ..0.45 => (time / 0.45).powi(2),
        ..0.8 => rebound(0.45, 0.8, 0.08),
        _ => rebound(0.8, 1.0, 0.02),
    }
}
