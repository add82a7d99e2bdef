//! Device-local buffers that meshes and materials share, so that one binding serves many draws.

use crate::backend::*;
use crate::render::device::{DropQueue, Gpu, Owned, Upload};
use crate::render::programs::DEFORM_LAYOUT;
use range_alloc::RangeAllocator;
use std::ops::Range;

/// Pages start small, for small scenes, and grow with their number.
const PAGE_SIZES: [u64; 3] = [2 << 20, 16 << 20, 64 << 20];

/// Every page starts with these: what a vertex attribute that the mesh lacks reads.
const DEFAULTS: [f32; 8] = [0.0, 0.0, 0.0, 0.0, 1.0, 1.0, 1.0, 1.0];
pub(super) const FIRST_BYTE: u64 = size_of_val(&DEFAULTS) as u64;
pub(super) const ZEROS_OFFSET: u32 = 0;
pub(super) const ONES_OFFSET: u32 = 16;

#[derive(Clone, Copy, Debug)]
pub(crate) struct PageBindings {
    pub(crate) buffer: BufferHandle,
    /// The page as a storage buffer, from which shaders read skins and morph targets.
    pub(crate) storage: BindGroupHandle,
    /// In bytes.
    pub(crate) size: u64,
}

/// A page's buffer with its defaults, which no heap knows of yet.
#[derive(Debug)]
pub(super) struct BlankPage {
    pub(super) buffer: Owned<BufferHandle>,
    capacity: u64,
}

impl BlankPage {
    pub(super) fn new(gpu: &mut Gpu, upload: &mut Upload<'_>, capacity: u64) -> DeviceResult<Self> {
        let buffer = gpu.buffer("assets", capacity, Memory::Device)?;
        let fill = |bytes: &mut [u8]| bytes.copy_from_slice(bytemuck::bytes_of(&DEFAULTS));
        upload.write_buffer(gpu, (*buffer, 0), FIRST_BYTE, fill)?;
        Ok(Self { buffer, capacity })
    }

    pub(super) fn hand_over(&mut self, queue: &DropQueue) {
        self.buffer.hand_over(queue);
    }
}

struct Page {
    storage: Owned<BindGroupHandle>,
    buffer: Owned<BufferHandle>,
    space: RangeAllocator<u64>,
}

/// Bytes of one page, starting at a multiple of 4.
#[derive(Debug)]
pub(crate) struct Block {
    pub(crate) page: u32,
    pub(super) range: Range<u64>,
}

#[derive(Default)]
pub(crate) struct Heap {
    pages: Vec<Option<Page>>,
}

impl Heap {
    pub(crate) fn page(&self, page: u32) -> PageBindings {
        let page = self.pages[page as usize].as_ref().expect("a page outlives its blocks");
        PageBindings {
            buffer: *page.buffer,
            storage: *page.storage,
            size: page.space.initial_range().end,
        }
    }

    /// A block larger than a usual page gets one to itself, and so starts near byte 0. That keeps
    /// the start of every block within reach of the page's storage binding.
    pub(super) fn allocate(
        &mut self,
        gpu: &mut Gpu,
        upload: &mut Upload<'_>,
        size: u64,
    ) -> DeviceResult<Block> {
        let size = size.next_multiple_of(4);
        let usual = |page: &&mut Page| page.space.initial_range().end <= PAGE_SIZES[2];
        for (index, page) in (0..).zip(&mut self.pages) {
            let page = page.as_mut().filter(usual);
            if let Some(range) = page.and_then(|page| page.space.allocate_range(size).ok()) {
                return Ok(Block { page: index, range });
            }
        }
        let capacity =
            PAGE_SIZES[self.pages.iter().flatten().count().min(2)].max(FIRST_BYTE + size);
        let page = BlankPage::new(gpu, upload, capacity)?;
        self.adopt(gpu, page, size)
    }

    /// Adds a page, and returns its first `size` bytes after the defaults.
    pub(super) fn adopt(
        &mut self,
        gpu: &mut Gpu,
        BlankPage { buffer, capacity }: BlankPage,
        size: u64,
    ) -> DeviceResult<Block> {
        let mut space = RangeAllocator::new(FIRST_BYTE..capacity);
        let range = space.allocate_range(size).expect("the page was sized for the block");
        let reach = Binding::Buffer(*buffer, 0..capacity.min(gpu.info().max_storage_range));
        let storage = gpu.bind_group("assets", DEFORM_LAYOUT, &[reach])?;
        let index = self.pages.iter().position(Option::is_none).unwrap_or_else(|| {
            self.pages.push(None);
            self.pages.len() - 1
        });
        self.pages[index] = Some(Page { storage, buffer, space });
        Ok(Block { page: index as u32, range })
    }

    /// The bytes can be taken again at once: a later upload waits for earlier draws on the queue.
    pub(super) fn free(&mut self, block: Block) {
        if let Some(page) = &mut self.pages[block.page as usize] {
            page.space.free_range(block.range);
        }
    }

    /// Retires the pages that hold nothing.
    pub(super) fn trim(&mut self) {
        self.pages.iter_mut().for_each(|page| drop(page.take_if(|page| page.space.is_empty())));
    }
}
