//! Turns the corners of any primitive mode into a list of whole points, lines or triangles.

use super::Result;
use super::codes::Mode;
use super::context::Context;
use crate::Topology;

pub(super) struct Indices {
    pub(super) values: Vec<u32>,
    /// The value that ends one strip, loop or fan and starts the next, if it occurs.
    pub(super) restart: Option<u32>,
}

pub(super) struct List {
    pub(super) topology: Topology,
    /// Empty if each vertex is one corner.
    pub(super) indices: Vec<u32>,
    /// How many of the vertices to keep.
    pub(super) vertices: usize,
    /// Whether corners that make no whole primitive were dropped.
    pub(super) is_trimmed: bool,
}

/// `None` if nothing is left to draw.
pub(super) fn list(
    mode: Mode,
    indices: Option<Indices>,
    vertices: usize,
    context: &Context<'_>,
) -> Result<Option<List>> {
    let (topology, is_list) = match mode {
        Mode::Points => (Topology::Points, true),
        Mode::Lines => (Topology::Lines, true),
        Mode::LineLoop | Mode::LineStrip => (Topology::Lines, false),
        Mode::Triangles => (Topology::Triangles, true),
        Mode::TriangleStrip | Mode::TriangleFan => (Topology::Triangles, false),
    };
    let corners = topology.corners();
    let is_ragged = |count: usize| is_list && !count.is_multiple_of(corners);
    let mut list = List { topology, indices: Vec::new(), vertices, is_trimmed: false };
    match indices {
        None if is_list => {
            (list.vertices, list.is_trimmed) = (vertices - vertices % corners, is_ragged(vertices));
            return Ok((list.vertices > 0).then_some(list));
        }
        None => {
            list.indices = context.collect(unroll(mode, corners, vertices).map(|at| at as u32))?;
        }
        Some(Indices { mut values, restart: None }) if is_list => {
            list.is_trimmed = is_ragged(values.len());
            values.truncate(values.len() - values.len() % corners);
            list.indices = values;
        }
        Some(Indices { values, restart }) => {
            let runs = || values.split(|&index| Some(index) == restart);
            let length = runs().map(|run| unroll(mode, corners, run.len()).len()).sum();
            list.indices = context.reserve(length)?;
            for run in runs() {
                list.is_trimmed |= is_ragged(run.len());
                list.indices.extend(unroll(mode, corners, run.len()).map(|at| run[at]));
            }
        }
    }
    Ok((!list.indices.is_empty()).then_some(list))
}

/// For each corner of the list that a run of `count` makes, its place in the run.
fn unroll(mode: Mode, corners: usize, count: usize) -> impl ExactSizeIterator<Item = usize> {
    let (primitives, corner): (usize, fn(usize, usize) -> usize) = match mode {
        _ if count < corners => (0, |_, _| 0),
        Mode::Points => (count, |point, _| point),
        Mode::Lines => (count / 2, |line, end| 2 * line + end),
        Mode::LineStrip => (count - 1, |line, end| line + end),
        Mode::LineLoop => (count, |line, end| line + end),
        Mode::Triangles => (count / 3, |i, k| 3 * i + k),
        Mode::TriangleStrip => (count - 2, |i, k| [i, i + 1 + i % 2, i + 2 - i % 2][k]),
        Mode::TriangleFan => (count - 2, |i, k| [i + 1, i + 2, 0][k]),
    };
    (0..primitives * corners).map(move |at| corner(at / corners, at % corners) % count)
}
