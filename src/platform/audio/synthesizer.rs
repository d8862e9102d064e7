//! Synthesizes the built-in sounds.

use std::f32::consts::TAU;

use super::device::SAMPLE_RATE;
use crate::media::{PcmBuffer, SoundKind};

/// A shorter attack produces an audible click.
const ATTACK_SECONDS: f32 = 0.004;

struct Note {
    start_seconds: f32,
    /// The time constant of the exponential decay.
    decay_seconds: f32,
    frequency_hz: f32,
    /// The initial frequency, as a multiple of `frequency_hz`.
    pitch_bend: f32,
    amplitude: f32,
}

pub fn synthesize_sound(kind: SoundKind) -> PcmBuffer {
    let note = |start_seconds, decay_seconds, frequency_hz, pitch_bend, amplitude| Note {
        start_seconds,
        decay_seconds,
        frequency_hz,
        pitch_bend,
        amplitude,
    };
    let arpeggio = |frequencies: &[f32], interval_seconds: f32, decay_seconds: f32| -> Vec<Note> {
        frequencies
            .iter()
            .enumerate()
            .map(|(index, frequency_hz)| note(interval_seconds * index as f32, decay_seconds, *frequency_hz, 1.0, 0.22))
            .collect()
    };
    let notes = match kind {
        SoundKind::Move => vec![note(0.0, 0.014, 240.0, 1.7, 0.2)],
        SoundKind::Merge => vec![note(0.0, 0.06, 261.6, 0.94, 0.34)],
        SoundKind::Blocked => vec![note(0.0, 0.018, 140.0, 1.3, 0.26), note(0.07, 0.02, 125.0, 1.3, 0.2)],
        SoundKind::Win => arpeggio(&[523.3, 659.3, 784.0, 1046.5], 0.09, 0.15),
        SoundKind::Lose => arpeggio(&[329.6, 277.2, 220.0], 0.15, 0.13),
    };
    let duration_seconds = notes.iter().map(|note| note.start_seconds + 6.0 * note.decay_seconds).fold(0.0, f32::max);
    let frame = |index: u32| [notes.iter().map(|note| note.sample_at(index as f32 / SAMPLE_RATE as f32)).sum(); 2];
    PcmBuffer {
        sample_rate: SAMPLE_RATE,
        frames: (0..(duration_seconds * SAMPLE_RATE as f32) as u32).map(frame).collect(),
    }
}

/// Returns the speed factor for a merge of tile `rank`. Ranks ascend a pentatonic scale, so any sequence is consonant.
pub fn get_playback_speed(rank: usize) -> f32 {
    const SCALE_SEMITONES: [usize; 5] = [0, 2, 4, 7, 9];
    const MAX_STEP: usize = 15;
    let step = (rank - 1).min(MAX_STEP);
    2f32.powf((12 * (step / 5) + SCALE_SEMITONES[step % 5]) as f32 / 12.0)
}

impl Note {
    /// Sums a sine wave and its fourth harmonic, which decays faster, as in a marimba.
    fn sample_at(&self, time_seconds: f32) -> f32 {
        const BEND_SECONDS: f32 = 0.012;
        let elapsed = (time_seconds - self.start_seconds).max(0.0);
        let phase = TAU
            * self.frequency_hz
            * (elapsed + (self.pitch_bend - 1.0) * BEND_SECONDS * (1.0 - (-elapsed / BEND_SECONDS).exp()));
        let envelope = (-elapsed / self.decay_seconds).exp();
        self.amplitude
            * (elapsed / ATTACK_SECONDS).min(1.0)
            * envelope
            * (phase.sin() + 0.2 * envelope.powi(3) * (4.0 * phase).sin())
    }
}
