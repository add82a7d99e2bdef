//! Cameras and looks.

use crate::error::{LoadError, invalid};
use crate::process;
use fire_core::glam::{Quat, Vec3};
use fire_core::*;
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use std::path::PathBuf;

/// A camera.
#[pyclass(frozen, from_py_object, module = "fire_render._native")]
#[derive(Clone, Copy)]
pub(crate) struct Lens(pub(crate) Camera);

impl Lens {
    fn at_origin(projection: Projection) -> PyResult<Self> {
        Camera::new(Vec3::ZERO, Quat::IDENTITY, projection).map(Self).map_err(invalid)
    }
}

#[pymethods]
impl Lens {
    #[staticmethod]
    fn perspective(fov_y: f32, near: f32, far: Option<f32>) -> PyResult<Self> {
        Self::at_origin(Projection::Perspective { fov_y, near, far })
    }

    #[staticmethod]
    fn orthographic(height: f32, near: f32, far: f32) -> PyResult<Self> {
        Self::at_origin(Projection::Orthographic { half_height: height / 2.0, near, far })
    }

    #[staticmethod]
    fn pinhole(
        focal_length: [f32; 2],
        principal_point: [f32; 2],
        size: [u32; 2],
        near: f32,
        far: Option<f32>,
    ) -> PyResult<Self> {
        let (focal_length, principal_point) = (focal_length.into(), principal_point.into());
        let image = Extent::new(size[0], size[1]);
        Self::at_origin(Projection::Pinhole { focal_length, principal_point, image, near, far })
    }

    fn placed(&self, position: [f32; 3], rotation: [f32; 4]) -> PyResult<Self> {
        let camera = Camera::new(position.into(), Quat::from_array(rotation), self.0.projection());
        camera.map(Self).map_err(invalid)
    }

    fn looking(&self, eye: [f32; 3], target: [f32; 3], up: [f32; 3]) -> PyResult<Self> {
        let camera = Camera::look_at(eye.into(), target.into(), up.into(), self.0.projection());
        camera.map(Self).map_err(invalid)
    }

    /// For `pickle`: the call that makes it at the origin, and then its place.
    fn __reduce__<'py>(this: &Bound<'py, Self>) -> PyResult<Bound<'py, PyTuple>> {
        let (py, camera) = (this.py(), this.get().0);
        let (kind, arguments) = match camera.projection() {
            Projection::Perspective { fov_y, near, far } => {
                ("perspective", (fov_y, near, far).into_pyobject(py)?)
            }
            Projection::Orthographic { half_height, near, far } => {
                ("orthographic", (2.0 * half_height, near, far).into_pyobject(py)?)
            }
            Projection::Pinhole { focal_length, principal_point, image, near, far } => {
                let [focal, principal] = [focal_length, principal_point].map(|it| it.to_array());
                let size = [image.width, image.height];
                ("pinhole", (focal, principal, size, near, far).into_pyobject(py)?)
            }
            other => return Err(invalid(format!("{other:?} cannot be pickled"))),
        };
        let restore = py.import("fire_render._camera")?.getattr("_restore")?;
        let place = (camera.position().to_array(), camera.rotation().to_array());
        (restore, (kind, arguments, place)).into_pyobject(py)
    }

    fn pose(&self) -> [[f32; 4]; 4] {
        let pose = glam::Mat4::from_rotation_translation(self.0.rotation(), self.0.position());
        pose.transpose().to_cols_array_2d()
    }
}

/// Towards it, its colour and its intensity.
pub(crate) type SunNumbers = ([f32; 3], [f32; 3], f32);

pub(crate) fn sun((direction, color, intensity): SunNumbers) -> Sun {
    let mut sun = Sun::new(direction.into(), intensity);
    sun.color = color.into();
    sun
}

/// What `Look` hands over. Its text has been checked.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
struct Settings {
    environment: String,
    environment_file: Option<PathBuf>,
    environment_intensity: f32,
    environment_rotation: f32,
    up: [f32; 3],
    has_sun: bool,
    sun: Option<SunNumbers>,
    background: String,
    background_color: Option<[u8; 3]>,
    tonemap: String,
    exposure: Option<f32>,
    msaa: u32,
    shadows: bool,
    shadow_resolution: Option<u32>,
    shadow_cascades: u32,
    ground: bool,
    bloom: bool,
    ambient_occlusion: bool,
}

/// A look, with its environment loaded. It gives what `fire render`'s flags of the same names do.
#[pyclass(frozen, module = "fire_render._native")]
pub(crate) struct Style {
    view: View,
    has_ground: bool,
    fits_shadows: bool,
}

#[pymethods]
impl Style {
    #[new]
    fn new(py: Python<'_>, settings: Settings) -> PyResult<Self> {
        let mut view = ViewBatch::new([]).look;
        view.environment_up = settings.up.into();
        view.environment_rotation = settings.environment_rotation.to_radians();
        view.environment_intensity = settings.environment_intensity;
        let turn = Quat::from_rotation_arc(Vec3::Y, view.environment_up)
            * Quat::from_rotation_y(view.environment_rotation);
        view.sun.iter_mut().for_each(|sun| sun.direction = turn * sun.direction);
        match (settings.environment_file, &*settings.environment) {
            (Some(file), _) => {
                process::check()?;
                let loaded = py.detach(|| Environment::load(&file)).map_err(|error| {
                    LoadError::new_err(format!("cannot use {file:?} as the environment: {error}"))
                });
                (view.environment, view.sun) = (loaded?, None);
            }
            (None, "dramatic") => {
                view.environment = Environment::dramatic_studio();
                view.sun.iter_mut().for_each(|sun| sun.intensity = 2.0);
            }
            (None, "none") => (view.environment_intensity, view.sun) = (0.0, None),
            (None, _) => {}
        }
        view.sun = settings.sun.map(sun).or(view.sun).filter(|_| settings.has_sun);
        view.background = match (settings.background_color, &*settings.background) {
            (Some(color), _) => Background::srgb8(color),
            (None, "environment") => Background::Environment,
            (None, "transparent") => Background::Transparent,
            (None, _) => view.background,
        };
        view.tone_mapping = match &*settings.tonemap {
            "neutral" => ToneMapping::Neutral,
            "agx" => ToneMapping::Agx,
            "aces" => ToneMapping::Aces,
            "none" => ToneMapping::None,
            _ => ToneMapping::Auto,
        };
        if let Some(factor) = settings.exposure {
            (view.exposure, view.light_exposure) = (factor, Some(1.0));
        }
        view.samples = settings.msaa;
        view.shadows = view.shadows.filter(|_| settings.shadows).map(|mut shadows| {
            shadows.resolution = settings.shadow_resolution.unwrap_or(shadows.resolution);
            shadows.cascades = settings.shadow_cascades;
            shadows
        });
        view.bloom = settings.bloom.then(Default::default);
        view.ambient_occlusion = settings.ambient_occlusion.then(Default::default);
        let fits_shadows = settings.shadow_resolution.is_none();
        Ok(Self { view, has_ground: settings.ground, fits_shadows })
    }
}

impl Style {
    /// The view for pictures of `extent`, which keeps depth, normals and ids as `outputs` says.
    pub(crate) fn view(&self, draws: &DrawList<'_>, extent: Extent, outputs: [bool; 3]) -> View {
        let mut view = self.view.clone();
        [view.outputs.depth, view.outputs.normals, view.outputs.ids] = outputs;
        // It is +y or +z, so the box's least corner is its lowest.
        let up = view.environment_up;
        let floor = self.has_ground.then(|| draws.exact_bounds().min.dot(up));
        view.ground = floor.filter(|height| height.is_finite()).map(Ground::at);
        view.ground.iter_mut().for_each(|ground| ground.up = up);
        view.shadows =
            view.shadows.map(|it| if self.fits_shadows { it.fitted(extent) } else { it });
        view
    }
}
