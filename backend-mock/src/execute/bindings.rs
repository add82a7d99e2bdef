//! The pipeline, groups and push constants that draws and dispatches share.

use super::Run;
use crate::device::{Image, Pipeline, Use, Work};
use crate::{BindGroup, CallKind, DrawState, Limit, ShaderMismatch, Violation};
use arrayvec::ArrayVec;
use fire_core::backend::*;
use std::sync::Arc;

/// What binding a pipeline replaces.
#[derive(Default)]
pub(super) struct Bindings {
    pipeline: Option<(PipelineHandle, Pipeline)>,
    groups: [Option<BindGroupHandle>; MAX_BIND_GROUPS],
    pub(super) push_constants: ArrayVec<u8, PUSH_CONSTANT_BYTES>,
}

impl Run<'_> {
    pub(super) fn bind_pipeline(&mut self, handle: PipelineHandle) {
        let pipeline = self.device.pipelines.get(&handle).cloned();
        if let Some(pipeline) = &pipeline {
            let suits = matches!(pipeline, Pipeline::Graphics(_)) == self.pass.is_some();
            self.device.violations.check(suits, Violation::IncompatibleState(DrawState::Pipeline));
        }
        self.bindings =
            Bindings { pipeline: pipeline.map(|it| (handle, it)), ..Bindings::default() };
    }

    pub(super) fn bind_group(&mut self, index: u32, handle: BindGroupHandle) {
        if self.device.violations.limit((index as usize) < MAX_BIND_GROUPS, Limit::BindGroups)
            && let Some((_, pipeline)) = self.pipeline()
            && let Some(group) = self.device.groups.get(&handle)
        {
            let suits = pipeline.layouts().get(index as usize) == Some(&group.desc.layout);
            let unsuited = Violation::IncompatibleState(DrawState::Group(index));
            self.device.violations.check(suits, unsuited);
            self.bindings.groups[index as usize] = Some(handle);
        }
    }

    pub(super) fn push_constants(&mut self, bytes: &[u8]) {
        self.pipeline();
        let rules = &mut self.device.violations;
        let words = !bytes.is_empty() && bytes.len().is_multiple_of(4);
        rules.require(words, CallKind::PushConstants, "push constants are whole words");
        if rules.limit(bytes.len() <= PUSH_CONSTANT_BYTES, Limit::PushConstants) {
            let held = &mut self.bindings.push_constants;
            let (overwritten, added) = bytes.split_at(bytes.len().min(held.len()));
            held[..overwritten.len()].copy_from_slice(overwritten);
            held.extend(added.iter().copied());
        }
    }

    pub(super) fn bound_groups(&self) -> [Option<Arc<BindGroup>>; MAX_BIND_GROUPS] {
        self.bindings.groups.map(|group| Some(Arc::clone(&self.device.groups.get(&group?)?.desc)))
    }

    fn pipeline(&mut self) -> Option<(PipelineHandle, Pipeline)> {
        self.needed(self.bindings.pipeline.clone(), DrawState::Pipeline)
    }

    /// Checks that the shaders have all that they use, and returns their pipeline.
    pub(super) fn use_bindings(&mut self, work: Work) -> Option<Pipeline> {
        let (handle, pipeline) = self.pipeline()?;
        let set = self.bindings.push_constants.len();
        let enough = pipeline.shaders().all(|shader| shader.constant_bytes as usize <= set);
        self.device.violations.check(enough, Violation::MissingState(DrawState::PushConstants));
        for (index, group) in (0..).zip(self.bindings.groups) {
            let all = pipeline.shaders().flat_map(|it| it.bindings.iter().map(move |b| (it, b)));
            let mut used = all.filter(|(_, binding)| binding.group == index);
            let Some(group) = group else {
                let missing = Violation::MissingState(DrawState::Group(index));
                self.device.violations.check(used.next().is_none(), missing);
                continue;
            };
            let Some(group) = self.device.groups.get_mut(&group) else { continue };
            let now = (self.device.queue.steps_run, handle, index);
            if group.last_checked.replace(now) == Some(now) {
                continue;
            }
            let group = Arc::clone(&group.desc);
            group.bindings.iter().for_each(|content| self.keep_alive(content));
            for (shader, binding) in used {
                if let Some(content) = group.bindings.get(binding.binding as usize) {
                    let fits = self.use_binding(binding, content, work);
                    let mismatch = ShaderMismatch::Content(index, binding.binding);
                    self.device.violations.interface(fits, shader, mismatch);
                }
            }
        }
        Some(pipeline)
    }

    /// All that a bound group holds must outlive the submission, even what no shader uses.
    fn keep_alive(&mut self, content: &Binding) {
        match *content {
            Binding::Buffer(buffer, _) => {
                self.device.touch(buffer);
                self.record_buffer(buffer);
            }
            Binding::Texture(view) => {
                self.device.touch(view);
                if let Some(view) = self.device.views.get(&view) {
                    self.device.touch(view.range.image);
                }
            }
            Binding::Sampler(sampler) => self.device.touch(sampler),
            Binding::Array(ref elements) => elements.iter().for_each(|it| self.keep_alive(it)),
        }
    }

    /// Notes a shader's use, and says whether the content is what the shader takes it to be. One
    /// that was destroyed has been reported already.
    fn use_binding(&mut self, binding: &ShaderBinding, content: &Binding, work: Work) -> bool {
        let (kind, call) = (binding.kind, CallKind::BindGroup);
        match content {
            Binding::Buffer(buffer, range) => {
                let size = range.end.saturating_sub(range.start);
                let writes = kind == BindingKind::WritableStorage;
                let access = if writes { Use::Write(work) } else { Use::Read(work) };
                self.access(*buffer, (range.start, size), access, call);
                size >= binding.min_size
            }
            Binding::Texture(view) => self.device.views.get(view).cloned().is_none_or(|view| {
                let writes = kind == BindingKind::StorageTexture;
                let state = if writes { ImageState::Storage } else { ImageState::Sampled };
                let image = self.device.use_image(&view.range, state, call);
                image.is_none_or(|image| view_fits(&view, image, kind))
            }),
            Binding::Sampler(sampler) => (self.device.samplers.get(sampler))
                .is_none_or(|desc| desc.compare == (kind == BindingKind::ComparisonSampler)),
            Binding::Array(elements) => {
                let element = ShaderBinding { kind: kind.elements().0, ..*binding };
                elements.iter().all(|it| self.use_binding(&element, it, work))
            }
        }
    }
}

fn view_fits(view: &ViewDesc, image: &Image, kind: BindingKind) -> bool {
    let (depth, integer) = (image.format.is_depth(), image.format == Format::R32Uint);
    let color = !depth && !integer;
    let (shape, multisampled, texels_fit) = match kind {
        BindingKind::Texture(TextureKind::Flat) => (ViewKind::Flat, false, color),
        BindingKind::Texture(TextureKind::Multisampled) => (ViewKind::Flat, true, color),
        BindingKind::Texture(TextureKind::Cube) => (ViewKind::Cube, false, color),
        BindingKind::Texture(TextureKind::Integer) => (ViewKind::Flat, false, integer),
        BindingKind::Texture(TextureKind::Depth) => (ViewKind::Flat, false, depth),
        BindingKind::Texture(TextureKind::MultisampledDepth) => (ViewKind::Flat, true, depth),
        BindingKind::Texture(TextureKind::DepthArray) => (ViewKind::Array, false, depth),
        BindingKind::StorageTexture => (ViewKind::Flat, false, view.range.levels.len() == 1),
        _ => return false,
    };
    view.kind == shape && (image.samples > 1) == multisampled && texels_fit
}
