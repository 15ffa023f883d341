//! Starting a scenario's run for the viewer.

use eframe::egui::Vec2;

use super::edited_bed::EditedBed;
use super::editor::WaterEditor;
use super::{changes, exact};
use crate::run::{RestorePoint, Resumption, Run};
use crate::view::model::simulation::VolumeSum;
use crate::view::model::slab::{Slab, compile};
use crate::view::model::{Change, Mark, Settings, Simulation, cells_as_vector};
use crate::water::problem::Problem;
use crate::water::{Options, Scenario};
use crate::{Device, Precision, Result};

/// A study may have more than a picture could show.
const MOST_MARKS: usize = 400;

/// The scenario has all of the settings but their walls and breaches. See `Model::start`.
pub fn start_scenario(
    device: &Device,
    mut scenario: Scenario,
    precision: Precision,
    with: &Settings,
    after: Option<&RestorePoint>,
) -> Result<Simulation> {
    // The initial water lies against the walls of time 0. Later ones were built under it.
    let mut bed = EditedBed::new(&scenario.problem, &with.start);
    scenario.problem.bed = bed.bed();
    let mut later = with.edits.iter().map(|edit| &edit.change);
    later.clone().for_each(|change| bed.make(change));
    let mut resumption = Resumption::default();
    resumption.bed = later.any(Change::edits_bed).then(|| bed.bed());

    // A run keeps the maxima only if it has maps, and "Max depth" shows them. It needs no other maps.
    scenario.description.output.maps = Some(true);
    let problem = &mut scenario.problem;
    (problem.has_extra_maps, problem.has_wave_maps) = (false, false);
    problem.gauge_every = None;
    let mut options = Options {
        precision,
        ..Options::default()
    };
    after.inspect(|point| point.constrain(&mut options));
    let run = Run::water(device, &scenario, &options, &Default::default())?;
    let solver = run.as_water().expect("it is a scenario's run");
    let (problem, water) = (&scenario.problem, solver.water_layout());
    let buffers = |slab| solver.buffers(slab);
    let mut slabs = Slab::all(solver.layout(), problem.cells, problem.cell_size, buffers);
    for Slab { layout, .. } in &mut slabs {
        layout.state_planes = water.state_planes as i32;
        layout.ground_pitch = water.ground_pitch as i32;
        layout.maxima_planes = water.maxima_planes as i32;
        (layout.datum, layout.base_depth) = (water.datum as f32, water.base_depth as f32);
    }
    let editor = WaterEditor {
        pour: compile(device, "view/pour_water", precision)?,
        displace: compile(device, "view/displace_water", precision)?,
        bed,
    };
    let flows = scenario.sections().chain(scenario.structures());
    Ok(Simulation {
        sampler: compile(device, "view/sample_water", precision)?,
        editor: Box::new(editor),
        volume: Some(VolumeSum::new(device, &slabs, precision)?),
        dials: changes::dials(&scenario, with),
        marks: marks(problem),
        flows: flows.map(str::to_owned).collect(),
        exact: exact::solution(&scenario),
        crs: scenario.site.crs.clone(),
        resumption,
        slabs,
        run,
    })
}

fn marks(problem: &Problem) -> Vec<Mark> {
    let size = problem.extent();
    let place = |at: &[f64]| Vec2::from([0, 1].map(|axis| (at[axis] / size[axis]) as f32));
    let centre = |cell: [u32; 2]| {
        (cells_as_vector(cell) + Vec2::splat(0.5)) / cells_as_vector(problem.cells)
    };
    let weirs = problem.weirs.iter().map(|weir| {
        let points = weir.line.points();
        let every = points.iter().step_by(points.len().div_ceil(32));
        Mark::Weir(every.chain(points.last()).map(|at| place(at)).collect())
    });
    let conduits = problem
        .conduits()
        .map(|(_, it)| Mark::Conduit(it.ends.map(centre)));
    let inflows = problem.inflows.iter().filter(|it| it.cells.is_empty());
    let inflows = inflows.map(|it| Mark::Inflow(place(&it.at)));
    // A user's own come last.
    let mut marks: Vec<Mark> = weirs.chain(conduits).chain(inflows).collect();
    marks.drain(..marks.len().saturating_sub(MOST_MARKS));
    marks
}
