//! Finds the primitives that lie in a face of another in the rest pose, and gives them the label
//! layers that draw them over it. glTF has no way to say so.

use super::Result;
use super::context::Context;
use super::coplanar::{Budget, Flat, Host, Patch, overlap};
use super::material::MaterialPlan;
use super::memory::cost::MeshSize;
use super::mesh::{MeshPlan, PrimitivePlan};
use super::origin::{walk, widened};
use crate::bvh::Bvh;
use crate::content::ModelData;
use crate::{AlphaMode, Mesh};
use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::{BTreeMap, BTreeSet};

/// The most flat primitives of one scene that are tried as labels.
const MAX_PATCHES: usize = 1 << 16;
/// The most pairs of a label and what it lies in that are kept.
const MAX_PAIRS: usize = 1 << 18;
/// The tests that a file may take: to begin with, for each node and primitive, and for each triangle.
const TESTS: [u64; 3] = [1 << 20, 256, 32];

/// A mesh's index, and a primitive's within it. All the nodes that draw it share its layer.
type Place = (u32, u32);

/// Gives the labels among `meshes` geometries with their layers.
pub(super) fn assign(
    model: &ModelData,
    materials: &[MaterialPlan],
    meshes: &mut [MeshPlan],
    geometries: &mut Vec<Option<Mesh>>,
    context: &Context<'_>,
) -> Result<()> {
    let primitives: usize = meshes.iter().map(|mesh| mesh.primitives.len()).sum();
    if primitives < 2 {
        return Ok(());
    }
    let flats =
        (0..).zip(&*geometries).filter_map(|(at, mesh)| Some((at, Flat::of(mesh.as_ref()?)?)));
    let flats: FxHashMap<usize, Flat> = flats.collect();
    if flats.is_empty() {
        return Ok(());
    }
    let triangles = geometries.iter().flatten().map(|mesh| u64::from(mesh.data().triangle_count()));
    let items = (model.nodes.len() + primitives) as u64;
    let budget = Budget::new(TESTS[0] + TESTS[1] * items + TESTS[2] * triangles.sum::<u64>());
    let layers = Search { model, materials, meshes, geometries, flats, budget }.layers();
    if layers.is_empty() { Ok(()) } else { apply(&layers, meshes, geometries, context) }
}

struct Search<'a> {
    model: &'a ModelData,
    materials: &'a [MaterialPlan],
    meshes: &'a [MeshPlan],
    geometries: &'a [Option<Mesh>],
    /// By geometry.
    flats: FxHashMap<usize, Flat>,
    budget: Budget,
}

impl<'a> Search<'a> {
    /// Of each label, one more than the highest of what it lies in.
    fn layers(&self) -> FxHashMap<Place, u8> {
        let (mut pairs, mut hosts) = (FxHashSet::default(), FxHashMap::default());
        for roots in &self.model.scenes {
            self.find_pairs(roots, &mut hosts, &mut pairs);
        }
        // An opaque primitive with no opaque face behind it is the ground, like a tile under a stain.
        let backed = pairs.iter().filter(|(_, host)| self.is_opaque(*host));
        let backed: FxHashSet<Place> = backed.map(|(label, _)| *label).collect();
        pairs.retain(|(label, _)| !self.is_opaque(*label) || backed.contains(label));

        let mut layers = FxHashMap::default();
        for layer in 1..=Mesh::MAX_LABEL_LAYER {
            layers.extend(pairs.iter().map(|(label, _)| (*label, layer)));
            pairs.retain(|(_, host)| layers.get(host) == Some(&layer));
        }
        layers
    }

    /// Adds each label of a scene with each primitive that it lies in.
    fn find_pairs(
        &self,
        roots: &[u32],
        hosts: &mut FxHashMap<usize, Host<'a>>,
        pairs: &mut FxHashSet<(Place, Place)>,
    ) {
        let mut patches: Vec<(Place, Patch)> = Vec::new();
        self.each_drawn(roots, |place, geometry, _, world| {
            let flat = self.flats.get(&geometry).filter(|_| patches.len() < MAX_PATCHES);
            patches.extend(flat.and_then(|flat| Some((place, flat.placed(world)?))));
        });
        let bvh = Bvh::new(patches.iter().map(|(_, patch)| patch.bounds));
        self.each_drawn(roots, |place, geometry, mesh, world| {
            let bounds = mesh.bounds().transformed(&world.as_affine3a());
            // Of two that are as large, the one with holes is on top, or else the later.
            let rank = |place: Place| (!self.is_opaque(place), place);
            let has_room = pairs.len() < MAX_PAIRS;
            let enters = |around| has_room && self.budget.take(1) && overlap(around, bounds);
            bvh.any(enters, |index| {
                let (label, patch) = &patches[index as usize];
                if *label != place
                    && enters(patch.bounds)
                    && patch.may_lie_in(bounds)
                    && !pairs.contains(&(*label, place))
                {
                    let host = hosts.entry(geometry).or_insert_with(|| Host::new(mesh));
                    if patch.lies_in(host, world, rank(*label) > rank(place), &self.budget) {
                        pairs.insert((*label, place));
                    }
                }
                pairs.len() >= MAX_PAIRS
            });
        });
    }

    /// Visits a scene's triangle primitives, each with its geometry's index and its world transform.
    fn each_drawn(&self, roots: &[u32], mut visit: impl FnMut(Place, usize, &'a Mesh, &DAffine3)) {
        walk(&self.model.nodes, roots, DAffine3::IDENTITY, |_, node, above| {
            self.budget.take(1).then_some(())?;
            let world = above * widened(node);
            let Some(index) = node.mesh else { return Some(world) };
            // A skinned mesh does not follow its node.
            let placed = if node.skin.is_some() { DAffine3::IDENTITY } else { world };
            for (number, plan) in (0..).zip(&self.meshes[index as usize].primitives) {
                self.budget.take(1).then_some(())?;
                let mesh = self.geometries[plan.geometry].as_ref();
                if let Some(mesh) = mesh.filter(|mesh| mesh.data().triangle_count() > 0) {
                    visit((index, number), plan.geometry, mesh, &placed);
                }
            }
            Some(world)
        });
    }

    fn is_opaque(&self, (mesh, primitive): Place) -> bool {
        let material = self.meshes[mesh as usize].primitives[primitive as usize].material;
        material
            .is_none_or(|it| self.materials[it as usize].material.alpha_mode == AlphaMode::Opaque)
    }
}

/// A geometry that primitives of several layers share is copied for each layer but the lowest.
fn apply(
    layers: &FxHashMap<Place, u8>,
    meshes: &mut [MeshPlan],
    geometries: &mut Vec<Option<Mesh>>,
    context: &Context<'_>,
) -> Result<()> {
    let mut each_use = |visit: &mut dyn FnMut(&mut usize, u8)| {
        for (index, mesh) in (0..).zip(&mut *meshes) {
            for (number, PrimitivePlan { geometry, variants, .. }) in
                (0..).zip(&mut mesh.primitives)
            {
                let layer = layers.get(&(index, number)).copied().unwrap_or(0);
                visit(geometry, layer);
                variants.iter_mut().for_each(|variant| visit(&mut variant.geometry, layer));
            }
        }
    };
    let mut uses = BTreeSet::new();
    each_use(&mut |geometry, layer| _ = uses.insert((*geometry, layer)));
    let (mut copies, mut previous) = (BTreeMap::new(), None);
    for (geometry, layer) in uses {
        let is_lowest = previous.replace(geometry) != Some(geometry);
        if is_lowest && layer > 0 {
            geometries[geometry] = geometries[geometry].take().map(|it| it.in_label_layer(layer));
        } else if let Some(mesh) = geometries[geometry].clone().filter(|_| !is_lowest) {
            context.spend(MeshSize::of(mesh.data()).total() as usize, 1)?;
            copies.insert((geometry, layer), geometries.len());
            geometries.push(Some(mesh.in_label_layer(layer)));
        }
    }
    each_use(&mut |geometry, layer| {
        *geometry = *copies.get(&(*geometry, layer)).unwrap_or(geometry)
    });
    Ok(())
}
