//! What a layer plays: a clip, or clips that are blended in phase.

use super::{AnimationError, Clip};
use std::sync::Arc;

/// A [`Clip`], which converts into this, or a blend space. Cloning shares it.
#[derive(Clone, Debug)]
pub struct Motion(pub(super) Kind);

#[derive(Clone, Debug)]
pub(super) enum Kind {
    /// What a stopped layer plays.
    Nothing,
    Clip(Clip),
    BlendSpace(Arc<BlendSpace>),
}

#[derive(Debug)]
pub(super) struct BlendSpace {
    /// Ascending, one for each clip.
    positions: Vec<f32>,
    clips: Vec<Clip>,
}

/// The one or two clips of a motion that show.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Blend {
    pub(super) first: usize,
    /// The weight of the clip after the first, below 1.
    pub(super) share: f32,
    /// How far a state's time moves in a second.
    pub(super) rate: f64,
}

impl Blend {
    /// The clip with the most weight.
    pub(super) fn leader(&self) -> usize {
        self.first + usize::from(self.share > 0.5)
    }
}

impl Motion {
    pub(super) const NOTHING: Self = Self(Kind::Nothing);

    /// Clips along a line, of which [`Player::set_blend`](super::Player::set_blend) chooses a point.
    /// The two around it are blended, and all stay at the same fraction of their lengths.
    ///
    /// Put each gait at the speed that it travels: root motion then has the speed of the point.
    pub fn blend_space(
        clips: impl IntoIterator<Item = (f32, Clip)>,
    ) -> Result<Self, AnimationError> {
        let mut points = Vec::from_iter(clips);
        points.sort_by(|a, b| a.0.total_cmp(&b.0));
        let (positions, clips): (Vec<_>, Vec<_>) = points.into_iter().unzip();
        let is_finite = positions.iter().all(|position| position.is_finite());
        if positions.is_empty() || !is_finite || !positions.is_sorted_by(|a, b| a < b) {
            return Err(AnimationError::InvalidBlendSpace);
        }
        Ok(Self(Kind::BlendSpace(Arc::new(BlendSpace { positions, clips }))))
    }

    #[inline]
    pub(super) fn clips(&self) -> &[Clip] {
        match &self.0 {
            Kind::Nothing => &[],
            Kind::Clip(clip) => std::slice::from_ref(clip),
            Kind::BlendSpace(space) => &space.clips,
        }
    }

    /// Where a state's time ends. It counts seconds for a clip, and cycles for a blend space.
    #[inline]
    pub(super) fn end(&self) -> f64 {
        match &self.0 {
            Kind::Nothing => 0.0,
            Kind::Clip(clip) => clip.duration().into(),
            Kind::BlendSpace(_) => 1.0,
        }
    }

    /// The seconds of clip number `clip` in one unit of a state's time.
    #[inline]
    pub(super) fn unit(&self, clip: usize) -> f64 {
        match &self.0 {
            Kind::BlendSpace(space) => space.clips[clip].duration().into(),
            _ => 1.0,
        }
    }

    pub(super) fn blend_at(&self, position: f32) -> Blend {
        let Kind::BlendSpace(space) = &self.0 else {
            return Blend { rate: 1.0, ..Blend::default() };
        };
        let BlendSpace { positions, clips } = &**space;
        let frequency = |clip: usize| {
            let duration = f64::from(clips[clip].duration());
            (duration > 0.0).then(|| duration.recip())
        };
        let alone = |first| Blend { first, share: 0.0, rate: frequency(first).unwrap_or(0.0) };
        let next = positions.partition_point(|&other| other <= position);
        if next == 0 || next == clips.len() {
            return alone(next.saturating_sub(1));
        }
        let first = next - 1;
        let [low, high] = [first, next].map(|clip| f64::from(positions[clip]));
        let along = (f64::from(position) - low) / (high - low);
        let (share, rate) = match (frequency(first), frequency(next)) {
            // Each clip counts by the cycles that it adds. Speed is stride times frequency, so
            // with any other weights it would not be linear in the position.
            (Some(from), Some(to)) => {
                let rate = from + (to - from) * along;
                (along * to / rate, rate)
            }
            // A still pose has no pace of its own.
            (from, to) => (along, from.or(to).unwrap_or(0.0)),
        };
        if (share as f32) < 1.0 { Blend { first, share: share as f32, rate } } else { alone(next) }
    }
}

impl From<Clip> for Motion {
    fn from(clip: Clip) -> Self {
        Self(Kind::Clip(clip))
    }
}
