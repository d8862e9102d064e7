//! Audio files, and the game events that have a sound.

use std::io::Cursor;
use std::sync::Arc;

use schemars::JsonSchema;
use serde::Deserialize;
use strum::{EnumString, VariantNames};
use symphonia::core::formats::TrackType;
use symphonia::core::io::MediaSourceStream;

use crate::bail;
use crate::common::{Error, ModStack, Result, text};

/// Decoding stops at this duration, and the rest of the file is not played.
const MAX_DURATION_SECONDS: usize = 20;
const MAX_SAMPLE_RATE: u32 = 384_000;

/// A game event that has a sound. Each is a key of `[sounds]`.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize, JsonSchema, EnumString, VariantNames,
)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case")]
pub enum SoundKind {
    Move,
    Merge,
    Blocked,
    Win,
    Lose,
}

/// An encoded WAV or Ogg Vorbis file.
#[derive(Clone, Debug, PartialEq)]
pub struct AudioClip {
    /// The name that error messages use.
    name: String,
    pub bytes: Arc<[u8]>,
}

/// Decoded stereo audio.
#[derive(Debug, Default)]
pub struct PcmBuffer {
    /// The number of frames per second.
    pub sample_rate: u32,
    /// The `[left, right]` samples of each frame, from -1 to 1.
    pub frames: Vec<[f32; 2]>,
}

impl AudioClip {
    /// Checks only the file signature, so [`Self::decode`] can still fail.
    pub fn from_bytes(name: &str, bytes: Arc<[u8]>) -> Result<Self> {
        let is_wav = bytes.starts_with(b"RIFF") && bytes.get(8..12) == Some(b"WAVE");
        if !is_wav && !bytes.starts_with(b"OggS") {
            bail!("the sound `{name}` is not a WAV or Ogg file");
        }
        Ok(Self { name: name.to_owned(), bytes })
    }

    pub fn decode(&self) -> Result<PcmBuffer> {
        // Symphonia panics on some corrupt files.
        let result = std::panic::catch_unwind(|| decode_pcm(self.bytes.clone()));
        result
            .unwrap_or_else(|_| bail!("the file is corrupt"))
            .map_err(|error| error.wrap_message(|message| format!("cannot play the sound `{}`: {message}", self.name)))
    }
}

/// Returns the mod file that `name` refers to, or `None` if `name` is a [`SoundKind`], whose sound the theme supplies.
pub fn find_mod_sound(stack: &ModStack, name: &str) -> Result<Option<AudioClip>> {
    if name.parse::<SoundKind>().is_ok() {
        return Ok(None);
    }
    if ![".wav", ".ogg"].iter().any(|extension| name.to_lowercase().ends_with(extension)) {
        let error = Error::new(text::format_unknown_name("sound", name, SoundKind::VARIANTS));
        return Err(error.with_hint("a custom sound must be a .wav or .ogg file"));
    }
    let (path, bytes) = stack.mods[stack.find_mod_index_for_file(name)].find_file(name)?;
    AudioClip::from_bytes(&text::truncate(path, 80), bytes.clone()).map(Some)
}

fn decode_pcm(bytes: Arc<[u8]>) -> Result<PcmBuffer> {
    let stream = MediaSourceStream::new(Box::new(Cursor::new(bytes)), Default::default());
    let mut reader = symphonia::default::get_probe()
        .probe(&Default::default(), stream, Default::default(), Default::default())
        .map_err(Error::new)?;
    let track = reader.default_track(TrackType::Audio);
    let decoder = track.and_then(|track| track.codec_params.as_ref()?.audio()).and_then(|parameters| {
        symphonia::default::get_codecs().make_audio_decoder(parameters, &Default::default()).ok()
    });
    let mut decoder = decoder.ok_or_else(|| {
        Error::new("the codec is not supported").with_hint("save the file as Ogg Vorbis, or as WAV with PCM samples")
    })?;

    let mut buffer = PcmBuffer::default();
    let mut interleaved = Vec::<f32>::new();
    // A read error ends the loop, so that a truncated file plays up to the truncation.
    while let Ok(Some(packet)) = reader.next_packet() {
        let Ok(audio) = decoder.decode(&packet) else { continue };
        buffer.sample_rate = audio.spec().rate().min(MAX_SAMPLE_RATE);
        audio.copy_to_vec_interleaved(&mut interleaved);
        for frame in interleaved.chunks(audio.spec().channels().count().max(1)) {
            let stereo = [frame[0], *frame.get(1).unwrap_or(&frame[0])];
            buffer.frames.push(stereo.map(|sample| if sample.is_finite() { sample.clamp(-1.0, 1.0) } else { 0.0 }));
        }
        if buffer.frames.len() >= MAX_DURATION_SECONDS * buffer.sample_rate as usize {
            break;
        }
    }
    if buffer.sample_rate == 0 || buffer.frames.is_empty() {
        bail!("the file has no samples");
    }
    Ok(buffer)
}
