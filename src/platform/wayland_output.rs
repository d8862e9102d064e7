//! Reads the logical size of a Wayland output. winit reports only its scale rounded up, which is 2 at 110%.

use wayland_client::globals::{GlobalListContents, registry_queue_init};
use wayland_client::protocol::wl_output::WlOutput;
use wayland_client::protocol::wl_registry::{self, WlRegistry};
use wayland_client::{Connection, Dispatch, QueueHandle, delegate_noop};
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_manager_v1::ZxdgOutputManagerV1;
use wayland_protocols::xdg::xdg_output::zv1::client::zxdg_output_v1::{self, ZxdgOutputV1};
use winit::monitor::MonitorHandle;
use winit::platform::wayland::MonitorHandleExtWayland;

struct OutputState {
    logical_size: Option<[f64; 2]>,
}

/// Returns `None` if the compositor does not implement `xdg-output`.
pub fn read_logical_size(monitor: &MonitorHandle) -> Option<[f64; 2]> {
    let connection = Connection::connect_to_env().ok()?;
    let (globals, mut queue) = registry_queue_init(&connection).ok()?;
    let handle = queue.handle();
    let manager: ZxdgOutputManagerV1 = globals.bind(&handle, 1..=1, ()).ok()?;
    // The native id is the name of the output's global, which is the same on every connection.
    let output: WlOutput = globals.registry().bind(monitor.native_id(), 1, &handle, ());
    manager.get_xdg_output(&output, &handle, ());
    let mut state = OutputState { logical_size: None };
    queue.roundtrip(&mut state).ok()?;
    state.logical_size
}

impl Dispatch<ZxdgOutputV1, ()> for OutputState {
    fn event(
        state: &mut Self,
        _: &ZxdgOutputV1,
        event: zxdg_output_v1::Event,
        _: &(),
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
        if let zxdg_output_v1::Event::LogicalSize { width, height } = event {
            state.logical_size = Some([width.into(), height.into()]);
        }
    }
}

impl Dispatch<WlRegistry, GlobalListContents> for OutputState {
    fn event(
        _: &mut Self,
        _: &WlRegistry,
        _: wl_registry::Event,
        _: &GlobalListContents,
        _: &Connection,
        _: &QueueHandle<Self>,
    ) {
    }
}

delegate_noop!(OutputState: ignore WlOutput);
delegate_noop!(OutputState: ZxdgOutputManagerV1);
