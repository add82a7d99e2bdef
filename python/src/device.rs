//! A renderer, and single pictures.

use crate::content::Content;
use crate::error::{device_failed, drawing_failed, invalid};
use crate::pixels::{Arrays, Pixels};
use crate::process::{self, Guarded};
use crate::view::{Lens, Style};
use fire_backend_vulkan::{
    DeviceChoice, Renderer, Validation, ValidationLog, Vulkan, VulkanConfig,
};
use fire_core::backend::DeviceKind;
use fire_core::*;
use image::codecs::png::PngEncoder;
use image::{ExtendedColorType, ImageEncoder};
use numpy::{PyReadonlyArray3, PyUntypedArrayMethods};
use pyo3::prelude::*;
use std::sync::Arc;

/// Each device's name, driver and UUID, whether it is a CPU and whether a card, and why it is unusable.
type Listed = (String, String, Vec<u8>, bool, bool, Option<String>);

#[pyfunction]
pub(crate) fn vulkan_devices(py: Python<'_>) -> PyResult<Vec<Listed>> {
    process::check()?;
    let devices = py.detach(|| Vulkan::devices(&VulkanConfig::default())).map_err(device_failed)?;
    let listed = devices.into_iter().map(|it| {
        let [is_cpu, is_card] =
            [DeviceKind::Software, DeviceKind::Discrete].map(|kind| kind == it.kind);
        (it.name, it.driver, it.uuid.into(), is_cpu, is_card, it.problem)
    });
    Ok(listed.collect())
}

#[pyfunction]
pub(crate) fn encode_png(rgba: PyReadonlyArray3<'_, u8>) -> PyResult<Vec<u8>> {
    let (mut file, shape) = (Vec::new(), rgba.shape());
    let (width, height) = (shape[1] as u32, shape[0] as u32);
    let encoder = PngEncoder::new(&mut file);
    encoder
        .write_image(rgba.as_slice()?, width, height, ExtendedColorType::Rgba8)
        .map_err(invalid)?;
    Ok(file)
}

pub(crate) struct Stage {
    pub(crate) renderer: Renderer,
    target: TargetId<Vulkan>,
    log: ValidationLog,
}

impl Stage {
    /// Draws one picture, and appends it.
    pub(crate) fn draw(
        &mut self,
        draws: &DrawList<'_>,
        view: &View,
        extent: Extent,
        pixels: &mut Pixels<'_>,
    ) -> PyResult<()> {
        let Self { renderer, target, .. } = self;
        let picture = (renderer.resize(*target, extent))
            .and_then(|()| renderer.draw_frame(*target, draws, view))
            .and_then(|_| renderer.read_pixels(*target))
            .map_err(drawing_failed)?;
        pixels.append(picture.rgba8(), picture.depth(), picture.normals(), picture.ids());
        self.check_validation()
    }

    pub(crate) fn check_validation(&self) -> PyResult<()> {
        match self.log.error_count() {
            0 => Ok(()),
            _ => Err(device_failed(self.log.messages().join("\n\n"))),
        }
    }
}

/// A renderer on one device.
#[pyclass(frozen, module = "fire_render._native")]
pub(crate) struct Device(pub(crate) Arc<Guarded<Stage>>);

#[pymethods]
impl Device {
    #[new]
    fn new(py: Python<'_>, index: usize, validation: bool, timings: bool) -> PyResult<Self> {
        process::check()?;
        py.detach(|| {
            let (mut device, mut config) = (VulkanConfig::default(), RendererConfig::default());
            device.device = Some(DeviceChoice::Index(index));
            device.validation = if validation { Validation::Sync } else { Validation::Off };
            // As in `fire render`: outputs are exact, and a first picture is quick. Batches still compute.
            (config.levels_of_detail, config.compute_path) = (When::Never, When::Never);
            config.gpu_timings = timings;
            let backend = Vulkan::with_config(&device).map_err(device_failed)?;
            let mut renderer = Renderer::with_config(backend, config).map_err(drawing_failed)?;
            let target =
                renderer.create_offscreen_target(Extent::default()).map_err(drawing_failed)?;
            Ok(Self(Arc::new(Guarded::new(Stage { renderer, target, log: device.validation_log }))))
        })
    }

    /// The bytes of device memory that it has taken from the driver.
    fn memory(&self) -> PyResult<u64> {
        Ok(self.0.lock()?.renderer.memory_usage().reserved)
    }

    /// `light_exposure` counts where the style leaves that to fire.
    fn render(
        &self,
        content: &Bound<'_, Content>,
        lens: Lens,
        style: &Style,
        size: [u32; 2],
        light_exposure: Option<f32>,
        mut arrays: Arrays<'_>,
    ) -> PyResult<()> {
        let (py, content, mut pixels) = (content.py(), content.get(), Pixels::of(&mut arrays)?);
        py.detach(|| {
            let (mut state, extent) = (content.0.lock()?, Extent::new(size[0], size[1]));
            let draws = state.freeze();
            let mut view = style.view(&draws, extent, pixels.outputs());
            view.camera = lens.0;
            view.light_exposure = view.light_exposure.or(light_exposure);
            self.0.lock()?.draw(&draws, &view, extent, &mut pixels)
        })
    }
}
