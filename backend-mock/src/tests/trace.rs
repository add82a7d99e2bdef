//! A session's calls, and the means to spoil and replay them.

use super::sessions;
use crate::device::Device;
use crate::*;
use fire_core::Error;
use fire_core::backend::*;
use std::ops::Range;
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

impl Trace {
    pub(super) fn of_session() -> Self {
        Self::of_session_on(MockConfig::default())
    }

    pub(super) fn of_session_without_present_fences() -> Self {
        Self::of_session_on(MockConfig::minimal())
    }

    pub(super) fn of_session_on(config: MockConfig) -> Self {
        Self::new(config, sessions::unlit)
    }

    pub(super) fn of_lit_session() -> Self {
        Self::new(MockConfig::default(), sessions::lit)
    }

    pub(super) fn of_compute_session() -> Self {
        Self::new(MockConfig::default(), sessions::compute)
    }

    fn new(config: MockConfig, session: fn(Mock) -> Result<(), Error>) -> Self {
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

    pub(super) fn edit_buffer_bindings(&mut self, edit: impl Fn(&mut Range<u64>)) {
        edit!(self, Call::CreateBindGroup(group) => for binding in &mut group.bindings {
            if let Binding::Buffer(_, range) = binding {
                edit(range);
            }
        });
    }

    pub(super) fn commands(&self) -> impl Iterator<Item = &Command> {
        self.calls.iter().filter_map(|call| match call {
            Call::Record(_, command) => Some(command),
            _ => None,
        })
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
    pub(super) fn unfinished_after_submitting(&self, count: u64) -> usize {
        let mut device = Device::new(self.config.clone());
        let Call::Submit(mut submission) = self.calls[self.first(CallKind::Submit)] else {
            unreachable!()
        };
        submission.commands = None;
        submission.timeline = device.create_timeline();
        for value in 1..=count {
            submission.value = value;
            device.submit(&submission);
        }
        let timeline = submission.timeline;
        let unfinished =
            |&value: &u64| !device.wait_timeline(timeline, value, Duration::ZERO, None).unwrap();
        (1..=count).rev().filter(unfinished).count()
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
        Call::CreateComputePipeline(desc) => _ = device.create_compute_pipeline(&desc),
        Call::CreateTimestamps(count) => _ = device.create_timestamps(count),
        Call::ReadTimestamps(set, n) => device.read_timestamps(set, &mut vec![Duration::ZERO; n]),
        Call::CreateTimeline => _ = device.create_timeline(),
        Call::WaitTimeline(it, value) => _ = device.wait_timeline(it, value, Duration::MAX, fault),
        Call::PollTimeline(it, value, time) => _ = device.wait_timeline(it, value, time, fault),
        Call::CreateFence => _ = device.create_fence(),
        Call::PollFence(fence, timeout) => _ = device.wait_fence(fence, timeout, fault),
        Call::ResetFence(fence) => device.reset_fence(fence),
        Call::CreateSemaphore => _ = device.create_semaphore(),
        Call::CreateCommands(level) => _ = device.create_commands(level),
        Call::Destroy(resource) => device.destroy(resource),
        Call::Submit(submission) => device.submit(&submission),
        Call::WaitIdle => device.finish_everything(),
        Call::CreateSurface => _ = device.create_surface(sessions::window()),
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
