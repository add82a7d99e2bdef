//! Many worlds and cameras, drawn in one frame.

use crate::content::{Content, Node, State};
use crate::cuda::{self, Column, CudaTensor, Link};
use crate::device::{Device, Stage};
use crate::error::{NotInBatchesError, drawing_failed, invalid};
use crate::pixels::{Arrays, Pixels};
use crate::process::Guarded;
use crate::view::{Lens, Style, SunNumbers, sun};
use fire_backend_vulkan::Vulkan;
use fire_core::*;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;
use std::sync::Arc;

struct Inner {
    stage: Arc<Guarded<Stage>>,
    batch: ViewBatch,
    /// Of all worlds, with each world's next to each other. The batch has those that are drawn.
    cameras: Vec<BatchCamera>,
    extent: Extent,
    outputs: [bool; 3],
    /// Or else why the device has none.
    target: Result<TargetId<Vulkan>, String>,
    /// Made when CUDA is first needed.
    link: Option<Link>,
    has_cuda_poses: bool,
}

impl Drop for Inner {
    fn drop(&mut self) {
        if let (Ok(target), Ok(mut stage)) = (&self.target, self.stage.lock()) {
            _ = stage.renderer.destroy_target(*target);
        }
    }
}

impl Inner {
    fn target(&self) -> PyResult<TargetId<Vulkan>> {
        self.target.clone().map_err(NotInBatchesError::new_err)
    }

    fn link(&mut self) -> PyResult<&mut Link> {
        let link = match self.link.take() {
            Some(link) => link,
            None => Link::new(&mut self.stage.lock()?.renderer, self.target()?)?,
        };
        Ok(self.link.insert(link))
    }

    /// Brings the batch up to date for these worlds, or for all.
    fn choose(&mut self, state: &mut State, style: &Style, worlds: Option<&[usize]>) {
        let Self { batch, cameras, .. } = self;
        batch.cameras.clear();
        match worlds {
            None => batch.cameras.extend(&*cameras),
            Some(worlds) => {
                let each = cameras.len() / batch.worlds.count();
                batch
                    .cameras
                    .extend(worlds.iter().flat_map(|world| &cameras[world * each..][..each]));
            }
        }
        let draws = state.freeze();
        batch.look = style.view(&draws, self.extent, self.outputs);
        // One exposure for all worlds, whichever way they are drawn.
        batch.look.light_exposure.get_or_insert_with(|| draws.light_exposure());
    }

    /// Submits the batch. With `on_device`, it returns the memory that the pictures end in.
    fn submit(&mut self, state: &mut State, on_device: bool) -> PyResult<Option<Arc<cuda::Slab>>> {
        let (target, size) = (self.target()?, self.batch.layout(self.extent).size);
        if on_device {
            self.link()?;
        }
        let (mut stage, draws) = (self.stage.lock()?, state.freeze());
        let renderer = &mut stage.renderer;
        let link = self.link.as_mut().filter(|_| on_device || self.has_cuda_poses);
        let Some(link) = link else {
            self.batch.exchange = None;
            renderer.draw_batch(target, &draws, &self.batch).map_err(drawing_failed)?;
            return stage.check_validation().map(|()| None);
        };
        let pictures = on_device.then(|| link.free_slab(renderer, size)).transpose()?;
        link.take_turn(self.has_cuda_poses, pictures.as_deref(), |exchange| {
            self.batch.exchange = Some(exchange);
            let drawn = renderer.draw_batch(target, &draws, &self.batch);
            self.batch.exchange = None;
            drawn.map(drop).map_err(drawing_failed)
        })?;
        stage.check_validation().map(|()| pictures)
    }

    fn read(&self, pixels: &mut Pixels<'_>) -> PyResult<()> {
        let renderer = &mut self.stage.lock()?.renderer;
        let ticket = renderer.request_pictures(self.target()?).map_err(drawing_failed)?;
        let pictures = renderer.wait_pictures(&ticket).map_err(drawing_failed)?;
        pixels.append(pictures.rgba8(), pictures.depth(), pictures.normals(), pictures.ids());
        Ok(())
    }

    fn draw_one_by_one(&self, state: &mut State, pixels: &mut Pixels<'_>) -> PyResult<()> {
        let (State { content, arena, .. }, batch) = (state, &self.batch);
        let (mut stage, mut first) = (self.stage.lock()?, 0);
        for run in batch.cameras.chunk_by(|a, b| a.world == b.world) {
            let drawn = batch.worlds.with_world(run[0].world, content, |content| {
                let draws = arena.freeze(content);
                (first..first + run.len()).try_for_each(|index| {
                    let view = batch.view(index).map_err(drawing_failed)?;
                    stage.draw(&draws, &view, self.extent, pixels)
                })
            });
            drawn.map_err(drawing_failed)??;
            first += run.len();
        }
        Ok(())
    }
}

/// Worlds of one scene, with their cameras.
#[pyclass(frozen, module = "fire_render._native")]
pub(crate) struct Batch {
    content: Py<Content>,
    inner: Guarded<Inner>,
}

impl Batch {
    fn draw<T: Send>(
        &self,
        style: &Bound<'_, Style>,
        worlds: Option<Vec<usize>>,
        draw: impl FnOnce(&mut Inner, &mut State) -> PyResult<T> + Send,
    ) -> PyResult<T> {
        let (py, style) = (style.py(), style.get());
        py.detach(|| {
            let (mut inner, mut state) = (self.inner.lock()?, self.content.get().0.lock()?);
            inner.choose(&mut state, style, worlds.as_deref());
            draw(&mut inner, &mut state)
        })
    }
}

fn fill<T, const N: usize>(
    to: &mut [T],
    from: PyReadonlyArray1<'_, f32>,
    convert: impl Fn([f32; N]) -> T,
) -> PyResult<()> {
    let numbers = from.as_slice()?;
    assert_eq!(numbers.len(), N * to.len(), "the package checks shapes");
    to.iter_mut().zip(numbers.as_chunks().0).for_each(|(to, numbers)| *to = convert(*numbers));
    Ok(())
}

#[pymethods]
impl Batch {
    #[new]
    fn new(
        device: &Device,
        content: Py<Content>,
        bodies: Vec<Node>,
        count: usize,
        size: [u32; 2],
        outputs: [bool; 3],
    ) -> PyResult<Self> {
        let bodies = bodies.into_iter().map(|node| node.0).collect();
        let worlds = Worlds::new(&content.get().0.lock()?.content.scene, bodies, count);
        let batch =
            ViewBatch::of_worlds(worlds.map_err(|it| invalid(format!("bodies: {it}")))?, []);
        let (stage, extent) = (device.0.clone(), Extent::new(size[0], size[1]));
        let target = match stage.lock()?.renderer.create_batch_target(extent) {
            Err(Error::Device(error @ DeviceError::Unsupported(_))) => Err(error.to_string()),
            other => Ok(other.map_err(drawing_failed)?),
        };
        let (cameras, link, has_cuda_poses) = Default::default();
        let inner = Inner { stage, batch, cameras, extent, outputs, target, link, has_cuda_poses };
        Ok(Self { content, inner: Guarded::new(inner) })
    }

    /// As many for each world, each with the index of the body that it is mounted on.
    fn set_cameras(&self, cameras: Vec<(Lens, Option<usize>)>) -> PyResult<()> {
        let inner = &mut *self.inner.lock()?;
        let each = cameras.len() / inner.batch.worlds.count();
        let cameras = cameras.into_iter().enumerate().map(|(index, (lens, body))| {
            let mut camera = BatchCamera::new(index / each, lens.0);
            camera.body = body;
            camera
        });
        inner.cameras = cameras.collect();
        Ok(())
    }

    /// Those that the host last gave.
    fn poses<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyArray1<f32>>> {
        let poses: Vec<_> =
            self.inner.lock()?.batch.worlds.poses().iter().flat_map(|it| it.to_array()).collect();
        Ok(poses.into_pyarray(py))
    }

    fn set_poses(&self, poses: PyReadonlyArray1<'_, f32>) -> PyResult<()> {
        let mut inner = self.inner.lock()?;
        inner.has_cuda_poses = false;
        fill(inner.batch.worlds.poses_mut(), poses, Pose::from_array)
    }

    /// Each source is an argument's name, its tensor, its width, and which of its columns go where.
    fn set_cuda_poses(
        &self,
        sources: Vec<(String, Bound<'_, PyAny>, i64, Vec<Column>)>,
    ) -> PyResult<()> {
        let (cuda, shape) = {
            let inner = &mut *self.inner.lock()?;
            let worlds = &inner.batch.worlds;
            let shape = [worlds.count(), worlds.bodies().len()].map(|it| it as i64);
            (inner.link()?.cuda(), shape)
        };
        // Importing runs Python, which may call back here, so nothing is locked meanwhile.
        let tables = sources.iter().map(|(name, tensor, width, columns)| {
            cuda::Table::import(&cuda, name, tensor, [shape[0], shape[1], *width], columns)
        });
        let tables = tables.collect::<PyResult<Vec<_>>>()?;
        let inner = &mut *self.inner.lock()?;
        let stage = inner.stage.clone();
        inner.link()?.copy_poses(&mut stage.lock()?.renderer, &tables)?;
        inner.has_cuda_poses = true;
        Ok(())
    }

    fn copy_poses(&self, world: usize) -> PyResult<()> {
        let (mut inner, state) = (self.inner.lock()?, self.content.get().0.lock()?);
        inner.has_cuda_poses = false;
        inner.batch.worlds.copy_poses(world, &state.content.scene).map_err(invalid)
    }

    fn set_tints(&self, tints: PyReadonlyArray1<'_, f32>) -> PyResult<()> {
        fill(self.inner.lock()?.batch.worlds.tints_mut(), tints, glam::Vec3::from_array)
    }

    fn set_visible(&self, visible: PyReadonlyArray1<'_, bool>) -> PyResult<()> {
        self.inner.lock()?.batch.worlds.visible_mut().copy_from_slice(visible.as_slice()?);
        Ok(())
    }

    /// By world: its sun, and its environment's intensity and rotation.
    fn set_lights(&self, lights: Vec<(Option<SunNumbers>, f32, f32)>) -> PyResult<()> {
        let mut inner = self.inner.lock()?;
        for (light, (numbers, intensity, degrees)) in
            inner.batch.worlds.lights_mut().iter_mut().zip(lights)
        {
            light.sun = numbers.map(sun);
            (light.environment_intensity, light.environment_rotation) =
                (intensity, degrees.to_radians());
        }
        Ok(())
    }

    /// Returns why it had to draw one picture at a time, if it had to.
    fn render(
        &self,
        style: &Bound<'_, Style>,
        worlds: Option<Vec<usize>>,
        mut arrays: Arrays<'_>,
    ) -> PyResult<Option<String>> {
        let (py, pixels) = (style.py(), &mut Pixels::of(&mut arrays)?);
        let drawn = self.draw(style, worlds.clone(), |inner, state| {
            inner.submit(state, false).and_then(|_| inner.read(pixels))
        });
        match drawn {
            Err(error)
                if error.is_instance_of::<NotInBatchesError>(py)
                    && !self.inner.lock()?.has_cuda_poses =>
            {
                self.draw(style, worlds, |inner, state| inner.draw_one_by_one(state, pixels))?;
                Ok(Some(error.value(py).to_string()))
            }
            drawn => drawn.map(|()| None),
        }
    }

    fn render_cuda(
        &self,
        style: &Bound<'_, Style>,
        worlds: Option<Vec<usize>>,
    ) -> PyResult<[Option<CudaTensor>; 4]> {
        self.draw(style, worlds, |inner, state| {
            let slab = inner.submit(state, true)?.expect("it was asked for");
            Ok(CudaTensor::all_of(&slab, &inner.batch.layout(inner.extent)))
        })
    }

    /// Milliseconds in each phase of the host, and then in each pass of the device.
    fn timings(&self) -> PyResult<[Vec<(&'static str, f64)>; 2]> {
        let inner = self.inner.lock()?;
        let stage = inner.stage.lock()?;
        let report = stage.renderer.report(inner.target()?).map_err(drawing_failed)?;
        let row = |(name, time): (_, std::time::Duration)| (name, time.as_secs_f64() * 1e3);
        Ok([report.phases().map(row).collect(), report.gpu_times().map(row).collect()])
    }
}
