//! The atlases that outlast a frame, and which view has each, within one budget for a renderer.
//!
//! A view earns an atlas of its own once one of its pages comes out as in its last frame. Until
//! then it takes no more memory than a transient would: it uses an atlas that no view has earned.

use super::atlas::Pages;
use super::history::Changes;
use crate::backend::{DeviceError, DeviceResult, ImageDesc};
use crate::id::{Identity, Tag, Watch};
use crate::render::device::{Gpu, Image, WeakImage};
use crate::render::graph::Cached;

/// For how many frames no atlas is made after the device had no room for one.
const PAUSE: u64 = 256;

pub(crate) struct KeptAtlases {
    /// In bytes.
    budget: u64,
    atlases: Vec<KeptAtlas>,
    /// Counts the frames of all targets.
    frame: u64,
    paused_until: u64,
}

struct KeptAtlas {
    image: Image,
    owner: (Tag, Watch),
    is_earned: bool,
    /// The last frame that had it.
    used_at: u64,
    /// Until a frame with it is submitted.
    is_new: bool,
    /// The pages that hold all the casters of the owner's last maps.
    held: Pages,
    /// Those that will, if this frame is submitted.
    pending: Pages,
    /// Whether a user's participant, which may leave packets out, recorded its last frame.
    is_overseen: bool,
}

/// A view, as the atlases know it. Its atlas goes with it.
#[derive(Default)]
pub(super) struct Owner {
    identity: Identity,
    /// The last frame in which it asked for one.
    asked_at: u64,
}

/// What a view asks for in one frame.
pub(super) struct Request {
    pub(super) desc: ImageDesc,
    /// The pages that have maps, and those of them that can be drawn faster for this frame alone.
    pub(super) used: Pages,
    pub(super) limitable: Pages,
    pub(super) changes: Changes,
}

/// An atlas for one frame.
pub(super) struct Loan {
    /// It is not held, so that the budget counts all that there are.
    pub(super) image: WeakImage,
    pub(super) state: Cached,
    /// The pages that need no drawing.
    pub(super) held: Pages,
    /// The pages that must get all their casters, since later frames will use them.
    pub(super) whole: Pages,
}

/// What one frame of a target gets its atlases from.
pub(crate) struct AtlasSource<'a> {
    pub(crate) gpu: &'a mut Gpu,
    pub(crate) atlases: &'a mut KeptAtlases,
    /// The views of one frame share a transient, but cannot share a kept atlas.
    pub(crate) has_viewports: bool,
}

fn bytes(desc: &ImageDesc) -> u64 {
    4 * u64::from(desc.extent.width) * u64::from(desc.extent.height) * u64::from(desc.layers)
}

impl KeptAtlases {
    pub(crate) fn new(budget: u64) -> Self {
        Self { budget, atlases: Vec::new(), frame: 0, paused_until: 0 }
    }

    pub(crate) fn begin_frame(&mut self) {
        self.frame += 1;
    }

    pub(crate) fn note_recorded(&mut self, is_overseen: bool) {
        self.of_this_frame().for_each(|atlas| atlas.is_overseen = is_overseen);
    }

    pub(crate) fn note_submitted(&mut self) {
        for atlas in self.of_this_frame() {
            atlas.is_new = false;
            atlas.held |= if atlas.is_overseen { 0 } else { atlas.pending };
        }
    }

    /// Frees the atlases of views that no longer exist.
    pub(crate) fn forget_dropped(&mut self) {
        self.atlases.retain(|atlas| atlas.owner.1.is_alive());
    }

    pub(super) fn release(&mut self, owner: &Owner) {
        self.atlases.retain(|atlas| atlas.owner.0 != owner.identity.tag);
    }

    fn of_this_frame(&mut self) -> impl Iterator<Item = &mut KeptAtlas> {
        self.atlases.iter_mut().filter(|atlas| atlas.used_at == self.frame)
    }

    /// Frees atlases that were last used before `idle_before`, the oldest first, if that gives room.
    fn make_room(&mut self, needed: u64, idle_before: u64) -> bool {
        let taken_since = |atlases: &[KeptAtlas], frame| -> u64 {
            atlases.iter().filter(|it| it.used_at >= frame).map(|it| bytes(it.image.desc())).sum()
        };
        if taken_since(&self.atlases, idle_before) + needed > self.budget {
            return false;
        }
        self.atlases.sort_unstable_by_key(|atlas| std::cmp::Reverse(atlas.used_at));
        while taken_since(&self.atlases, 0) + needed > self.budget {
            self.atlases.pop();
        }
        true
    }
}

impl AtlasSource<'_> {
    /// Whether an atlas like this could ever be kept. The graph reports one that is too large.
    pub(super) fn could_keep(&self, desc: &ImageDesc) -> bool {
        let device = self.gpu.info();
        bytes(desc) <= self.atlases.budget
            && desc.extent.width <= device.max_image_side
            && desc.layers <= device.max_image_layers
    }

    /// `None` if the view must do with a transient.
    pub(super) fn lend(
        &mut self,
        owner: &mut Owner,
        request: Request,
    ) -> DeviceResult<Option<Loan>> {
        let Request { desc, used, limitable, changes } = request;
        let last_frame = std::mem::replace(&mut owner.asked_at, self.atlases.frame);
        let (atlases, mut is_earned) = (&mut self.atlases.atlases, changes.unchanged != 0);
        let is_own = |atlas: &KeptAtlas| atlas.owner.0 == owner.identity.tag;
        for outgrown in atlases.extract_if(.., |it| is_own(it) && *it.image.desc() != desc) {
            is_earned |= outgrown.is_earned;
        }
        let index = match atlases.iter().position(is_own) {
            Some(index) => Some(index),
            None => self.acquire(owner, desc, is_earned.then_some(last_frame))?,
        };
        Ok(index.map(|index| {
            let atlas = &mut self.atlases.atlases[index];
            atlas.used_at = self.atlases.frame;
            atlas.is_earned |= is_earned;
            atlas.held &= changes.unchanged;
            let passing = if atlas.is_overseen { used } else { changes.restless };
            atlas.pending = used & !(passing & limitable);
            let state = match atlas.is_new {
                true => Cached::New,
                false if atlas.held == used => Cached::Unchanged,
                false => Cached::Updated,
            };
            Loan { image: atlas.image.downgrade(), state, held: atlas.held, whole: atlas.pending }
        }))
    }

    /// A view that has earned an atlas may take one that has not been used since its own last frame,
    /// `earned_since`. So views that take turns never take each other's.
    fn acquire(
        &mut self,
        owner: &Owner,
        desc: ImageDesc,
        earned_since: Option<u64>,
    ) -> DeviceResult<Option<usize>> {
        let (kept, is_earned) = (&mut *self.atlases, earned_since.is_some());
        if !is_earned && self.has_viewports {
            return Ok(None);
        }
        let is_spare =
            |it: &KeptAtlas| earned_since.map_or(!it.is_earned, |last| it.used_at < last);
        let spare =
            (0..).zip(&kept.atlases).filter(|(_, it)| *it.image.desc() == desc && is_spare(it));
        let (image, is_new) = match spare.min_by_key(|(_, it)| it.used_at).map(|(index, _)| index) {
            Some(index) => {
                let KeptAtlas { image, is_new, .. } = kept.atlases.swap_remove(index);
                (image, is_new)
            }
            None => {
                let may_add =
                    kept.frame >= kept.paused_until && (is_earned || kept.atlases.is_empty());
                if !(may_add && kept.make_room(bytes(&desc), earned_since.unwrap_or(0))) {
                    return Ok(None);
                }
                match Image::new(self.gpu, desc) {
                    // The transient that served the view so far still does.
                    Err(DeviceError::OutOfMemory) if is_earned => {
                        kept.paused_until = kept.frame + PAUSE;
                        return Ok(None);
                    }
                    image => (image?, true),
                }
            }
        };
        kept.atlases.push(KeptAtlas {
            image,
            owner: (owner.identity.tag, owner.identity.watch()),
            is_earned,
            used_at: kept.frame,
            is_new,
            held: 0,
            pending: 0,
            is_overseen: false,
        });
        Ok(Some(kept.atlases.len() - 1))
    }
}
