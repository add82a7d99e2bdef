//! The queue, with the command buffers, fences and semaphores that feed it.

use crate::barriers::ACQUIRE_STAGE;
use crate::convert::{Native, nanoseconds};
use crate::device::Device;
use crate::error::failure;
use arrayvec::ArrayVec;
use ash::prelude::VkResult;
use ash::vk;
use fire_core::backend::*;
use rustc_hash::FxHashMap;
use scopeguard::{ScopeGuard, guard};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

pub(crate) struct Queue {
    /// Locked, because a device without a transfer queue shares this one with the background.
    raw: Arc<Mutex<vk::Queue>>,
    family: u32,
    pools: FxHashMap<CommandsHandle, vk::CommandPool>,
    device: Arc<Device>,
}

impl Queue {
    pub(crate) fn new(device: &Arc<Device>) -> Self {
        Self::of_family(device, device.adapter.queue_family)
    }

    /// The transfer queue, or another way to this one. Ask only once.
    pub(crate) fn for_background(&self) -> Self {
        let device = self.device.clone();
        match device.adapter.transfer_family {
            Some(family) => Self::of_family(&device, family),
            None => Self {
                raw: self.raw.clone(),
                family: self.family,
                pools: FxHashMap::default(),
                device,
            },
        }
    }

    fn of_family(device: &Arc<Device>, family: u32) -> Self {
        // SAFETY: the device was created with one queue of this family.
        let raw = Arc::new(Mutex::new(unsafe { device.raw.get_device_queue(family, 0) }));
        Self { raw, family, pools: FxHashMap::default(), device: device.clone() }
    }

    pub(crate) fn lock(&self) -> MutexGuard<'_, vk::Queue> {
        self.raw.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn create_commands(
        &mut self,
        level: CommandLevel,
    ) -> DeviceResult<(CommandsHandle, vk::CommandPool)> {
        let device = &self.device.raw;
        let info = vk::CommandPoolCreateInfo::default()
            .flags(vk::CommandPoolCreateFlags::TRANSIENT)
            .queue_family_index(self.family);
        // SAFETY: the device has a queue of this family.
        let pool = unsafe { device.create_command_pool(&info, None) }.map_err(failure)?;
        // SAFETY: nothing else knows of the pool.
        let pool = guard(pool, |pool| unsafe { device.destroy_command_pool(pool, None) });
        let info = vk::CommandBufferAllocateInfo::default()
            .command_pool(*pool)
            .command_buffer_count(1)
            .level(match level {
                CommandLevel::Primary => vk::CommandBufferLevel::PRIMARY,
                CommandLevel::Secondary => vk::CommandBufferLevel::SECONDARY,
            });
        // SAFETY: the pool is new, so no other thread uses it.
        let buffers = unsafe { device.allocate_command_buffers(&info) }.map_err(failure)?;
        let (commands, pool) = (CommandsHandle::wrap(buffers[0]), ScopeGuard::into_inner(pool));
        self.pools.insert(commands, pool);
        Ok((commands, pool))
    }

    pub(crate) fn destroy_commands(&mut self, commands: CommandsHandle) {
        if let Some(pool) = self.pools.remove(&commands) {
            // SAFETY: by the contract, the buffer is not running and its recorder is not used again.
            unsafe { self.device.raw.destroy_command_pool(pool, None) };
        }
    }

    pub(crate) fn create_semaphore(&self) -> DeviceResult<SemaphoreHandle> {
        // SAFETY: the default description is valid.
        let semaphore = unsafe { self.device.raw.create_semaphore(&Default::default(), None) };
        semaphore.map(Native::wrap).map_err(failure)
    }

    pub(crate) fn create_timeline(&self) -> DeviceResult<TimelineHandle> {
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: the device was created with timeline semaphores.
        unsafe { self.device.raw.create_semaphore(&info, None) }.map(Native::wrap).map_err(failure)
    }

    pub(crate) fn wait_timeline(
        &self,
        timeline: TimelineHandle,
        value: u64,
        timeout: Duration,
    ) -> DeviceResult<bool> {
        let (semaphores, values) = ([timeline.vk()], [value]);
        let info = vk::SemaphoreWaitInfo::default().semaphores(&semaphores).values(&values);
        // SAFETY: by the contract, the timeline is live.
        in_time(unsafe { self.device.raw.wait_semaphores(&info, nanoseconds(timeout)) })
    }

    pub(crate) fn create_fence(&self) -> DeviceResult<FenceHandle> {
        // SAFETY: the default description is valid.
        let fence = unsafe { self.device.raw.create_fence(&Default::default(), None) };
        fence.map(Native::wrap).map_err(failure)
    }

    pub(crate) fn wait_fence(&self, fence: FenceHandle, timeout: Duration) -> DeviceResult<bool> {
        let timeout = nanoseconds(timeout);
        // SAFETY: by the contract, the fence is live.
        in_time(unsafe { self.device.raw.wait_for_fences(&[fence.vk()], true, timeout) })
    }

    pub(crate) fn reset_fence(&self, fence: FenceHandle) -> DeviceResult<()> {
        // SAFETY: by the contract, the fence is live and signalled.
        unsafe { self.device.raw.reset_fences(&[fence.vk()]) }.map_err(failure)
    }

    pub(crate) fn submit(&mut self, submission: &Submission) -> DeviceResult<()> {
        let all = vk::PipelineStageFlags2::ALL_COMMANDS;
        let at = |stage, semaphore| {
            vk::SemaphoreSubmitInfo::default().semaphore(semaphore).stage_mask(stage)
        };
        let wait_stage = if submission.commands.is_some() { ACQUIRE_STAGE } else { all };
        let wait = submission.wait.map(|semaphore| at(wait_stage, semaphore.vk()));
        let binary = submission.signal.map(|semaphore| at(all, semaphore.vk()));
        let timeline = at(all, submission.timeline.vk()).value(submission.value);
        let turn = submission.handshake.map(|Handshake { ready, done, step, .. }| {
            (at(all, ready.vk()).value(step), at(all, done.vk()).value(step))
        });
        let (ready, done) = turn.unzip();
        let wait: ArrayVec<_, 2> = wait.into_iter().chain(ready).collect();
        let signals: ArrayVec<_, 3> = binary.into_iter().chain(done).chain([timeline]).collect();
        let commands = (submission.commands)
            .map(|commands| vk::CommandBufferSubmitInfo::default().command_buffer(commands.vk()));
        let info = vk::SubmitInfo2::default()
            .wait_semaphore_infos(wait.as_slice())
            .command_buffer_infos(commands.as_slice())
            .signal_semaphore_infos(&signals);
        // SAFETY: by the contract, each object is live and in the right state. The lock keeps
        // other threads from the queue.
        unsafe { self.device.raw.queue_submit2(*self.lock(), &[info], vk::Fence::null()) }
            .map_err(failure)
    }

    pub(crate) fn wait_idle(&mut self) -> DeviceResult<()> {
        // SAFETY: the lock keeps other threads from the queue.
        unsafe { self.device.raw.queue_wait_idle(*self.lock()) }.map_err(failure)
    }
}

/// Whether a wait ended before its timeout.
fn in_time(result: VkResult<()>) -> DeviceResult<bool> {
    match result {
        Ok(()) => Ok(true),
        Err(vk::Result::TIMEOUT) => Ok(false),
        Err(other) => Err(failure(other)),
    }
}
