// Series, as the host gives them to the clock.

//# import common/wide
//# share Segment Forcing

// A straight stretch of a series. A series' segments cover all time, in order.
struct Segment {
    start: Wide,
    end: Wide,
    // At the start. Rain and inflows are in depth a second, and a discharge is per metre of one cell.
    value: real,
    slope: real,
    // For a span: its kind of boundary meanwhile.
    kind: u32,
}

struct Forcing {
    first_segment: i32,
    last_segment: i32,
    // For a span: its cells on the rim, the axis that crosses it, and whether they share a discharge.
    first_cell: i32,
    end_cell: i32,
    axis: i32,
    shares: u32,
}
