//! Decodes one primitive into a [`Mesh`].

use super::accessor::{Accessor, Elements, Rows};
use super::buffer::View;
use super::codes::Mode;
use super::context::Context;
use super::error::fault;
use super::mesh::{Attributes, Geometry, MAX_SETS, Semantic};
use super::topology::{self, Indices, List};
use super::{LoadErrorKind, Result, morph_tangents, repair, tangents};
use crate::{Bounds, JointSet, Mesh, MeshData, MorphTarget, Topology, WarningKind};
use glam::{Vec2, Vec3, Vec4};
use std::fmt::Display;

/// `None` for a primitive with nothing to draw.
pub(super) fn decode(
    geometry: &Geometry,
    accessors: &[Accessor<'_>],
    views: &[View<'_>],
    declares_restart: bool,
    context: &Context<'_>,
) -> Result<Option<Mesh>> {
    let place = format!("/meshes/{}/primitives/{}", geometry.origin.0, geometry.origin.1);
    let decoder = Decoder { geometry, accessors, declares_restart, context, place: &place };
    decoder.mesh(views).map_err(|error| error.at(&place))
}

struct Decoder<'a> {
    geometry: &'a Geometry,
    accessors: &'a [Accessor<'a>],
    /// Whether the file uses the extension that allows primitive restart.
    declares_restart: bool,
    context: &'a Context<'a>,
    place: &'a str,
}

/// The attributes of the primitive, or of one of its morph targets.
type Columns<'a> = Vec<(Semantic, Elements<'a>)>;

impl<'a> Decoder<'a> {
    fn warn(&self, kind: WarningKind, message: impl Display) {
        self.context.warn(kind, self.place, message);
    }

    fn mesh(&self, views: &[View<'_>]) -> Result<Option<Mesh>> {
        let Self { geometry: Geometry { plan, .. }, context, .. } = *self;
        let (columns, indices, mode) = self.source(views)?;
        let Some((_, positions)) = columns.iter().find(|(name, _)| *name == Semantic::Position)
        else {
            self.warn(WarningKind::Skipped, "the primitive has no POSITION, so it is not drawn");
            return Ok(None);
        };
        if positions.format.width != 3 {
            return Err(fault(LoadErrorKind::Schema, "POSITION must be a VEC3 accessor"));
        }
        let vertices = positions.count;
        let indices = indices.map(|values| self.checked(values, vertices)).transpose()?;
        let is_indexed = indices.is_some();
        let Some(List { topology, mut indices, vertices: kept, is_trimmed }) =
            topology::list(mode, indices, vertices, context)?
        else {
            self.warn(WarningKind::Skipped, "the primitive has too few vertices to draw anything");
            return Ok(None);
        };
        if is_trimmed {
            self.warn(WarningKind::Repaired, "an incomplete last primitive was dropped");
        }
        let is_wasteful = is_indexed && self.geometry.is_compacted(vertices);
        let picked = is_wasteful.then(|| compact(&mut indices));
        let rows = picked.as_deref().map_or(Rows::First(kept), Rows::Picked);

        let mut data = MeshData { topology, indices, ..MeshData::default() };
        self.read_vertices(&mut data, self.usable(columns, vertices, false)?, rows)?;
        data.morph_targets = context.reserve(plan.targets.len())?;
        for target in &plan.targets {
            let present =
                target.0.iter().filter(|(_, index)| !self.accessors[*index].is_all_zero());
            let present = Attributes(present.copied().collect());
            data.morph_targets.push(self.read_target(&present, vertices, rows)?);
        }
        repair::vertices(&mut data, |message| self.warn(WarningKind::Repaired, message))?;
        self.meet_needs(&mut data)?;
        let mesh = Mesh::new(data).map_err(|error| fault(LoadErrorKind::InvalidData, error))?;
        context.spend(mesh.joint_bounds().len(), size_of::<(u16, Bounds)>())?;
        Ok(Some(mesh))
    }

    /// The attributes, indices and mode, from accessors or from Draco.
    #[cfg_attr(not(feature = "draco"), expect(unused_variables))]
    fn source(&self, views: &[View<'_>]) -> Result<(Columns<'a>, Option<Vec<u32>>, Mode)> {
        let (plan, context) = (&self.geometry.plan, self.context);
        #[cfg(feature = "draco")]
        if let Some((view, ids)) = &plan.draco {
            let declared = super::memory::cost::MeshSize::declared(self.geometry, self.accessors);
            let bytes = &views[*view as usize].bytes;
            let decoded = super::draco::Decoded::new(bytes, declared.total(), context)?;
            let columns = plan.attributes.0.iter().map(|&(semantic, index)| {
                let accessor = &self.accessors[index];
                let elements = match ids.get(semantic) {
                    Some(id) => decoded.attribute(id, accessor.format().normalized, context)?,
                    None => accessor.elements(context)?,
                };
                Ok((semantic, elements))
            });
            let columns = columns.collect::<Result<_>>()?;
            if plan.mode == Mode::Points || decoded.is_point_cloud() {
                return Ok((columns, None, Mode::Points));
            }
            return Ok((columns, Some(decoded.indices(context)?), Mode::Triangles));
        }
        let read = |index: u32| self.accessors[index as usize].elements(context)?.integers(context);
        Ok((self.columns(&plan.attributes)?, plan.indices.map(read).transpose()?, plan.mode))
    }

    fn columns(&self, attributes: &Attributes) -> Result<Columns<'a>> {
        let read =
            |&(name, index): &(_, usize)| Ok((name, self.accessors[index].elements(self.context)?));
        attributes.0.iter().map(read).collect()
    }

    /// Leaves out attributes of the wrong shape, and refuses those that end too soon.
    fn usable(
        &self,
        mut columns: Columns<'a>,
        vertices: usize,
        morphs: bool,
    ) -> Result<Columns<'a>> {
        let owner = if morphs { "a morph target's " } else { "" };
        for (name, Elements { count, .. }) in &columns {
            let mismatch = format_args!("{owner}{name} has {count} values for {vertices} vertices");
            if *count < vertices {
                return Err(fault(LoadErrorKind::OutOfRange, mismatch));
            } else if *count > vertices {
                self.warn(WarningKind::Repaired, format_args!("{mismatch}; the rest were dropped"));
            }
        }
        columns.retain(|(name, elements)| {
            let fewest = match name {
                Semantic::Joints(_) | Semantic::Weights(_) => 1,
                Semantic::Uv(_) => 2,
                Semantic::Tangent if !morphs => 4,
                _ => 3,
            };
            let fits = (fewest..=4).contains(&elements.format.width);
            if !fits {
                let message = format_args!("{owner}{name} has the wrong type, and was ignored");
                self.warn(WarningKind::Skipped, message);
            }
            fits
        });
        Ok(columns)
    }

    /// The largest value of the indices' type restarts the primitive. Exporters also use it for a
    /// vertex, though, so where there is such a vertex, it does only in a file that says so.
    fn checked(&self, values: Vec<u32>, vertices: usize) -> Result<Indices> {
        let plan = &self.geometry.plan;
        let mut largest = values.iter().copied().max();
        let stored = plan.indices.filter(|_| plan.draco.is_none());
        let size = stored.map(|index| self.accessors[index as usize].format().component.size());
        let restart = size.map(|size| u32::MAX >> (32 - 8 * size)).filter(|&restart| {
            largest == Some(restart) && (self.declares_restart || restart as usize >= vertices)
        });
        if restart.is_some() {
            largest = values.iter().copied().filter(|&index| Some(index) != restart).max();
        }
        if let Some(index) = largest.filter(|&index| index as usize >= vertices) {
            let message = format_args!("index {index} is out of range for {vertices} vertices");
            return Err(fault(LoadErrorKind::OutOfRange, message));
        }
        Ok(Indices { values, restart })
    }

    fn read<const N: usize, T: From<[f32; N]>>(
        &self,
        from: &Elements<'_>,
        rows: Rows<'_>,
    ) -> Result<Vec<T>> {
        from.vectors(rows, [0.0; N], T::from, self.context)
    }

    fn read_vertices(
        &self,
        data: &mut MeshData,
        columns: Columns<'_>,
        rows: Rows<'_>,
    ) -> Result<()> {
        let mut sets: Vec<JointSet> = Vec::new();
        for (semantic, mut from) in columns {
            match semantic {
                Semantic::Position => data.positions = self.read::<3, Vec3>(&from, rows)?,
                Semantic::Normal => data.normals = self.read::<3, Vec3>(&from, rows)?,
                Semantic::Tangent => data.tangents = self.read::<4, Vec4>(&from, rows)?,
                Semantic::Color => {
                    data.colors =
                        from.normalized().vectors(rows, [1.0; 4], Vec4::from, self.context)?;
                }
                Semantic::Uv(set) => {
                    *grown(&mut data.uv_sets, set) = self.read::<2, Vec2>(&from, rows)?
                }
                Semantic::Joints(set) => {
                    from.format.normalized = false;
                    let whole = |joints: [f32; 4]| joints.map(|joint| joint as u16);
                    grown(&mut sets, set).joints =
                        from.vectors(rows, [0.0; 4], whole, self.context)?;
                }
                Semantic::Weights(set) => {
                    grown(&mut sets, set).weights =
                        self.read::<4, Vec4>(&from.normalized(), rows)?;
                }
            }
        }
        if sets.iter().any(|set| set.joints.len() != set.weights.len()) {
            self.warn(WarningKind::Skipped, "JOINTS or WEIGHTS without their pair were ignored");
        }
        sets.retain(|set| !set.joints.is_empty() && !set.weights.is_empty());
        data.joint_sets = sets;
        Ok(())
    }

    /// The rows that a target moves, rising, and the mesh's vertices that they are. `None` unless
    /// its accessors are all sparse and leave at least half of `rows` alone.
    fn moved_rows(&self, target: &Attributes, rows: Rows<'_>) -> Option<(Vec<u32>, Vec<u32>)> {
        let vertex = |row: u32| match rows {
            Rows::First(count) => ((row as usize) < count).then_some(row),
            Rows::Picked(rows) => rows.binary_search(&row).ok().map(|vertex| vertex as u32),
        };
        let mut moved = Vec::new();
        for &(_, index) in &target.0 {
            let rows = self.accessors[index].sparse_rows()?;
            moved.extend(rows.filter_map(|row| Some((row, vertex(row)?))));
        }
        moved.sort_unstable();
        moved.dedup();
        (2 * moved.len() <= rows.len()).then(|| moved.into_iter().unzip())
    }

    fn read_target(
        &self,
        attributes: &Attributes,
        vertices: usize,
        rows: Rows<'_>,
    ) -> Result<MorphTarget> {
        let bases = attributes.0.iter().map(|&(name, index)| (name, self.accessors[index].base()));
        let usable = self.usable(bases.collect(), vertices, true)?;
        let (moved, vertices) = self.moved_rows(attributes, rows).unzip();
        let mut target =
            MorphTarget { vertices: vertices.unwrap_or_default(), ..Default::default() };
        self.context.spend(target.vertices.len(), size_of::<u32>())?;
        for &(semantic, index) in &attributes.0 {
            if !usable.iter().any(|(name, _)| *name == semantic) {
                continue;
            }
            let accessor = &self.accessors[index];
            let (from, rows) = match &moved {
                Some(moved) => (accessor.pick(moved)?, Rows::First(moved.len())),
                None => (accessor.elements(self.context)?, rows),
            };
            match semantic {
                Semantic::Position => target.positions = self.read::<3, Vec3>(&from, rows)?,
                Semantic::Normal => target.normals = self.read::<3, Vec3>(&from, rows)?,
                Semantic::Tangent => target.tangents = self.read::<3, Vec3>(&from, rows)?,
                Semantic::Color => target.colors = self.read::<4, Vec4>(&from, rows)?,
                Semantic::Uv(set) => {
                    *grown(&mut target.uv_sets, set) = self.read::<2, Vec2>(&from, rows)?;
                }
                Semantic::Joints(_) | Semantic::Weights(_) => {}
            }
        }
        Ok(target)
    }

    /// Adds the tangents and UV sets that the primitive's materials read.
    fn meet_needs(&self, data: &mut MeshData) -> Result<()> {
        let needs = self.geometry.plan.needs;
        let is_smooth = data.topology == Topology::Triangles && !data.normals.is_empty();
        if let Some(set) = needs.tangent_set.filter(|&set| data.has_uv_set(set))
            && is_smooth
            && data.tangents.is_empty()
        {
            tangents::generate(data, set as usize, self.context)?;
            morph_tangents::generate(data, set as usize, self.context)?;
        }
        for set in (0..MAX_SETS).filter(|set| needs.uv_sets >> set & 1 == 1) {
            if !data.has_uv_set(set as u32) {
                let message = format_args!("the material reads TEXCOORD_{set}, which is missing");
                self.warn(WarningKind::MissingUvSet, message);
                *grown(&mut data.uv_sets, set) =
                    self.context.filled(Vec2::ZERO, data.positions.len())?;
            }
        }
        Ok(())
    }
}

fn grown<T: Default>(list: &mut Vec<T>, index: usize) -> &mut T {
    list.resize_with(list.len().max(index + 1), T::default);
    &mut list[index]
}

/// The vertices that `indices` use, in order. The indices then count among those.
fn compact(indices: &mut [u32]) -> Vec<u32> {
    let mut used = indices.to_vec();
    used.sort_unstable();
    used.dedup();
    for index in indices {
        *index = used.partition_point(|other| other < index) as u32;
    }
    used
}
