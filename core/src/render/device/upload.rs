//! The upload context: command buffers and staging memory that belong to no frame.
//!
//! Batches go to the queue that frames use, between barriers, so a later frame sees their results
//! without the host waiting for them.

use super::{Commands, DynRecorder, Gpu, HostBuffer, Image, Serial};
use crate::backend::*;

/// Enough that filling one overlaps the device's work on the others.
const BATCHES: usize = 3;
const MIN_STAGING: u64 = 2 << 20;
/// Larger staging buffers are let go after use.
const MAX_KEPT_STAGING: u64 = 32 << 20;
const STAGING_ALIGNMENT: u64 = 16;
/// The most that the background stages at once, so that its staging never grows. NVIDIA's driver
/// holds up a recording thread while another allocates host memory, by 0.4 ms for each MiB.
const BACKGROUND_PIECE: u64 = 1 << 20;

struct Batch {
    commands: Option<Commands>,
    staging: HostBuffer,
    submitted: Serial,
}

impl Default for Batch {
    fn default() -> Self {
        Self { commands: None, staging: HostBuffer::cached(), submitted: Serial::default() }
    }
}

#[derive(Default)]
pub(crate) struct Uploader {
    batches: [Batch; BATCHES],
    current: usize,
    /// Whether it fills only new buffers, on a queue that may know nothing of draws.
    background: bool,
}

/// An upload under way. Dropped unfinished, it submits nothing more.
pub(crate) struct Upload<'a> {
    uploader: &'a mut Uploader,
    /// The staging bytes taken, while a batch is being recorded.
    staged: Option<u64>,
    bytes: u64,
}

impl Uploader {
    pub(crate) fn for_background() -> Self {
        Self { background: true, ..Self::default() }
    }

    pub(crate) fn begin(&mut self) -> Upload<'_> {
        Upload { uploader: self, staged: None, bytes: 0 }
    }

    /// Uses each batch once, so that the driver has set up all that later uploads need.
    pub(crate) fn warm_up(&mut self, gpu: &mut Gpu) -> DeviceResult<()> {
        const SIZE: u64 = 16;
        let scratch = gpu.buffer("first uploads", BATCHES as u64 * SIZE, Memory::Device)?;
        for offset in (0..BATCHES as u64).map(|batch| batch * SIZE) {
            let mut upload = self.begin();
            upload.write_buffer(gpu, (*scratch, offset), SIZE, |bytes| bytes.fill(0))?;
            upload.finish(gpu)?;
        }
        gpu.wait_for_all()
    }
}

impl Upload<'_> {
    /// Copies the `size` bytes that `fill` writes to `offset` in `buffer`.
    pub(crate) fn write_buffer(
        &mut self,
        gpu: &mut Gpu,
        (buffer, offset): (BufferHandle, u64),
        size: u64,
        fill: impl FnOnce(&mut [u8]),
    ) -> DeviceResult<()> {
        if self.needs_pieces(size) {
            let mut bytes = vec![0; size as usize];
            fill(&mut bytes);
            return self.write_pieces(gpu, (buffer, offset), &bytes);
        }
        self.write_piece(gpu, (buffer, offset), size, fill)
    }

    fn needs_pieces(&self, size: u64) -> bool {
        self.uploader.background && size > BACKGROUND_PIECE
    }

    fn write_pieces(
        &mut self,
        gpu: &mut Gpu,
        (buffer, offset): (BufferHandle, u64),
        bytes: &[u8],
    ) -> DeviceResult<()> {
        let step = BACKGROUND_PIECE as usize;
        (offset..).step_by(step).zip(bytes.chunks(step)).try_for_each(|(offset, piece)| {
            let fill = |staging: &mut [u8]| staging.copy_from_slice(piece);
            self.write_piece(gpu, (buffer, offset), piece.len() as u64, fill)
        })
    }

    fn write_piece(
        &mut self,
        gpu: &mut Gpu,
        (buffer, offset): (BufferHandle, u64),
        size: u64,
        fill: impl FnOnce(&mut [u8]),
    ) -> DeviceResult<()> {
        let (source, source_offset) = self.stage(gpu, size, fill)?;
        let copy = BufferCopy {
            source,
            source_offset,
            destination: buffer,
            destination_offset: offset,
            size,
        };
        self.recorder(gpu)?.copy_buffer(TOKEN, &copy);
        Ok(())
    }

    /// Fills an unused image level for shaders to sample.
    pub(crate) fn write_texture(
        &mut self,
        gpu: &mut Gpu,
        level: &ImageLevel,
        bytes: &[u8],
    ) -> DeviceResult<()> {
        self.write_image(gpu, level, bytes, ImageState::Sampled)
    }

    /// Fills an unused image level and leaves it in the state `to`.
    pub(crate) fn write_image(
        &mut self,
        gpu: &mut Gpu,
        level: &ImageLevel,
        bytes: &[u8],
        to: ImageState,
    ) -> DeviceResult<()> {
        let size = bytes.len() as u64;
        if !self.needs_pieces(size) {
            let source = self.stage(gpu, size, |staging| staging.copy_from_slice(bytes))?;
            return self.copy_to_image(gpu, source, level, to);
        }
        // A transfer queue may copy whole levels only, so the pieces are joined on the device.
        let joined = gpu.buffer("joined staging", size, Memory::Device)?;
        self.write_pieces(gpu, (*joined, 0), bytes)?;
        self.recorder(gpu)?.buffer_barrier(TOKEN, BufferBarrier::BETWEEN_COPIES);
        self.copy_to_image(gpu, (*joined, 0), level, to)?;
        self.flush(gpu)
    }

    /// Makes the levels that follow the first `stored`, which are in the state `CopyDestination`, and
    /// leaves the image `Sampled`. Either all are stored or one is. This needs the drawing queue.
    pub(crate) fn complete_image(
        &mut self,
        gpu: &mut Gpu,
        image: &Image,
        stored: u32,
    ) -> DeviceResult<()> {
        use ImageState::{CopyDestination, CopySource, Sampled, Unused};
        let recorder = self.recorder(gpu)?;
        if stored == image.desc().levels {
            recorder.transition(TOKEN, &[image.whole().transition(CopyDestination, Sampled)]);
            return Ok(());
        }
        recorder.transition(TOKEN, &[image.level(0).range.transition(CopyDestination, CopySource)]);
        for level in 1..image.desc().levels {
            let smaller = image.level(level);
            recorder.transition(TOKEN, &[smaller.range.transition(Unused, CopyDestination)]);
            recorder.blit(TOKEN, &image.level(level - 1), &smaller);
            recorder.transition(TOKEN, &[smaller.range.transition(CopyDestination, CopySource)]);
        }
        recorder.transition(TOKEN, &[image.whole().transition(CopySource, Sampled)]);
        Ok(())
    }

    fn copy_to_image(
        &mut self,
        gpu: &mut Gpu,
        (source, offset): (BufferHandle, u64),
        level: &ImageLevel,
        to: ImageState,
    ) -> DeviceResult<()> {
        use ImageState::{CopyDestination, Unused};
        let recorder = self.recorder(gpu)?;
        recorder.transition(TOKEN, &[level.range.transition(Unused, CopyDestination)]);
        recorder.copy_to_image(TOKEN, source, offset, level);
        if to != CopyDestination {
            recorder.transition(TOKEN, &[level.range.transition(CopyDestination, to)]);
        }
        Ok(())
    }

    /// The open batch, for commands that need no staging.
    pub(crate) fn recorder(&mut self, gpu: &mut Gpu) -> DeviceResult<&mut dyn DynRecorder> {
        let batch = &mut self.uploader.batches[self.uploader.current];
        let commands = match &mut batch.commands {
            Some(commands) => commands,
            empty => empty.insert(gpu.commands(CommandLevel::Primary)?),
        };
        if self.staged.is_none() {
            gpu.wait(batch.submitted)?;
            commands.recorder.reset(TOKEN)?;
            commands.recorder.begin(TOKEN, None)?;
            if !self.uploader.background {
                commands.recorder.buffer_barrier(TOKEN, BufferBarrier::BEFORE_COPIES);
            }
            self.staged = Some(0);
        }
        Ok(&mut *commands.recorder)
    }

    /// Submits what is left, and returns the bytes uploaded in all.
    pub(crate) fn finish(mut self, gpu: &mut Gpu) -> DeviceResult<u64> {
        self.flush(gpu)?;
        Ok(self.bytes)
    }

    fn stage(
        &mut self,
        gpu: &mut Gpu,
        size: u64,
        fill: impl FnOnce(&mut [u8]),
    ) -> DeviceResult<(BufferHandle, u64)> {
        let capacity = self.uploader.batches[self.uploader.current].staging.capacity();
        if self.staged.is_some_and(|staged| staged > 0 && staged + size > capacity) {
            self.flush(gpu)?;
        }
        self.recorder(gpu)?;
        let least = if self.uploader.background { BACKGROUND_PIECE } else { MIN_STAGING };
        let staging = &mut self.uploader.batches[self.uploader.current].staging;
        let offset = self.staged.unwrap_or(0);
        if offset == 0 {
            staging.reserve(gpu, "staging", size.max(least))?;
        }
        fill(gpu.backend.mapped(TOKEN, staging.handle(), offset..offset + size));
        self.staged = Some((offset + size).next_multiple_of(STAGING_ALIGNMENT));
        self.bytes += size;
        Ok((staging.handle(), offset))
    }

    fn flush(&mut self, gpu: &mut Gpu) -> DeviceResult<()> {
        let batch = &mut self.uploader.batches[self.uploader.current];
        let (Some(_), Some(commands)) = (self.staged.take(), &mut batch.commands) else {
            return Ok(());
        };
        if !self.uploader.background {
            commands.recorder.buffer_barrier(TOKEN, BufferBarrier::AFTER_COPIES);
        }
        commands.recorder.end(TOKEN)?;
        batch.submitted = gpu.submit(Some(*commands.handle), None, None)?;
        if batch.staging.capacity() > MAX_KEPT_STAGING {
            batch.staging = HostBuffer::cached();
        }
        self.uploader.current = (self.uploader.current + 1) % BATCHES;
        Ok(())
    }
}
