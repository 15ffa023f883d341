// What the maps of a wave need of every step. A cell at sea is wet before the wave comes, so these go by
// the change from its first depth.

//# import water/row_sweep/report
//# import water/rupture/record

// False if the host knows that the bed stays where it is.
override WITH_RUPTURE: bool = true;

// A row of them follows the other maxima in each row of `maxima`.
struct WaveMaxima {
    start: FineDepth,
    // When the depth first differed from that by the wet depth, or 0.
    arrival: real,
    // The greatest depth times speed squared.
    momentum_flux: real,
}

fn keeps_wave_maxima() -> bool {
    return WITH_WAVE_MAPS && mesh.wave_maxima_at != 0;
}

// `at` is the index of the cell's `Maxima`.
fn load_wave_maxima(at: i32) -> WaveMaxima {
    let stored = maxima[at + mesh.wave_maxima_at];
    return WaveMaxima(FineDepth(stored.x, stored.y), stored.z, stored.w);
}

// The step that examines the initial state ends at time 0.
fn update_wave_maxima(at: i32, loaded: WaveMaxima, depth: FineDepth, speed_squared: real) {
    let stored = real4(loaded.start.value, loaded.start.remainder, loaded.arrival, loaded.momentum_flux);
    let is_first = this_step.end == 0.0;
    let before = select(stored, real4(depth.value, depth.remainder, 0.0, 0.0), is_first);
    var now = WaveMaxima(FineDepth(before.x, before.y), before.z, before.w);
    let rise = (depth.value - now.start.value) + (depth.remainder - now.start.remainder);
    now.arrival = select(now.arrival, this_step.end, (now.arrival == 0.0) & (abs(rise) > mesh.wet_depth));
    now.momentum_flux = greater(now.momentum_flux, select(0.0, depth.value * speed_squared, depth.value > DRY));
    if is_first | (now.arrival != before.z) | (now.momentum_flux != before.w) {
        maxima[at + mesh.wave_maxima_at] = real4(before.xy, now.arrival, now.momentum_flux);
    }
    if WITH_RUPTURE && mesh.has_rupture != 0u && depth.value > mesh.wet_depth {
        update_highest_rise(at + mesh.wave_maxima_at + mesh.pitch, rise);
    }
}

// `deepening` is how much deeper the cell is than at time 0.
fn update_highest_rise(at: i32, deepening: real) {
    let record = rupture_record(maxima[at]);
    let rise = lesser(record.bed - record.first_bed, SOLID) + deepening;
    if (record.has_been_wet == 0.0) | (rise > record.highest_rise) {
        maxima[at] = rupture_record_to_vector(RuptureRecord(record.first_bed, record.bed, rise, 1.0));
    }
}
