//! Both ways of adding forces at nodes.

use gpu_runtime::testing::{on_each_backend, panic_message};
use gpu_runtime::{Backend, with_backend};
use gpu_solvers::forces::{Incidence, MeshError, scatter};

#[test]
fn four_bricks() {
    let elements = [
        [1, 3, 9, 7, 2, 4, 10, 8],
        [3, 5, 11, 9, 4, 6, 12, 10],
        [7, 9, 15, 13, 8, 10, 16, 14],
        [9, 11, 17, 15, 10, 12, 18, 16],
    ]
    .map(|nodes: [u32; 8]| nodes.map(|node| node - 1));
    let at_corners = [10, 20, 30, 40].map(|element| [1, 2, 3, 4, 5, 6, 7, 8].map(|corner| f64::from(element + corner)));
    let expected = [11, 15, 33, 41, 22, 26, 45, 53, 110, 126, 65, 73, 34, 38, 77, 85, 43, 47].map(f64::from);
    let incidence = Incidence::new(&elements, 18).unwrap();
    on_each_backend(|_| {
        let (mut scattered, mut gathered) = ([f64::NAN; 18], [f64::NAN; 18]);
        for _ in 0..2 {
            scatter(&elements, &at_corners, &mut scattered);
            incidence.gather(&at_corners, &mut gathered);
            assert_eq!([scattered, gathered], [expected; 2]);
        }
    });
}

#[test]
fn gathering_has_the_bits_of_the_plain_loop() {
    // Some nodes have no element, and some have hundreds.
    let elements: Vec<_> = (0..2000_u32).map(|e| [e * e % 997, e % 7, e * 31 % 500]).collect();
    let at_corners: Vec<_> =
        (0..2000).map(|e| [1.0, 2.0, 3.0].map(|k: f32| (e as f32 * k).sin() * 1e3_f32.powf(k))).collect();
    let (incidence, mut plain) = (Incidence::new(&elements, 1000).unwrap(), vec![1.0; 1000]);
    with_backend(Backend::Serial, || scatter(&elements, &at_corners, &mut plain));
    on_each_backend(|_| {
        let mut gathered = vec![1.0; 1000];
        incidence.gather(&at_corners, &mut gathered);
        assert_eq!(gathered, plain);
    });
}

#[test]
fn a_large_shuffled_mesh_loses_no_force() {
    // The nodes take over 32 MiB, so they are done in two bands. The last elements are at the bands' edges.
    let nodes = 4_400_001_u32;
    let mut elements: Vec<_> = (0..5000).map(|e| [e * 700_001 % nodes, e % 3]).collect();
    elements.extend([[nodes / 2 - 1, nodes / 2], [nodes / 2 + 1, nodes - 1]]);
    let at_corners: Vec<_> = (1..=elements.len()).map(|e| [e as f64, 0.5]).collect();
    let mut expected = vec![0.0; nodes as usize];
    for (&node, force) in elements.as_flattened().iter().zip(at_corners.as_flattened()) {
        expected[node as usize] += force;
    }
    on_each_backend(|_| {
        let mut at_nodes = vec![1.0; nodes as usize];
        scatter(&elements, &at_corners, &mut at_nodes);
        assert!(at_nodes == expected);
        let message = panic_message(|| scatter(&elements, &at_corners, &mut at_nodes[1..]));
        assert!(message.contains("the len is 4400000 but the index is 4400000"), "{message}");
    });
}

#[test]
fn a_bad_mesh_is_named() {
    let error = Incidence::new(&[[0, 1], [1, 3]], 3).unwrap_err();
    assert_eq!(error, MeshError::NoSuchNode { element: 1, node: 3, nodes: 3 });
    on_each_backend(|_| {
        let message = panic_message(|| scatter(&[[0, 3]], &[[1.0, 1.0]], &mut [0.0; 3]));
        assert!(message.contains("the len is 3 but the index is 3"), "{message}");
        let incidence = Incidence::new(&[[0, 1]], 2).unwrap();
        assert!(
            panic_message(|| incidence.gather(&[[1.0; 2]; 2], &mut [0.0; 2])).contains("each element needs its forces")
        );
    });
}
