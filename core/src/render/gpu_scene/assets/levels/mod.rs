//! Simpler versions of a mesh, each with its measured error.
//!
//! | Module | Its one job |
//! |---|---|
//! | `surface`, `original` | Triangles in a form that is easy to change, and the mesh in that form |
//! | `collapse`, `cards`, `hull` | Three ways to fewer triangles |
//! | `pictures` | What a surface looks like from all around |
//! | `silhouette`, `appearance` | Bringing a level's pictures closer to the original's |
//! | `distance` | How far apart two surfaces are |

mod appearance;
mod cards;
mod collapse;
mod distance;
mod hull;
mod original;
mod pictures;
mod silhouette;
mod surface;
#[cfg(test)]
mod tests;

use super::Level;
use crate::assets::MeshShape;
use crate::{Mesh, MeshData};
use cards::Cards;
use collapse::{Collapser, Seams};
use distance::Gauge;
use original::Original;
use pictures::{Frame, Pictures};
use surface::Surface;

/// The most levels of a mesh, level 0 included.
pub(crate) const MAX_LEVELS: usize = 16;

/// A smaller mesh has too little to lose.
const MIN_TRIANGLES: u32 = 48;

/// Edges are collapsed until about this many triangles are left.
const FEWEST_COLLAPSED: f32 = 16.0;

/// Finer levels keep their seams where they can, since trying both ways takes twice as long.
const MOST_COMPARED: usize = 1 << 14;

/// Each triangle is shaded for itself, so a large one shows although it strays by nothing, and its edge
/// counts as an error too. That is overlooked once the mesh's diagonal is within this many such errors.
const SPECK: f32 = 6.0;

/// Labels must stay in the plane that they lie on.
pub(crate) fn can_have_levels(shape: MeshShape) -> bool {
    shape.triangles >= MIN_TRIANGLES && shape.label_layer == 0
}

/// A mesh with its levels. Their vertices stay within its bounds and those of its joints.
pub(super) struct Chain {
    /// Its own vertices and indices come first.
    pub(super) data: MeshData,
    /// From level 0 on. Their indices count from the mesh's first.
    pub(super) levels: Vec<Level>,
}

/// A surface that could be a level.
struct Candidate {
    surface: Surface,
    /// As a share of the mesh's radius.
    error: f32,
}

impl Chain {
    /// `None` if it cannot be simplified.
    pub(super) fn of(mesh: &Mesh) -> Option<Self> {
        // The mesh can always be drawn as it is, so not even a fault in the simplifier may fail it.
        let build = || {
            let original = Original::of(mesh)?;
            let levels = worthwhile(candidates(&original), original.surface.triangle_count());
            (!levels.is_empty()).then(|| original.with_levels(&levels))
        };
        std::panic::catch_unwind(std::panic::AssertUnwindSafe(build)).ok().flatten()
    }
}

fn candidates(original: &Original<'_>) -> Vec<Candidate> {
    let (body, cards) = Cards::split(&original.surface);
    let mut judge = Judge {
        original,
        gauge: Gauge::new(original),
        has_cards: !cards.is_empty(),
        pictures: None,
    };
    let triangles = original.surface.triangle_count() as f32;
    let most_steps = (MAX_LEVELS - 1 - hull::COUNT) as f32;
    let steps = (triangles / FEWEST_COLLAPSED).log2().round().clamp(1.0, most_steps);
    let mut collapsers = vec![Collapser::new(original, &body, Seams::Kept)];
    let has_seams = original.uv_set_count() > 0 && body.triangle_count() > 0;
    collapsers.extend(has_seams.then(|| Collapser::new(original, &body, Seams::Crossed)));
    let mut found = Vec::new();
    for step in 1..=steps as u32 {
        let share = (FEWEST_COLLAPSED / triangles).powf(step as f32 / steps);
        let (thinned, least_error) = cards.thinned(share);
        let target = (share * body.triangle_count() as f32).ceil() as usize;
        let mut make = |collapser: &mut Collapser<'_>| {
            let level = judge.finish(collapser.collapse_to(target)?, &thinned)?;
            Some(Candidate { error: level.error.max(least_error), ..level })
        };
        let mut made = vec![make(&mut collapsers[0])];
        let is_on_target =
            |it: &Candidate| it.surface.triangle_count() as f32 <= 1.1 * share * triangles;
        if target <= MOST_COMPARED || !made[0].as_ref().is_some_and(is_on_target) {
            made.extend(collapsers[1..].iter_mut().map(make));
        }
        // Seams only get in the way more as triangles get fewer.
        if let [kept, Some(crossed)] = &made[..]
            && kept.as_ref().is_none_or(|kept| kept.cost() > 2.0 * crossed.cost())
        {
            collapsers.remove(0);
        }
        found.extend(made.into_iter().flatten().min_by(|a, b| a.cost().total_cmp(&b.cost())));
    }
    // One layer of a masked material would not cover what many cards do.
    if cards.is_empty() {
        let hulls = hull::hulls(original, judge.pictures(0));
        found.extend(hulls.into_iter().filter_map(|hull| judge.finish(hull, &Surface::default())));
    }
    found
}

impl Candidate {
    /// As [`Level::shaded_error`].
    fn shaded_error(&self) -> f32 {
        let edge = (2.0 * self.surface.area() / self.surface.triangle_count() as f32).sqrt();
        self.error.max(edge.min(2.0 / SPECK))
    }

    /// On a smooth surface, this is the same for all numbers of triangles.
    fn cost(&self) -> f32 {
        self.error * self.surface.triangle_count() as f32
    }
}

/// From fine to coarse, those that no coarser one matches in error, and that save a fifth of the
/// triangles of the one before.
fn worthwhile(mut levels: Vec<Candidate>, mut triangles: usize) -> Vec<Candidate> {
    levels.sort_by_key(|level| level.surface.triangle_count());
    let mut least = f32::INFINITY;
    levels.retain(|level| {
        let is_finer = level.error < 0.99 * least;
        least = if is_finer { level.error } else { least };
        is_finer
    });
    levels.reverse();
    levels.retain(|level| {
        let saves = 5 * level.surface.triangle_count() <= 4 * triangles;
        triangles = if saves { level.surface.triangle_count() } else { triangles };
        saves
    });
    levels
}

/// Makes surfaces look like the original, and measures how far they still are from it.
struct Judge<'a> {
    original: &'a Original<'a>,
    gauge: Gauge<'a>,
    /// Cards are taken to be seen from both sides.
    has_cards: bool,
    /// The original's, of the size that was last needed.
    pictures: Option<Pictures>,
}

impl Judge<'_> {
    fn pictures(&mut self, triangles: usize) -> &Pictures {
        let (side, original) = (Pictures::side_for(triangles), self.original);
        let frame = Frame { half: original.half, side, shows_back_faces: self.has_cards };
        self.pictures.take_if(|pictures| pictures.frame != frame);
        self.pictures.get_or_insert_with(|| Pictures::of(&original.surface, frame))
    }

    /// `None` if it cannot be made to cover the original's area.
    fn finish(&mut self, mut surface: Surface, cards: &Surface) -> Option<Candidate> {
        let (original, fitted) = (self.original, surface.triangle_count());
        surface.append(cards);
        if !surface.area().is_normal() {
            return None;
        }
        let wanted = self.pictures(surface.triangle_count());
        let (pictures, outline_error) = silhouette::match_area(&mut surface, original, wanted)?;
        let distance = self.gauge.distance_to(&surface);
        let pictures = (self.pictures.as_ref()?, &pictures);
        let shading_error = appearance::fit(&mut surface, fitted, original, pictures, distance);
        let error = distance.max(outline_error).max(shading_error).max(f32::EPSILON);
        (error.is_finite() && surface.is_finite()).then_some(Candidate { surface, error })
    }
}
