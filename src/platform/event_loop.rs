//! Connects winit's event loop to the app, and paces frames.

use std::sync::Arc;
use std::time::{Duration, Instant};

use accesskit::{Action, ActionData, ActionRequest};
use anyhow::{Result, anyhow};
use winit::application::ApplicationHandler;
use winit::error::EventLoopError;
use winit::event::WindowEvent;
use winit::event_loop::{ActiveEventLoop, ControlFlow, EventLoop, EventLoopProxy};
use winit::window::WindowId;

use super::audio::AudioPlayer;
use super::clipboard::Clipboard;
use super::exit;
use super::input::EventTranslator;
use super::window::{APP_ID, GameWindow};
use crate::app::{AccessibilityAction, App, Event};
use crate::model::{PlatformRequest, WakeCallback};
use crate::ui::NodeId;

/// The first frame waits at most this long for the saved game.
const INITIAL_LOAD_TIMEOUT: Duration = Duration::from_millis(150);

/// Opens the window, and returns when it is closed.
pub fn run(create_app: impl FnOnce(WakeCallback) -> App) -> Result<()> {
    let event_loop = create_event_loop().map_err(convert_event_loop_error)?;
    let proxy = event_loop.create_proxy();
    let wake_proxy = proxy.clone();
    let signal_proxy = proxy.clone();
    exit::set_signal_handler(move || _ = signal_proxy.send_event(UserEvent::Quit));
    let app = create_app(Arc::new(move || _ = wake_proxy.send_event(UserEvent::Wake)));
    exit::close_at_exit(&app.model().services.store);
    let mut handler = EventHandler {
        app,
        proxy,
        start_time: Instant::now(),
        translator: EventTranslator::default(),
        window: None,
        clipboard: None,
        audio_player: None,
        #[cfg(target_os = "linux")]
        dark_mode: None,
        redraw_urgency: RedrawUrgency::Immediate,
        next_frame_time: Instant::now(),
        has_new_events: true,
        fatal_error: None,
    };
    let result = event_loop.run_app(&mut handler);
    handler.shut_down();
    match handler.fatal_error {
        Some(error) => Err(error),
        None => Ok(result?),
    }
}

fn create_event_loop() -> Result<EventLoop<UserEvent>, EventLoopError> {
    let build = || EventLoop::with_user_event().build();
    cfg_select! {
        target_os = "linux" => super::x11_compose::without_xlib_compose_table(build),
        _ => build(),
    }
}

struct EventHandler {
    app: App,
    proxy: EventLoopProxy<UserEvent>,
    start_time: Instant,
    translator: EventTranslator,
    window: Option<GameWindow>,
    /// The clipboard and audio threads start on first use.
    clipboard: Option<Clipboard>,
    audio_player: Option<AudioPlayer>,
    #[cfg(target_os = "linux")]
    dark_mode: Option<super::dark_mode::DarkModeSubscription>,
    redraw_urgency: RedrawUrgency,
    next_frame_time: Instant,
    /// Whether an event has arrived since `about_to_wait` last updated the app.
    has_new_events: bool,
    fatal_error: Option<anyhow::Error>,
}

/// An event sent from another thread.
enum UserEvent {
    Wake,
    Quit,
    App(Event),
    Notification(String),
    Accessibility(accesskit_winit::WindowEvent),
}

/// When the next frame must be drawn.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum RedrawUrgency {
    Idle,
    NextFrame,
    Immediate,
}

impl ApplicationHandler<UserEvent> for EventHandler {
    fn resumed(&mut self, event_loop: &ActiveEventLoop) {
        self.has_new_events = true;
        if self.window.is_some() {
            return;
        }
        match GameWindow::open(event_loop, &self.app, self.proxy.clone()) {
            Ok(mut window) => {
                self.dispatch_event(window.read_size());
                self.dispatch_event(Event::DarkModeChanged(window.is_dark()));
                self.window = Some(window);
                self.subscribe_to_dark_mode();
                self.app.wait_for_game(INITIAL_LOAD_TIMEOUT);
            }
            Err(error) => self.fatal_error = Some(error),
        }
    }

    fn window_event(&mut self, event_loop: &ActiveEventLoop, _: WindowId, event: WindowEvent) {
        self.has_new_events = true;
        let Some(window) = &mut self.window else { return };
        window.forward_to_accessibility(&event);
        match event {
            WindowEvent::CloseRequested | WindowEvent::Destroyed => event_loop.exit(),
            WindowEvent::Resized(_) | WindowEvent::ScaleFactorChanged { .. } => {
                let resized = window.read_size();
                self.dispatch_event(resized);
            }
            WindowEvent::RedrawRequested => {
                // Except under Wayland, this event means that the window contents were lost.
                if !window.is_wayland() {
                    self.app.invalidate_frame();
                }
                let resized = window.read_size();
                self.app.handle_event(resized, self.start_time.elapsed());
                // The frame is drawn here, because some systems do not call `about_to_wait` during a resize.
                self.draw_frame(Instant::now());
            }
            event => {
                if event == WindowEvent::Focused(true) {
                    self.request_keyboard_layout();
                }
                for event in self.translator.translate(event) {
                    self.dispatch_event(event);
                }
            }
        }
    }

    fn user_event(&mut self, event_loop: &ActiveEventLoop, user_event: UserEvent) {
        self.has_new_events = true;
        self.redraw_urgency = self.redraw_urgency.max(RedrawUrgency::NextFrame);
        match (user_event, &mut self.window) {
            (UserEvent::Quit, _) => event_loop.exit(),
            (UserEvent::App(event), _) => self.dispatch_event(event),
            (UserEvent::Notification(text), _) => self.app.notify(text),
            (UserEvent::Accessibility(accesskit_winit::WindowEvent::ActionRequested(request)), _) => {
                if let Some(event) = convert_accessibility_request(request) {
                    self.dispatch_event(event);
                }
            }
            (UserEvent::Accessibility(_), Some(window)) => window.invalidate_accessibility_tree(),
            (UserEvent::Wake | UserEvent::Accessibility(_), _) => {}
        }
    }

    /// Runs once the event queue is empty, so one frame covers all pending input without added latency.
    fn about_to_wait(&mut self, event_loop: &ActiveEventLoop) {
        let now = Instant::now();
        // Under X11, the server's reply to each presented frame also wakes the loop.
        let is_due = matches!(event_loop.control_flow(), ControlFlow::WaitUntil(deadline) if deadline <= now);
        if !std::mem::take(&mut self.has_new_events) && !is_due {
            return;
        }
        if self.app.next_update_time().is_some_and(|deadline| self.start_time + deadline <= now) {
            self.redraw_urgency = self.redraw_urgency.max(RedrawUrgency::NextFrame);
        }
        self.app.update(now - self.start_time);
        if self.redraw_urgency == RedrawUrgency::Immediate
            || (self.redraw_urgency == RedrawUrgency::NextFrame && now >= self.next_frame_time)
        {
            match &self.window {
                // The compositor's frame callback paces redraws.
                Some(window) if window.is_wayland() => {
                    window.request_redraw();
                    self.redraw_urgency = RedrawUrgency::Idle;
                }
                _ => self.draw_frame(now),
            }
        }

        let output = self.app.take_output();
        self.translator.has_text_input = output.text_input_rect.is_some();
        if let Some(window) = &mut self.window {
            window.apply_output(&output, &mut self.app);
        }
        if self.fatal_error.is_some() {
            event_loop.exit();
        }
        self.audio_player.take_if(|_| output.volume.is_none());
        self.subscribe_to_dark_mode();
        for request in output.requests {
            self.handle_request(request, output.volume, event_loop);
        }
        let frame_deadline = (self.redraw_urgency != RedrawUrgency::Idle).then_some(self.next_frame_time);
        let wake_at = frame_deadline.into_iter().chain(output.wake_at.map(|deadline| self.start_time + deadline)).min();
        event_loop.set_control_flow(wake_at.map_or(ControlFlow::Wait, ControlFlow::WaitUntil));
    }

    /// After Cmd+Q on macOS, the process exits without returning from `run_app`.
    fn exiting(&mut self, _: &ActiveEventLoop) {
        self.shut_down();
    }
}

impl EventHandler {
    fn dispatch_event(&mut self, event: Event) {
        let is_frequent = matches!(event, Event::PointerMoved(_) | Event::ScrollLines(_) | Event::ScrollPixels(_));
        self.redraw_urgency =
            self.redraw_urgency.max(if is_frequent { RedrawUrgency::NextFrame } else { RedrawUrgency::Immediate });
        self.app.handle_event(event, self.start_time.elapsed());
    }

    fn draw_frame(&mut self, now: Instant) {
        let Some(window) = &mut self.window else { return };
        if let Err(error) = window.draw(&mut self.app) {
            self.fatal_error = Some(error);
        }
        // A punctual frame is scheduled from the previous deadline, so that small delays do not accumulate.
        let is_on_time = self.redraw_urgency != RedrawUrgency::Immediate
            && (self.next_frame_time..self.next_frame_time + window.frame_interval / 2).contains(&now);
        self.next_frame_time = if is_on_time { self.next_frame_time } else { now } + window.frame_interval;
        self.redraw_urgency = if self.app.is_animating() { RedrawUrgency::NextFrame } else { RedrawUrgency::Idle };
    }

    fn handle_request(&mut self, request: PlatformRequest, volume: Option<f32>, event_loop: &ActiveEventLoop) {
        match request {
            PlatformRequest::CopyText(text) => self.get_or_start_clipboard().copy(text),
            PlatformRequest::PasteText => self.get_or_start_clipboard().paste(),
            PlatformRequest::PlaySound(sound) => {
                if let Some(volume) = volume {
                    self.get_or_start_audio_player().play(sound, volume);
                }
            }
            PlatformRequest::ReadKeyboardLayout => self.request_keyboard_layout(),
            PlatformRequest::Quit => event_loop.exit(),
        }
    }

    fn get_or_start_clipboard(&mut self) -> &Clipboard {
        let proxy = self.proxy.clone();
        self.clipboard.get_or_insert_with(|| Clipboard::new(move |event| _ = proxy.send_event(UserEvent::App(event))))
    }

    fn get_or_start_audio_player(&mut self) -> &AudioPlayer {
        let proxy = self.proxy.clone();
        self.audio_player.get_or_insert_with(|| {
            AudioPlayer::new(move |error| _ = proxy.send_event(UserEvent::Notification(error.to_string())))
        })
    }

    /// Connects to the Linux desktop portal once the config depends on dark mode. Other systems send window events.
    fn subscribe_to_dark_mode(&mut self) {
        #[cfg(target_os = "linux")]
        if self.dark_mode.is_none() && self.app.model().settings.loaded.follows_system_theme() {
            use super::dark_mode::DarkModeSubscription;
            self.dispatch_event(Event::DarkModeChanged(DarkModeSubscription::is_dark_mode_enabled()));
            let proxy = self.proxy.clone();
            let on_change = move |is_dark| _ = proxy.send_event(UserEvent::App(Event::DarkModeChanged(is_dark)));
            self.dark_mode = Some(DarkModeSubscription::subscribe(on_change));
        }
    }

    /// Reads the layout under X11. On other systems, the app infers it from key presses.
    fn request_keyboard_layout(&self) {
        #[cfg(all(unix, not(target_os = "macos")))]
        if self.window.as_ref().is_some_and(|window| !window.is_wayland()) {
            let proxy = self.proxy.clone();
            std::thread::spawn(move || {
                if let Some(layout) = super::x11_keyboard::read_keyboard_layout() {
                    _ = proxy.send_event(UserEvent::App(Event::KeyboardLayout(layout)));
                }
            });
        }
    }

    /// Destroys the window first, while the display connection is still open.
    fn shut_down(&mut self) {
        let geometry = self.window.take().and_then(|window| window.changed_geometry());
        if let Err(error) = self.app.close() {
            self.fatal_error = Some(error.into());
        }
        if let Some((geometry, data_directory)) = geometry.zip(self.app.model().services.store.data_directory()) {
            geometry.save(data_directory);
        }
        if let Some(clipboard) = self.clipboard.take() {
            clipboard.close();
        }
    }
}

impl From<accesskit_winit::Event> for UserEvent {
    fn from(event: accesskit_winit::Event) -> Self {
        Self::Accessibility(event.window_event)
    }
}

fn convert_accessibility_request(request: ActionRequest) -> Option<Event> {
    let action = match (request.action, request.data) {
        (Action::Click, _) => AccessibilityAction::Press,
        (Action::Focus | Action::ScrollIntoView, _) => AccessibilityAction::Focus,
        (Action::SetValue, Some(ActionData::Value(text))) => AccessibilityAction::SetText(text.into()),
        _ => return None,
    };
    Some(Event::Accessibility(NodeId(request.target_node.0), action))
}

fn convert_event_loop_error(error: EventLoopError) -> anyhow::Error {
    // winit prefixes the reason with its own source location.
    let text = error.to_string();
    let after_location = text.rsplit_once(".rs:").and_then(|(_, rest)| rest.split_once(": "));
    let reason = after_location.map_or("no display server is available", |(_, reason)| reason);
    anyhow!(
        "cannot open a window: {reason}\n\
         Without a display, use `{APP_ID} pipe` to play in text mode or `{APP_ID} screenshot` to render a PNG."
    )
}
