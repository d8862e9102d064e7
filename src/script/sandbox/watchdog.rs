//! Decides when a VM checks its CPU time, since a system call at every safepoint would be too slow.
//!
//! A background thread advances a global epoch, which each VM polls from its interrupt. The thread never accesses a
//! VM, and it stays parked while no Lua code runs.

use std::cell::Cell;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU32, Ordering};
use std::thread::{self, Thread};
use std::time::Duration;

const EPOCH_DURATION: Duration = Duration::from_millis(20);

static EPOCH: AtomicU32 = AtomicU32::new(0);
static EPOCH_THREAD: LazyLock<Thread> = LazyLock::new(|| thread::spawn(advance_epochs).thread().clone());

pub struct Watchdog {
    last_epoch: Cell<u32>,
}

impl Watchdog {
    pub fn new() -> Self {
        let watchdog = Self { last_epoch: Cell::default() };
        watchdog.request_next_epoch();
        watchdog
    }

    /// Returns true at most once per epoch.
    #[inline]
    pub fn poll(&self) -> bool {
        let is_due = EPOCH.load(Ordering::Relaxed) != self.last_epoch.get();
        if is_due {
            self.request_next_epoch();
        }
        is_due
    }

    #[cold]
    fn request_next_epoch(&self) {
        self.last_epoch.set(EPOCH.load(Ordering::Relaxed));
        EPOCH_THREAD.unpark();
    }
}

fn advance_epochs() {
    loop {
        thread::sleep(EPOCH_DURATION);
        EPOCH.fetch_add(1, Ordering::Relaxed);
        thread::park();
    }
}

/// Returns the CPU time that the current thread has used.
#[cfg(unix)]
pub fn get_thread_cpu_time() -> Duration {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    Duration::new(time.tv_sec as u64, time.tv_nsec as u32)
}

/// Returns the CPU time that the current thread has used.
#[cfg(windows)]
#[expect(unsafe_code, reason = "the standard library has no thread CPU clock")]
pub fn get_thread_cpu_time() -> Duration {
    use windows_sys::Win32::Foundation::FILETIME;
    use windows_sys::Win32::System::Threading::{GetCurrentThread, GetThreadTimes};

    const NANOSECONDS_PER_TICK: u64 = 100;
    let [mut creation, mut exit, mut kernel, mut user] = [FILETIME { dwLowDateTime: 0, dwHighDateTime: 0 }; 4];
    // SAFETY: the pseudo handle of the current thread is always valid, and each pointer is to a local variable.
    unsafe { GetThreadTimes(GetCurrentThread(), &mut creation, &mut exit, &mut kernel, &mut user) };
    let count_ticks = |time: FILETIME| (u64::from(time.dwHighDateTime) << 32) | u64::from(time.dwLowDateTime);
    Duration::from_nanos((count_ticks(kernel) + count_ticks(user)) * NANOSECONDS_PER_TICK)
}
