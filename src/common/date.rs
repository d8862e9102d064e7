//! Dates and times in the user's time zone.

use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};

pub use jiff::civil::Date;

use super::{Error, Result, text};

/// The system clock. Clones share an offset, so that a test can shift all of them at once.
#[derive(Clone, Debug, Default)]
pub struct WallClock {
    offset_ms: Arc<AtomicI64>,
    last_timestamp_ms: Arc<AtomicI64>,
}

impl WallClock {
    /// Returns the Unix time in milliseconds.
    pub fn now_ms(&self) -> i64 {
        jiff::Timestamp::now().as_millisecond() + self.offset_ms.load(Ordering::Relaxed)
    }

    /// Like [`Self::now_ms`], but strictly increasing, so that two games or two saves never share a timestamp.
    pub fn next_timestamp_ms(&self) -> i64 {
        let now = self.now_ms();
        let advance = |last: i64| now.max(last + 1);
        advance(self.last_timestamp_ms.update(Ordering::Relaxed, Ordering::Relaxed, advance))
    }

    pub fn today(&self) -> Date {
        to_local_datetime(self.now_ms()).date()
    }

    /// Moves this clock and its clones by `offset`.
    pub fn shift(&self, offset: jiff::SignedDuration) {
        self.offset_ms.fetch_add(offset.as_millis() as i64, Ordering::Relaxed);
        self.last_timestamp_ms.store(i64::MIN, Ordering::Relaxed);
    }
}

/// Converts a Unix time in milliseconds. A value that is out of range yields the epoch.
pub fn to_local_datetime(timestamp_ms: i64) -> jiff::ZonedDateTime {
    let timestamp = jiff::Timestamp::from_millisecond(timestamp_ms).unwrap_or_default();
    timestamp.to_zoned_datetime(jiff::tz::TimeZone::system())
}

/// Parses `2027-01-04`, `2027-1-4`, `2027/01/04` or `today`.
pub fn parse_date(text: &str) -> Result<Date> {
    if text.trim().eq_ignore_ascii_case("today") {
        return Ok(WallClock::default().today());
    }
    let date = Date::strptime("%Y-%m-%d", text.trim().replace('/', "-")).ok().filter(|date| date.year() >= 1000);
    date.ok_or_else(|| {
        Error::new(format!("`{}` is not a date", text::truncate(text, 40))).with_hint("write one like 2027-01-31")
    })
}
