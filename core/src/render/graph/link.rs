//! From a declared graph to a script that names only the device's objects.

use super::Graph;
use super::barriers::Barriers;
use super::plan::{Plan, Schedule};
use super::script::{Resource, Step};
use super::shape::{ImageShape, Origin};
use crate::backend::*;
use crate::render::Error;
use crate::render::device::Bindings;

/// Glass and lights go in and out of view, so a script keeps the plans of its last few shapes.
const MAX_PLANS: usize = 8;

impl Graph<'_> {
    pub(super) fn link(&mut self) -> Result<(), Error> {
        self.choose_plan()?;
        let Self { gpu, script, images, .. } = self;
        let Plan { shape, schedule, transients, .. } = &script.plans[0];
        for ((image, transient), linked) in
            images.iter_mut().zip(&transients.images).zip(&mut script.images)
        {
            *image = image.take().or_else(|| transient.clone());
            linked.handle = image.as_ref().map(|image| image.handle());
        }
        for (transient, linked) in transients.buffers.iter().zip(&mut script.buffers) {
            linked.handle = transient.as_ref().map_or(linked.handle, |buffer| ***buffer);
        }

        script.views.resize(shape.image_accesses.len(), None);
        for &pass in &schedule.passes {
            let Step::Render(step) = &script.steps[pass] else { continue };
            let accesses =
                step.attachments.iter().flat_map(|it| [Some(it.access), it.resolve]).flatten();
            for index in accesses.filter(|&index| schedule.effects[index].is_some()) {
                let access = &shape.image_accesses[index];
                if let Some(image) = &images[access.image] {
                    let range = image.desc().range(
                        image.handle(),
                        access.levels.clone(),
                        access.layers.clone(),
                    );
                    script.views[index] =
                        Some(image.view_as(gpu, ViewDesc { range, kind: ViewKind::Flat })?);
                }
            }
        }

        script.groups.resize(script.group_requests.len(), BindGroupHandle::from_raw(0));
        for (request, group) in script.group_requests.iter().zip(&mut script.groups) {
            if schedule.passes.binary_search(&request.pass).is_err()
                || request.variant.layout.is_empty()
            {
                continue;
            }
            let mut bindings = Bindings::new();
            for (&field, &kind) in request.variant.fields.iter().zip(request.variant.layout) {
                bindings.push(
                    match script.resources[request.first_resource + usize::from(field)] {
                        Resource::Sampler(sampler) => Binding::Sampler(gpu.sampler(sampler)?),
                        Resource::Buffer(index) => {
                            let is_uniform = kind == BindingKind::Uniform;
                            let most = if is_uniform {
                                MAX_UNIFORM_RANGE
                            } else {
                                gpu.info().max_storage_range
                            };
                            Binding::Buffer(
                                script.buffers[index].handle,
                                0..script.buffers[index].size.min(most),
                            )
                        }
                        Resource::Image(index, level) => {
                            let image = images[index]
                                .as_ref()
                                .expect("no shader binds a swapchain's image");
                            let kind = match kind {
                                BindingKind::Texture(TextureKind::Cube) => ViewKind::Cube,
                                BindingKind::Texture(TextureKind::DepthArray) => ViewKind::Array,
                                _ => ViewKind::Flat,
                            };
                            let levels =
                                level.map_or(0..image.desc().levels, |level| level..level + 1);
                            let range = ImageRange { levels, ..image.whole() };
                            Binding::Texture(image.view_as(gpu, ViewDesc { range, kind })?)
                        }
                        Resource::Absent => {
                            unreachable!("it was refused when the group was requested")
                        }
                    },
                );
            }
            *group = gpu.cached_bind_group(
                shape.passes[request.pass].name,
                request.variant.layout,
                bindings,
            )?;
        }
        script.is_compiled = true;
        Ok(())
    }

    /// Puts the plan for the declared shape first, and makes it if there is none.
    fn choose_plan(&mut self) -> DeviceResult<()> {
        let (shape, plans) = (&self.script.shape, &mut self.script.plans);
        let known = plans.iter().position(|plan| plan.shape == *shape);
        if known == Some(0) {
            return Ok(());
        }
        let known = known.map(|index| plans.remove(index));
        // What is no longer declared has been turned off. It goes first, to make room for the new.
        let (mut still_declared, count) = (Vec::new(), plans.len());
        plans.retain(|old| {
            let held = || old.spares.iter().chain([&old.transients]);
            let stays = held().all(|it| it.are_declared(&old.shape, shape));
            if !stays {
                still_declared.extend(held().flat_map(|it| it.declared_images(shape)));
            }
            stays
        });
        if plans.len() < count && known.is_none() {
            self.gpu.reclaim()?;
        }
        let plan = match known {
            Some(plan) => plan,
            None => {
                let stands_by = |image: &ImageShape| image.origin == Origin::StandBy;
                // First, so that images which serve both get every usage that either needs.
                let spares = (shape.images.iter().any(stands_by))
                    .then(|| {
                        self.shared.pool.assign(self.gpu, shape, &Schedule::new(shape, stands_by))
                    })
                    .transpose()?;
                let schedule = Schedule::new(shape, ImageShape::is_imported);
                let transients = self.shared.pool.assign(self.gpu, shape, &schedule)?;
                let barriers = Barriers::new(shape, &schedule);
                Plan { shape: shape.clone(), schedule, barriers, transients, spares }
            }
        };
        plans.truncate(MAX_PLANS - 1);
        plans.insert(0, plan);
        Ok(())
    }
}
