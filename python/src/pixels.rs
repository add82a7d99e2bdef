//! Fills the arrays that the package made for one or more pictures.

use bytemuck::cast_slice;
use fire_core::glam::Vec3;
use numpy::PyReadwriteArray1;
use pyo3::PyResult;

/// Each thread copies at least this many bytes, and there are about so many threads at most.
const LEAST_SHARE: usize = 2 << 20;
const MOST_THREADS: usize = 8;

/// The bytes of colour, depth, normals and ids. An output that is not wanted has none.
pub(crate) type Arrays<'py> = [PyReadwriteArray1<'py, u8>; 4];

/// What is left to fill of each.
pub(crate) struct Pixels<'a>([&'a mut [u8]; 4]);

impl<'a> Pixels<'a> {
    pub(crate) fn of([a, b, c, d]: &'a mut Arrays<'_>) -> PyResult<Self> {
        Ok(Self([a.as_slice_mut()?, b.as_slice_mut()?, c.as_slice_mut()?, d.as_slice_mut()?]))
    }

    pub(crate) fn outputs(&self) -> [bool; 3] {
        [1, 2, 3].map(|index| !self.0[index].is_empty())
    }

    pub(crate) fn append(
        &mut self,
        color: &[u8],
        depth: Option<&[f32]>,
        normals: Option<&[Vec3]>,
        ids: Option<&[u32]>,
    ) {
        let others = [depth.map(cast_slice), normals.map(cast_slice), ids.map(cast_slice)];
        let [depth, normals, ids] = others.map(Option::unwrap_or_default);
        let sources = [color, depth, normals, ids];
        let share =
            LEAST_SHARE.max(sources.iter().map(|it| it.len()).sum::<usize>() / MOST_THREADS);
        // New memory faults in page by page, which on one thread takes longer than the frame.
        std::thread::scope(|scope| {
            for (left, from) in self.0.iter_mut().zip(sources) {
                let to = left.split_off_mut(..from.len()).expect("the arrays have room for all");
                for (to, from) in to.chunks_mut(share).zip(from.chunks(share)) {
                    match from.len() < LEAST_SHARE {
                        true => to.copy_from_slice(from),
                        false => drop(scope.spawn(|| to.copy_from_slice(from))),
                    }
                }
            }
        });
    }
}
