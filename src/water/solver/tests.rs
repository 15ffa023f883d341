//! Slabs, tiles, time steps, outputs and refusals. Its physics is judged in `check::water`.

mod conduits;
mod fluxes;
mod rain;
mod structures;
mod weirs;

use marsilea_device::testing::devices;

use super::*;
use crate::Precision;
use crate::water::problem::{Boundary, Gauge, Inflow, Nodata, Region, Section, Shape, Span, Water};
use crate::water::{Map, Scheme, Series, Tiling};

const STATE: [Field; 3] = [Field::Depth, Field::DischargeX, Field::DischargeY];

fn each_device(test: impl Fn(&Device)) {
    devices(Precision::F32).iter().for_each(test);
}

fn start(device: &Device, problem: &Problem) -> Solver {
    Solver::from_problem(device, problem, &Options::default()).unwrap()
}

fn cut(slabs: u32, rows: u32) -> Options {
    Options {
        slabs: Some(slabs),
        tiling: Some(Tiling {
            stack: 3,
            resident: 2,
            ..Tiling::unstacked(tiling::DEFAULT_LANES, rows)
        }),
        ..Options::default()
    }
}

fn after(device: &Device, problem: &Problem, options: &Options, steps: u64) -> Solver {
    let mut solver = Solver::from_problem(device, problem, options).unwrap();
    solver.advance(steps).unwrap();
    solver
}

fn bits(solver: &Solver) -> Vec<u64> {
    let fields = STATE
        .into_iter()
        .chain([Field::MaxHazard, Field::ArrivalTime]);
    fields
        .flat_map(|field| solver.read(field).unwrap())
        .map(f64::to_bits)
        .collect()
}

fn assert_near(a: &[f64], b: &[f64], tolerance: f64, what: impl std::fmt::Debug) {
    assert_eq!(a.len(), b.len(), "{what:?}");
    for (at, (a, b)) in a.iter().zip(b).enumerate() {
        assert!((a - b).abs() <= tolerance, "{what:?}: {a} and {b} at {at}");
    }
}

fn assert_balanced(solver: &Solver) {
    let volume = solver.statistics().unwrap().volume;
    assert!(
        volume.imbalance().abs() < 1e-6 * volume.r#final,
        "{volume:?}"
    );
}

/// Waves that cross, over ripples if the scheme can have them. The pattern is moved by `shift`.
fn choppy(scheme: Scheme, cells: [u32; 2], shift: [u32; 2]) -> Problem {
    let wave = move |mean: f64, size: f64, [across, up]: [f64; 2]| {
        Map::from_cells(move |i, j| {
            let (i, j) = ((i + shift[0]) % cells[0], (j + shift[1]) % cells[1]);
            mean + size * (across * f64::from(i) + up * f64::from(j) + 1.0).sin()
        })
    };
    Problem {
        scheme,
        bed: if scheme.is_flat() {
            Map::ZERO
        } else {
            wave(0.0, 0.1, [0.5, 0.3])
        },
        water: Water::Depth(wave(1.0, 0.2, [0.31, 0.7])),
        discharge: [wave(0.2, 0.3, [0.2, -0.4]), wave(-0.1, 0.3, [-0.6, 0.1])],
        ..Problem::new(cells, [1.0, 0.8])
    }
}

fn periodic(mut problem: Problem) -> Problem {
    (0..4).for_each(|edge| problem.set_edge(edge, Boundary::Periodic));
    problem
}

/// A mostly dry slope with every feature but rain, three tiles wide.
fn valley() -> Problem {
    let mut problem = Problem::new([260, 21], [1.0, 1.0]);
    problem.bed = problem.map(|x, y| match (x - 130.0).hypot(y - 4.0) < 2.0 {
        true => f64::NAN,
        false => 50.0 + 0.05 * (x - 126.0).abs() + 0.1 * (y * 0.9).sin(),
    });
    problem.voids = Nodata::Outfall;
    problem.manning = problem.map(|x, _| 0.01 + 1e-4 * x);
    problem.infiltration = Map::Constant(1e-4);
    let shape = Shape::Circle {
        centre: [117.0, 9.0],
        radius: 3.0,
    };
    problem.regions.push(Region {
        shape,
        water: Water::Depth(2.0),
    });
    let level = Boundary::Level {
        level: Series::constant(57.0),
        then: None,
    };
    problem.boundaries[0] = vec![
        Span::part(2..15, Boundary::Discharge(Series::constant(3.0))),
        Span::part(6..8, level),
    ];
    problem.set_edge(2, Boundary::Outfall);
    problem.inflows.push(Inflow {
        at: [248.0, 14.0],
        radius: 2.0,
        cells: Default::default(),
        discharge: Series::constant(1.0),
    });
    problem.gauges.push(Gauge {
        name: "g".to_owned(),
        at: [125.5, 9.5],
    });
    problem
}

/// Deep water, whose depths have remainders, inside a ragged outline with every kind of boundary.
fn coast() -> Problem {
    let mut problem = Problem::new([135, 19], [40.0, 30.0]);
    problem.bed = Map::from_cells(|i, j| {
        let has_data =
            (j * j % 4..127 - j % 7).contains(&i) && (i % 3..18 - i * i % 3).contains(&j);
        if has_data {
            f64::from((7 * i + j * j) % 30) - 200.0
        } else {
            f64::NAN
        }
    });
    problem.water = Water::Level(Map::Constant(0.3));
    problem.manning = Map::Constant(0.03);
    let points = vec![[0.0, 0.3], [1.0, 0.4], [2.0, 0.3]];
    problem.set_edge(0, Boundary::Wave(Series::new(points)));
    problem.set_edge(1, Boundary::Rating(vec![[0.0, 0.0], [1.0, 500.0]]));
    problem.set_edge(2, Boundary::Open);
    problem.boundaries[3] = vec![
        Span::part(20..30, Boundary::Slope(1e-8)),
        Span::part(110..125, Boundary::Discharge(Series::constant(90.0))),
    ];
    problem.gauges.push(Gauge {
        name: "g".to_owned(),
        at: [180.0, 290.0],
    });
    problem
}

#[test]
fn slabs_and_tiles_do_not_change_the_fields() {
    each_device(|device| {
        let mut problems = vec![valley(), coast()];
        for &scheme in Scheme::ALL {
            let mut leaky = choppy(scheme, [9, 11], [0; 2]);
            leaky.set_edge(1, Boundary::Open);
            leaky.boundaries[3] = vec![Span::part(3..6, Boundary::Open)];
            problems.extend([leaky, periodic(choppy(scheme, [9, 11], [0; 2]))]);
        }
        for problem in problems {
            let whole = after(device, &problem, &cut(1, 32), 15);
            for options in [cut(2, 3), cut(99, 1)] {
                let parts = after(device, &problem, &options, 15);
                assert!(
                    bits(&parts) == bits(&whole),
                    "{} with {options:?}",
                    problem.scheme
                );
                assert_eq!(parts.gauges(), whole.gauges());
                assert_eq!(parts.peaks().unwrap(), whole.peaks().unwrap());
                assert_balanced(&parts);
            }
        }
    });
}

/// WAF's limiter would take the sign of any noise across the flow, and change the answer.
#[test]
fn waf_keeps_a_flow_along_x_free_of_noise() {
    each_device(|device| {
        let problem = Problem {
            scheme: Scheme::Waf,
            water: Water::Depth(Map::from_cells(|i, _| if i < 20 { 1.3 } else { 0.1 })),
            ..Problem::new([40, 5], [1.0, 1.0])
        };
        let solver = after(device, &problem, &Options::default(), 12);
        assert!(solver.read(Field::DischargeX).unwrap()[20] > 0.5);
        assert_eq!(solver.read(Field::DischargeY).unwrap(), [0.0; 200]);
    });
}

/// The bores' jump condition, u = (h - 1) √(g (h + 1) / 2h), gives h = 7.35 m for u = 15 m/s.
#[test]
fn hll_takes_streams_that_collide_at_five_times_their_wave_speed() {
    each_device(|device| {
        for scheme in [Scheme::Hll, Scheme::Hll2] {
            let mut problem = Problem::new([200, 1], [1.0; 2]);
            (problem.scheme, problem.water) = (scheme, Water::Depth(Map::Constant(1.0)));
            problem.discharge[0] = problem.map(|x, _| 15.0 * (100.0 - x).signum());
            (0..2).for_each(|edge| problem.set_edge(edge, Boundary::Open));
            let mut solver = start(device, &problem);
            solver.advance_to(4.0).unwrap();
            let depths = solver.read(Field::Depth).unwrap();
            assert_near(&depths[98..102], &[7.35; 4], 0.3, scheme);
        }
    });
}

/// With inner tiles, and tiles of every kind that must not be taken for one.
#[test]
fn specialised_sweeps_match_the_general_one() {
    each_device(|device| {
        if device.info().limits.precompiled {
            return;
        }
        let mut rainy = valley();
        rainy.rain = Series::constant(1e-3);
        let choppy = |&scheme: &Scheme| choppy(scheme, [52, 33], [0; 2]);
        let round = [Scheme::Terrain, Scheme::Hll2].map(|scheme| periodic(choppy(&scheme)));
        let mut still = choppy(&Scheme::Waf);
        still.water = Water::Depth(Map::from_cells(|i, _| 2.0 + 1e-4 * f64::from(i)));
        let mut shallow = coast();
        shallow.water = Water::Level(Map::Constant(-185.0));
        shallow.boundaries[0].clear();
        shallow.boundaries[1].clear();
        let others = [valley(), rainy, still, shallow].into_iter().chain(round);
        for problem in Scheme::ALL.iter().map(choppy).chain(others) {
            let [general, specialised] = [false, true].map(|specialised| {
                let options = Options {
                    tiling: Some(Tiling {
                        stack: 2,
                        resident: 4,
                        ..Tiling::unstacked(12, 3)
                    }),
                    specialised: Some(specialised),
                    slabs: (problem.scheme != Scheme::Hll2).then_some(2),
                    ..Options::default()
                };
                after(device, &problem, &options, 5)
            });
            for field in STATE.into_iter().chain([Field::MaxDepth]) {
                let [a, b] = [&general, &specialised].map(|solver| {
                    let values = solver.read(field).unwrap().into_iter();
                    values.filter(|value| !value.is_nan()).collect::<Vec<_>>()
                });
                assert_near(&a, &b, 2e-5, (problem.scheme, field));
            }
            let levels = |solver: &Solver| -> Vec<f64> {
                (solver.gauges().iter().map(|gauge| gauge.final_level)).collect()
            };
            assert_near(&levels(&general), &levels(&specialised), 2e-5, "gauges");
            assert_balanced(&specialised);
        }
    });
}

/// In a periodic grid no cell is special, so any fault at a tile's seam or the grid's shows when
/// the pattern is moved.
#[test]
fn every_size_conserves_and_has_no_seams() {
    each_device(|device| {
        for scheme in [Scheme::Terrain, Scheme::Force, Scheme::Kp07, Scheme::Hll2] {
            let tile = Tiling::columns(tiling::DEFAULT_LANES, scheme);
            for [nx, ny] in [[1, 1], [2, 1], [1, 2], [tile - 1, 3], [tile + 1, 5]] {
                let run = |problem| after(device, &problem, &cut(1, 4), 6);
                assert_balanced(&run(choppy(scheme, [nx, ny], [0; 2])));
                let [still, moved] = [[0, 0], [7, 1]].map(|shift| {
                    run(periodic(choppy(scheme, [nx, ny], shift)))
                        .read(Field::Depth)
                        .unwrap()
                });
                let shifted =
                    |at: u32| still[((at / nx + 1) % ny * nx + (at % nx + 7) % nx) as usize];
                let expected: Vec<f64> = (0..nx * ny).map(shifted).collect();
                assert_near(&moved, &expected, 1e-5, (scheme, nx, ny));
            }
        }
    });
}

#[test]
fn skipping_dry_tiles_changes_nothing() {
    each_device(|device| {
        let mut problem = valley();
        for _ in 0..2 {
            let [skipping, thorough] = [true, false].map(|skip_dry| {
                let options = Options {
                    skip_dry,
                    ..cut(2, 3)
                };
                after(device, &problem, &options, 60)
            });
            assert!(bits(&skipping) == bits(&thorough));
            assert_eq!(skipping.latest(), thorough.latest());
            problem.rain = Series::new(vec![[0.5, 1e-4], [0.6, 1e-4]]);
        }
        let solver = after(device, &valley(), &cut(2, 3), 5);
        let records = solver
            .memory
            .tile_records
            .read_all()
            .unwrap()
            .wait()
            .unwrap();
        let mut tiles = records[tables::FIRST_TILE..].iter();
        assert!(
            tiles.any(|tile| tile.active_until < 5),
            "no tile was skipped"
        );
    });
}

#[test]
fn every_device_floods_the_same_area() {
    let mut areas = Vec::new();
    for precision in [Precision::F32, Precision::F64] {
        let options = Options {
            precision,
            ..Options::default()
        };
        for device in devices(precision) {
            let mut solver = Solver::from_problem(&device, &valley(), &options).unwrap();
            solver.advance_to(15.0).unwrap();
            let arrivals = solver.read(Field::ArrivalTime).unwrap();
            areas.push(arrivals.iter().filter(|time| time.is_finite()).count() as f64);
        }
    }
    let first = areas[0];
    assert!(first > 1000.0, "{areas:?}");
    assert_near(&areas, &vec![first; areas.len()], 0.005 * first, "areas");
}

#[test]
fn frames_and_samples_come_at_their_times() {
    each_device(|device| {
        let problem = Problem {
            end_time: Some(2.5),
            frame_every: Some(0.7),
            gauge_every: Some(0.3),
            ..valley()
        };
        let mut solver = start(device, &problem);
        let (mut frames, mut samples) = (Vec::new(), Vec::new());
        while let Some(batch) = solver.next_batch(u64::MAX).unwrap() {
            samples.extend(batch.samples);
            if batch.frame_due {
                frames.push((
                    solver.snapshot().unwrap(),
                    solver.read(Field::Depth).unwrap(),
                ));
            }
        }
        let times: Vec<f64> = frames.iter().map(|(frame, _)| frame.step.time).collect();
        assert_eq!(times, [0.0, 0.7, 1.4, 2.1, 2.5]);
        let times: Vec<f64> = samples.iter().map(|sample| sample.time).collect();
        assert_eq!(times, [0.0, 0.3, 0.6, 0.9, 1.2, 1.5, 1.8, 2.1, 2.4, 2.5]);
        for (frame, depths) in frames {
            assert_eq!(
                frame.view().read_rows(Field::Depth, 9..10).unwrap(),
                depths[9 * 260..10 * 260]
            );
        }

        let (gauge, at) = (solver.gauges()[0], 9 * 260 + 125);
        let found = [
            gauge.peak_level,
            gauge.final_level,
            gauge.arrival_time.unwrap(),
        ];
        let fields = [Field::MaxLevel, Field::Level, Field::ArrivalTime];
        assert_near(
            &found,
            &fields.map(|field| solver.read(field).unwrap()[at]),
            1e-6,
            "gauge",
        );

        let mut stepwise = start(device, &problem);
        while !stepwise.is_finished() {
            stepwise.advance(3).unwrap();
        }
        assert!(bits(&stepwise) == bits(&solver));
        assert_eq!(stepwise.take_samples(), samples);
    });
}

#[test]
fn the_controller_keeps_time_as_an_f64_does() {
    each_device(|device| {
        let problem = Problem {
            fixed_dt: Some(0.1),
            end_time: Some(7.25),
            ..Problem::new([1, 1], [1.0; 2])
        };
        let last = after(device, &problem, &Options::default(), u64::MAX).latest();
        let before = (0..72).fold(0.0, |time, _| time + 0.1);
        assert_eq!((last.number, last.time, last.dt), (73, 7.25, 7.25 - before));
    });
}

#[test]
fn a_section_measures_a_uniform_current_exactly() {
    each_device(|device| {
        for scheme in [Scheme::Terrain, Scheme::Hll] {
            let mut problem = periodic(Problem {
                scheme,
                ..Problem::new([30, 20], [1.0, 2.0])
            });
            problem.water = Water::Depth(Map::Constant(1.0));
            problem.discharge = [0.5, -0.25].map(Map::Constant);
            let lines = [
                [[0.0, 0.0], [30.0, 40.0]],
                [[25.3, 3.1], [2.8, 30.9]],
                [[4.1, 4.1], [4.2, 4.4]],
            ];
            problem.sections.extend(lines.map(|[from, to]| Section {
                name: String::new(),
                from,
                via: Vec::new(),
                to,
            }));
            let expected =
                lines.map(|[from, to]| 0.5 * (to[1] - from[1]) + 0.25 * (to[0] - from[0]));
            let batch = start(device, &problem).next_batch(1).unwrap().unwrap();
            assert_near(&batch.samples[0].discharges, &expected, 1e-4, scheme);
        }
    });
}

#[test]
fn an_edit_wakes_its_tiles_and_is_accounted_for() {
    each_device(|device| {
        let mut solver = after(device, &Problem::new([140, 12], [1.0; 2]), &cut(3, 2), 3);
        let mut write = |field, columns: Range<u32>, rows: Range<u32>, value| {
            let values = vec![value; columns.len() * rows.len()];
            solver.write(field, &grid::Region { columns, rows }, &values)
        };
        write(Field::Depth, 120..123, 3..9, 1.0).unwrap();
        write(Field::Bed, 127..128, 0..12, 9.0).unwrap();
        assert!(write(Field::Depth, 0..9, 0..9, -1.0).is_err());
        let last = solver.advance(60).unwrap();
        assert_eq!((last.number, last.budget.inflow), (63, 18.0));
        assert_balanced(&solver);
        let row = solver.read_rows(Field::Depth, 0..1).unwrap();
        assert!(row[126] > 0.01 && row[127..=128] == [0.0; 2]);
    });
}

#[test]
fn a_state_between_two_edits_need_not_allow_the_fixed_step() {
    each_device(|device| {
        let mut problem = choppy(Scheme::Terrain, [8, 8], [0; 2]);
        problem.fixed_dt = Some(0.05);
        let mut solver = after(device, &problem, &Options::default(), 2);
        let (columns, rows) = (3..4, 3..4);
        let cell = grid::Region { columns, rows };
        solver.write(Field::DischargeX, &cell, &[99.0]).unwrap();
        assert_eq!(solver.progress.status, shared::TOO_LONG);
        solver.write(Field::DischargeX, &cell, &[0.0]).unwrap();
        assert_eq!(solver.advance(3).unwrap().number, 5);
        assert_balanced(&solver);
    });
}

#[test]
fn an_edit_on_the_device_is_accounted_for() {
    each_device(|device| {
        let mut solver = after(device, &Problem::new([9, 12], [1.0; 2]), &cut(3, 2), 0);
        let mut pour = |columns, rows, depths: &[f64]| {
            let region = grid::Region { columns, rows };
            solver.write(Field::Depth, &region, depths).unwrap();
            solver.snapshot().unwrap()
        };
        let wanted = pour(0..1, 3..5, &[1.0, 2.0]);
        pour(0..2, 3..5, &[0.0, 4.0, 0.0, 0.0]);
        let before = solver.latest().budget;
        let copies = wanted.state.copy_to(solver.view().state);
        solver.edit_on_device(&copies.unwrap(), 3..5, None).unwrap();
        let budget = solver.advance(5).unwrap().budget;
        assert_eq!(budget.inflow - before.inflow, 3.0);
        assert_eq!(budget.outflow - before.outflow, 4.0);
        assert_balanced(&solver);
    });
}

#[test]
fn a_breakdown_names_its_step_cell_and_cause() {
    each_device(|device| {
        let fails = |mut solver: Solver, expected: &str| {
            let message = solver.advance(100).unwrap_err().to_string();
            assert!(message.contains(expected), "{message}");
        };
        for scheme in [Scheme::Terrain, Scheme::Force] {
            let mut problem = Problem {
                scheme,
                fixed_dt: Some(0.1),
                ..Problem::new([8, 8], [1.0; 2])
            };
            problem.water =
                Water::Depth(Map::from_cells(
                    |i, j| if [i, j] == [2, 5] { 30.0 } else { 1.0 },
                ));
            fails(
                start(device, &problem),
                "step 1 in cell (3, 6): the fixed step of 0.1 s is too long",
            );

            let mut solver = after(
                device,
                &choppy(scheme, [8, 8], [0; 2]),
                &Options::default(),
                4,
            );
            let view = solver.view();
            let [mut row, _] = view.stored(&(0..1)).unwrap();
            row[view.ground.pitch] = f64::NAN;
            view.state.write(0, &row).unwrap();
            solver.edit_on_device(&[], 0..1, None).unwrap();
            fails(solver, "step 5 in cell (1, 1)");
        }
        let mut parting = choppy(Scheme::Hll2, [40, 1], [0; 2]);
        parting.discharge[0] = parting.map(|x, _| 30.0 * (x - 20.0).signum());
        fails(start(device, &parting), "the water ran dry");
    });
}

#[test]
fn what_cannot_be_solved_is_refused_by_name() {
    let device = &devices(Precision::F32)[0];
    let refuses = |scheme, change: fn(&mut Problem), expected: &str| {
        let mut problem = choppy(scheme, [8, 8], [0; 2]);
        change(&mut problem);
        let error = Solver::from_problem(device, &problem, &Options::default())
            .err()
            .unwrap();
        assert!(error.to_string().contains(expected), "{error}");
    };
    refuses(
        Scheme::Hll,
        |it| it.bed = it.map(|x, _| x),
        "cannot have terrain from 0.5 to 7.5 m",
    );
    refuses(
        Scheme::Waf,
        |it| it.water = Water::Level(it.map(|x, _| 3.0 - x)),
        "dry cells such as (4, 1)",
    );
    refuses(
        Scheme::Lxf,
        |it| it.manning = Map::Constant(0.1),
        "cannot have friction",
    );
    let terrain = Scheme::Terrain;
    refuses(
        terrain,
        |it| it.manning = it.map(|_, y| 1.0 - y),
        "in cell (1, 2), and must be from 0",
    );
    refuses(
        terrain,
        |it| it.bed = Map::Constant(f64::INFINITY),
        "the bed is inf",
    );
    refuses(terrain, |it| it.cells = [1 << 22; 2], "not enough memory");
}

/// WebGPU allows 8 by default.
#[test]
fn the_terrain_kernel_leaves_a_storage_binding_free() {
    let source = marsilea_kernels::BUILT_IN.compose("water/terrain/step", &[("precision", "f32")]);
    assert!(source.unwrap().text.matches("var<storage").count() <= 7);
}

#[test]
fn terrain_takes_at_most_56_bytes_a_cell() {
    let mut problem = Problem {
        cells: [1024; 2],
        ..valley()
    };
    problem.infiltration = problem.map(|x, _| 1e-9 * x);
    (problem.rain, problem.rain_pattern) = (Series::constant(1e-6), problem.map(|x, _| x));
    assert_eq!(
        Solver::bytes_needed(&problem, &Options::default()),
        56 << 20
    );
}
