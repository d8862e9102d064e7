//! Wraps a miniaudio playback device. miniaudio loads the system's audio library at run time.
#![expect(unsafe_code, reason = "maudio, the safe layer over these bindings, does not build for Windows with MinGW")]

use std::ffi::c_void;
use std::mem::MaybeUninit;

use maudio_sys::ffi;

pub const SAMPLE_RATE: u32 = 48_000;

/// Fills a buffer of stereo frames.
type RenderCallback = Box<dyn Fn(&mut [[f32; 2]]) + Send + Sync>;

/// Plays until it is dropped. Both fields are raw heap pointers, because miniaudio retains their addresses.
pub struct AudioDevice {
    device: *mut ffi::ma_device,
    callback: *mut RenderCallback,
}

impl AudioDevice {
    /// Returns `None` if there is no device or no audio library. `callback` runs on miniaudio's thread.
    pub fn open(callback: impl Fn(&mut [[f32; 2]]) + Send + Sync + 'static) -> Option<Self> {
        let device = Box::into_raw(Box::new(MaybeUninit::<ffi::ma_device>::zeroed())).cast();
        let audio_device = Self { device, callback: Box::into_raw(Box::new(Box::new(callback))) };
        // SAFETY: both pointers are valid until `drop`.
        let is_started = unsafe {
            let mut config = ffi::ma_device_config_init(ffi::ma_device_type_ma_device_type_playback);
            config.playback.format = ffi::ma_format_ma_format_f32;
            config.playback.channels = 2;
            config.sampleRate = SAMPLE_RATE;
            config.dataCallback = Some(data_callback);
            config.pUserData = audio_device.callback.cast();
            ffi::ma_device_init(std::ptr::null_mut(), &config, device) == ffi::ma_result_MA_SUCCESS
                // The null backend discards samples. Accepting it would prevent a retry with a real device.
                && audio_device.get_backend() != Some(ffi::ma_backend_ma_backend_null)
                && ffi::ma_device_start(device) == ffi::ma_result_MA_SUCCESS
        };
        is_started.then_some(audio_device)
    }

    /// Returns `None` if the device never opened.
    fn get_backend(&self) -> Option<ffi::ma_backend> {
        // SAFETY: an initialized device has a context.
        unsafe {
            let is_open = ffi::ma_device_get_state(self.device) != ffi::ma_device_state_ma_device_state_uninitialized;
            is_open.then(|| (*ffi::ma_device_get_context(self.device)).backend)
        }
    }
}

impl Drop for AudioDevice {
    fn drop(&mut self) {
        if self.get_backend() == Some(ffi::ma_backend_ma_backend_pulseaudio) {
            // SAFETY: the device is open. If the server has died, `ma_device_uninit` waits forever for the audio
            // thread, which only this call wakes.
            unsafe { ffi::ma_device_stop(self.device) };
        }
        // SAFETY: `ma_device_uninit` is a no-op for a device that never opened, and no callback runs after it.
        unsafe {
            ffi::ma_device_uninit(self.device);
            drop(Box::from_raw(self.device.cast::<MaybeUninit<ffi::ma_device>>()));
            drop(Box::from_raw(self.callback));
        }
    }
}

unsafe extern "C" fn data_callback(
    device: *mut ffi::ma_device,
    output: *mut c_void,
    _: *const c_void,
    frame_count: u32,
) {
    // SAFETY: `open` set the user data, and configured stereo `f32` frames.
    unsafe {
        let callback = &*(*device).pUserData.cast::<RenderCallback>();
        callback(std::slice::from_raw_parts_mut(output.cast(), frame_count as usize));
    }
}
