//! The knight's shape, and its sword's.

use crate::loft::Material::{Brass, Cloth, Mail, Steel};
use crate::loft::Mesh;
use crate::skeleton::{CHEST, HEAD, HEEL, HIPS, LEFT, NECK, RIGHT, ROOT, SPINE, Side, TOE, turn};
use glam::{DAffine3, DVec3, dvec3};

const CENTRE: DAffine3 = DAffine3::IDENTITY;

pub fn knight() -> Mesh {
    let mut mesh = Mesh::default();
    trunk(&mut mesh);
    helmet(&mut mesh);
    for side in [LEFT, RIGHT] {
        arm(&mut mesh, side);
        leg(&mut mesh, side);
    }
    mesh
}

#[rustfmt::skip]
fn trunk(mesh: &mut Mesh) {
    // The tunic's hem follows the legs half way, a half for each.
    for side in [LEFT, RIGHT] {
        mesh.bending(Cloth, DAffine3::from_translation(DVec3::X * side.sign * 0.085), 8, &[
            ([0.71, 0.145, 0.16, 0.0], [side.thigh, side.thigh]),
            ([0.86, 0.12, 0.135, 0.0], [HIPS, side.thigh]),
            ([0.96, 0.075, 0.09, 0.0], [HIPS, HIPS]),
        ]);
    }
    mesh.bending(Cloth, CENTRE, 8, &[
        ([0.92, 0.16, 0.115, 0.0], [HIPS, HIPS]),
        ([1.08, 0.155, 0.115, 0.0], [SPINE, SPINE]),
        ([1.2, 0.17, 0.12, 0.0], [CHEST, CHEST]),
    ]);
    mesh.rigid(Mail, HIPS, CENTRE, 8, &[[0.94, 0.195, 0.137, 0.0], [1.01, 0.175, 0.13, 0.0]]);
    mesh.rigid(Brass, HIPS, CENTRE, 4, &[[0.935, 0.042, 0.012, 0.138], [1.015, 0.042, 0.012, 0.132]]);
    mesh.bending(Steel, CENTRE, 8, &[
        ([1.09, 0.168, 0.128, 0.004], [SPINE, CHEST]),
        ([1.24, 0.215, 0.16, 0.018], [CHEST, CHEST]),
        ([1.37, 0.225, 0.15, 0.012], [CHEST, CHEST]),
        ([1.46, 0.15, 0.1, 0.0], [CHEST, CHEST]),
    ]);
    mesh.rigid(Brass, CHEST, CENTRE, 4, &[
        [1.22, 0.002, 0.004, 0.175], [1.3, 0.05, 0.014, 0.175], [1.37, 0.002, 0.004, 0.162],
    ]);
    mesh.rigid(Cloth, CHEST, CENTRE, 8, &[
        [1.43, 0.14, 0.125, 0.005], [1.47, 0.15, 0.135, 0.0], [1.51, 0.1, 0.1, -0.005],
    ]);
    mesh.bending(Mail, CENTRE, 6, &[
        ([1.48, 0.07, 0.07, 0.0], [NECK, NECK]), ([1.56, 0.07, 0.07, 0.0], [HEAD, HEAD]),
    ]);
}

#[rustfmt::skip]
fn helmet(mesh: &mut Mesh) {
    mesh.rigid(Steel, HEAD, CENTRE, 8, &[
        [1.51, 0.1, 0.115, 0.02], [1.57, 0.125, 0.145, 0.022], [1.635, 0.125, 0.14, 0.016],
    ]);
    // The slit between the visor and the crown, closed behind and crossed by a nose guard.
    mesh.rigid(Mail, HEAD, CENTRE, 8, &[[1.63, 0.11, 0.115, 0.01], [1.68, 0.11, 0.115, 0.01]]);
    mesh.rigid(Steel, HEAD, CENTRE, 8, &[[1.63, 0.124, 0.09, -0.034], [1.68, 0.124, 0.09, -0.034]]);
    mesh.rigid(Brass, HEAD, CENTRE, 4, &[[1.55, 0.008, 0.01, 0.162], [1.68, 0.016, 0.012, 0.146]]);
    mesh.rigid(Brass, HEAD, CENTRE, 8, &[[1.672, 0.132, 0.143, 0.012], [1.7, 0.13, 0.141, 0.012]]);
    mesh.rigid(Steel, HEAD, CENTRE, 8, &[
        [1.7, 0.124, 0.135, 0.012], [1.76, 0.1, 0.11, 0.008], [1.8, 0.045, 0.05, 0.004],
    ]);
    // The plume lies backwards, so the z of its rings is their height over the helmet.
    let plume = DAffine3::from_rotation_translation(turn(-90.0, 0.0, 0.0), dvec3(0.0, 1.8, 0.0));
    mesh.rigid(Cloth, HEAD, plume, 6, &[
        [-0.07, 0.008, 0.015, 0.0], [-0.02, 0.028, 0.055, 0.035], [0.09, 0.036, 0.065, 0.04],
        [0.19, 0.028, 0.06, -0.025], [0.26, 0.006, 0.02, -0.15],
    ]);
}

#[rustfmt::skip]
fn arm(mesh: &mut Mesh, Side { sign, upper_arm, forearm, hand, .. }: Side) {
    let place = DAffine3::from_translation(DVec3::X * sign * 0.28);
    mesh.bending(Mail, place, 6, &[
        ([0.86, 0.038, 0.038, 0.0], [forearm, hand]),
        ([1.06, 0.048, 0.048, 0.0], [forearm, forearm]),
        ([1.12, 0.052, 0.052, 0.0], [upper_arm, forearm]),
        ([1.18, 0.054, 0.054, 0.0], [upper_arm, upper_arm]),
        ([1.39, 0.064, 0.064, 0.0], [upper_arm, upper_arm]),
    ]);
    let shoulder = DAffine3::from_rotation_translation(turn(0.0, 0.0, sign * 18.0), dvec3(sign * 0.275, 1.39, 0.0));
    mesh.rigid(Steel, upper_arm, shoulder, 8, &[
        [-0.06, 0.102, 0.112, 0.0], [0.03, 0.098, 0.108, 0.0], [0.09, 0.05, 0.06, 0.0],
    ]);
    mesh.rigid(Brass, upper_arm, shoulder, 8, &[[-0.085, 0.108, 0.118, 0.0], [-0.058, 0.108, 0.118, 0.0]]);
    mesh.rigid(Steel, forearm, place, 6, &[
        [0.89, 0.046, 0.048, 0.0], [1.04, 0.066, 0.068, 0.0], [1.1, 0.058, 0.055, -0.018],
    ]);
    mesh.rigid(Steel, hand, place, 6, &[
        [0.745, 0.03, 0.042, 0.004], [0.79, 0.048, 0.06, 0.004], [0.865, 0.04, 0.046, 0.0],
    ]);
}

#[rustfmt::skip]
fn leg(mesh: &mut Mesh, Side { sign, thigh, shin, foot, .. }: Side) {
    let place = DAffine3::from_translation(DVec3::X * sign * 0.11);
    mesh.bending(Mail, place, 6, &[
        ([0.08, 0.045, 0.045, 0.0], [shin, foot]),
        ([0.41, 0.058, 0.058, 0.0], [shin, shin]),
        ([0.48, 0.066, 0.066, 0.0], [thigh, shin]),
        ([0.55, 0.072, 0.074, 0.0], [thigh, thigh]),
        ([0.8, 0.088, 0.092, 0.0], [thigh, thigh]),
    ]);
    mesh.rigid(Steel, shin, place, 6, &[
        [0.12, 0.058, 0.06, 0.0], [0.33, 0.076, 0.082, -0.004], [0.43, 0.07, 0.072, 0.004],
    ]);
    mesh.bending(Brass, place, 6, &[
        ([0.42, 0.025, 0.015, 0.065], [shin, shin]),
        ([0.48, 0.058, 0.04, 0.06], [thigh, shin]),
        ([0.545, 0.025, 0.015, 0.066], [thigh, thigh]),
    ]);
    let (half, middle) = ((TOE + HEEL) / 2.0, (TOE - HEEL) / 2.0);
    mesh.rigid(Steel, foot, place, 8, &[
        [0.0, 0.066, half, middle], [0.045, 0.068, half, middle], [0.125, 0.05, 0.06, 0.0],
    ]);
}

/// In the space of a hand, whose fist it passes through, pointing forwards.
#[rustfmt::skip]
pub fn sword() -> Mesh {
    let mut mesh = Mesh::default();
    let place = DAffine3::from_rotation_translation(turn(90.0, 0.0, 0.0), dvec3(0.0, -0.07, 0.0));
    mesh.rigid(Brass, ROOT, place, 6, &[
        [-0.14, 0.012, 0.012, 0.0], [-0.115, 0.028, 0.028, 0.0], [-0.09, 0.012, 0.012, 0.0],
    ]);
    mesh.rigid(Mail, ROOT, place, 6, &[[-0.1, 0.016, 0.016, 0.0], [0.08, 0.016, 0.016, 0.0]]);
    mesh.rigid(Brass, ROOT, place, 4, &[[0.075, 0.02, 0.1, 0.0], [0.105, 0.02, 0.12, 0.0]]);
    mesh.rigid(Steel, ROOT, place, 6, &[
        [0.1, 0.009, 0.042, 0.0], [0.72, 0.007, 0.036, 0.0], [0.84, 0.001, 0.001, 0.0],
    ]);
    mesh
}
