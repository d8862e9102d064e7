//! The resource limits of one turn.

use std::cell::Cell;
use std::time::Duration;

use super::watchdog::{Watchdog, get_thread_cpu_time};
use crate::common::{Error, ErrorKind, Result};

/// A step is one safepoint, such as a call, a return or a loop iteration. Host functions charge steps for their work.
const MAX_STEPS: u64 = 20_000_000;
/// Stops slow operations, which take few steps. It is CPU time, so a suspended or busy machine uses none of it.
pub const DEFAULT_TIME_LIMIT: Duration = Duration::from_millis(600);
/// A time limit for loading many mods in a row. Nearly every mod loads within it.
pub const QUICK_LOAD_TIMEOUT: Duration = Duration::from_millis(20);
const MAX_PRINTED_BYTES: usize = 16 * 1024;
/// Images beyond this total are decoded on another thread.
const MAX_DECODED_PIXELS: usize = 1 << 20;

const PRINT_LIMIT_NOTICE: &str = "(the rest of what this turn prints is dropped)";

/// The resources that all hooks of a turn share. An exceeded budget stays exceeded, so `pcall` cannot bypass it.
pub struct Budget {
    time_limit: Duration,
    watchdog: Watchdog,
    /// The number of [`Self::enter`] calls without a matching [`Self::exit`].
    depth: Cell<usize>,
    step_count: Cell<u64>,
    /// The thread's CPU time at the first time check. Most turns end before that check.
    start_time: Cell<Option<Duration>>,
    printed_bytes: Cell<usize>,
    decoded_pixels: Cell<usize>,
}

impl Budget {
    pub fn new(time_limit: Duration) -> Self {
        Self {
            time_limit,
            watchdog: Watchdog::new(),
            depth: Cell::default(),
            step_count: Cell::default(),
            start_time: Cell::default(),
            printed_bytes: Cell::default(),
            decoded_pixels: Cell::default(),
        }
    }

    /// Opens a scope. The outermost scope resets the budget, and nested scopes share it.
    #[inline]
    pub fn enter(&self) {
        if self.depth.replace(self.depth.get() + 1) == 0 {
            self.reset();
        }
    }

    /// Closes a scope, and returns whether it was the outermost one.
    #[inline]
    pub fn exit(&self) -> bool {
        let is_outermost = self.depth.replace(self.depth.get() - 1) == 1;
        if is_outermost {
            self.reset();
        }
        is_outermost
    }

    #[inline]
    pub fn charge(&self, step_count: usize) -> Result<()> {
        self.step_count.set(self.step_count.get() + step_count as u64);
        if self.step_count.get() <= MAX_STEPS { Ok(()) } else { Err(self.create_exceeded_error()) }
    }

    /// Charges one step, and checks the time limit when the watchdog requests it.
    #[inline]
    pub fn charge_safepoint(&self) -> Result<()> {
        if self.watchdog.poll() {
            self.check_time_limit(get_thread_cpu_time());
        }
        self.charge(1)
    }

    pub fn used_step_fraction(&self) -> f64 {
        self.step_count.get() as f64 / MAX_STEPS as f64
    }

    /// Returns the text to print: `line` within the limit, a notice for the first line over it, and then `None`.
    pub fn try_charge_print<'a>(&self, line: &'a str) -> Option<&'a str> {
        let previous_total = self.printed_bytes.replace(self.printed_bytes.get() + line.len() + 1);
        if self.printed_bytes.get() <= MAX_PRINTED_BYTES {
            Some(line)
        } else {
            (previous_total <= MAX_PRINTED_BYTES).then_some(PRINT_LIMIT_NOTICE)
        }
    }

    /// Returns whether an image of `pixel_count` can be decoded in this turn without a noticeable delay.
    pub fn try_charge_decoding(&self, pixel_count: usize) -> bool {
        let total = self.decoded_pixels.get() + pixel_count;
        let is_within_limit = total <= MAX_DECODED_PIXELS;
        if is_within_limit {
            self.decoded_pixels.set(total);
        }
        is_within_limit
    }

    /// Uses up all steps if the time limit is exceeded at `cpu_time`.
    #[cold]
    fn check_time_limit(&self, cpu_time: Duration) {
        let start_time = self.start_time.get().unwrap_or(cpu_time);
        self.start_time.set(Some(start_time));
        if cpu_time - start_time > self.time_limit {
            self.step_count.update(|step_count| step_count.max(MAX_STEPS + 1));
        }
    }

    #[inline]
    fn reset(&self) {
        self.step_count.set(0);
        self.start_time.set(None);
        self.printed_bytes.set(0);
        self.decoded_pixels.set(0);
    }

    #[cold]
    fn create_exceeded_error(&self) -> Error {
        let hint = format!(
            "check for an infinite loop. The budget is {} million steps and {} ms",
            MAX_STEPS / 1_000_000,
            self.time_limit.as_millis()
        );
        Error::new("the code ran too long and was stopped").with_kind(ErrorKind::BudgetExceeded).with_hint(hint)
    }
}

#[cfg(test)]
mod tests {
    use std::time::Instant;

    use super::*;

    fn enter_new_budget() -> Budget {
        let budget = Budget::new(DEFAULT_TIME_LIMIT);
        budget.enter();
        budget
    }

    fn enter_exceeded_budget() -> Budget {
        let budget = enter_new_budget();
        budget.charge(MAX_STEPS as usize + 1).unwrap_err();
        budget
    }

    #[test]
    fn step_limit_is_inclusive() {
        assert_eq!(enter_new_budget().charge(MAX_STEPS as usize), Ok(()));
    }

    #[test]
    fn exceeded_budget_stays_exceeded() {
        assert_eq!(enter_exceeded_budget().charge(0).unwrap_err().kind, ErrorKind::BudgetExceeded);
    }

    #[test]
    fn nested_scope_does_not_reset_the_budget() {
        let budget = enter_exceeded_budget();
        budget.enter();
        assert!(!budget.exit());
        assert!(budget.charge(0).is_err());
    }

    #[test]
    fn outermost_exit_resets_the_budget() {
        let budget = enter_exceeded_budget();
        assert!(budget.exit());
        assert_eq!(budget.used_step_fraction(), 0.0);
    }

    #[test]
    fn time_is_measured_from_the_first_check() {
        let budget = enter_new_budget();
        budget.check_time_limit(Duration::from_secs(100));
        budget.check_time_limit(Duration::from_secs(100) + DEFAULT_TIME_LIMIT);
        assert_eq!(budget.charge(1), Ok(()));
    }

    #[test]
    fn watchdog_triggers_the_time_limit() {
        let budget = Budget::new(Duration::ZERO);
        let deadline = Instant::now() + Duration::from_secs(30);
        while budget.charge_safepoint().is_ok() {
            assert!(Instant::now() < deadline, "the time limit was never checked");
            std::thread::sleep(Duration::from_micros(100));
        }
    }

    #[test]
    fn print_limit_is_reported_once() {
        let budget = enter_new_budget();
        let long_line = "x".repeat(MAX_PRINTED_BYTES - 1);
        assert_eq!(budget.try_charge_print(&long_line), Some(long_line.as_str()));
        assert_eq!(budget.try_charge_print("a"), Some(PRINT_LIMIT_NOTICE));
        assert_eq!(budget.try_charge_print("b"), None);
    }

    #[test]
    fn rejected_image_is_not_charged() {
        let budget = enter_new_budget();
        assert!(!budget.try_charge_decoding(MAX_DECODED_PIXELS + 1));
        assert!(budget.try_charge_decoding(MAX_DECODED_PIXELS));
    }
}
