//! One property's keys, and the value between them.

use super::{AnimationError, NodeProperty, Property};
use glam::{DVec3, Quat, Vec4};
use std::sync::Arc;

/// How a value moves from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Interpolation {
    /// It holds, then jumps.
    Step,
    /// At constant speed. Rotations take the short way round.
    Linear,
    /// On a Hermite spline. Each key has three values: in-tangent, value and out-tangent.
    CubicSpline,
}

impl Interpolation {
    pub(crate) fn values_per_key(self) -> usize {
        if self == Self::CubicSpline { 3 } else { 1 }
    }
}

/// Where a moment falls among keys. Outside them, both keys are the nearest one.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Span {
    from: usize,
    to: usize,
    fraction: f32,
    seconds: f32,
}

impl Span {
    /// Playback mostly stays between the same keys or moves on by one, which needs no search.
    #[inline]
    pub(super) fn seek(&mut self, times: &[f32], time: f32) {
        let holds =
            |key: &usize| times.get(*key..key + 2).is_some_and(|t| t[0] <= time && time < t[1]);
        let from = [self.from, self.from + 1]
            .into_iter()
            .find(holds)
            .or_else(|| times.partition_point(|&key| key <= time).checked_sub(1).filter(holds));
        *self = match from {
            Some(from) => {
                let seconds = times[from + 1] - times[from];
                Self { from, to: from + 1, fraction: (time - times[from]) / seconds, seconds }
            }
            None => {
                let key = if time < times[0] { 0 } else { times.len() - 1 };
                Self { from: key, to: key, fraction: 0.0, seconds: 0.0 }
            }
        };
    }
}

/// Validated keys. Values are padded to whole four-float lanes, so all sampling is SIMD.
#[derive(Clone, Debug)]
pub(crate) struct Curve {
    pub(super) property: Property,
    pub(super) times: Arc<[f32]>,
    /// The floats in one value.
    pub(super) width: usize,
    interpolation: Interpolation,
    values: Arc<[Vec4]>,
}

impl Curve {
    pub(crate) fn new(
        property: Property,
        mut interpolation: Interpolation,
        times: Arc<[f32]>,
        floats: &[f32],
    ) -> Result<Self, AnimationError> {
        if times.is_empty() || !times.iter().all(|time| time.is_finite()) || !times.is_sorted() {
            return Err(AnimationError::InvalidTimes);
        }
        let per_key = interpolation.values_per_key();
        let count = times.len() * per_key;
        let width = property.width().unwrap_or(floats.len() / count);
        if width == 0 || width * count != floats.len() {
            return Err(AnimationError::ValueCount { keys: times.len(), values: floats.len() });
        }
        if !floats.iter().all(|float| float.is_finite()) {
            return Err(AnimationError::InvalidValue);
        }
        let mut values: Vec<Vec4> = Vec::with_capacity(count * width.div_ceil(4));
        values.extend(floats.chunks(width).flat_map(|value| value.chunks(4)).map(lane));
        match property {
            Property::Node(NodeProperty::Rotation) => {
                for key in values.iter_mut().skip(per_key / 2).step_by(per_key) {
                    *key = key.try_normalize().ok_or(AnimationError::InvalidValue)?;
                }
            }
            Property::Node(NodeProperty::Visible) => {
                let keys = values.iter().skip(per_key / 2).step_by(per_key);
                values = keys.map(|key| Vec4::X * f32::from(key.x != 0.0)).collect();
                interpolation = Interpolation::Step;
            }
            _ => {}
        }
        Ok(Self { property, times, width, interpolation, values: values.into() })
    }

    /// The same curve, on an equal list of times that others share.
    pub(super) fn with_times(&self, times: Arc<[f32]>) -> Self {
        Self { times, ..self.clone() }
    }

    /// Adds `offset` to each key's value. A spline's tangents stay.
    pub(super) fn shift(&mut self, offset: DVec3) {
        let per_key = self.interpolation.values_per_key();
        for value in Arc::make_mut(&mut self.values).iter_mut().skip(per_key / 2).step_by(per_key) {
            *value = (value.as_dvec4() + offset.extend(0.0)).as_vec4().clamp(Vec4::MIN, Vec4::MAX);
        }
    }

    /// The value at `time` of a curve of at most four floats.
    pub(super) fn value_at(&self, time: f32) -> Vec4 {
        let (mut span, mut value) = (Span::default(), [Vec4::ZERO]);
        span.seek(&self.times, time);
        self.sample(&span, &mut value);
        value[0]
    }

    /// Writes the value at `span` to the start of `out`.
    #[inline(always)]
    pub(super) fn sample(&self, span: &Span, out: &mut [Vec4]) {
        if self.width <= 4 {
            out[0] = self.interpolate(span, |index| self.values[index]);
        } else {
            self.sample_wide(span, out);
        }
    }

    /// Only morph weights have more than one lane.
    #[inline(never)]
    fn sample_wide(&self, span: &Span, out: &mut [Vec4]) {
        let lanes = self.width.div_ceil(4);
        for (lane, out) in out[..lanes].iter_mut().enumerate() {
            *out = self.interpolate(span, |index| self.values[index * lanes + lane]);
        }
    }

    /// One lane at `span`. `at` gives that lane of each stored value.
    #[inline(always)]
    fn interpolate(&self, span: &Span, at: impl Fn(usize) -> Vec4) -> Vec4 {
        let Span { from, to, fraction: t, seconds } = *span;
        let turns = matches!(self.property, Property::Node(NodeProperty::Rotation));
        match self.interpolation {
            Interpolation::Step => at(from),
            Interpolation::Linear if turns => slerp(at(from), at(to), t),
            Interpolation::Linear => at(from).lerp(at(to), t),
            Interpolation::CubicSpline => {
                let (start, s) = (at(3 * from + 1), 1.0 - t);
                let ends = start.lerp(at(3 * to + 1), t * t * (3.0 - 2.0 * t));
                let value = ends + (at(3 * from + 2) * s - at(3 * to) * t) * (s * t * seconds);
                if turns { value.normalize_or(start) } else { value }
            }
        }
    }
}

/// Up to four floats, padded with zeros.
pub(super) fn lane(floats: &[f32]) -> Vec4 {
    Vec4::from_array(std::array::from_fn(|index| floats.get(index).copied().unwrap_or(0.0)))
}

/// Turns the short way from one unit quaternion to another.
///
/// For rotations up to 50 degrees apart, as neighbouring keys nearly always are, four terms of the
/// series for `sin(t a) / sin(a)` in `cos(a) - 1` are within 1e-6, with no trigonometry.
#[inline(always)]
pub(super) fn slerp(from: Vec4, to: Vec4, t: f32) -> Vec4 {
    let cosine = from.dot(to);
    if cosine.abs() < 0.9 {
        return slerp_far(from, to, t);
    }
    let x = cosine.abs() - 1.0;
    let weight = |t: f32| {
        let term = |n: f32| (t * t - n * n) * (1.0 / (n * (2.0 * n + 1.0))) * x;
        t * (1.0 + term(1.0) * (1.0 + term(2.0) * (1.0 + term(3.0))))
    };
    from * weight(1.0 - t) + to * weight(t).copysign(cosine)
}

#[inline(never)]
fn slerp_far(from: Vec4, to: Vec4, t: f32) -> Vec4 {
    Quat::from_vec4(from).slerp(Quat::from_vec4(to), t).into()
}
