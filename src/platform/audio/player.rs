//! Decodes and mixes sounds off the UI thread. The device is open only while sounds are playing.

use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use super::device::{AudioDevice, SAMPLE_RATE};
use super::synthesizer;
use crate::common::{Error, Result};
use crate::media::PcmBuffer;
use crate::presentation::{Sound, SoundSource};

const MAX_VOICES: usize = 16;
const CACHE_CAPACITY: usize = 24;
/// A sound is not restarted within this interval, so that fast input does not increase the volume.
const MIN_RETRIGGER_SECONDS: f64 = 0.04;
/// The device is closed after this much silence, because it uses CPU time and prevents audio power saving.
const IDLE_TIMEOUT: Duration = Duration::from_secs(3);
/// A device that requests no samples for this long is reopened. miniaudio does not report a dead sound server, and a
/// suspended device can take 2 s to resume.
const STALL_TIMEOUT: Duration = Duration::from_millis(2500);

/// Sends each sound and its volume to the audio thread, which exits when this is dropped.
pub struct AudioPlayer(Sender<(Sound, f32)>);

type SharedVoices = Arc<Mutex<VecDeque<ActiveVoice>>>;

/// One attempt to open the device. If it failed, the stream stalls like one whose device was lost.
struct OutputStream {
    device: Option<AudioDevice>,
    voices: SharedVoices,
    /// When the stream was opened, or the device last requested samples.
    last_activity: Arc<Mutex<Instant>>,
}

struct ActiveVoice {
    samples: Arc<PcmBuffer>,
    /// The playback position in `samples`. It is negative during the start delay.
    position_seconds: f64,
    speed: f64,
    gain: f32,
}

impl AudioPlayer {
    /// `on_error` is called for a file that cannot be decoded. A missing device or audio library is not an error.
    pub fn new(on_error: impl Fn(Error) + Send + 'static) -> Self {
        let (sender, sounds) = mpsc::channel();
        std::thread::spawn(move || {
            let mut cache = SampleCache { entries: VecDeque::new(), on_error };
            while let Ok(first_sound) = sounds.recv() {
                play_until_idle(first_sound, &sounds, &mut cache);
            }
        });
        Self(sender)
    }

    pub fn play(&self, sound: Sound, volume: f32) {
        _ = self.0.send((sound, volume));
    }
}

fn play_until_idle(
    first_sound: (Sound, f32),
    sounds: &Receiver<(Sound, f32)>,
    cache: &mut SampleCache<impl Fn(Error)>,
) {
    let mut stream = OutputStream::open();
    let mut next = Ok(first_sound);
    loop {
        match next {
            Ok((sound, volume)) => {
                if stream.is_stalled() {
                    // The old stream is closed first, because a device may allow only one stream.
                    drop(stream);
                    stream = OutputStream::open();
                }
                if stream.device.is_some() {
                    add_voice(&stream.voices, cache.get_or_decode(&sound.source), &sound, volume);
                }
            }
            Err(RecvTimeoutError::Timeout) if stream.is_playing() => {}
            Err(_) => return,
        }
        next = sounds.recv_timeout(IDLE_TIMEOUT);
    }
}

impl OutputStream {
    fn open() -> Self {
        let voices = SharedVoices::default();
        let last_activity = Arc::new(Mutex::new(Instant::now()));
        let (device_voices, device_activity) = (voices.clone(), last_activity.clone());
        let device = AudioDevice::open(move |output| {
            *device_activity.lock().expect("the mutex is not poisoned") = Instant::now();
            mix_voices(&device_voices, output);
        });
        *last_activity.lock().expect("the mutex is not poisoned") = Instant::now();
        Self { device, voices, last_activity }
    }

    fn is_stalled(&self) -> bool {
        self.last_activity.lock().expect("the mutex is not poisoned").elapsed() > STALL_TIMEOUT
    }

    fn is_playing(&self) -> bool {
        !self.is_stalled() && !self.voices.lock().expect("the mutex is not poisoned").is_empty()
    }
}

fn add_voice(voices: &SharedVoices, samples: Arc<PcmBuffer>, sound: &Sound, volume: f32) {
    let speed = f64::from(synthesizer::get_playback_speed(sound.rank));
    let delay = sound.delay.as_secs_f64();
    let mut voices = voices.lock().expect("the mutex is not poisoned");
    let is_duplicate = |other: &ActiveVoice| {
        Arc::ptr_eq(&other.samples, &samples)
            && (other.position_seconds / other.speed + delay).abs() < MIN_RETRIGGER_SECONDS
    };
    if !voices.iter().any(is_duplicate) {
        // Squaring the volume approximates perceived loudness.
        voices.push_back(ActiveVoice { samples, position_seconds: -delay * speed, speed, gain: volume * volume });
    }
    if voices.len() > MAX_VOICES {
        voices.pop_front();
    }
}

fn mix_voices(voices: &SharedVoices, output: &mut [[f32; 2]]) {
    output.fill([0.0; 2]);
    voices.lock().expect("the mutex is not poisoned").retain_mut(|voice| voice.mix_into(output));
    output.as_flattened_mut().iter_mut().for_each(|sample| *sample = sample.clamp(-1.0, 1.0));
}

impl ActiveVoice {
    /// Adds this voice to `output`. Returns `false` when it has finished.
    fn mix_into(&mut self, output: &mut [[f32; 2]]) -> bool {
        for frame in output {
            let frame_position = self.position_seconds * f64::from(self.samples.sample_rate);
            self.position_seconds += self.speed / f64::from(SAMPLE_RATE);
            if frame_position < 0.0 {
                continue;
            }
            let Some(&[before, after]) = self.samples.frames.get(frame_position as usize..frame_position as usize + 2)
            else {
                return false;
            };
            for channel in 0..2 {
                frame[channel] +=
                    self.gain * (before[channel] + (after[channel] - before[channel]) * frame_position.fract() as f32);
            }
        }
        true
    }
}

/// Caches the most recently decoded sounds.
struct SampleCache<F> {
    entries: VecDeque<(SoundSource, Arc<PcmBuffer>)>,
    on_error: F,
}

impl<F: Fn(Error)> SampleCache<F> {
    fn get_or_decode(&mut self, source: &SoundSource) -> Arc<PcmBuffer> {
        if let Some((_, samples)) = self.entries.iter().find(|(cached_source, _)| cached_source == source) {
            return samples.clone();
        }
        let decoded: Result<PcmBuffer> = match source {
            SoundSource::BuiltIn(kind) => Ok(synthesizer::synthesize_sound(*kind)),
            SoundSource::File(clip) => clip.decode(),
        };
        let samples = Arc::new(decoded.map_err(&self.on_error).unwrap_or_default());
        self.entries.push_front((source.clone(), samples.clone()));
        self.entries.truncate(CACHE_CAPACITY);
        samples
    }
}
