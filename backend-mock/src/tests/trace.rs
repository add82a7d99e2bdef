//! A session's calls, and the means to spoil and replay them.

use crate::device::Device;
use crate::*;
use fire_core::backend::*;
use fire_core::glam::{Vec2, Vec3, Vec4};
use fire_core::*;
use std::time::Duration;

#[derive(Clone)]
pub(super) struct Trace {
    pub(super) calls: Vec<Call>,
    /// Of the device that replays them.
    pub(super) config: MockConfig,
    /// Calls of this kind are replayed on another thread.
    pub(super) elsewhere: Option<CallKind>,
    /// Calls of this kind run out of memory.
    pub(super) failing: Option<CallKind>,
    /// This many calls at the start go to the background queue.
    pub(super) in_background: usize,
}

fn window() -> MockWindow {
    MockWindow::new(16, 16)
}

/// Three meshes with one mipmapped texture, enough for an indirect draw.
fn content() -> SceneContent {
    let mut content = SceneContent::new();
    let texture = content.assets.add_texture(Texture::from_rgba8(2, 2, vec![9; 16]).unwrap());
    let mut material = Material::unlit(Vec4::ONE);
    material.set_texture(TextureSlot::BaseColor, Some(TextureBinding::new(texture)));
    let material = content.assets.add_material(material).unwrap();
    let mut data = MeshData::new(Vec3::AXES.to_vec(), Vec::new());
    data.uv_sets = vec![vec![Vec2::ZERO; 3]];
    for _ in 0..3 {
        let mesh = content.assets.add_mesh(Mesh::new(data.clone()).unwrap());
        let node = content.scene.add_node(None, Transform::IDENTITY).unwrap();
        content.scene.set_drawables(node, &[Drawable::new(mesh, material)]).unwrap();
    }
    content
}

/// Draws to a window and an image, with an upload, a new swapchain and a readback on the way.
fn session(mock: Mock) -> Result<(), Error> {
    let mut config = RendererConfig::default();
    (config.workers, config.gpu_timings) = (Workers::new(1), true);
    let mut renderer = Renderer::with_config(mock, config)?;
    let screen = renderer.create_window_target(window(), window().size(), PresentMode::Fifo)?;
    let image = renderer.create_offscreen_target(Extent::new(8, 8))?;
    let lens = Projection::perspective(1.0, 0.1);
    let view = View::direct(Camera::look_at(Vec3::Z * 9.0, Vec3::ZERO, Vec3::Y, lens).unwrap());
    let (mut content, mut arena) = (content(), DrawListArena::new());
    for frame in 0..8 {
        match frame {
            2 => renderer.set_draw_mode(DrawMode::PerDraw),
            3 => {
                let (id, mesh) =
                    content.assets.meshes().next().map(|(i, m)| (i, m.clone())).unwrap();
                content.assets.replace_mesh(id, mesh).unwrap();
            }
            5 => renderer.recreate_presentation(screen)?,
            _ => {}
        }
        let target = if frame < 7 { screen } else { image };
        renderer.draw_frame(target, &arena.freeze(&mut content), &view)?;
    }
    renderer.read_pixels(image).map(drop)
}

impl Trace {
    pub(super) fn of_session() -> Self {
        Self::on(MockConfig::default())
    }

    pub(super) fn of_session_without_present_fences() -> Self {
        Self::on(MockConfig::minimal())
    }

    fn on(config: MockConfig) -> Self {
        let mock = Mock::with_config(config.clone());
        let probe = mock.probe();
        session(mock).unwrap();
        let calls = probe.events().into_iter().map(|event| event.call).collect();
        Self { calls, config, elsewhere: None, failing: None, in_background: 0 }
    }

    pub(super) fn omit(&mut self, kind: CallKind) {
        self.omit_where(|call| call.kind() == kind);
    }

    pub(super) fn omit_where(&mut self, unwanted: impl Fn(&Call) -> bool) {
        self.calls.retain(|call| !unwanted(call));
    }

    /// Makes each call of this kind twice.
    pub(super) fn repeat(&mut self, kind: CallKind) {
        let times = |call: &Call| if call.kind() == kind { 2 } else { 1 };
        self.calls = self.calls.iter().flat_map(|call| vec![call.clone(); times(call)]).collect();
    }

    pub(super) fn first(&self, kind: CallKind) -> usize {
        self.calls.iter().position(|call| call.kind() == kind).unwrap()
    }

    /// The position of the first frame's submission, which follows the end of its recording.
    pub(super) fn first_frame(&self) -> usize {
        self.first(CallKind::Present) - 1
    }

    /// Destroys every object of the chosen kinds that exists at `index`, there.
    pub(super) fn destroy_at(&mut self, index: usize, chosen: impl Fn(&Resource) -> bool) {
        let doomed = |call: &&Call| matches!(call, Call::Destroy(resource) if chosen(resource));
        let early: Vec<_> = self.calls[index..].iter().filter(doomed).cloned().collect();
        self.calls.splice(index..index, early);
    }

    /// Makes empty submissions, and counts those that have not finished when asked, newest first.
    pub(super) fn unfinished_after_submitting(&self, count: usize) -> usize {
        let mut device = Device::new(self.config.clone());
        let Call::Submit(mut submission) = self.calls[self.first(CallKind::Submit)] else {
            unreachable!()
        };
        submission.commands = None;
        let fences: Vec<_> = (0..count).map(|_| device.create_fence()).collect();
        for &fence in &fences {
            submission.fence = fence;
            device.submit(&submission);
        }
        let unfinished = |&&fence: &&_| !device.wait_fence(fence, Duration::ZERO, None).unwrap();
        fences.iter().rev().filter(unfinished).count()
    }

    pub(super) fn replay(&self) -> Vec<Violation> {
        let mut device = Device::new(self.config.clone());
        for (index, call) in self.calls.iter().enumerate() {
            device.choose_queue(index < self.in_background);
            device.check_queue(call);
            let fault = (self.failing == Some(call.kind())).then_some(Fault::OutOfMemory);
            let mut perform = || perform(&mut device, call.clone(), fault);
            if self.elsewhere == Some(call.kind()) {
                std::thread::scope(|scope| drop(scope.spawn(perform)));
            } else {
                perform();
            }
        }
        device.report_leaks();
        device.violations.0
    }
}

fn perform(device: &mut Device, call: Call, fault: Option<Fault>) {
    match call {
        Call::CreateBuffer(desc) => _ = device.create_buffer(&desc),
        // A trace lacks the bytes that were written. Zero is a valid index and an empty draw.
        Call::Map(buffer, range) => {
            if device.map(buffer, &range) {
                device.heap.buffers.get_mut(&buffer).unwrap().write(range).fill(0);
            }
        }
        Call::CreateImage(desc) => _ = device.create_image(&desc),
        Call::CreateView(desc) => _ = device.create_view(&desc),
        Call::CreateSampler(desc) => _ = device.create_sampler(&desc),
        Call::CreateBindGroup(group) => _ = device.create_group(group),
        Call::CreatePipeline(desc) => _ = device.create_pipeline(&desc),
        Call::CreateTimestamps(count) => _ = device.create_timestamps(count),
        Call::ReadTimestamps(set, n) => device.read_timestamps(set, &mut vec![Duration::ZERO; n]),
        Call::CreateFence => _ = device.create_fence(),
        Call::WaitFence(fence) => _ = device.wait_fence(fence, Duration::MAX, fault),
        Call::PollFence(fence, timeout) => _ = device.wait_fence(fence, timeout, fault),
        Call::ResetFence(fence) => device.reset_fence(fence),
        Call::CreateSemaphore => _ = device.create_semaphore(),
        Call::CreateCommands(level) => _ = device.create_commands(level),
        Call::Destroy(resource) => device.destroy(resource),
        Call::Submit(submission) => device.submit(&submission),
        Call::WaitIdle => device.finish_everything(),
        Call::CreateSurface => _ = device.create_surface(window()),
        Call::RestoreSurface(surface) => _ = device.restore(surface, fault),
        Call::SurfaceSupport(surface) => _ = device.support(surface, fault),
        Call::CreateSwapchain(desc) => _ = device.create_swapchain(&desc, fault),
        Call::Acquire(chain, semaphore, _) => _ = device.acquire(chain, semaphore, fault),
        Call::Present(request) => _ = device.present(&request, fault),
        Call::ResetCommands(commands) => device.reset_commands(commands),
        Call::BeginCommands(commands, pass) => device.begin_commands(commands, pass.as_ref()),
        Call::EndCommands(commands) => device.end_commands(commands),
        Call::Record(commands, command) => device.record(commands, command),
    }
}
