//! Where boundaries are placed. What they do there is judged in `check::water`.

use super::*;
use crate::water::problem::{Nodata, Span};
use crate::water::{Map, Series};

fn level(level: f64) -> Boundary {
    Boundary::Level {
        level: Series::constant(level),
        then: None,
    }
}

/// The faces of the boundaries that are like `wanted`.
fn faces_of(problem: &Problem, wanted: &Boundary) -> Result<Vec<Face>> {
    let outline = Outline::scan(problem)?;
    let placed = placing::place(problem, &outline)?;
    let own = placed.iter().filter(|stretch| stretch.boundary == wanted);
    Ok(own
        .flat_map(|stretch| &stretch.faces)
        .map(|at| at.face)
        .collect())
}

/// Reprojection turns a DEM, so that the first cells seen from the west lie along two of its sides.
#[test]
fn a_level_takes_the_whole_of_its_own_side_of_a_turned_dem_and_no_other() {
    for degrees in [-20.0, -3.0, 1.0, 12.0] {
        let (sine, cosine) = f64::to_radians(degrees).sin_cos();
        let turned = move |x: f64, y: f64| {
            let (x, y) = (x - 100.0, y - 100.0);
            [x * cosine + y * sine, y * cosine - x * sine]
        };
        let mut problem = Problem::new([200; 2], [1.0; 2]);
        let is_inside = move |x, y| turned(x, y).iter().all(|at| at.abs() < 70.0);
        problem.bed = problem.map(move |x, y| if is_inside(x, y) { 0.0 } else { f64::NAN });
        problem.nodata = Nodata::Outfall;
        (1..4).for_each(|edge| problem.set_edge(edge, Boundary::Outfall));
        problem.set_edge(0, level(1.0));
        let place =
            |face: &Face| turned(f64::from(face.cell[0]) + 0.5, f64::from(face.cell[1]) + 0.5);
        for face in faces_of(&problem, &level(1.0)).unwrap() {
            assert!(place(&face)[0] < -60.0, "{degrees}: {face:?}");
        }
        for face in faces_of(&problem, &Boundary::Outfall).unwrap() {
            let [across, along] = place(&face);
            assert!(across > -68.0 || along.abs() > 68.0, "{degrees}: {face:?}");
        }
    }
}

#[test]
fn a_river_that_would_enter_far_down_its_valley_needs_a_span() {
    // It comes in from the west, and turns north.
    let mut problem = Problem::new([100; 2], [1.0; 2]);
    let has_data = |i, j| j < 10 || i >= 90;
    problem.bed = Map::from_cells(move |i, j| {
        if has_data(i, j) {
            -f64::from(i + j)
        } else {
            f64::NAN
        }
    });
    let river = Boundary::Discharge(Series::constant(1.0));
    problem.set_edge(0, river.clone());
    let error = faces_of(&problem, &river).unwrap_err().to_string();
    assert!(error.contains("cell (91, 100), behind 90 cells"), "{error}");
    problem.boundaries[0] = vec![Span::part(0..10, river.clone())];
    assert_eq!(faces_of(&problem, &river).unwrap().len(), 10);
}

#[test]
fn the_long_sides_of_a_pier_stay_walls() {
    let mut problem = Problem::new([30, 9], [1.0; 2]);
    problem.bed = Map::from_cells(|i, j| if j == 4 && i > 9 { f64::NAN } else { 0.0 });
    problem.set_edge(1, Boundary::Open);
    let faces = faces_of(&problem, &Boundary::Open).unwrap();
    assert!(
        faces.len() == 9 && faces.iter().all(|face| face.side == 1),
        "{faces:?}"
    );
}
