//! Selects the sounds of a turn.

use std::time::Duration;

use crate::common::ModStack;
use crate::media::{AudioClip, SoundKind, find_mod_sound};
use crate::render::TurnAnimation;
use crate::settings::Theme;

const MAX_SOUNDS_PER_TURN: usize = 24;

#[derive(Clone, Debug, PartialEq)]
pub struct Sound {
    pub source: SoundSource,
    /// The rank of the merged tile, starting at 1. It is 1 for any other sound.
    pub rank: usize,
    pub delay: Duration,
}

#[derive(Clone, Debug, PartialEq)]
pub enum SoundSource {
    BuiltIn(SoundKind),
    File(AudioClip),
}

impl Sound {
    /// Returns `None` if the theme disables `kind`.
    pub fn from_theme(kind: SoundKind, delay: Duration, theme: &Theme) -> Option<Self> {
        let source = match theme.sounds.get(&kind) {
            Some(clip) => SoundSource::File(clip.clone()?),
            None => SoundSource::BuiltIn(kind),
        };
        Some(Self { source, rank: 1, delay })
    }
}

/// Each sound is delayed to match `animation`. Of simultaneous merges, only the highest rank plays.
pub fn collect_turn_sounds(
    animation: &TurnAnimation,
    stack: &ModStack,
    end_sound: Option<SoundKind>,
    theme: &Theme,
) -> Vec<Sound> {
    let mut merges: Vec<_> =
        animation.merged_tiles().map(|(delay, visual)| (delay, visual.rank.unwrap_or(1))).collect();
    merges.sort_by_key(|&(delay, rank)| (delay, std::cmp::Reverse(rank)));
    merges.dedup_by_key(|(delay, _)| *delay);
    let create_merge_sound = |(delay, rank)| Some(Sound { rank, ..Sound::from_theme(SoundKind::Merge, delay, theme)? });

    let mut sounds = Vec::from_iter(end_sound.and_then(|kind| Sound::from_theme(kind, animation.duration(), theme)));
    sounds.extend(merges.into_iter().filter_map(create_merge_sound));
    for (delay, _, effect) in animation.effects() {
        let Some(name) = &effect.sound else { continue };
        match name.parse() {
            Ok(kind) => sounds.extend(Sound::from_theme(kind, delay, theme)),
            Err(_) => {
                let clip = find_mod_sound(stack, name).ok().flatten();
                sounds.extend(clip.map(|clip| Sound { source: SoundSource::File(clip), rank: 1, delay }));
            }
        }
    }
    sounds.truncate(MAX_SOUNDS_PER_TURN);
    sounds
}
