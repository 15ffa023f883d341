use marsilea_device::Backend;
use marsilea_device::testing::{open, plain_wgpu, several_processors};

use crate::hydro::testing::{deck, solved};
use crate::hydro::{Deck, Field, Options, Solver, Variable};
use crate::{Device, Precision};

const ROUGH: &str = "state 1 density=\"2 + noise\" energy=\"2 - noise\" xvel=\"noise/3\" \
                     yvel=\"0.2 - noise/3\" tracer=\"x*y\"\nxmax=1 ymax=1 end_step=9";

fn fields_of(solver: &Solver) -> Vec<f64> {
    use Field::*;
    let fields = [Density, Energy, VelocityX, VelocityY, Tracer];
    fields.map(|field| solver.read(field).unwrap()).concat()
}

#[test]
fn slabs_and_ranks_change_no_bit_whatever_the_edges() {
    let (host, ranks) = (open(Backend::Cpu).unwrap(), several_processors(3));
    for [bottom, top] in [["periodic"; 2], ["wall", "inflow"], ["outflow", "wall"]] {
        for rows in [1, 4, 12, 13, 31] {
            let deck = deck(&format!(
                "{ROUGH} x_cells=7 y_cells={rows} symmetry=axial gravity_y=1\n\
                 boundary_right=inflow boundary_bottom={bottom} boundary_top={top}"
            ));
            let whole = fields_of(&solved(&host, &deck, &Options::default()));
            for (device, slabs) in [(&host, 2), (&host, 31), (&ranks, 1), (&ranks, 7)] {
                let slabs = Some(slabs);
                let options = Options {
                    slabs,
                    ..Options::default()
                };
                let divided = fields_of(&solved(device, &deck, &options));
                assert!(
                    divided == whole,
                    "{bottom}, {rows} rows, {slabs:?}, {device:?}"
                );
            }
        }
    }
}

#[test]
fn a_closed_mesh_of_any_shape_keeps_its_mass_and_energy() {
    let periodic = "boundary_left=periodic boundary_right=periodic gravity_y=-2";
    for physics in [
        "gravity_x=1 gravity_y=2",
        "symmetry=axial",
        "symmetry=axial xmin=0.3",
        periodic,
    ] {
        for [nx, ny] in [[1, 1], [1, 9], [2, 3], [70, 2]] {
            let deck = deck(&format!("{ROUGH} x_cells={nx} y_cells={ny} {physics}"));
            let mut solver =
                Solver::new(&Device::host().unwrap(), &deck, &Options::default()).unwrap();
            let (first, last) = (solver.latest().summary, solver.advance(9).unwrap().summary);
            let drifts = [last.mass / first.mass - 1.0, solver.energy_drift().unwrap()];
            assert!(
                drifts.iter().all(|it| it.abs() < 1e-13),
                "{drifts:?}: {physics}, {nx} x {ny}"
            );
        }
    }
}

#[test]
fn arrays_start_the_gas_as_formulas_do() {
    let mesh = "x_cells=4 y_cells=2 xmax=4 ymax=2 boundary_left=inflow end_step=5";
    let by_formulas = deck(&format!(
        "state 1 density=\"1 + x\" pressure=2 xvel=\"y\" tracer=3\n{mesh}"
    ));
    let mut by_arrays = deck(&format!("state 1 density=7 pressure=2\n{mesh}"));
    for (variable, values) in [
        (Variable::Density, [1.5, 2.5, 3.5, 4.5].repeat(2)),
        (Variable::VelocityX, [[0.0; 5], [1.0; 5], [2.0; 5]].concat()),
        (Variable::Tracer, vec![3.0; 8]),
    ] {
        by_arrays.set_initial(variable, &values).unwrap();
    }
    let fields =
        |deck: &Deck| fields_of(&solved(&Device::host().unwrap(), deck, &Options::default()));
    assert_eq!(fields(&by_arrays), fields(&by_formulas));
    assert!(by_arrays.set_initial(Variable::Density, &[1.0; 7]).is_err());
    assert!(
        by_arrays
            .set_initial(Variable::Pressure, &[-1.0; 8])
            .is_err()
    );
}

#[test]
fn f32_keeps_within_webgpus_default_limits_and_a_small_binding() {
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 48 << 10,
        ..wgpu::Limits::default()
    };
    let Some(device) = plain_wgpu(limits) else {
        return;
    };
    let deck = deck(&format!(
        "{ROUGH} x_cells=9 y_cells=30 gamma=2\nprobe x=0 y=1"
    ));
    let options = Options {
        precision: Precision::F32,
        probes: true,
        ..Options::default()
    };
    let mut solver = solved(&device, &deck, &options);
    assert_eq!(solver.slabs(), 4);
    let (_, readings) = solver.take_readings().pop().unwrap();
    assert_eq!(
        readings[0].cell[0],
        solver.read(Field::Density).unwrap()[29 * 9]
    );
    assert!(solver.energy_drift().unwrap().abs() < 1e-6);
}
