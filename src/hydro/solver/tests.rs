use marsilea_device::testing::{devices, plain_wgpu};

use super::kernels::STEPS;
use super::*;
use crate::Precision;
use crate::hydro::deck::EXAMPLES;
use crate::hydro::problem::{Shape, State};
use crate::hydro::testing::unfused::Unfused;
use crate::hydro::testing::{configurations, deck, solved};
use crate::hydro::{Arithmetic, Walls};
use crate::tuning::DEFAULT_LANES;

const FIELDS: [Field; 4] = [
    Field::Density,
    Field::Energy,
    Field::VelocityX,
    Field::VelocityY,
];

/// Every cell differs from its neighbours, and the gas moves through all four walls.
fn random_deck([nx, ny]: [u32; 2]) -> Deck {
    let mut deck = deck(&format!(
        "state 1 density=1 energy=2\nx_cells={nx} y_cells={ny} xmax={} ymax={} end_step=4",
        f64::from(nx) * 0.5,
        f64::from(ny) * 0.75
    ));
    let mut random = fastrand::Rng::with_seed(u64::from(nx * 1000 + ny));
    for (i, j) in (0..nx).flat_map(|i| (0..ny).map(move |j| (f64::from(i), f64::from(j)))) {
        deck.problem.states.push(State {
            density: 0.5 + random.f64(),
            energy: 1.0 + random.f64(),
            velocity: [0; 2].map(|_| 0.6 * (random.f64() - 0.5)),
            shape: Shape::Rectangle {
                lower: [0.5 * i, 0.75 * j],
                upper: [0.5 * (i + 1.0), 0.75 * (j + 1.0)],
            },
        });
    }
    deck
}

fn fields_of(solver: &Solver) -> Vec<f64> {
    FIELDS.map(|field| solver.read(field).unwrap()).concat()
}

fn final_fields(device: &Device, deck: &Deck, options: &Options) -> Vec<f64> {
    fields_of(&solved(device, deck, options))
}

fn unfused_fields(deck: &Deck, walls: Walls) -> Vec<f64> {
    let scheme = Unfused::solve(&deck.problem, walls);
    let [u, v] = scheme.velocity;
    let arrays = [scheme.density, scheme.energy, u, v];
    arrays.map(|array| array.values).concat()
}

fn assert_matches_unfused(device: &Device, cells: [u32; 2], options: &Options) {
    let deck = random_deck(cells);
    let tolerance = match (options.precision, options.arithmetic) {
        (Precision::F64, Arithmetic::Exact) => 0.0,
        (Precision::F64, _) => 1e-12,
        _ => 1e-4,
    };
    let expected = unfused_fields(&deck, options.walls);
    let values = final_fields(device, &deck, options);
    assert_eq!(values.len(), expected.len());
    for (index, (value, expected)) in values.iter().zip(expected).enumerate() {
        assert!(
            (value - expected).abs() <= tolerance,
            "value {index} is {value}, not {expected}: {cells:?}, {options:?}, {}",
            device.info().name
        );
    }
}

/// Narrow tiles where the device can compile them, so that small meshes have several.
fn tiling(device: &Device, rows: u32) -> Tiling {
    let precompiled = device.info().limits.precompiled;
    let lanes = if precompiled { DEFAULT_LANES } else { 20 };
    Tiling { lanes, rows }
}

#[test]
fn the_unfused_scheme_gives_cloverleafs_bits() {
    let known = include_str!("../../../assets/answers/tiny_walls.fields.json");
    let known: serde_json::Value = serde_json::from_str(known).unwrap();
    let rows = |name| serde_json::from_value::<Vec<Vec<f64>>>(known[name].clone()).unwrap();
    let expected = ["density", "energy", "xvel", "yvel"].map(|name| rows(name).concat());
    let deck = Deck::built_in("tiny_walls").unwrap();
    assert_eq!(unfused_fields(&deck, Walls::Reference), expected.concat());
}

/// So they are the same on every back end that has exact arithmetic.
#[test]
fn exact_arithmetic_gives_the_unfused_schemes_bits_on_the_small_decks() {
    let mut exact = configurations();
    exact.retain(|(_, options)| {
        options.arithmetic == Arithmetic::Exact && options.precision == Precision::F64
    });
    for example in EXAMPLES {
        let mut deck = Deck::built_in(example.name).unwrap();
        if deck.cells().iter().product::<u32>() > 10_000
            || deck.problem.physics != Default::default()
        {
            continue;
        }
        let mut expected = None;
        for (device, options) in &exact {
            let solver = solved(device, &deck, options);
            deck.problem.end_step = solver.latest().number;
            let expected = expected.get_or_insert_with(|| unfused_fields(&deck, Walls::Reference));
            let fields = fields_of(&solver);
            assert!(fields == *expected, "{} on {device:?}", example.name);
        }
    }
}

#[test]
fn a_snapshot_has_the_unfused_schemes_stresses() {
    // A snapshot is read in bands, and this has two, with a circle across their join.
    let large = deck(
        "state 1 density=0.2 energy=1\n\
         state 2 density=1 energy=2.5 geometry=circle xmin=2 ymin=4 radius=3\n\
         x_cells=600 y_cells=500 xmax=10 ymax=5 end_step=4",
    );
    let options = Options {
        arithmetic: Arithmetic::Exact,
        walls: Walls::Reference,
        ..Options::default()
    };
    for deck in [random_deck([7, 5]), random_deck([2, 9]), large] {
        let solver = solved(&Device::host().unwrap(), &deck, &options);
        let snapshot = solver.snapshot().unwrap();
        let stresses = Unfused::solve(&deck.problem, options.walls).stresses();
        let quantities = [Quantity::Pressure, Quantity::Viscosity];
        for (quantity, expected) in quantities.into_iter().zip(stresses) {
            let mut values = Vec::<f64>::new();
            let mut take = |row: &[f64]| {
                values.extend(row);
                Ok(())
            };
            snapshot.read(quantity, &mut take).unwrap();
            assert!(values.iter().any(|value| *value > 0.0));
            assert!(values == expected.values, "{quantity:?}");
        }
    }
}

#[test]
fn thin_meshes_match_the_unfused_scheme() {
    for (device, mut options) in configurations() {
        for walls in [Walls::Reference, Walls::Ideal] {
            options.walls = walls;
            for cells in [[1, 1], [1, 5], [5, 1], [2, 2], [2, 3], [3, 2], [3, 4]] {
                assert_matches_unfused(&device, cells, &options);
            }
        }
    }
}

#[test]
fn meshes_that_end_near_a_tiles_edge_match_the_unfused_scheme() {
    for (device, mut options) in configurations() {
        let tiling = tiling(&device, 4);
        options.tiling = Some(tiling);
        let widths = STEPS.as_flattened().iter().map(|&it| tiling.columns(it));
        let (least, most) = (widths.clone().min().unwrap(), widths.max().unwrap());
        for (nx, ny) in (least - 1..=most + 3).zip((3..=7).cycle()) {
            assert_matches_unfused(&device, [nx, ny], &options);
        }
        assert_matches_unfused(&device, [3 * most, 9], &options);
    }
}

/// With tiles of each kind: interior, at a side wall, and at an end of the mesh or of a slab.
#[test]
fn specialised_row_sweeps_match_the_unfused_scheme() {
    for (device, mut options) in configurations() {
        if device.info().limits.precompiled {
            continue;
        }
        options.specialised = Some(true);
        for (rows, slabs) in [(1, 1), (5, 2)] {
            (options.tiling, options.slabs) = (Some(tiling(&device, rows)), Some(slabs));
            assert_matches_unfused(&device, [37, 47], &options);
        }
    }
}

#[test]
fn the_tiling_and_the_slabs_do_not_change_the_fields() {
    let deck = random_deck([11, 19]);
    for (device, mut options) in configurations() {
        assert_matches_unfused(&device, deck.cells(), &options);
        let whole = final_fields(&device, &deck, &options);
        // A new width is a new kernel, which a compiler may contract differently.
        let lanes = DEFAULT_LANES;
        for (rows, slabs) in [(1, 1), (2, 1), (3, 2), (64, 3), (2, 10), (5, 18), (1, 40)] {
            (options.tiling, options.slabs) = (Some(Tiling { lanes, rows }), Some(slabs));
            let divided = final_fields(&device, &deck, &options);
            assert_eq!(divided, whole, "{options:?} on {}", device.info().name);
        }
    }
}

#[test]
fn a_mesh_past_the_largest_binding_is_divided_into_slabs() {
    let limits = wgpu::Limits {
        max_storage_buffer_binding_size: 8 << 10,
        ..wgpu::Limits::default()
    };
    let Some(device) = plain_wgpu(limits) else {
        return;
    };
    let options = Options {
        precision: Precision::F32,
        walls: Walls::Reference,
        ..Options::default()
    };
    let solver = Solver::new(&device, &random_deck([40, 30]), &options).unwrap();
    assert_eq!(solver.slabs(), 5);
    assert_matches_unfused(&device, [40, 30], &options);

    let no_f64 = Solver::new(&device, &random_deck([2, 2]), &Options::default());
    assert!(matches!(no_f64, Err(Error::NoDevice(why)) if why.ends_with("has no f64")));
}

#[test]
fn ideal_walls_conserve_mass() {
    for (device, mut options) in configurations() {
        options.walls = Walls::Ideal;
        for name in ["circle_walls", "drift"] {
            let mut solver =
                Solver::new(&device, &Deck::built_in(name).unwrap(), &options).unwrap();
            let before = solver.latest().summary.mass;
            let after = solver.advance(u64::MAX).unwrap().summary.mass;
            let rounding = options.precision.pick(1e-14, 2e-6);
            assert!(
                (after / before - 1.0).abs() < rounding,
                "{name}: {after} {options:?}"
            );
        }
    }
}

#[test]
fn a_run_gives_the_same_bits_however_it_is_batched() {
    let deck = Deck::built_in("ramp").unwrap();
    for (device, options) in configurations() {
        let run = |steps_at_a_time: u64| {
            let mut solver = Solver::new(&device, &deck, &options).unwrap();
            while !solver.is_finished() {
                let from = solver.latest().number;
                let to = solver.advance(steps_at_a_time).unwrap().number;
                assert_eq!(to, from.saturating_add(steps_at_a_time).min(75));
            }
            (solver.latest(), fields_of(&solver))
        };
        assert_eq!(run(u64::MAX), run(7));
    }
}

/// Where the caps set the time step, it and the time must round as f64 does on every device.
#[test]
fn the_time_rounds_as_f64_does() {
    let mut random = fastrand::Rng::with_seed(7);
    for (device, options) in configurations() {
        for _ in 0..4 {
            let (mut dt, rise) = (1e-6 * (1.0 + random.f64()), 1.0 + random.f64() / 4.0);
            let cap = 10.0 * random.f64();
            let deck = deck(&format!(
                "state 1 density=1 energy=1e-6\nend_step=200 end_time=1e9\n\
                 initial_timestep={dt:e}\ntimestep_rise={rise:e}\nmax_timestep={cap:e}"
            ));
            let mut solver = Solver::new(&device, &deck, &options).unwrap();
            let mut time = 0.0;
            while !solver.is_finished() {
                for step in solver.next_batch(u64::MAX, Mode::Blocking).unwrap() {
                    dt = f64::min(dt * rise, cap);
                    time += dt;
                    assert_eq!((step.dt, step.time), (dt, time));
                }
            }
            assert_eq!(solver.latest().number, 200);
        }
    }
}

#[test]
fn one_step_is_always_taken() {
    for (device, options) in configurations() {
        for end in ["end_step=0", "end_time=0"] {
            let deck = deck(&format!("state 1 density=1 energy=1\n{end}"));
            assert_eq!(solved(&device, &deck, &options).latest().number, 1);
        }
    }
}

fn breakdown(solver: &mut Solver) -> (u64, Option<[u32; 2]>, String) {
    match solver.advance(u64::MAX) {
        Err(Error::Breakdown {
            step, cell, cause, ..
        }) => (step, cell, cause),
        other => panic!("no breakdown: {other:?}"),
    }
}

#[test]
fn a_bad_cell_is_named() {
    for (device, mut options) in configurations() {
        options.slabs = Some(2);
        for (density, energy, expected) in [
            (f64::NAN, 1.0, "NaN"),
            (1.0, f64::INFINITY, "NaN"),
            (-1.0, 1.0, "density"),
            (1.0, -1.0, "energy"),
            (1.0, 1e20, "small timestep"),
        ] {
            let mut deck = random_deck([5, 6]);
            let state = &mut deck.problem.states[1 + 3 * 6 + 4];
            (state.density, state.energy) = (density, energy);
            let mut solver = Solver::new(&device, &deck, &options).unwrap();
            let (step, cell, cause) = breakdown(&mut solver);
            assert!(cause.contains(expected), "{cause}");
            assert_eq!((step, cell), (u64::from(energy == 1e20), Some([4, 5])));
            assert!(!solver.is_finished());
        }
    }
}

#[test]
fn a_time_step_that_shrinks_below_the_least_stops_the_run() {
    let deck = deck("state 1 density=1 energy=1\ninitial_timestep=1e-3 timestep_rise=0.5");
    for (device, options) in configurations() {
        let mut solver = Solver::new(&device, &deck, &options).unwrap();
        let (step, cell, cause) = breakdown(&mut solver);
        assert_eq!((step, cell, solver.latest().number), (14, None, 13));
        assert!(cause.contains("timestep_rise"), "{cause}");
    }
}

#[test]
fn a_mesh_too_large_is_refused_with_its_size() {
    let deck = deck("state 1 density=1 energy=1\nx_cells=16000000 y_cells=16000000");
    for device in devices(Precision::F64) {
        let refusal = Solver::new(&device, &deck, &Options::default()).err();
        let Some(Error::OutOfMemory {
            needed, available, ..
        }) = refusal
        else {
            panic!("{refusal:?}");
        };
        assert_eq!(needed / 16_000_000 / 16_000_000, 80);
        assert!(available.unwrap() < needed);
    }
}

/// A thread that waits for the device must not take up another job that needs the device.
#[test]
fn solvers_can_share_a_device_from_a_callers_thread_pool() {
    use rayon::prelude::*;

    let pool = rayon::ThreadPoolBuilder::new().num_threads(2).build();
    let (pool, deck) = (pool.unwrap(), random_deck([130, 20]));
    for device in devices(Precision::F64) {
        let run = || final_fields(&device, &deck, &Options::default());
        let alone = run();
        pool.install(|| {
            let jobs = (0..8).into_par_iter().with_max_len(1);
            jobs.for_each(|_| assert_eq!(run(), alone));
        });
    }
}
