//! What the JSON says about meshes, and the different geometries that they need decoded.

use super::Result;
use super::codes::Mode;
use super::context::Context;
use super::document::Document;
use super::json::Json;
use super::material::{MaterialPlan, Needs};
use crate::{Label, WarningKind};
use rustc_hash::FxHashMap;
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// The most sets of UVs, or of joint influences, that a mesh keeps.
pub(super) const MAX_SETS: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Semantic {
    Position,
    Normal,
    Tangent,
    Color,
    Uv(usize),
    Joints(usize),
    Weights(usize),
}

impl Semantic {
    /// `None` for attributes that nothing draws with, such as `_BATCHID` and `COLOR_1`.
    fn parse(name: &str) -> Option<Self> {
        let (stem, set) = name.split_once('_').unwrap_or((name, "0"));
        Some(match (stem, set.parse().ok().filter(|&set| set < MAX_SETS)?) {
            ("POSITION", 0) => Self::Position,
            ("NORMAL", 0) => Self::Normal,
            ("TANGENT", 0) => Self::Tangent,
            ("COLOR", 0) => Self::Color,
            ("TEXCOORD", set) => Self::Uv(set),
            ("JOINTS", set) => Self::Joints(set),
            ("WEIGHTS", set) => Self::Weights(set),
            _ => return None,
        })
    }
}

impl std::fmt::Display for Semantic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Position => f.write_str("POSITION"),
            Self::Normal => f.write_str("NORMAL"),
            Self::Tangent => f.write_str("TANGENT"),
            Self::Color => f.write_str("COLOR_0"),
            Self::Uv(set) => write!(f, "TEXCOORD_{set}"),
            Self::Joints(set) => write!(f, "JOINTS_{set}"),
            Self::Weights(set) => write!(f, "WEIGHTS_{set}"),
        }
    }
}

/// An accessor, or a Draco id, for each attribute.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Attributes(pub(super) Vec<(Semantic, usize)>);

impl Attributes {
    fn read(json: Json<'_>, index: impl Fn(&Json<'_>) -> Result<usize>) -> Result<Self> {
        let mut attributes = Vec::new();
        for (name, value) in json.into_object()?.members() {
            let index = index(&value)?;
            attributes.extend(Semantic::parse(name).map(|semantic| (semantic, index)));
        }
        Ok(Self(attributes))
    }

    pub(super) fn get(&self, semantic: Semantic) -> Option<usize> {
        self.0.iter().find(|(other, _)| *other == semantic).map(|(_, index)| *index)
    }
}

/// All that decides a [`Mesh`](crate::Mesh). Primitives that agree on it share one.
#[derive(Clone, PartialEq, Eq)]
pub(super) struct GeometryPlan {
    pub(super) mode: Mode,
    pub(super) attributes: Attributes,
    pub(super) indices: Option<u32>,
    pub(super) targets: Vec<Attributes>,
    /// The view with the compressed data, and the attributes in it.
    pub(super) draco: Option<(u32, Attributes)>,
    pub(super) needs: Needs,
}

impl Hash for GeometryPlan {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let Self { mode, attributes, indices, targets, draco, needs } = self;
        (mode.as_gl_enum(), attributes, indices, targets, draco, needs).hash(state);
    }
}

pub(super) struct Geometry {
    pub(super) plan: GeometryPlan,
    /// The mesh and primitive that first use it.
    pub(super) origin: (usize, usize),
    /// How many other geometries read the same positions.
    pub(super) sharers: usize,
}

impl Geometry {
    /// A primitive keeps its whole vertex array, as in the file. But CAD exporters index thousands
    /// of primitives into one array, so there each keeps only the vertices that it indexes.
    pub(super) fn is_compacted(&self, vertices: usize) -> bool {
        const MOST_COPIED_VERTICES: usize = 1 << 20;
        self.sharers.saturating_mul(vertices) > MOST_COPIED_VERTICES
    }
}

pub(super) struct PrimitivePlan {
    pub(super) geometry: usize,
    pub(super) material: Option<u32>,
    pub(super) variants: Vec<VariantPlan>,
}

pub(super) struct VariantPlan {
    pub(super) variant: u32,
    pub(super) material: u32,
    /// The primitive's own, unless the material needs tangents along another UV set.
    pub(super) geometry: usize,
}

pub(super) struct MeshPlan {
    pub(super) primitives: Vec<PrimitivePlan>,
    pub(super) weights: Option<Arc<[f32]>>,
    pub(super) target_count: usize,
}

impl MeshPlan {
    /// Those of its variants too.
    pub(super) fn geometries(&self) -> impl Iterator<Item = usize> {
        self.primitives.iter().flat_map(|primitive| {
            primitive.variants.iter().map(|variant| variant.geometry).chain([primitive.geometry])
        })
    }
}

pub(super) struct Meshes {
    pub(super) plans: Vec<MeshPlan>,
    pub(super) geometries: Vec<Geometry>,
}

pub(super) fn read_all(
    document: &Document<'_>,
    materials: &[MaterialPlan],
    context: &Context<'_>,
) -> Result<(Meshes, Vec<Label>)> {
    let (meshes, labels) = document.meshes.read_labeled(context, |_, json| {
        let read =
            |primitive: Json<'_>| read_primitive(&primitive.into_object()?, document, materials);
        let primitives = json.needed("primitives")?.items(read)?;
        if primitives.is_empty() {
            context.warn(WarningKind::Skipped, json, "the mesh has no primitives");
        }
        Ok((primitives, json.optional::<Vec<f32>>("weights")?.map(Arc::from)))
    })?;
    let mut geometries = Vec::new();
    let mut known = FxHashMap::default();
    let mut plans = Vec::with_capacity(meshes.len());
    for (mesh, (primitives, weights)) in meshes.into_iter().enumerate() {
        let target_count = primitives.iter().map(|(plan, _)| plan.targets.len()).max().unwrap_or(0);
        let primitives =
            primitives.into_iter().enumerate().map(|(index, (plan, mut primitive))| {
                let mut geometry_for = |tangent_set| {
                    let plan =
                        GeometryPlan { needs: Needs { tangent_set, ..plan.needs }, ..plan.clone() };
                    *known.entry(plan).or_insert_with_key(|plan: &GeometryPlan| {
                        let (plan, origin) = (plan.clone(), (mesh, index));
                        geometries.push(Geometry { plan, origin, sharers: 0 });
                        geometries.len() - 1
                    })
                };
                let geometry = geometry_for(plan.needs.tangent_set);
                let has = |semantic| plan.attributes.get(semantic).is_some();
                let generates = has(Semantic::Normal) && !has(Semantic::Tangent);
                for variant in &mut primitive.variants {
                    let own = materials[variant.material as usize].needs.tangent_set;
                    let differs = generates && own.is_some() && own != plan.needs.tangent_set;
                    variant.geometry = if differs { geometry_for(own) } else { geometry };
                }
                PrimitivePlan { geometry, ..primitive }
            });
        plans.push(MeshPlan { primitives: primitives.collect(), weights, target_count });
    }
    let mut readers = FxHashMap::<_, usize>::default();
    let positions = |geometry: &Geometry| geometry.plan.attributes.get(Semantic::Position);
    geometries.iter().for_each(|geometry| *readers.entry(positions(geometry)).or_default() += 1);
    for geometry in &mut geometries {
        geometry.sharers = readers[&positions(geometry)] - 1;
    }
    Ok((Meshes { plans, geometries }, labels))
}

fn read_primitive(
    json: &Json<'_>,
    document: &Document<'_>,
    materials: &[MaterialPlan],
) -> Result<(GeometryPlan, PrimitivePlan)> {
    let accessor = |json: &Json<'_>| Ok(json.index_into(&document.accessors)? as usize);
    let material = json.index("material", &document.materials)?;
    let mut variants = Vec::new();
    if let Some(extension) = json.extension("KHR_materials_variants")? {
        extension.each("mappings", |mapping| {
            let material = mapping.needed("material")?.index_into(&document.materials)?;
            let chosen = mapping.each("variants", |index| index.index_into(&document.variants))?;
            variants.extend(chosen.into_iter().map(|variant| VariantPlan {
                variant,
                material,
                geometry: 0,
            }));
            Ok(())
        })?;
    }
    let used = material.into_iter().chain(variants.iter().map(|variant| variant.material));
    let draco = json.extension("KHR_draco_mesh_compression")?.filter(|_| cfg!(feature = "draco"));
    let draco = draco.map(|draco| {
        let view = draco.needed("bufferView")?.index_into(&document.views)?;
        Ok((view, Attributes::read(draco.needed("attributes")?, |id| id.parse())?))
    });
    let plan = GeometryPlan {
        mode: json.member("mode").map_or(Ok(Mode::Triangles), |mode| mode.choice())?,
        attributes: Attributes::read(json.needed("attributes")?, accessor)?,
        indices: json.index("indices", &document.accessors)?,
        targets: json.each("targets", |target| Attributes::read(target, accessor))?,
        draco: draco.transpose()?,
        needs: used.map(|index| materials[index as usize].needs).fold(Needs::default(), Needs::and),
    };
    Ok((plan, PrimitivePlan { geometry: 0, material, variants }))
}
