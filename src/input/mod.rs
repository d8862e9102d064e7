//! Key chords, key presses and keyboard layouts.

mod key_chord;
mod keyboard;

pub use key_chord::{KeyChord, Modifiers};
pub use keyboard::{KeyPress, KeyboardLayout};
