//! Copies a target's frame to the host.

use super::device::{Gpu, HostBuffers};
use super::engine::Engine;
use super::graph::{self, Buffer, Graph, Script};
use super::surfaces::{Readback, ReadbackBuffer, ReadbackLayout};
use super::{Error, InputError, StateError};
use crate::Rect;
use crate::backend::TOKEN;
use crate::id::RawId;

impl Engine {
    /// Starts copying `area` of the target's last frame to the host; with `None`, all of it.
    pub(super) fn request_readback(
        &mut self,
        gpu: &mut Gpu,
        target: RawId,
        area: Option<Rect>,
    ) -> Result<Readback, Error> {
        let target = self.targets.get(target).ok_or(InputError::UnknownTarget)?;
        let frame = target
            .offscreen()
            .ok_or(InputError::NotOffscreen)?
            .drawn()
            .ok_or(StateError::NothingDrawn)?;
        let extent = frame.color.desc().extent;
        let area = area.unwrap_or(extent.into());
        if area.extent.is_empty() || !area.fits(extent) {
            return Err(InputError::InvalidRect { rect: area, target: extent }.into());
        }
        let layout = ReadbackLayout::new(frame, area.extent);
        let (ticket, readback) = self.readbacks.take(gpu, area, layout.size)?;
        readback.fill(gpu, &mut self.graphs, &mut self.readback_script, |graph, buffer| {
            for (image, range) in
                frame.images().into_iter().flatten().zip(layout.ranges.iter().flatten())
            {
                let image = graph.import(image);
                graph.copy_to_buffer(&image, area, buffer, range.start);
            }
        })?;
        readback.layout = layout;
        Ok(ticket)
    }
}

impl ReadbackBuffer {
    /// Submits the copies that `declare` asks for.
    pub(super) fn fill(
        &mut self,
        gpu: &mut Gpu,
        graphs: &mut graph::Shared,
        script: &mut Script,
        declare: impl for<'g> FnOnce(&mut Graph<'g>, &mut Buffer<'g>),
    ) -> Result<(), Error> {
        graphs.compile(gpu, script, &mut HostBuffers::default(), |graph| {
            let mut buffer = graph.import_buffer("readback", &self.buffer);
            declare(graph, &mut buffer);
        })?;
        let recorder = &mut *self.commands.recorder;
        recorder.reset(TOKEN)?;
        recorder.begin(TOKEN, None)?;
        script.record(recorder)?;
        recorder.end(TOKEN)?;
        self.submitted = gpu.submit(Some(*self.commands.handle), None, None)?;
        Ok(())
    }
}
