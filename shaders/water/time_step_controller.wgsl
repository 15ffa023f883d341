// One workgroup that runs between steps. It records the last step for the host, with its budget and
// readings, and plans the next. Planning the same step again changes nothing.

//# import water/budget
//# import water/forcing
//# share Schedule AFTER_STEP RESUME NEW_STATE RESUME_NEST NEVER FASTEST_WAVE RAIN

const LANES = 256;

// Why the controller runs. A step was launched:
const AFTER_STEP = 0u;
// The host has set a new time to pause at:
const RESUME = 1u;
// The host has changed the state, so a step of no length must find its wave speeds:
const NEW_STATE = 2u;
// As RESUME, but `nest/follow.wgsl` has set that time:
const RESUME_NEST = 3u;

// A time that no run reaches.
const NEVER: real = 1e30;
// A step may be this much longer than planned if it then lands on a time that it must stop at.
const STRETCH: real = 1.000001;
// The step of a run that has no water and no end.
const IDLE_STEP: real = 1.0;
// In metres a second. Past it the steps would be too short ever to end the run.
const FASTEST_WAVE: real = 1e6;

struct Schedule {
    model: Model,
    // Zero unless the step is fixed.
    fixed_dt: Wide,
    until: Wide,
    courant: real,
    largest_courant: real,
    heaviest_rain_share: real,
    // The greatest beyond the open faces that follow no series.
    far_field_speed_over_width: real,
    // Zero if nothing drives the water.
    forcings: i32,
    readings: i32,
    is_multi_device: u32,
    cause: u32,
}

@group(0) @binding(0) var<uniform> schedule: Schedule;
@group(0) @binding(1) var<storage, read_write> progress: Progress;
// Two rings, indexed by the launch count.
@group(0) @binding(4) var<storage, read_write> records: array<Progress>;
@group(0) @binding(5) var<storage, read_write> readings: array<real>;

var<workgroup> fastest_forced: atomic<u32>;

// Every lane must call this together.
fn take_step_budget(index: u32) -> StepBudget {
    var total = real4();
    if schedule.is_multi_device != 0u {
        total = tiles.grid.gathered_budget;
    } else if schedule.model.has_budget != 0u {
        total = take_budgets(0, schedule.model.tiles, index);
    }
    return budget_from_vector(total);
}

// Moves the progress to the end of the step that has just run.
fn complete_step(before: Progress, budget: StepBudget) -> Progress {
    let fastest = atomicLoad(&tiles.grid.maxima[MAX_SPEED_OVER_WIDTH]);
    var now = before;
    now.launch_count += 1u;
    now.time = before.next_time;
    now.rainfall = before.next_rainfall;
    now.last_dt = before.next_dt;
    now.budget = budget;
    now.max_depth = from_ordered_bits(atomicLoad(&tiles.grid.maxima[MAX_DEPTH]));
    now.max_speed = from_ordered_bits(atomicLoad(&tiles.grid.maxima[MAX_SPEED]));
    now.speed_over_width = from_ordered_bits(select(fastest, 0u, fastest >= INFINITE_BITS));
    now.status = select(RUNNING, UNPHYSICAL, fastest >= INFINITE_BITS);
    return now;
}

fn take_readings(record: i32, index: u32) {
    for (var reading = i32(index); reading < schedule.readings; reading += LANES) {
        var total: real;
        for (var probe = reading * PROBES_PER_READING; probe < (reading + 1) * PROBES_PER_READING; probe++) {
            total += tables[probe].probe.value;
        }
        readings[record * schedule.readings + reading] = total;
    }
}

struct TimeStep {
    dt: Wide,
    end: Wide,
}

// The fixed step or the stable one, cut short if it would pass `stop`.
fn time_step(time: Wide, stop: Wide, fastest: real) -> TimeStep {
    let endless = narrow(stop) > 0.5 * NEVER;
    let stable = select(schedule.courant / greater(fastest, 1e-30), IDLE_STEP, endless & (fastest == 0.0));
    let dt = select(widen(stable), schedule.fixed_dt, narrow(schedule.fixed_dt) > 0.0);
    let remaining = wide_subtract(stop, time);
    let lands = narrow(remaining) <= narrow(dt) * STRETCH;
    return TimeStep(select(dt, remaining, lands), select(wide_add(time, dt), stop, lands));
}

// The finaliser of MurmurHash3.
fn hash(number: u32) -> u32 {
    let first = (number ^ (number >> 16u)) * 0x85ebca6bu;
    let second = (first ^ (first >> 13u)) * 0xc2b2ae35u;
    return second ^ (second >> 16u);
}

// Chooses the length of the next step. Every lane must call this together.
fn plan_step(before: Progress, index: u32) -> Progress {
    var stop = select(before.until, before.time, schedule.cause == NEW_STATE);
    var fastest = greater(before.speed_over_width, schedule.far_field_speed_over_width);
    if schedule.forcings != 0 {
        stop = wide_min(stop, segment_at(BREAKPOINTS, before.time).end);
        if index == 0u {
            atomicStore(&fastest_forced, 0u);
        }
        workgroupBarrier();
        // The step can only get shorter than this, and every series is straight over it.
        let longest = narrow(time_step(before.time, stop, fastest).dt);
        atomicMax(&fastest_forced, ordered_bits(forced_speed_over_width(before.time, longest, index)));
        workgroupBarrier();
        fastest = greater(fastest, from_ordered_bits(atomicLoad(&fastest_forced)));
    }
    let next = time_step(before.time, stop, fastest);
    var now = before;
    now.forced_speed_over_width = fastest;
    now.next_time = next.end;
    now.next_dt = next.dt;
    now.dt = narrow(next.dt);
    now.step_end = narrow(next.end);
    now.seed = hash(now.launch_count);
    return now;
}

fn status_of(now: Progress) -> u32 {
    let inverse_width = schedule.model.inverse_width;
    let fastest = now.forced_speed_over_width;
    let fixed = narrow(schedule.fixed_dt) > 0.0;
    var status = RUNNING;
    status = select(status, RUNAWAY, fastest > FASTEST_WAVE * (inverse_width.x + inverse_width.y));
    status = select(status, TOO_LONG, fixed & (fastest * now.dt > schedule.largest_courant));
    // The run also pauses for a frame of rain that has not come. Only the host may end that pause,
    // since it counts on the steps that are still queued doing nothing.
    let waits = (now.rain_frame > forcings[RAIN].loaded_frames) | ((now.status == PAUSED) & (schedule.cause == AFTER_STEP));
    status = select(PAUSED, status, wide_less(now.time, now.until) & !waits);
    status = select(status, RUNNING, schedule.cause == NEW_STATE);
    return select(status, now.status, now.status > PAUSED);
}

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) index: u32) {
    let ring = arrayLength(&records);
    var now = progress;
    let budget = take_step_budget(index);
    if (schedule.cause == AFTER_STEP) & (now.status == RUNNING) {
        now = complete_step(now, budget);
        take_readings(i32(now.launch_count % ring), index);
    }
    if (schedule.cause != AFTER_STEP) & (schedule.cause != RESUME_NEST) {
        now.until = schedule.until;
    }

    now = plan_step(now, index);
    if schedule.forcings != 0 {
        let middle = wide_add(now.time, widen(0.5 * now.dt));
        set_inflows(middle, now.dt, index);
        set_driven_conditions(middle, index);
        let rain = segment_at(RAIN, middle);
        now.rain = greater(value_at(rain, middle), 0.0);
        now.rain_frame = rain.frame;
        now.next_rainfall = wide_add(now.rainfall, widen(now.rain * now.dt));
    }
    now.status = status_of(now);

    // Every lane must have read the progress and the maxima before they are overwritten.
    storageBarrier();
    if index == 0u {
        progress = now;
        records[now.launch_count % ring] = now;
    }
    if index < u32(GRID_MAXIMA) {
        atomicStore(&tiles.grid.maxima[index], 0u);
    }
}
