//! Audio output: the mixer thread, the system's device and the built-in sounds.

mod device;
mod player;
mod synthesizer;

pub use player::AudioPlayer;
