//! Reads the dark mode setting from the desktop portal, because winit does not report it on Linux.

use std::time::Duration;

use mundy::{ColorScheme, Interest, Preferences, Subscription};

/// The first frame waits this long for the setting, so that the light theme does not flash on a dark desktop.
const QUERY_TIMEOUT: Duration = Duration::from_millis(60);

/// Dropping this ends the subscription.
pub struct DarkModeSubscription {
    _subscription: Subscription,
}

impl DarkModeSubscription {
    /// `on_change` is called from another thread, first with the current value.
    pub fn subscribe(on_change: impl Fn(bool) + Send + Sync + 'static) -> Self {
        let callback = move |preferences: Preferences| on_change(preferences.color_scheme == ColorScheme::Dark);
        Self { _subscription: Preferences::subscribe(Interest::ColorScheme, callback) }
    }

    pub fn is_dark_mode_enabled() -> bool {
        Preferences::once_blocking(Interest::ColorScheme, QUERY_TIMEOUT)
            .is_some_and(|preferences| preferences.color_scheme.is_dark())
    }
}
