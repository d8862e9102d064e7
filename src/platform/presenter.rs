//! Copies a canvas to the window, through the GPU or in software.

use std::num::NonZeroU32;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::{Arc, OnceLock};

use anyhow::{Result, anyhow, bail, ensure};
use pixels::{Pixels, PixelsBuilder, SurfaceTexture, wgpu};
use winit::window::Window;

use crate::render::{Canvas, Rect};
use crate::settings::PresenterChoice;

pub trait Presenter {
    /// `damage` lists the regions that differ from the previously presented canvas. The canvas is never empty.
    ///
    /// Calls `pre_present_notify` only once it holds a buffer. Under Wayland that call blocks redraws until the
    /// compositor has shown a frame, so a frame that is dropped after it would stop all drawing.
    fn present(&mut self, canvas: &Canvas, damage: &[Rect]) -> Result<PresentOutcome>;
}

#[derive(PartialEq)]
pub enum PresentOutcome {
    Presented,
    /// No buffer was available, because the window is hidden or was resized during the frame.
    Dropped,
}

/// With `PresenterChoice::Auto`, falls back to software and fails only if that fails.
pub fn create_presenter(window: &Arc<Window>, choice: PresenterChoice) -> Result<Box<dyn Presenter>> {
    let gpu = match choice {
        PresenterChoice::Gpu => Some(GpuPresenter::new(window)?),
        PresenterChoice::Auto if may_have_gpu() => GpuPresenter::new(window).ok().filter(GpuPresenter::is_hardware),
        PresenterChoice::Auto | PresenterChoice::Software => None,
    };
    Ok(match gpu {
        Some(gpu) => Box::new(gpu),
        None => Box::new(SoftwarePresenter::new(window)?),
    })
}

/// Checks for a GPU device node. Querying wgpu instead costs 70 ms and 50 MB if only a software driver is installed.
fn may_have_gpu() -> bool {
    let has_render_node = || {
        std::fs::read_dir("/dev/dri")
            .into_iter()
            .flatten()
            .flatten()
            .any(|node| node.file_name().to_string_lossy().starts_with("renderD"))
    };
    !cfg!(target_os = "linux") || has_render_node() || std::path::Path::new("/dev/nvidiactl").exists()
}

struct GpuPresenter {
    pixels: Pixels<'static>,
    window: Arc<Window>,
    /// The first asynchronous wgpu error. wgpu's default handler would panic.
    first_error: Arc<OnceLock<String>>,
}

impl GpuPresenter {
    fn new(window: &Arc<Window>) -> Result<Self> {
        // The first frame sets the size. wgpu panics on errors here, because no handler can be installed yet.
        let build = || PixelsBuilder::new(1, 1, SurfaceTexture::new(1, 1, window.clone())).build();
        let mut pixels = catch_unwind(AssertUnwindSafe(build))
            .map_err(|_| anyhow!("the GPU driver panicked during initialization"))??;
        let first_error = Arc::new(OnceLock::new());
        let error_slot = first_error.clone();
        let device_lost_slot = first_error.clone();
        pixels.device().on_uncaptured_error(Arc::new(move |error: wgpu::Error| _ = error_slot.set(error.to_string())));
        pixels.device().set_device_lost_callback(move |_, reason| _ = device_lost_slot.set(reason));
        // The event loop paces frames, and vsync would delay input. The builder's vsync option has no effect.
        pixels.enable_vsync(false);
        Ok(Self { pixels, window: window.clone(), first_error })
    }

    fn check_error(&self) -> Result<()> {
        match self.first_error.get() {
            Some(message) => bail!("{}", message.split_whitespace().collect::<Vec<_>>().join(" ")),
            None => Ok(()),
        }
    }

    /// A CPU-emulated GPU is far slower than the software presenter.
    fn is_hardware(&self) -> bool {
        self.pixels.adapter().get_info().device_type != wgpu::DeviceType::Cpu
    }
}

impl Presenter for GpuPresenter {
    fn present(&mut self, canvas: &Canvas, damage: &[Rect]) -> Result<PresentOutcome> {
        let width = canvas.bounds.width as u32;
        let height = canvas.bounds.height as u32;
        let is_resized = (self.pixels.texture().width(), self.pixels.texture().height()) != (width, height);
        if is_resized {
            self.pixels.resize_buffer(width, height)?;
            self.pixels.resize_surface(width, height)?;
        }
        self.check_error()?;
        let frame: &mut [[u8; 4]] = bytemuck::cast_slice_mut(self.pixels.frame_mut());
        // pixels computes the buffer length as an `f32`, which is inexact above 16 million pixels.
        ensure!(
            frame.len() >= canvas.pixels().len(),
            "the window size {width}x{height} is too large for the GPU frame buffer"
        );
        let stale_rects = if is_resized { std::slice::from_ref(&canvas.bounds) } else { damage };
        for row in stale_rects.iter().flat_map(|&rect| canvas.row_ranges(rect)) {
            frame[row.clone()].copy_from_slice(&canvas.pixels()[row]);
        }
        let render = || {
            self.pixels.render_with(|encoder, target, context| {
                context.scaling_renderer.render(encoder, target);
                self.window.pre_present_notify();
                Ok(())
            })
        };
        // Some of wgpu's errors, such as a lost surface, panic even if a handler is installed.
        let outcome = match catch_unwind(AssertUnwindSafe(render))
            .map_err(|_| anyhow!("the GPU driver panicked during rendering"))?
        {
            Ok(()) => PresentOutcome::Presented,
            Err(pixels::Error::Surface(wgpu::SurfaceError::Outdated | wgpu::SurfaceError::Timeout)) => {
                PresentOutcome::Dropped
            }
            Err(error) => return Err(error.into()),
        };
        self.check_error()?;
        Ok(outcome)
    }
}

struct SoftwarePresenter {
    surface: softbuffer::Surface<Arc<Window>, Arc<Window>>,
    bounds: Rect,
    /// The damage of the previous frame, which a buffer of age 2 does not contain yet.
    previous_damage: Vec<Rect>,
}

impl SoftwarePresenter {
    fn new(window: &Arc<Window>) -> Result<Self> {
        let context = softbuffer::Context::new(window.clone()).map_err(convert_softbuffer_error)?;
        Ok(Self {
            surface: softbuffer::Surface::new(&context, window.clone()).map_err(convert_softbuffer_error)?,
            bounds: Rect::default(),
            previous_damage: Vec::new(),
        })
    }
}

impl Presenter for SoftwarePresenter {
    fn present(&mut self, canvas: &Canvas, damage: &[Rect]) -> Result<PresentOutcome> {
        let to_non_zero = |length: i32| NonZeroU32::new(length as u32).unwrap_or(NonZeroU32::MIN);
        let full_damage = [canvas.bounds];
        let is_resized = std::mem::replace(&mut self.bounds, canvas.bounds) != canvas.bounds;
        if is_resized {
            self.surface
                .resize(to_non_zero(canvas.bounds.width), to_non_zero(canvas.bounds.height))
                .map_err(convert_softbuffer_error)?;
        }
        let damage = if is_resized { &full_damage } else { damage };
        let window = self.surface.window().clone();
        let mut buffer = self.surface.buffer_mut().map_err(convert_softbuffer_error)?;
        let stale_rects = match buffer.age() {
            1 => damage.to_vec(),
            2 => [damage, &self.previous_damage].concat(),
            _ => full_damage.to_vec(),
        };
        for row in stale_rects.into_iter().flat_map(|rect| canvas.row_ranges(rect)) {
            let pairs = buffer[row.clone()].iter_mut().zip(&canvas.pixels()[row]);
            pairs.for_each(|(target, rgba)| *target = convert_to_xrgb(*rgba));
        }
        self.previous_damage = damage.to_vec();
        let convert_rect = |rect: &Rect| softbuffer::Rect {
            x: rect.x as u32,
            y: rect.y as u32,
            width: to_non_zero(rect.width),
            height: to_non_zero(rect.height),
        };
        window.pre_present_notify();
        buffer
            .present_with_damage(&damage.iter().map(convert_rect).collect::<Vec<_>>())
            .map_err(convert_softbuffer_error)?;
        Ok(PresentOutcome::Presented)
    }
}

/// Uses masks instead of a byte swap, which SSE2 cannot vectorize efficiently.
fn convert_to_xrgb(rgba: [u8; 4]) -> u32 {
    let abgr = u32::from_le_bytes(rgba);
    (abgr & 0xff00) | (abgr & 0x00ff_00ff).rotate_left(16)
}

fn convert_softbuffer_error(error: softbuffer::SoftBufferError) -> anyhow::Error {
    anyhow!("cannot draw in the window: {error}")
}
