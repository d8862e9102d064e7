//! Creates the window, and applies the app's output to it.

use std::env;
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::Result;
use winit::dpi::{LogicalSize, PhysicalPosition, PhysicalSize};
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, EventLoopProxy};
use winit::monitor::MonitorHandle;
use winit::raw_window_handle::{HasDisplayHandle, HasWindowHandle, RawDisplayHandle, RawWindowHandle};
use winit::window::{CursorIcon, Fullscreen, Icon, Theme, Window, WindowAttributes};

use super::presenter::{self, PresentOutcome, Presenter};
use super::window_geometry::WindowGeometry;
use crate::app::{App, Event, PlatformOutput, PointerShape};
use crate::render::Rect;
use crate::settings::{PresenterChoice, WindowConfig};

pub const APP_ID: &str = env!("CARGO_PKG_NAME");
const DEFAULT_FRAME_INTERVAL: Duration = Duration::from_nanos(1_000_000_000 / 60);

pub struct GameWindow {
    pub frame_interval: Duration,
    /// Created on the first frame. A window supports only one, so the old presenter is dropped before its replacement.
    presenter: Option<Box<dyn Presenter>>,
    /// Whether the configured presenter has failed.
    uses_software_fallback: bool,
    /// The adapter is inactive until a screen reader connects, and `None` if none can.
    accessibility_adapter: Option<accesskit_winit::Adapter>,
    window: Arc<Window>,
    initial_geometry: WindowGeometry,
    geometry: WindowGeometry,
    applied: AppliedState,
}

/// The values last applied to the window, which avoid redundant requests.
struct AppliedState {
    config: WindowConfig,
    title: String,
    pointer_shape: PointerShape,
    text_input_rect: Option<Rect>,
    /// The revision of the last tree sent to the accessibility adapter.
    accessibility_revision: Option<u64>,
}

impl GameWindow {
    pub fn open<T: From<accesskit_winit::Event> + Send>(
        event_loop: &ActiveEventLoop,
        app: &App,
        proxy: EventLoopProxy<T>,
    ) -> Result<Self> {
        let config = app.window_config();
        let title = app.title();
        let monitor = event_loop.primary_monitor().or_else(|| event_loop.available_monitors().next());
        let geometry = WindowGeometry::load(app.model().services.store.data_directory(), config);
        let geometry = fit_to_monitor(geometry, monitor, is_wayland_event_loop(event_loop));
        let attributes = Window::default_attributes()
            .with_title(&title)
            .with_inner_size(LogicalSize::<f64>::from(geometry.size))
            .with_maximized(geometry.is_maximized)
            .with_fullscreen(config.fullscreen.then_some(Fullscreen::Borderless(None)))
            .with_window_icon(load_icon())
            // AccessKit requires its adapter to be created before the window is shown.
            .with_visible(false);
        let window = Arc::new(event_loop.create_window(with_app_id(attributes))?);
        let accessibility_adapter = (!is_session_bus_missing())
            .then(|| accesskit_winit::Adapter::with_event_loop_proxy(event_loop, &window, proxy));
        window.set_visible(true);

        let millihertz = window.current_monitor().and_then(|monitor| monitor.refresh_rate_millihertz());
        let frame_interval = millihertz
            .filter(|millihertz| *millihertz > 60_000)
            .map_or(DEFAULT_FRAME_INTERVAL, |millihertz| Duration::from_secs(1000) / millihertz);
        let applied = AppliedState {
            config,
            title,
            pointer_shape: PointerShape::Arrow,
            text_input_rect: None,
            accessibility_revision: None,
        };
        Ok(Self {
            frame_interval,
            presenter: None,
            uses_software_fallback: false,
            accessibility_adapter,
            window,
            initial_geometry: geometry,
            geometry,
            applied,
        })
    }

    pub fn is_dark(&self) -> bool {
        self.window.theme() == Some(Theme::Dark)
    }

    pub fn is_wayland(&self) -> bool {
        self.window.window_handle().is_ok_and(|handle| matches!(handle.as_raw(), RawWindowHandle::Wayland(_)))
    }

    /// Queries the window size, records it in the geometry, and returns the matching `Event::Resized`.
    pub fn read_size(&mut self) -> Event {
        let size = self.window.inner_size();
        let scale_factor = self.window.scale_factor();
        if self.window.fullscreen().is_none() && size.width > 0 {
            self.geometry.is_maximized = self.window.is_maximized();
            if !self.geometry.is_maximized {
                // The size is rounded, so that the rounding error of a fractional scale is not saved as a resize.
                self.geometry.size = size.to_logical::<u32>(scale_factor).cast::<f64>().into();
            }
        }
        Event::Resized(size.into(), scale_factor as f32)
    }

    /// Returns the geometry if it has changed since the window opened.
    pub fn changed_geometry(&self) -> Option<WindowGeometry> {
        (self.geometry != self.initial_geometry).then_some(self.geometry)
    }

    pub fn forward_to_accessibility(&mut self, event: &WindowEvent) {
        if let Some(adapter) = &mut self.accessibility_adapter {
            adapter.process_event(&self.window, event);
        }
    }

    /// Makes the next `apply_output` send the accessibility tree even if it is unchanged.
    pub fn invalidate_accessibility_tree(&mut self) {
        self.applied.accessibility_revision = None;
    }

    pub fn request_redraw(&self) {
        self.window.request_redraw();
    }

    pub fn draw(&mut self, app: &mut App) -> Result<()> {
        let Err(error) = self.present_frame(app) else { return Ok(()) };
        if self.presenter_choice() == PresenterChoice::Software {
            return Err(error);
        }
        app.notify(format!("Using software rendering because the GPU failed: {error}"));
        self.presenter = None;
        self.uses_software_fallback = true;
        self.present_frame(app)
    }

    /// Applies the fields of `output` that have changed since the last call.
    pub fn apply_output(&mut self, output: &PlatformOutput, app: &mut App) {
        self.apply_config(output.window);
        if output.title != self.applied.title {
            self.applied.title = output.title.clone();
            self.window.set_title(&output.title);
        }
        if output.pointer_shape != self.applied.pointer_shape {
            self.applied.pointer_shape = output.pointer_shape;
            self.window.set_cursor(match output.pointer_shape {
                PointerShape::Arrow => CursorIcon::Default,
                PointerShape::Hand => CursorIcon::Pointer,
                PointerShape::Text => CursorIcon::Text,
            });
        }
        if output.text_input_rect != self.applied.text_input_rect {
            self.applied.text_input_rect = output.text_input_rect;
            self.window.set_ime_allowed(output.text_input_rect.is_some());
            if let Some(rect) = output.text_input_rect {
                self.window.set_ime_cursor_area(
                    PhysicalPosition::new(rect.x, rect.y),
                    PhysicalSize::new(rect.width, rect.height),
                );
            }
        }
        if self.applied.accessibility_revision.replace(output.revision) != Some(output.revision)
            && let Some(adapter) = &mut self.accessibility_adapter
        {
            adapter.update_if_active(|| app.build_accessibility_tree());
        }
    }

    fn apply_config(&mut self, new: WindowConfig) {
        let old = std::mem::replace(&mut self.applied.config, new);
        if (old.width, old.height) != (new.width, new.height) {
            self.geometry =
                fit_to_monitor(WindowGeometry::from_config(new), self.window.current_monitor(), self.is_wayland());
            // Wayland resizes at once and sends no event, so a redraw is needed to read the new size.
            _ = self.window.request_inner_size(LogicalSize::<f64>::from(self.geometry.size));
            self.window.request_redraw();
        }
        if old.fullscreen != new.fullscreen {
            self.window.set_fullscreen(new.fullscreen.then_some(Fullscreen::Borderless(None)));
        }
        if old.presenter != new.presenter {
            self.presenter = None;
            self.uses_software_fallback = false;
        }
    }

    fn presenter_choice(&self) -> PresenterChoice {
        if self.uses_software_fallback { PresenterChoice::Software } else { self.applied.config.presenter }
    }

    fn present_frame(&mut self, app: &mut App) -> Result<()> {
        let choice = self.presenter_choice();
        let presenter = match &mut self.presenter {
            Some(presenter) => presenter,
            none => {
                app.invalidate_frame();
                none.insert(presenter::create_presenter(&self.window, choice)?)
            }
        };
        let (canvas, damage) = app.draw_within_budget();
        if !damage.is_empty() && presenter.present(canvas, &damage)? == PresentOutcome::Dropped {
            // The next frame's damage would omit the changes of this one.
            app.invalidate_frame();
            self.window.request_redraw();
        }
        Ok(())
    }
}

fn fit_to_monitor(geometry: WindowGeometry, monitor: Option<MonitorHandle>, is_wayland: bool) -> WindowGeometry {
    let fitted = geometry.fit_to_screen(get_logical_size(monitor.clone()));
    // winit can underestimate a Wayland output. The exact size costs a round trip, so it is read only if it matters.
    if is_wayland && fitted != geometry {
        #[cfg(all(unix, not(target_os = "macos")))]
        if let Some(size) = monitor.as_ref().and_then(super::wayland_output::read_logical_size) {
            return geometry.fit_to_screen(Some(size));
        }
    }
    fitted
}

/// Linux screen readers require the D-Bus session bus. Without it, AccessKit would use 3 MB to fail to connect.
fn is_session_bus_missing() -> bool {
    cfg!(target_os = "linux")
        && env::var_os("DBUS_SESSION_BUS_ADDRESS").is_none()
        && env::var_os("XDG_RUNTIME_DIR").is_some_and(|directory| !Path::new(&directory).join("bus").exists())
}

fn is_wayland_event_loop(event_loop: &ActiveEventLoop) -> bool {
    event_loop.display_handle().is_ok_and(|handle| matches!(handle.as_raw(), RawDisplayHandle::Wayland(_)))
}

fn get_logical_size(monitor: Option<MonitorHandle>) -> Option<[f64; 2]> {
    let monitor = monitor.filter(|monitor| monitor.size().height > 0)?;
    Some(monitor.size().to_logical::<f64>(monitor.scale_factor()).into())
}

fn load_icon() -> Option<Icon> {
    let pixmap = tiny_skia::Pixmap::decode_png(include_bytes!("../../assets/icon.png")).ok()?;
    let width = pixmap.width();
    let height = pixmap.height();
    Icon::from_rgba(pixmap.take_demultiplied(), width, height).ok()
}

/// Associates the window with `lua2048.desktop`. winit uses this attribute for both X11 and Wayland.
#[cfg(all(unix, not(target_os = "macos")))]
fn with_app_id(attributes: WindowAttributes) -> WindowAttributes {
    winit::platform::wayland::WindowAttributesExtWayland::with_name(attributes, APP_ID, APP_ID)
}

#[cfg(not(all(unix, not(target_os = "macos"))))]
fn with_app_id(attributes: WindowAttributes) -> WindowAttributes {
    attributes
}
