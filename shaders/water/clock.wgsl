// One workgroup between steps. It closes the last one, with its budget and readings, leaves a
// record for the host, and plans the next. Planning again changes nothing.

//# import water/model
//# import water/forcing
//# import water/budget
//# share Schedule AFTER_STEP RESUME SURVEY NEVER FASTEST_WAVE

const LANES = 256;

// Why the clock runs: a step was launched; the host has set a new time to pause at; the host has
// changed the state, whose rate a step of no length must find.
const AFTER_STEP = 0u;
const RESUME = 1u;
const SURVEY = 2u;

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
    // The fastest rate beyond the open faces that follow no series.
    far_field_rate: real,
    // Zero if nothing drives the water.
    forcings: i32,
    cause: u32,
}

@group(0) @binding(0) var<uniform> schedule: Schedule;
@group(0) @binding(1) var<storage, read_write> progress: Progress;
// Two rings, indexed by the tick.
@group(0) @binding(2) var<storage, read_write> records: array<Progress>;
@group(0) @binding(3) var<storage, read_write> readings: array<real>;
@group(0) @binding(4) var<storage, read_write> ledger: array<real4>;
@group(0) @binding(5) var<storage, read_write> signals: array<atomic<u32>>;

var<workgroup> fastest_forced: atomic<u32>;

struct Stride {
    dt: Wide,
    end: Wide,
}

fn stride(time: Wide, stop: Wide, rate: real) -> Stride {
    let endless = narrow(stop) > 0.5 * NEVER;
    let free = select(schedule.courant / greater(rate, 1e-30), IDLE_STEP, endless & (rate == 0.0));
    let dt = select(widen(free), schedule.fixed_dt, narrow(schedule.fixed_dt) > 0.0);
    let remaining = wide_subtract(stop, time);
    let lands = narrow(remaining) <= narrow(dt) * STRETCH;
    return Stride(select(dt, remaining, lands), select(wide_add(time, dt), stop, lands));
}

fn take_readings(place: i32, index: u32) {
    let count = (schedule.model.weights - schedule.model.probes) / PIECE;
    for (var reading = i32(index); reading < count; reading += LANES) {
        var total: real;
        for (var probe = reading * PIECE; probe < (reading + 1) * PIECE; probe++) {
            total += dot(ledger[schedule.model.probes + probe], ledger[schedule.model.weights + probe]);
        }
        readings[place * count + reading] = total;
    }
}

fn signal(which: i32) -> real {
    return real(bitcast<f32>(atomicLoad(&signals[which])));
}

// The finaliser of MurmurHash3.
fn hash(number: u32) -> u32 {
    let first = (number ^ (number >> 16u)) * 0x85ebca6bu;
    let second = (first ^ (first >> 13u)) * 0xc2b2ae35u;
    return second ^ (second >> 16u);
}

fn closed(before: Progress, budget: real4) -> Progress {
    let rate = atomicLoad(&signals[RATE_SIGNAL]);
    var now = before;
    now.tick += 1u;
    now.time[0] = before.time[1];
    now.rainfall[0] = before.rainfall[1];
    now.last_dt = before.next_dt;
    now.budget = budget;
    now.peaks = real2(signal(DEPTH_SIGNAL), signal(SPEED_SIGNAL));
    now.rate = real(bitcast<f32>(select(rate, 0u, rate >= INFINITE_BITS)));
    now.status = select(RUNNING, UNPHYSICAL, rate >= INFINITE_BITS);
    return now;
}

fn status_of(now: Progress) -> u32 {
    let inverse_width = schedule.model.inverse_width;
    let fixed = narrow(schedule.fixed_dt) > 0.0;
    var status = RUNNING;
    status = select(status, RUNAWAY, now.forced_rate > FASTEST_WAVE * (inverse_width.x + inverse_width.y));
    status = select(status, TOO_LONG, fixed & (now.forced_rate * now.dt > schedule.largest_courant));
    status = select(PAUSED, status, wide_less(now.time[0], now.until));
    status = select(status, RUNNING, schedule.cause == SURVEY);
    return select(status, now.status, now.status > PAUSED);
}

@compute @workgroup_size(LANES)
fn main(@builtin(local_invocation_index) index: u32) {
    var now = progress;
    let ring = arrayLength(&records);
    let after_step = (schedule.cause == AFTER_STEP) & (now.status == RUNNING);
    var budget = real4();
    if schedule.model.has_budget != 0u {
        budget = take_budget(schedule.model.budgets, schedule.model.budgets + schedule.model.tiles, index);
    }
    if after_step {
        now = closed(now, budget);
        take_readings(i32(now.tick % ring), index);
    }
    if schedule.cause != AFTER_STEP {
        now.until = schedule.until;
    }

    let time = now.time[0];
    var stop = select(now.until, time, schedule.cause == SURVEY);
    now.forced_rate = greater(now.rate, schedule.far_field_rate);
    if schedule.forcings != 0 {
        stop = wide_min(stop, segment_at(CORNERS, time).end);
        if index == 0u {
            atomicStore(&fastest_forced, 0u);
        }
        workgroupBarrier();
        // The step can only get shorter than this, and the series are straight over it.
        let longest = narrow(stride(time, stop, now.forced_rate).dt);
        atomicMax(&fastest_forced, rate_bits(forced_rate(time, longest, index)));
        workgroupBarrier();
        now.forced_rate = greater(now.forced_rate, real(bitcast<f32>(atomicLoad(&fastest_forced))));
    }
    let next = stride(time, stop, now.forced_rate);
    now.time[1] = next.end;
    now.next_dt = next.dt;
    now.dt = narrow(next.dt);
    now.step_end = narrow(next.end);
    now.seed = hash(now.tick);
    if schedule.forcings != 0 {
        let middle = wide_add(time, widen(0.5 * now.dt));
        set_forcings(middle, now.dt, index);
        now.rain = greater(highest_of(segment_at(RAIN, middle), middle, 0.0), 0.0);
        now.rainfall[1] = wide_add(now.rainfall[0], widen(now.rain * now.dt));
    }
    now.status = status_of(now);

    // Every lane has read the progress and the signals by now.
    storageBarrier();
    if index == 0u {
        progress = now;
        records[now.tick % ring] = now;
    }
    if index < u32(SIGNALS) {
        atomicStore(&signals[index], 0u);
    }
}
