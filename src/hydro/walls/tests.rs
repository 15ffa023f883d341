use super::*;
use crate::Device;
use crate::hydro::deck::{EXAMPLES, STANDARD};
use crate::hydro::testing::{configurations, deck, solved};
use crate::hydro::{Deck, Field, Options, Solver};

/// A tube of length 1 and 400 cells along one axis, and `thick` cells across.
fn tube(axis: usize, thick: u32, end_time: f64, states: &str) -> Deck {
    let width = f64::from(thick) / 400.0;
    let mut deck = deck(&format!(
        "{states}\nx_cells=400 y_cells={thick} xmax=1 ymax={width} \
         initial_timestep=1e-4 end_time={end_time}"
    ));
    if axis == 1 {
        deck.problem = transposed(&deck.problem);
    }
    deck
}

/// The final density along a tube, with the default walls, in every configuration.
fn profiles(deck: &Deck) -> Vec<Vec<f64>> {
    let [nx, _] = deck.cells();
    let stride = if nx == 400 { 1 } else { nx };
    let profile = |(device, mut options): (Device, Options)| {
        options.walls = Options::default().walls;
        let solver = solved(&device, deck, &options);
        let density = solver.read(Field::Density).unwrap().into_iter();
        density.step_by(stride as usize).take(400).collect()
    };
    configurations().into_iter().map(profile).collect()
}

#[track_caller]
fn assert_mean(values: &[f64], exact: f64, tolerance: f64) {
    let mean = values.iter().sum::<f64>() / values.len() as f64;
    assert!((mean / exact - 1.0).abs() < tolerance, "{mean} for {exact}");
}

#[test]
fn only_the_decks_that_cloverleafs_walls_get_wrong_have_ideal_ones() {
    let is_ideal = |deck: Deck| Walls::Auto.for_problem(&deck.problem) == Walls::Ideal;
    let mut names: Vec<_> = EXAMPLES.iter().chain(STANDARD).map(|it| it.name).collect();
    names.retain(|name| !Deck::built_in(name).unwrap().problem.physics.is_general);
    names.retain(|name| is_ideal(Deck::built_in(name).unwrap()));
    assert_eq!(names, ["column", "drift"]);

    // Each disc touches one wall of a box of 100 by 50, but the last, which touches none.
    for (centre, normal) in [
        ("xmin=0 ymin=25", "xvel"),
        ("xmin=100 ymin=25", "xvel"),
        ("xmin=70 ymin=0", "yvel"),
        ("xmin=70 ymin=50", "yvel"),
        ("xmin=70 ymin=25", ""),
    ] {
        for (key, speed) in [("xvel", 1), ("xvel", -1), ("yvel", 1), ("yvel", -1)] {
            let deck = deck(&format!(
                "ymax=50 y_cells=7\nstate 1 density=1\n\
                 state 2 density=1 {key}={speed} geometry=circle radius=9 {centre}"
            ));
            assert_eq!(is_ideal(deck), key == normal, "{centre} {key}={speed}");
        }
    }
}

/// Rows that start alike are painted once, and those at a wall must not be among them.
#[test]
fn only_cold_gas_that_runs_into_a_wall_is_heated() {
    for (energy, corner, edge) in [(0.0, 2.0, 1.0), (1.5, 2.0, 1.5)] {
        let deck = deck(&format!(
            "state 1 density=1 energy={energy} xvel=-2 yvel=2\nx_cells=8191 y_cells=320"
        ));
        let solver = Solver::new(&Device::host().unwrap(), &deck, &Options::default());
        let energies = solver.unwrap().read(Field::Energy).unwrap();
        for (at, found) in energies.into_iter().enumerate() {
            let walls = usize::from(at % 8191 == 0) + usize::from(at / 8191 == 319);
            assert_eq!(found, [energy, edge, corner][walls], "cell {at}");
        }
    }
}

/// The exact densities on the two sides of the contact are 0.42632 and 0.26557. The scheme does
/// not conserve total energy, which puts the second 0.7% high on a mesh of any thickness.
/// CloverLeaf's walls put both 8% high.
#[test]
fn sods_tube_is_right_when_it_is_one_cell_thick() {
    let states = "state 1 density=0.125 energy=2\n\
                  state 2 density=1 energy=2.5 geometry=rectangle xmin=0 xmax=0.5 ymin=0 ymax=1";
    let along = |axis| profiles(&tube(axis, 1, 0.2, states));
    for density in [along(0), along(1)].concat() {
        assert_mean(&density[215..255], 0.42632, 0.01);
        assert_mean(&density[290..325], 0.26557, 0.01);
    }
}

/// With γ = 1.4, the exact shock raises the density to (γ + 1) / (γ − 1) = 6, and leaves the
/// wall at (γ − 1) / 2 = 0.2 of the gas's speed: 48 cells by the end. The energy that the scheme
/// loses makes the gas 3% too dense, and the shock as much too slow.
#[test]
fn gas_that_runs_into_a_wall_raises_nohs_shock() {
    for (axis, thick, energy, speed) in [
        (0, 3, 0.0, -1),
        (1, 1, 0.0, 1),
        (0, 2, 1e-6, 1),
        (1, 3, 1e-30, -1),
    ] {
        let state = format!("state 1 density=1 energy={energy:e} xvel={speed}");
        for mut density in profiles(&tube(axis, thick, 0.6, &state)) {
            if speed > 0 {
                density.reverse();
            }
            assert_mean(&density[15..40], 6.0, 0.04);
            let shocked = density.iter().take_while(|value| **value > 3.5).count();
            assert!((46..=48).contains(&shocked), "{shocked}");
        }
    }
}
