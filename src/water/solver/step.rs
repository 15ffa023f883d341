//! The stages of one time step.

use marsilea_device::{Command, Device, Element, Kernel};

use super::controller::Controller;
use super::encoding::Depths;
use super::gather::gather_reports;
use super::memory::{Memory, has_sinks, infiltrates};
use super::nests::Rim;
use super::rain_feed::Ring;
use super::shared::{AFTER_STEP, CURVE_NUMBER, GREEN_AMPT, INITIAL_AND_CONTINUING, Mesh};
use crate::Result;
use crate::grid::RowRange;
use crate::water::losses::LossModel;
use crate::water::problem::Problem;
use crate::water::{Map, Options};

/// Those that follow an even and an odd launch count.
pub(super) type Steps = [Vec<Command>; 2];

/// The launches that go before a sweep and after it.
#[derive(Clone, Default)]
pub(super) struct AroundSweep {
    pub before: Vec<Command>,
    pub after: Vec<Command>,
}

/// The steps of a run, and any that take their place once its faults have stopped slipping.
pub(super) fn steps(
    device: &Device,
    kernel: Kernel,
    transfer: Option<Kernel>,
    problem: &Problem,
    options: &Options,
    memory: &Memory,
    controller: &Controller,
) -> Result<(Steps, Option<Steps>)> {
    let sweep = Sweep {
        kernel,
        problem,
        options,
        memory,
    };
    let add_up_weirs = Vec::from_iter(memory.weirs.add_up(device, memory)?);
    let open_breaches = Vec::from_iter(memory.open_breaches(device)?);
    let gather = gather_reports(device, memory)?;
    let follow = |rim: &Rim| rim.follow(device, memory, None);
    let follow_parent = Vec::from_iter(memory.rim.as_deref().map(follow).transpose()?);
    let control_time_step = [controller.launch(memory, AFTER_STEP, 0.0)?];
    let weather = (memory.atmosphere.as_ref()).map(|it| it.launches(device, memory));
    let weather = weather.transpose()?.unwrap_or_default();
    let read_gauges = memory.gauge_cells.launches(device, memory)?;
    let step = |launch_count, move_ground: &AroundSweep| -> Result<Vec<Command>> {
        let [old, new] = [0, 1].map(|later| current_state(problem, launch_count + later));
        let update_cells = sweep.commands(device, launch_count)?;
        let (mut move_water, mut report_patches) = (Vec::new(), Vec::new());
        if let Some((conduits, kernel)) = memory.conduits.as_ref().zip(transfer.as_ref()) {
            move_water = conduits.transfers(kernel, memory, old)?;
            report_patches = conduits.reports(kernel, memory, new)?;
        }
        let mut feed_nests = Vec::new();
        for rim in &memory.nest_rims {
            feed_nests.extend(rim.record(device, (problem, memory), launch_count + 1)?);
        }
        Ok([
            &move_water[..],
            &move_ground.before,
            &weather[old].before,
            &update_cells,
            &weather[old].after,
            &move_ground.after,
            &read_gauges[new],
            &report_patches,
            &add_up_weirs,
            &gather,
            &follow_parent,
            &control_time_step,
            &open_breaches,
            &feed_nests,
        ]
        .concat())
    };
    let both = |moves: &AroundSweep| -> Result<Steps> { Ok([step(0, moves)?, step(1, moves)?]) };
    let on_still_ground = both(&AroundSweep::default())?;
    let Some(ground) = &memory.moving_ground else {
        return Ok((on_still_ground, None));
    };
    let mut moves = ground.moves(device, memory, false)?;
    // The gap of a breach follows from its crest and its bottom, which have just moved.
    moves.before.extend(open_breaches.iter().cloned());
    Ok((both(&moves)?, Some(on_still_ground)))
}

/// Which of the two states holds the solution at a launch count.
pub(super) fn current_state(problem: &Problem, launch_count: u32) -> usize {
    launch_count as usize % 2 * problem.scheme.launches() % 2
}

/// The stage that updates the cells.
struct Sweep<'a> {
    kernel: Kernel,
    problem: &'a Problem,
    options: &'a Options,
    memory: &'a Memory,
}

impl Sweep<'_> {
    /// The scheme's one or two passes over the grid, each with its exchange of halos.
    fn commands(&self, device: &Device, launch_count: u32) -> Result<Vec<Command>> {
        let Memory { layout, states, .. } = self.memory;
        let mut commands = Vec::new();
        for pass in 0..self.problem.scheme.launches() {
            let from = (current_state(self.problem, launch_count) + pass) % 2;
            let ranges = layout.row_ranges().into_iter().zip(&self.memory.stacks);
            let launches = ranges.map(|(range, &stacks)| self.launch(&range, stacks, pass, from));
            let halos = states[1 - from].halo_exchange()?;
            commands.extend(layout.with_exchange(device, launches.collect::<Result<_>>()?, halos));
        }
        Ok(commands)
    }

    /// Reads the state `from`, and writes the other.
    fn launch(&self, range: &RowRange, stacks: u32, pass: usize, from: usize) -> Result<Command> {
        let Memory { states, tiles, .. } = self.memory;
        let own = [
            ("source", states[from].slab(range.slab)),
            ("result", states[1 - from].slab(range.slab)),
        ];
        let fields = self.memory.field_bindings(range.slab);
        let buffers = [&own[..], &fields, &self.memory.bindings()].concat();
        let workgroups = [tiles.across, stacks.div_ceil(tiles.across), 1];
        let parameters = Mesh::to_bytes(&[self.mesh(range, pass)], self.options.precision);
        self.kernel.launch(parameters, &buffers, workgroups)
    }

    fn mesh(&self, range: &RowRange, pass: usize) -> Mesh {
        let (problem, options, memory) = (self.problem, self.options, self.memory);
        let Memory { layout, tiles, .. } = memory;
        let (slab, planes) = (&layout.slabs[range.slab], memory.ground.planes);
        let depths = memory.ground.encoding.depths;
        let constant = |map: &Map| map.constant().map_or(0.0, |value| value.max(0.0));
        let at = |plane: usize| (plane * layout.pitch) as i32;
        let wraps = problem.is_periodic(1) && layout.slabs.len() == 1;
        let (records, ring) = (memory.cell_records, Ring::of(problem));
        let [initial_loss, later_loss] = problem.losses.of_rain().each_ref().map(constant);
        Mesh {
            model: memory.model,
            manning_squared: constant(&problem.manning).powi(2),
            infiltration: constant(&problem.infiltration),
            wet_depth: problem.wet_depth,
            base_depth: depths.base(),
            manning_at: at(planes.manning_squared),
            rain_share_at: at(planes.rain_share),
            infiltration_at: at(planes.infiltration),
            ground_pitch: at(planes.count),
            weirs_at: at(planes.weirs),
            on_sphere: problem.sphere.is_some().into(),
            is_ocean: problem.sea_level.is_some().into(),
            has_rupture: problem.rupture.is_some().into(),
            first_stored_row: slab.first_stored_row(),
            last_stored_row: (slab.stored.end + slab.wrapped[1]) as i32 - 1,
            pitch: layout.pitch as i32,
            wrapped_rows: if wraps { problem.cells[1] as i32 } else { 0 },
            first_row: range.rows.start as i32,
            end_row: range.rows.end as i32,
            tile_size: tiles.size.map(|cells| cells as i32),
            tiles_across: tiles.across as i32,
            tiles_before: tiles.of([0, range.rows.start]) as i32,
            is_second: (pass == 1).into(),
            is_last: (pass + 1 == problem.scheme.launches()).into(),
            keeps_maxima: options.maxima.into(),
            keeps_peaks: options.keeps_peaks().into(),
            has_remainders: (depths != Depths::Plain).into(),
            skips_dry: options.skip_dry.into(),
            has_sinks: has_sinks(problem).into(),
            infiltrates: infiltrates(problem).into(),
            maxima_pitch: at(records.planes()),
            extra_maxima_at: at(records.has_extra_maxima.into()),
            wave_maxima_at: at(records.wave_plane().unwrap_or(0)),
            soil_at: at(records.soil_plane()),
            shallow_debris: problem.debris[0],
            middling_debris: problem.debris[1],
            deep_debris: problem.debris[2],
            loss_model: match problem.losses.model {
                None => 0,
                Some(LossModel::InitialAndContinuing) => INITIAL_AND_CONTINUING,
                Some(LossModel::CurveNumber { .. }) => CURVE_NUMBER,
                Some(LossModel::GreenAmpt) => GREEN_AMPT,
            },
            initial_loss,
            later_loss,
            initial_loss_at: at(planes.rain_losses[0]),
            later_loss_at: at(planes.rain_losses[1]),
            rain_zone_at: at(planes.rain_zone),
            rain_zones: ring.zones as i32,
            rain_frames_at: at(planes.count * slab.height()),
            rain_frame_pitch: ring.pitch as i32,
            rain_slots: ring.slots as i32,
            has_driven_faces: memory.has_driven_faces.into(),
            has_probes: (problem.gauges.len() + problem.sections.len() + problem.structures.len()
                > 0)
            .into(),
        }
    }
}
