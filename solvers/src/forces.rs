//! Adds up, at the nodes of an unstructured mesh, the forces that its elements put on their corners.
//!
//! An element is the indices of its `N` nodes, counted from 0: a brick has 8. [`scatter`] needs nothing else, and adds in
//! any order. [`Incidence::gather`] adds in the order of the elements, so it gives the same bits in every run and on
//! every back end.
//!
//! ```
//! use gpu_solvers::forces::{Incidence, scatter};
//!
//! let (bars, at_ends) = ([[0, 1], [1, 2]], [[1.0, -1.0], [0.25, -0.25]]);
//! let mut at_nodes = [0.0; 3];
//! scatter(&bars, &at_ends, &mut at_nodes);
//! assert_eq!(at_nodes, [1.0, -0.75, -0.25]);
//!
//! Incidence::new(&bars, 3)?.gather(&at_ends, &mut at_nodes);
//! assert_eq!(at_nodes, [1.0, -0.75, -0.25]);
//! # Ok::<(), gpu_solvers::forces::MeshError>(())
//! ```

use gpu_runtime::{Array, Real, gpu};

/// Sets the force at each node to the sum of those at the corners that meet there.
///
/// # Panics
/// If `elements` and `at_corners` differ in length, or an element names a node that is not there.
#[gpu]
pub fn scatter<T: Real, const N: usize>(elements: &[[u32; N]], at_corners: &[[T; N]], at_nodes: &mut [T]) {
    assert_eq!(elements.len(), at_corners.len(), "each element needs its forces");
    at_nodes.fill(T::ZERO);
    let bands = band_count(elements, at_nodes.len() * const { size_of::<T>() });
    let len = at_nodes.len().div_ceil(bands);
    for band in 0..bands {
        // The last band takes any node that is not there, and panics.
        let (first, last) = (band * len, if band + 1 < bands { (band + 1) * len - 1 } else { usize::MAX });
        #[parallel]
        for (&nodes, &forces) in elements.iter().zip(at_corners) {
            for corner in 0..N {
                let node = nodes[corner] as usize;
                if first <= node && node <= last {
                    #[atomic]
                    at_nodes[node] += forces[corner];
                }
            }
        }
    }
}

/// If neighbouring elements have nodes far apart, most additions miss the cache. Reading the mesh a few times costs
/// less, each time for a band of nodes that fits there.
#[gpu]
fn band_count<const N: usize>(elements: &[[u32; N]], bytes_at_nodes: usize) -> usize {
    const BAND_BYTES: usize = 32 << 20;
    const MOST_BANDS: usize = 4;
    const SAMPLES: usize = 1024;
    const FAR: u32 = 1 << 18;

    let bands = bytes_at_nodes.div_ceil(BAND_BYTES);
    if !matches!(bands, 2..=MOST_BANDS) || elements.len() < 2 * SAMPLES || N == 0 {
        return 1;
    }
    let (spacing, mut jumps) = (elements.len() / SAMPLES, 0);
    #[parallel]
    for sample in 0..SAMPLES {
        jumps += usize::from(elements[sample * spacing][0].abs_diff(elements[sample * spacing + 1][0]) > FAR);
    }
    if jumps > SAMPLES * 3 / 4 { bands } else { 1 }
}

/// Why elements do not make a mesh.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum MeshError {
    /// An element names a node that is not there.
    #[error("element {element} has node {node}, but there are {nodes} nodes, counted from 0")]
    NoSuchNode {
        /// Its index.
        element: usize,
        /// The node that it names.
        node: u32,
        /// How many nodes there are.
        nodes: usize,
    },
    /// There are 2^32 corners or nodes.
    #[error("a mesh may have up to {} nodes, and as many corners in all", u32::MAX)]
    TooLarge,
}

/// The corners that meet at each node of a mesh whose elements have `N`.
#[gpu]
#[derive(Clone, Debug)]
pub struct Incidence<const N: usize> {
    /// Where each node's corners start, and where the last one's end.
    starts: Array<u32>,
    /// Each is `N` times its element, plus its place in that.
    corners: Array<u32>,
}

impl<const N: usize> Incidence<N> {
    /// Sorts the corners by node, on the host. That is worth it for a mesh that is used many times.
    ///
    /// # Errors
    /// If an element names a node that is not there, or the mesh is too large.
    pub fn new(elements: &[[u32; N]], nodes: usize) -> Result<Self, MeshError> {
        let of_corners = elements.as_flattened();
        u32::try_from(of_corners.len().max(nodes)).map_err(|_| MeshError::TooLarge)?;
        if let Some(corner) = of_corners.iter().position(|&node| node as usize >= nodes) {
            return Err(MeshError::NoSuchNode { element: corner / N, node: of_corners[corner], nodes });
        }
        // These are the ends at first. Placing the corners from the last moves each back to its start.
        let mut starts = vec![0_u32; nodes + 1];
        of_corners.iter().for_each(|&node| starts[node as usize] += 1);
        (0..nodes).for_each(|node| starts[node + 1] += starts[node]);
        let mut corners = vec![0; of_corners.len()];
        for (corner, &node) in of_corners.iter().enumerate().rev() {
            starts[node as usize] -= 1;
            corners[starts[node as usize] as usize] = corner as u32;
        }
        Ok(Incidence { starts: starts.into(), corners: corners.into() })
    }
}

#[gpu]
impl<const N: usize> Incidence<N> {
    /// As [`scatter`], with the bits that it gives as a plain loop.
    ///
    /// # Panics
    /// If a length is not that of the mesh.
    pub fn gather<T: Real>(&self, at_corners: &[[T; N]], at_nodes: &mut [T]) {
        assert_eq!(at_corners.len() * N, self.corners.len(), "each element needs its forces");
        assert_eq!(at_nodes.len() + 1, self.starts.len(), "each node needs a place for its force");
        let at_corners = at_corners.as_flattened();
        #[parallel]
        for node in 0..at_nodes.len() {
            let mut force = T::ZERO;
            for k in self.starts[node] as usize..self.starts[node + 1] as usize {
                force += at_corners[self.corners[k] as usize];
            }
            at_nodes[node] = force;
        }
    }
}
