// Series, as the host gives them to the clock.

//# import common/wide
//# share Segment Forcing DrivenFace ENDED RATING

// Beside the kinds of boundary face: a series that is not running, and a rating curve.
const ENDED = 6u;
const RATING = 7u;

// A straight stretch of a series. A series' segments cover all time, in order. Those of a rating
// curve cover all heights above its lowest bed.
struct Segment {
    start: Wide,
    end: Wide,
    // At the start. Rain and inflows are in depth a second, and a discharge is per metre of one cell.
    value: real,
    slope: real,
    // For a boundary: its kind meanwhile.
    kind: u32,
}

struct Forcing {
    first_segment: i32,
    last_segment: i32,
    // For a boundary: its kind, its driven faces, and the lowest bed beside them.
    kind: u32,
    first_face: i32,
    end_face: i32,
    lowest_bed: real,
}

// A boundary face whose condition the clock sets.
struct DrivenFace {
    // Its condition while the series is not running.
    otherwise: vec4<real>,
    // The length of the boundary that it stands for, over its own.
    alignment: real,
    number: i32,
    // The axis that crosses it.
    axis: i32,
    is_lowest: u32,
}
