//! Dispatches of compute shaders.

use super::{Origin, Run};
use crate::device::{Pipeline, Use, Work};
use crate::{CallKind, Dispatch, Limit};
use fire_core::backend::BufferHandle;

impl Run<'_> {
    pub(super) fn dispatch(&mut self, workgroups: [u32; 3], origin: Origin) {
        self.check_workgroups(workgroups);
        self.run_compute(workgroups, false, origin);
    }

    pub(super) fn dispatch_indirect(&mut self, buffer: BufferHandle, offset: u64, origin: Origin) {
        let (call, size) = (CallKind::DispatchIndirect, size_of::<[u32; 3]>() as u64);
        let rule = "arguments start at a multiple of 4";
        self.device.violations.require(offset.is_multiple_of(4), call, rule);
        if self.access(buffer, (offset, size), Use::Read(Work::Compute), call) {
            let mut workgroups = [0; 3];
            let bytes = bytemuck::bytes_of_mut(&mut workgroups);
            self.device.heap.buffers[&buffer].read_into(offset, bytes);
            if !self.device.buffers[&buffer].is_computed(&(offset..offset + size)) {
                self.check_workgroups(workgroups);
            }
            self.run_compute(workgroups, true, origin);
        }
    }

    fn check_workgroups(&mut self, workgroups: [u32; 3]) {
        let allowed = workgroups.iter().all(|&count| count <= self.device.info.max_workgroups);
        self.device.violations.limit(allowed, Limit::Workgroups);
    }

    fn run_compute(&mut self, workgroups: [u32; 3], indirect: bool, origin: Origin) {
        let Some(Pipeline::Compute(pipeline)) = self.use_bindings(Work::Compute) else { return };
        let [group, ..] = self.bound_groups();
        if let Some(record) = &mut self.record {
            record.dispatches.push(Dispatch {
                workgroups,
                indirect,
                command_buffer: origin.buffer,
                thread: origin.thread,
                pipeline,
                group,
                push_constants: self.bindings.push_constants.to_vec(),
            });
        }
    }
}
