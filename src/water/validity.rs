//! What a problem must be, so far as that shows without reading a map.

use super::problem::{Boundary, EDGES, Problem};
use super::{Map, Series};

/// The most cells along a side.
const LONGEST_SIDE: u32 = 1 << 22;

type Verdict = Result<(), String>;

impl Problem {
    pub fn check(&self) -> Verdict {
        self.check_numbers()?;
        self.check_boundaries()?;
        self.check_places()?;
        check_series("the rain", &self.rain, false)?;
        match self.first_terrain_feature() {
            Some(feature) if self.scheme.is_flat() => Err(self.needs_terrain(feature)),
            _ => Ok(()),
        }
    }

    /// Why a flat-bed scheme cannot be used.
    pub(super) fn needs_terrain(&self, feature: &str) -> String {
        format!(
            "the scheme `{}` is for a flat bed that is wet everywhere, and cannot have {feature}; \
             the scheme `terrain` can",
            self.scheme
        )
    }

    fn check_numbers(&self) -> Verdict {
        let [nx, ny] = self.cells;
        require(
            self.cells.iter().all(|n| (1..=LONGEST_SIDE).contains(n)),
            || format!("the grid must have 1 to {LONGEST_SIDE} cells a side, not {nx} by {ny}"),
        )?;
        // Their squares and inverses must fit an f32.
        for (name, value) in [
            ("a cell's width", Some(self.cell_size[0])),
            ("a cell's height", Some(self.cell_size[1])),
            ("`gravity`", Some(self.gravity)),
            ("`courant`", self.courant),
            ("`dt`", self.fixed_dt),
            ("`every`", self.frame_every),
            ("`gauge_every`", self.gauge_every),
        ] {
            if let Some(value) = value.filter(|value| !(1e-12..=1e12).contains(value)) {
                return Err(format!("{name} must be from 1e-12 to 1e12, not {value}"));
            }
        }
        for (name, value) in [
            ("`end_time`", self.end_time),
            ("`wet_depth`", Some(self.wet_depth)),
        ] {
            if let Some(value) = value.filter(|value| !(0.0..=1e12).contains(value)) {
                return Err(format!("{name} must be from 0 to 1e12, not {value}"));
            }
        }
        let (scheme, largest) = (self.scheme, self.scheme.largest_courant());
        require(
            self.courant.is_none_or(|courant| courant <= largest),
            || format!("the scheme `{scheme}` is unstable with `courant` above {largest}"),
        )
    }

    fn check_boundaries(&self) -> Verdict {
        for (edge, name) in EDGES.into_iter().enumerate() {
            let whole = 0..self.edge_length(edge);
            for span in &self.boundaries[edge] {
                require(
                    !span.cells.is_empty() && span.cells.end <= whole.end,
                    || format!("a span of the {name} edge has no cells, or goes beyond the edge"),
                )?;
                match &span.boundary {
                    Boundary::Periodic => {
                        let is_periodic = |edge: usize| match self.boundaries[edge].as_slice() {
                            [only] => only.boundary == span.boundary && only.cells == whole,
                            _ => false,
                        };
                        require(is_periodic(edge) && is_periodic(edge ^ 1), || {
                            let other = EDGES[edge ^ 1];
                            format!(
                                "the {name} edge is periodic only if all of it and of the {other} edge is"
                            )
                        })?;
                    }
                    Boundary::Level { level, then } => {
                        check_series(&format!("the {name} edge's level"), level, true)?;
                        let is_plain = |then: &Boundary| {
                            matches!(then, Boundary::Wall | Boundary::Open | Boundary::Outfall)
                        };
                        require(then.as_deref().is_none_or(is_plain), || {
                            format!("`then` on the {name} edge must be wall, open or outfall")
                        })?;
                    }
                    Boundary::Discharge(flow) => {
                        check_series(&format!("the {name} edge's discharge"), flow, false)?;
                    }
                    Boundary::Wave(level) => {
                        check_series(&format!("the {name} edge's wave"), level, true)?;
                    }
                    _ => {}
                }
            }
        }
        Ok(())
    }

    fn check_places(&self) -> Verdict {
        let inside = |place, what: &dyn Fn() -> String| {
            require(self.cell_at(place).is_some(), || {
                format!("{} is outside the grid", what())
            })
        };
        for gauge in &self.gauges {
            inside(gauge.at, &|| format!("the gauge `{}`", gauge.name))?;
        }
        for section in &self.sections {
            for end in [section.from, section.to] {
                inside(end, &|| format!("an end of the section `{}`", section.name))?;
            }
        }
        for (inflow, number) in self.inflows.iter().zip(1..) {
            inside(inflow.at, &|| format!("inflow {number}"))?;
            check_series(&format!("inflow {number}"), &inflow.discharge, true)?;
        }
        Ok(())
    }

    fn first_terrain_feature(&self) -> Option<&'static str> {
        let is_set = |map: &Map| map.constant() != Some(0.0);
        let mut spans = self.boundaries.iter().flatten();
        (spans.find_map(|span| span.boundary.terrain_feature()))
            .or(is_set(&self.manning).then_some("friction"))
            .or(is_set(&self.infiltration).then_some("infiltration"))
            .or((!self.rain.is_zero()).then_some("rain"))
            .or((!self.inflows.is_empty()).then_some("an inflow"))
    }
}

fn check_series(name: &str, series: &Series, may_be_negative: bool) -> Verdict {
    let points = &series.points;
    let is_sound = |number: &f64| number.abs() <= 1e12;
    require(
        !points.is_empty() && points.iter().flatten().all(is_sound),
        || format!("{name} needs times and values that are numbers, no larger than 1e12"),
    )?;
    require(points.is_sorted_by_key(|[time, _]| *time), || {
        format!("the times of {name} are out of order")
    })?;
    require(
        may_be_negative || points.iter().all(|[_, value]| *value >= 0.0),
        || format!("{name} cannot be negative"),
    )
}

fn require(holds: bool, cause: impl FnOnce() -> String) -> Verdict {
    if holds { Ok(()) } else { Err(cause()) }
}
