//! Nests against grids that are fine all over, at rest, and letting a wave out.

use super::trial::{Trial, basin, largest, noise, relative_error};
use crate::Result;
use crate::water::nest::Nesting;
use crate::water::problem::{Problem, Water};
use crate::water::{Field, Map, Solver};

const NEST: &str = "nest";

/// Of the place in the main grid.
type Surface = fn(f64, f64) -> f64;

/// A problem with its corner at `origin` in the main grid.
fn with_surfaces(mut problem: Problem, origin: [f64; 2], [bed, level]: [Surface; 2]) -> Problem {
    let laid = |surface: Surface| problem.map(move |x, y| surface(origin[0] + x, origin[1] + y));
    (problem.bed, problem.water) = (laid(bed), Water::Level(laid(level)));
    problem
}

/// `corner` is in the parent's cells. The nest has the parent's settings.
fn nest_in(
    parent: &Problem,
    corner: [f64; 2],
    cells: [u32; 2],
    ratio: f64,
    surfaces: [Surface; 2],
) -> Problem {
    let nest = Problem {
        cells,
        cell_size: parent.cell_size.map(|side| side / ratio),
        boundaries: Default::default(),
        nesting: Some(Nesting {
            name: NEST.to_owned(),
            parent: None,
            parent_cells: parent.cells,
            corner,
            scale: [ratio.recip(); 2],
            is_shut: vec![false; 2 * (cells[0] + cells[1]) as usize],
        }),
        ..parent.clone()
    };
    with_surfaces(
        nest,
        [0, 1].map(|k| corner[k] * parent.cell_size[k]),
        surfaces,
    )
}

fn nest_of(solver: &Solver) -> &Solver {
    solver.nest(NEST).expect("the problem has a nest")
}

/// A field in a nest of threefold refinement, and in the same cells of a grid that is as fine all over.
fn nested_and_fine(
    trial: &mut Trial,
    mut coarse: Problem,
    (corner, cells): ([u32; 2], [u32; 2]),
    surfaces: [Surface; 2],
    field: Field,
) -> Result<[Vec<f64>; 2]> {
    let fine = Problem {
        cells: coarse.cells.map(|count| 3 * count),
        cell_size: coarse.cell_size.map(|side| side / 3.0),
        ..coarse.clone()
    };
    coarse.nests = vec![nest_in(
        &coarse,
        corner.map(f64::from),
        cells,
        3.0,
        surfaces,
    )];
    let solver = trial.solve("main", &with_surfaces(coarse, [0.0; 2], surfaces))?;
    let nest = nest_of(&solver);
    let volume = nest.statistics()?.volume;
    trial.check("budget", volume.relative_error.abs(), 1e-5);

    let [column, row] = corner.map(|index| 3 * index);
    let width = fine.cells[0] as usize;
    let all = trial.solve("fine", &with_surfaces(fine, [0.0; 2], surfaces))?;
    let rows = all.read_rows(field, row..row + cells[1])?;
    let window = rows
        .chunks(width)
        .flat_map(|it| &it[column as usize..][..cells[0] as usize]);
    Ok([nest.read(field)?, window.copied().collect()])
}

/// A wave comes in slantwise over a shelf and a shoal, and runs up a bay. The nest's edges cross the coast.
pub(super) fn refined(trial: &mut Trial) -> Result<()> {
    let bed: Surface = |x, y| {
        let bay = 500.0 * (-((y - 2400.0) / 600.0).powi(2)).exp();
        let shoal = 8.0 * (-((x - 5000.0).hypot(y - 2000.0) / 400.0).powi(2)).exp();
        (0.015 * (x - 6300.0 - bay)).max(-40.0) + shoal
    };
    let hump: Surface = |x, y| 2.0 * (-((x - 1800.0).hypot(y - 1500.0) / 900.0).powi(2)).exp();
    let coast = Problem {
        sea_level: Some(0.0),
        manning: Map::Constant(0.025),
        ..basin([76, 48], 7600.0, 420.0)
    };
    let place = ([42, 12], [93, 72]);
    let [nested, fine] = nested_and_fine(trial, coast, place, [bed, hump], Field::MaxLevel)?;
    let highest = |levels: &[f64]| levels.iter().copied().fold(0.0, f64::max);
    trial.check(
        "peak",
        relative_error(highest(&nested), highest(&fine)),
        0.05,
    );
    // Where an edge crosses the surf, the nest has its parent's own error, for five of the parent's cells.
    let pairs = nested.iter().zip(&fine).take(57 * 93).skip(15 * 93);
    let wet = pairs.filter(|(nested, fine)| !(*nested + *fine).is_nan());
    let errors = wet.map(|(nested, fine)| relative_error(*nested, *fine));
    trial.check("inner_cells", largest(errors), 0.05);
    Ok(())
}

/// A dam breaks, and its flood crosses a nest that began dry.
pub(super) fn dry(trial: &mut Trial) -> Result<()> {
    let lake: Surface = |x, y| if x + 0.3 * y < 300.0 { 4.0 } else { -9.0 };
    let plain = Problem {
        manning: Map::Constant(0.03),
        ..basin([90, 24], 900.0, 100.0)
    };
    let surfaces = [|x, _| -0.002 * x, lake];
    let [nested, fine] =
        nested_and_fine(trial, plain, ([36, 6], [60, 36]), surfaces, Field::MaxDepth)?;
    trial.compare("depth", &nested, &fine, 0.05);
    Ok(())
}

/// The two grids have different rough coasts, and their cells do not line up.
pub(super) fn at_rest(trial: &mut Trial) -> Result<()> {
    const LEVEL: f64 = 0.37;
    let coarse: Surface = |x, y| 0.02 * x - 40.0 + 30.0 * noise(x as u32, y as u32);
    let fine: Surface = |x, y| 0.03 * x - 70.0 + 50.0 * noise(y as u32, x as u32);
    let mut lake = basin([24, 20], 2400.0, 300.0);
    lake.nests = vec![nest_in(
        &lake,
        [5.3, 4.45],
        [40, 31],
        2.7,
        [fine, |_, _| LEVEL],
    )];
    let solver = trial.solve("", &with_surfaces(lake, [0.0; 2], [coarse, |_, _| LEVEL]))?;
    let nest = nest_of(&solver);
    let (levels, depths) = (nest.read(Field::Level)?, nest.read(Field::Depth)?);
    let wet = levels.iter().zip(depths).filter(|(_, depth)| *depth > 0.0);
    trial.check("level", largest(wet.map(|(level, _)| level - LEVEL)), 1e-5);
    trial.check("speed", largest(nest.read(Field::MaxSpeed)?), 1e-4);
    Ok(())
}

/// Only the nest has a ridge of water, 0.1 m high. Its halves leave by two edges, of which the parent
/// knows nothing.
pub(super) fn open(trial: &mut Trial) -> Result<()> {
    let bed: Surface = |_, _| -10.0;
    let ridge: Surface = |x, _| 0.1 * (-((x - 500.0) / 50.0).powi(2)).exp();
    let mut channel = basin([40, 2], 1000.0, 50.0);
    let mut nest = nest_in(&channel, [8.0, 0.0], [120, 10], 5.0, [bed, ridge]);
    // The faces of the south and the north edge follow the others.
    (nest.nesting.iter_mut()).for_each(|it| it.is_shut[20..].fill(true));
    channel.nests = vec![nest];
    let solver = trial.solve("", &with_surfaces(channel, [0.0; 2], [bed, |_, _| 0.0]))?;
    let levels = nest_of(&solver).read(Field::Level)?;
    let left = largest(levels);
    trial.check("reflection", left / 0.05, 0.01);
    Ok(())
}
