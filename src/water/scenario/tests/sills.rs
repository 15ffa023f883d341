//! The levees of a DEM, on a grid that is coarser.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use marsilea_device::testing::several_processors;

use super::*;
use crate::Device;
use crate::water::weirs::Face;

/// The ground on square pixels, from the origin.
fn dem(cells: [u32; 2], size: f64, ground: impl Fn(f64, f64) -> f64) -> description::Raster {
    let centre = |index: u32| size * (f64::from(index) + 0.5);
    let places = (0..cells[1]).flat_map(|j| (0..cells[0]).map(move |i| (i, j)));
    let values = places.map(|(i, j)| ground(centre(i), centre(j)) as f32);
    description::Raster::new(cells, [0.0; 2], [size; 2], values.collect())
}

/// The water at the west edge rises to a level, gently and over rough ground so that it does not slosh
/// far above that. `rest` is more tables.
fn flooded(bed: Spatial, cell_size: [f64; 2], level: f64, rest: &str) -> Description {
    let rise = [[0.0, 0.0], [100.0, 0.8], [170.0, 0.97], [240.0, 1.0]];
    let rise = rise.map(|[time, share]| [time, share * level]);
    let text = format!(
        "end_time = 300\ngrid.cell_size = {cell_size:?}\nterrain.manning = 0.15\n\
         boundary.west.level = {rise:?}\n{rest}"
    );
    let mut description = super::reader::read("s", &text).unwrap().0;
    description.terrain.bed = Some(bed);
    description
}

/// The greatest depth that the two ends of the middle row have had.
fn depths_at_ends(device: &Device, description: &Description) -> [f64; 2] {
    let scenario = Scenario::new("s", description.clone()).unwrap();
    let mut solver = Solver::new(device, &scenario, &Options::default()).unwrap();
    solver.advance(u64::MAX).unwrap();
    let row = scenario.cells()[1] / 2;
    let depths = solver.read_rows(Field::MaxDepth, row..row + 1).unwrap();
    [depths[0], depths[depths.len() - 1]]
}

#[test]
fn a_raster_of_the_river_puts_no_water_behind_its_wall() {
    let beyond = |x: f64, y: f64| x - 40.0 - 0.3 * y;
    let ground = |x, y| match beyond(x, y) {
        ..-1.0 => 1.0,
        ..1.0 => 4.0,
        _ => 0.0,
    };
    let river = |wet: f64, dry: f64| {
        let value = |x, y| if beyond(x, y) < -1.0 { wet } else { dry };
        Some(Spatial::Raster(dem([96, 64], 1.0, value)))
    };
    for (level, depth) in [(river(3.0, f64::NAN), None), (None, river(2.0, 0.0))] {
        let text = "end_time = 120\ngrid.cell_size = 8\nterrain.manning = 0.03";
        let mut description = super::reader::read("s", text).unwrap().0;
        description.terrain.bed = Some(Spatial::Raster(dem([96, 64], 1.0, ground)));
        (description.initial.level, description.initial.depth) = (level, depth);
        let [west, east] = depths_at_ends(&several_processors(1), &description);
        assert!(west > 1.9 && east == 0.0, "{west}, {east}");
    }
}

#[test]
fn random_levees_hold_on_any_coarser_grid() {
    let (device, mut random) = (several_processors(1), fastrand::Rng::with_seed(150));
    let mut averaged_away = 0;
    for trial in 0..150 {
        let mut draw = |from: f64, to: f64| from + (to - from) * random.f64();
        let (slant, bends, phase) = (draw(-0.5, 0.5), draw(0.0, 6.0), draw(0.0, 6.0));
        let (height, top, run) = (draw(1.0, 4.0), draw(1.5, 4.0), draw(0.01, 2.0));
        let cell_size = match draw(3.0, 13.0) {
            side if trial % 3 == 0 => [side.round(); 2],
            side if trial % 3 == 1 => [side; 2],
            side => [side, draw(3.0, 13.0)],
        };
        let ground = dem([110, 52], 1.0, |x, y| {
            let middle = 52.0 + slant * (y - 26.0) + bends * (0.12 * y + phase).sin();
            let levee = height - ((x - middle).abs() - top / 2.0).max(0.0) / run;
            let roughness = 0.1 * (3.1 * x * y + phase).sin().abs();
            levee.max(0.0) + roughness
        });
        let mut description = flooded(Spatial::Raster(ground), cell_size, height - 0.15, "");
        let [west, east] = depths_at_ends(&device, &description);
        assert!(
            west > height - 0.3 && east == 0.0,
            "levee {trial}: {west}, {east}"
        );
        if trial < 20 {
            description.terrain.sills = Some(false);
            averaged_away += u32::from(depths_at_ends(&device, &description)[1] > 0.1);
        }
    }
    assert!(averaged_away >= 15, "{averaged_away}");
}

/// Two metres high and three wide.
fn levee(x: f64, y: f64) -> f64 {
    2.0 * f64::from((x - 40.0 - 0.3 * y).abs() < 1.5)
}

#[test]
fn a_levee_holds_across_the_seam_of_two_rasters() {
    let parts = [dem([100, 64], 1.0, levee), dem([140, 41], 0.7, levee)];
    let description = flooded(
        Spatial::List(parts.map(Spatial::Raster).into()),
        [8.0; 2],
        1.8,
        "",
    );
    assert_eq!(depths_at_ends(&several_processors(1), &description)[1], 0.0);
}

/// The weir is drawn only along the breach, and a little off the DEM's crest.
#[test]
fn a_breach_goes_through_a_levee_of_the_dem_but_not_before_its_time() {
    let device = several_processors(1);
    for (cell, off) in [(1.0, 0.0), (1.0, 4.0), (5.0, 0.0), (5.0, -4.0), (8.0, 6.0)] {
        for (start, is_open) in [(100.0, true), (500.0, false)] {
            let [south, north] = [12.0, 52.0].map(|y: f64| [40.0 + off + 0.3 * y, y]);
            let weir = format!(
                "[[weir]]\nline = [{south:?}, {north:?}]\ncrest = 2\n\
                 breach = {{ at = [50, 32], width = 10, bottom = 0.2, start = {start} }}"
            );
            let bed = Spatial::Raster(dem([100, 64], 1.0, levee));
            let [_, east] = depths_at_ends(&device, &flooded(bed, [cell; 2], 1.7, &weir));
            assert!(
                if is_open { east > 0.3 } else { east == 0.0 },
                "{cell}, {off}: {east}"
            );
        }
    }
}

/// The level to which each cell must fill before it drains to the grid's edge or the sea.
fn spill_levels(problem: &Problem) -> Vec<f64> {
    let [nx, ny] = problem.cells;
    let beds: Vec<f64> = (0..ny).flat_map(|row| problem.bed.row(nx, row)).collect();
    let index = |[i, j]: [u32; 2]| (j * nx + i) as usize;
    let in_mm = |level: f64| Reverse((level * 1e3).round() as i64);
    let cells = (0..ny).flat_map(|j| (0..nx).map(move |i| [i, j]));
    let drains = |&cell @ [i, j]: &[u32; 2]| {
        let bed = beds[index(cell)];
        !bed.is_nan() && (i == 0 || j == 0 || i == nx - 1 || j == ny - 1 || bed < 0.0)
    };
    let outlets = cells
        .filter(drains)
        .map(|cell| (in_mm(beds[index(cell)]), cell));
    let (mut front, mut levels) = (BinaryHeap::from_iter(outlets), vec![f64::NAN; beds.len()]);
    while let Some((Reverse(level), cell @ [i, j])) = front.pop() {
        if levels[index(cell)].is_nan() {
            let level = level as f64 / 1e3;
            levels[index(cell)] = level;
            for next in [
                [i + 1, j],
                [i.wrapping_sub(1), j],
                [i, j + 1],
                [i, j.wrapping_sub(1)],
            ] {
                if next[0] < nx && next[1] < ny && !beds[index(next)].is_nan() {
                    let sill = problem.sills.level(Face::between(cell, next));
                    front.push((in_mm(level.max(sill.unwrap_or(beds[index(next)]))), next));
                }
            }
        }
    }
    levels
        .iter()
        .zip(beds)
        .map(|(level, bed)| level - bed)
        .collect()
}

/// Averaging alone makes hollows in a rough valley. Sills must add little to the water that they hold.
#[test]
#[ignore = "reads real DEMs eight times"]
fn sills_make_no_false_dams_in_real_valleys() {
    let Some(data) = std::env::var_os("MARSILEA_DATA") else {
        return eprintln!("skipped: MARSILEA_DATA does not name the public data");
    };
    for (file, pixel) in [("tujunga/dem.tif", 30), ("malpasset/bed-15m.tif", 15)] {
        for cell in [2, 3, 4, 8].map(|times| times * pixel) {
            let text = format!(
                "steps = 1\ngrid.cell_size = {cell}\nterrain = {{ bed = '{file}', manning = 0 }}"
            );
            let folder = Path::new(&data).join("water");
            let files = Folder::new(&folder);
            let mut problem = Scenario::with_files("s", &text, &files).unwrap().problem;
            let (count, with) = (problem.sills.all().count(), spill_levels(&problem));
            problem.sills = Default::default();
            let without = spill_levels(&problem);
            let held = |depths: &[f64]| depths.iter().filter(|it| **it > 0.0).sum::<f64>();
            let added = held(&with) / held(&without) - 1.0;
            let deepened = with.iter().zip(&without).filter(|(a, b)| **a > **b + 0.5);
            let cells = with.iter().filter(|it| !it.is_nan()).count() as f64;
            let deepened = deepened.count() as f64 / cells;
            eprintln!(
                "{file} at {cell} m: sills on {:.1}% of the faces; hollows hold {:.1}% more, and are \
                 0.5 m deeper in {:.2}% of the cells",
                50.0 * count as f64 / cells,
                100.0 * added,
                100.0 * deepened
            );
            assert!(added < 0.05 && deepened < 0.01);
        }
    }
}

/// The levee is drawn, or only in the DEM. All that is given here is within 3 m of it, on the land side,
/// and on coarse cells some of it is in a cell of the river's.
#[test]
fn gauges_and_culverts_keep_to_their_own_sides_of_a_levee() {
    let device = several_processors(1);
    let drawn = "[[weir]]\nline = [[40, 0], [59.2, 64]]\ncrest = 2\n";
    let at = |off: f64, y: f64| [40.0 + off + 0.3 * y, y];
    let gauge = |y: u32| format!("[[gauge]]\nname = 'g{y}'\nat = {:?}\n", at(3.0, y.into()));
    let gauges = String::from_iter((4..54).step_by(3).map(gauge));
    for (weir, ground) in [("", levee as fn(f64, f64) -> f64), (drawn, |_, _| 0.0)] {
        let run = |cell: f64, tables: &str| {
            let bed = Spatial::Raster(dem([100, 64], 1.0, ground));
            let description = flooded(bed, [cell; 2], 1.7, &format!("{weir}{tables}"));
            let scenario = Scenario::new("s", description).unwrap();
            let mut solver = Solver::new(&device, &scenario, &Options::default()).unwrap();
            solver.advance(u64::MAX).unwrap();
            (solver, scenario.problem.moved.len())
        };
        for cell in [7.0, 11.0, 16.0] {
            let (solver, moved) = run(cell, &gauges);
            assert!(moved > 0 || cell < 10.0, "{cell}");
            assert!(solver.gauges().iter().all(|it| it.arrival_time.is_none()));
            for y in [20.0, 27.0, 34.0, 41.0] {
                let [from, to] = [-3.0, 3.0].map(|off| at(off, y));
                let culvert = |[from, to]: [[f64; 2]; 2]| {
                    format!(
                        "[[culvert]]\nname = 'c'\nfrom = {from:?}\nto = {to:?}\ndiameter = 0.9\n\
                         inverts = [0, 0]\nflap = true"
                    )
                };
                // Under 1.7 m of head the pipe takes about 2 m³/s, and all that gets behind the levee.
                let (solver, _) = run(cell, &culvert([from, to]));
                let peak = solver.structures()[0].peak_discharge;
                assert!((1.3..2.6).contains(&peak), "{weir} {cell} {y}: {peak}");
                // One that lies along the land side stays dry.
                let (solver, _) = run(cell, &culvert([to, at(30.0, y)]));
                assert_eq!(solver.structures()[0].volume, 0.0, "{weir} {cell} {y}");
            }
        }
    }
}

/// Its crest is 2 m high and runs through (60, 60) at an angle to the y axis. Gives a point so far east of
/// the crest and along it, and the ground.
fn embankment(degrees: f64) -> (impl Fn(f64, f64) -> [f64; 2], Spatial) {
    let (sine, cosine) = degrees.to_radians().sin_cos();
    let across = move |x: f64, y: f64| (x - 60.0) * cosine - (y - 60.0) * sine;
    let ground = dem([120, 120], 1.0, |x, y| {
        (2.0 - (across(x, y).abs() - 1.5) / 2.0).clamp(0.0, 2.0)
    });
    let point = move |off: f64, along: f64| {
        [
            60.0 + off * cosine + along * sine,
            60.0 - off * sine + along * cosine,
        ]
    };
    (point, Spatial::Raster(ground))
}

fn solved(bed: &Spatial, cell: f64, tables: &str) -> Solver {
    let text = format!(
        "end_time = 100\ngrid.cell_size = {cell}\nterrain.manning = 0.05\nboundary.all = 'wall'\n{tables}"
    );
    let mut description = super::reader::read("s", &text).unwrap().0;
    description.terrain.bed = Some(bed.clone());
    let scenario = Scenario::new("s", description).unwrap();
    let mut solver = Solver::new(&several_processors(1), &scenario, &Options::default()).unwrap();
    solver.advance(u64::MAX).unwrap();
    solver
}

/// The greatest depth that has been in any cell whose centre is over a cell east of `embankment`'s toe.
fn behind(solver: &Solver, degrees: f64, cell: f64) -> f64 {
    let ((sine, cosine), side) = (degrees.to_radians().sin_cos(), (120.0 / cell) as usize);
    let centre = |index: usize| (index as f64 + 0.5) * cell - 60.0;
    let depths = solver
        .read(Field::MaxDepth)
        .unwrap()
        .into_iter()
        .enumerate();
    let east =
        depths.filter(|(at, _)| centre(at % side) * cosine - centre(at / side) * sine > 5.5 + cell);
    east.map(|(_, depth)| depth).fold(0.0, f64::max)
}

/// Water of a level, right up to the crest.
fn river(point: impl Fn(f64, f64) -> [f64; 2], level: f64) -> String {
    let corners = [
        [-0.5, -200.0],
        [-0.5, 200.0],
        [-200.0, 200.0],
        [-200.0, -200.0],
        [-0.5, -200.0],
    ];
    let corners = corners.map(|[off, along]| point(off, along));
    format!("[[initial.region]]\nshape = {corners:?}\nlevel = {level}\n")
}

#[test]
fn a_river_up_to_the_crest_stays_behind_a_levee_whose_breach_has_not_opened() {
    let mut random = fastrand::Rng::with_seed(40);
    for trial in 0..60 {
        let mut draw = |from: f64, to: f64| from + (to - from) * random.f64();
        let (degrees, cell) = (draw(-40.0, 40.0), [3.0, 6.0, 10.0, 15.0][trial % 4]);
        let (point, bed) = embankment(degrees);
        let (middle, reach) = (draw(-10.0, 10.0), draw(17.0, 25.0));
        let line = [-reach, reach].map(|along| point(0.0, middle + along));
        for start in [900, 10] {
            let breach = format!(
                "{{ at = {:?}, width = 24, bottom = 0, start = {start} }}",
                point(0.0, middle)
            );
            let tables = format!(
                "{}[[weir]]\nline = {line:?}\ncrest = 2\nbreach = {breach}",
                river(&point, 1.5)
            );
            let depth = behind(&solved(&bed, cell, &tables), degrees, cell);
            assert!(
                if start == 10 {
                    depth > 0.3
                } else {
                    depth == 0.0
                },
                "{trial}: {degrees}°, {cell} m, {start} s: {depth}"
            );
        }
    }
}

#[test]
fn an_inflow_of_any_shape_stays_on_its_side_of_a_levee() {
    for (degrees, cell) in [(0.0, 8.0), (20.0, 10.0), (-35.0, 15.0)] {
        let (point, bed) = embankment(degrees);
        let [south, north] = [-200.0, 200.0].map(|along| point(0.0, along));
        let (level, drawn) = (
            Spatial::Raster(dem([120, 120], 1.0, |_, _| 0.0)),
            format!("[[weir]]\nline = {:?}\ncrest = 2\n", [south, north]),
        );
        let strip = [
            [-2.5, -30.0],
            [-2.5, 30.0],
            [-25.0, 30.0],
            [-25.0, -30.0],
            [-2.5, -30.0],
        ]
        .map(|[off, along]| point(off, along));
        let forms = [
            format!("line = {:?}", &strip[..2]),
            format!("shape = {strip:?}"),
            format!("at = {:?}\nradius = 20", point(-2.5, 0.0)),
        ];
        for (bed, weir) in [(&bed, ""), (&level, &drawn)] {
            for form in &forms {
                let solver = solved(
                    bed,
                    cell,
                    &format!("{weir}[[inflow]]\n{form}\ndischarge = 5"),
                );
                assert!((solver.latest().budget.inflow - 500.0).abs() < 0.01);
                assert_eq!(
                    behind(&solver, degrees, cell),
                    0.0,
                    "{degrees}° {weir}{form}"
                );
            }
        }
    }
}

/// By the inlet's law, a metre of head drives 1.16 m³/s through the pipe.
#[test]
fn a_culvert_from_toe_to_toe_flows_on_any_grid() {
    for degrees in [0.0, 30.0] {
        let (point, bed) = embankment(degrees);
        for cell in [1.0, 4.0, 8.0, 15.0, 24.0] {
            let [from, to] = [-6.0, 6.0].map(|off| point(off, 3.0));
            let tables = format!(
                "{}[[culvert]]\nname = 'c'\nfrom = {from:?}\nto = {to:?}\ndiameter = 1",
                river(&point, 1.0)
            );
            let mean = solved(&bed, cell, &tables).structures()[0].volume / 100.0;
            assert!((0.85..1.25).contains(&mean), "{degrees}°, {cell} m: {mean}");
        }
    }
}

#[test]
fn a_deck_that_is_longer_than_its_opening_leaves_the_embankment_shut() {
    let is_bank = |x: f64, y: f64| (x - 60.0).abs() < 2.0 && !(50.0..60.0).contains(&y);
    let bed = Spatial::Raster(dem([120, 120], 1.0, |x, y| 3.0 * f64::from(is_bank(x, y))));
    let [exact, long] = [[50, 60], [30, 80]].map(|[south, north]| {
        let tables = format!(
            "[[initial.region]]\nrectangle = [0, 0, 50, 120]\nlevel = 1.5\n\
             [[bridge]]\nname = 'b'\nline = [[60, {south}], [60, {north}]]\nsoffit = 2\ntop = 3"
        );
        solved(&bed, 10.0, &tables).structures()[0].peak_discharge
    });
    assert!(
        exact > 10.0 && (long / exact - 1.0).abs() < 0.01,
        "{exact} {long}"
    );
}

#[test]
fn rain_on_high_ground_beside_a_breach_does_not_open_it() {
    let bed = Spatial::Raster(dem([12, 12], 10.0, |x, _| 2.0 * f64::from(x > 60.0)));
    let tables = "rain.mm_per_hour = 100\n[[weir]]\nline = [[60, -5], [60, 125]]\ncrest = 3\n\
                  breach = { at = [60, 60], width = 20, bottom = 2, when = { level = 1.9 } }";
    assert_eq!(solved(&bed, 10.0, tables).breach_times().unwrap(), [None]);
}
