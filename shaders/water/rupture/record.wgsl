// What a cell remembers of a bed that moves. A row of these follows the maxima of the wave.

//# import water/model

struct RuptureRecord {
    // At time 0, and at the end of the step.
    first_bed: real,
    bed: real,
    // The most that its level has risen since time 0 while it was wet, if it has been. The greatest depth
    // does not give that, since it may have stood on another bed.
    highest_rise: real,
    has_been_wet: real,
}

fn rupture_record(vector: real4) -> RuptureRecord {
    return RuptureRecord(vector.x, vector.y, vector.z, vector.w);
}

fn rupture_record_to_vector(record: RuptureRecord) -> real4 {
    return real4(record.first_bed, record.bed, record.highest_rise, record.has_been_wet);
}
