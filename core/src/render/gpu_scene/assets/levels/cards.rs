//! Leaves and other swarms of small parts, which collapsing would only thin out. Here one of each
//! group of neighbours grows to the area of all: Cook et al., "Stochastic Simplification of
//! Aggregate Detail" (2007).

use super::surface::Surface;
use crate::Bounds;
use glam::Vec3;

/// A larger part has edges to collapse.
const MAX_TRIANGLES: usize = 32;

/// Fewer cards cannot fill a crown.
const FEWEST: usize = 16;

/// The share of a mesh's area from which its small parts are more than trimmings.
const MIN_SHARE: f32 = 0.25;

struct Card {
    triangles: Vec<[u32; 3]>,
    center: Vec3,
    area: f32,
}

pub(super) struct Cards<'a> {
    surface: &'a Surface,
    cards: Vec<Card>,
}

impl<'a> Cards<'a> {
    /// The rest of the surface, and its cards.
    pub(super) fn split(surface: &'a Surface) -> (Surface, Self) {
        let (area, parts) = (surface.area(), surface.parts());
        let mut order = Vec::from_iter(0..surface.triangle_count());
        order.sort_by_key(|&triangle| parts[triangle]);
        let (mut cards, mut rest) = (Vec::new(), Vec::new());
        for part in order.chunk_by(|&a, &b| parts[a] == parts[b]) {
            let own: f32 = part.iter().map(|&triangle| surface.area_of(triangle)).sum();
            let triangles = part.iter().map(|&triangle| surface.triangles[triangle]);
            if part.len() <= MAX_TRIANGLES && own > 0.0 && own < area / (2 * FEWEST) as f32 {
                let center =
                    Bounds::of_points(part.iter().flat_map(|&it| surface.positions(it))).center();
                cards.push(Card { triangles: triangles.collect(), center, area: own });
            } else {
                rest.extend(triangles);
            }
        }
        let in_cards: f32 = cards.iter().map(|card| card.area).sum();
        if cards.len() < 2 * FEWEST || in_cards < MIN_SHARE * area {
            return (surface.clone(), Self { surface, cards: Vec::new() });
        }
        (surface.with_triangles(rest), Self { surface, cards })
    }

    pub(super) fn is_empty(&self) -> bool {
        self.cards.is_empty()
    }

    /// This share of the cards, with the area of all, and the least error of that.
    pub(super) fn thinned(&self, share: f32) -> (Surface, f32) {
        let count = ((share * self.cards.len() as f32) as usize).max(FEWEST);
        let (mut kept, mut cards) = (Vec::new(), Vec::from_iter(&self.cards));
        keep(&mut cards, count, &mut kept);
        let triangles = kept.iter().flat_map(|(card, _)| card.triangles.iter().copied());
        let given = self.surface.with_triangles(triangles);
        let (mut grown, mut triangles) = (given.clone(), given.triangles.iter());
        for &(card, area) in &kept {
            for &vertex in triangles.by_ref().take(card.triangles.len()).flatten() {
                let offset = given.vertices[vertex as usize].position - card.center;
                grown.vertices[vertex as usize].position =
                    card.center + offset * (area / card.area).sqrt();
            }
        }
        // In a dense crown some leaf is always near, so no distance shows that these are others.
        let area: f32 = kept.iter().map(|(_, area)| area).sum();
        (grown, (area / count as f32).sqrt() / 2.0)
    }
}

/// Halves the cards across their longest side until there are `count` groups. Keeps the middle one
/// of each, with the area of its group.
fn keep<'a>(cards: &mut [&'a Card], count: usize, kept: &mut Vec<(&'a Card, f32)>) {
    let bounds = Bounds::of_points(cards.iter().map(|card| card.center));
    if count > 1 && cards.len() > 1 {
        let (axis, middle) =
            (bounds.half_extents().max_position(), cards.len() * (count / 2) / count);
        cards.select_nth_unstable_by(middle, |a, b| a.center[axis].total_cmp(&b.center[axis]));
        let (low, high) = cards.split_at_mut(middle);
        keep(low, count / 2, kept);
        return keep(high, count - count / 2, kept);
    }
    let area: f32 = cards.iter().map(|card| card.area).sum();
    let middle = cards.iter().map(|card| card.center * (card.area / area)).sum::<Vec3>();
    let away = |card: &&Card| card.center.distance_squared(middle);
    kept.extend(cards.iter().min_by(|a, b| away(a).total_cmp(&away(b))).map(|card| (*card, area)));
}
