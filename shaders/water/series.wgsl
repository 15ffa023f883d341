// Series, as the host gives them to the time-step controller.

//# import water/tables
//# share Segment Forcing DrivenFace ENDED RATING

// Two more kinds, beside those of a `Condition`: a series that is not running, and a rating curve.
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
    // For a boundary: its kind during the segment.
    kind: u32,
    // For a grid of rain: which of its wet frames this is, from 1. Otherwise 0.
    frame: i32,
}

// A series: the rain, an inflow or a boundary.
struct Forcing {
    first_segment: i32,
    last_segment: i32,
    // For a boundary: its kind, its driven faces, and the lowest bed beside them.
    kind: u32,
    first_face: i32,
    end_face: i32,
    lowest_bed: real,
    // For a grid of rain: the last frame that the host has put on the device.
    loaded_frames: i32,
}

// A boundary face whose condition the controller sets.
struct DrivenFace {
    // Its condition while the series is not running.
    otherwise: Condition,
    // The length of the boundary that it stands for, over its own.
    alignment: real,
    // Its length, over that of the boundary's first face.
    width: real,
    // Its part of a discharge, in the next step, over that width.
    share: real,
    number: i32,
    // The axis that crosses it.
    axis: i32,
    // Whether no face of the boundary has a lower bed.
    is_lowest: u32,
}
