//! What stretch of time each grid stands for. The rules are those for a gauge's rows.

use super::Source;
use super::times::{self, Clock, Decoded};
use crate::Result;
use crate::series::blocks::Spacing;
use crate::series::request::Between;

/// Bounds meet if they are apart by less than this share of an interval, as rounded times can be.
const SLACK: f64 = 0.02;

/// The file's time, cut into intervals with none between them.
pub(super) struct Intervals {
    pub clock: Clock,
    /// Where they meet, rising: one more than there are intervals.
    pub edges: Vec<f64>,
    pub shape: Shape,
    /// One for each interval if they are blocks, and otherwise for each edge.
    pub rows: Vec<Row>,
    /// Whether its grids could start or end their blocks, which matters only beside another date.
    pub is_floating: bool,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Shape {
    Blocks,
    /// Rates at moments, with straight lines between them.
    Lines,
    RunningTotal,
}

#[derive(Clone, Copy)]
pub(super) enum Row {
    /// By its place in the file.
    Grid(usize),
    /// The file skips this time.
    Absent,
    /// The start of a running total.
    Zero,
}

impl Intervals {
    pub fn of(source: &Source) -> Result<Self> {
        let (stated, timeline) = (&source.stated, source.dataset.timeline());
        let timeline = timeline.ok_or_else(|| source.error("it is not a NetCDF file"))?;
        let (
            Decoded {
                clock,
                times,
                bounds,
            },
            grids,
        ) = times::rising(timeline, stated.zone.as_deref()).map_err(|fault| source.error(fault))?;
        if stated.cumulative == Some(true) && !source.is_depth {
            return Err(source.error("its values are rates, and only depths can be `cumulative`"));
        }
        let title = timeline.title.to_lowercase();
        let is_called_total = ["cumulative", "running total"]
            .iter()
            .any(|it| title.contains(it));
        let is_total = source.is_depth
            && stated
                .cumulative
                .unwrap_or(is_called_total && bounds.is_none());
        let mut all = Self {
            clock,
            edges: Vec::new(),
            shape: Shape::Blocks,
            rows: Vec::new(),
            is_floating: false,
        };
        // Bounds of no length are those of moments.
        match bounds.filter(|bounds| bounds.iter().any(|[from, to]| from < to)) {
            Some(bounds) => all.within_bounds(source, &bounds, &grids, is_total)?,
            None if is_total => all.of_totals(times, &grids),
            None => {
                let is_gauged = source.is_depth
                    || ["time: mean", "time: sum"]
                        .iter()
                        .any(|it| timeline.method.contains(it));
                all.between_times(source, &times, &grids, is_gauged)?;
            }
        }
        if all.edges.len() < 2 {
            return Err(source
                .error("it has one time and no bounds, so nothing says how long its rain lasts"));
        }
        Ok(all)
    }

    /// The moment that a row's rate or total is of.
    pub fn time_of(&self, row: usize) -> f64 {
        match self.shape {
            Shape::Blocks => self.edges[row].midpoint(self.edges[row + 1]),
            _ => self.edges[row],
        }
    }

    fn of_totals(&mut self, times: Vec<f64>, grids: &[usize]) {
        (self.shape, self.edges) = (Shape::RunningTotal, times);
        self.rows = grids.iter().copied().map(Row::Grid).collect();
    }

    fn within_bounds(
        &mut self,
        source: &Source,
        bounds: &[[f64; 2]],
        grids: &[usize],
        is_total: bool,
    ) -> Result<()> {
        let start = bounds[0][0];
        let share_a_start = bounds.len() > 1 && bounds.iter().all(|[from, _]| *from == start);
        let ends: Vec<f64> = bounds.iter().map(|[_, to]| *to).collect();
        if source.is_depth && (share_a_start || is_total) && ends.is_sorted_by(|a, b| a < b) {
            let begins_later = share_a_start && start < ends[0];
            self.of_totals(ends, grids);
            if begins_later {
                self.edges.insert(0, start);
                self.rows.insert(0, Row::Zero);
            }
            return Ok(());
        }
        self.add_blocks(source, bounds.iter().copied(), grids)
    }

    fn add_blocks(
        &mut self,
        source: &Source,
        blocks: impl Iterator<Item = [f64; 2]>,
        grids: &[usize],
    ) -> Result<()> {
        for ([from, to], &grid) in blocks.zip(grids) {
            let last = self.edges.last().copied().unwrap_or(from);
            if to <= from || from < last - SLACK * (to - from) {
                let [from, to] = [from, to].map(|time| self.clock.show(time));
                return Err(source.error(format!(
                    "its interval from {from} to {to} has no length, or overlaps the one before"
                )));
            }
            if self.edges.is_empty() {
                self.edges.push(from);
            } else if from > last + SLACK * (to - from) {
                self.edges.push(from);
                self.rows.push(Row::Absent);
            }
            self.edges.push(to);
            self.rows.push(Row::Grid(grid));
        }
        Ok(())
    }

    /// `is_gauged` says that each grid is known to be of a block.
    fn between_times(
        &mut self,
        source: &Source,
        times: &[f64],
        grids: &[usize],
        is_gauged: bool,
    ) -> Result<()> {
        let points: Vec<_> = times.iter().map(|time| [*time, 0.0]).collect();
        let Some(spacing) = Spacing::of(&points) else {
            return Ok(());
        };
        let omits_grids = spacing.omits_rows(&points, true);
        // The time from each grid to the next, or the usual one where some are left out.
        let length = |pair: usize| {
            let pair = pair.min(times.len() - 2);
            let apart = times[pair + 1] - times[pair];
            if omits_grids && apart > 1.5 * spacing.step {
                spacing.step
            } else {
                apart
            }
        };
        if source.is_depth
            && source
                .stated
                .cumulative
                .or(source.stated.between.map(|_| false))
                .is_none()
        {
            require_a_fall(source, grids)?;
        }
        let each = times.iter().enumerate();
        match self.between(source, times[0] / spacing.step, grids, is_gauged)? {
            Between::Start => self.add_blocks(
                source,
                each.map(|(at, &time)| [time, time + length(at)]),
                grids,
            ),
            Between::End => self.add_blocks(
                source,
                each.map(|(at, &time)| [time - length(at.saturating_sub(1)), time]),
                grids,
            ),
            Between::Linear => {
                self.shape = Shape::Lines;
                for (at, &time) in each {
                    self.edges.push(time);
                    self.rows.push(Row::Grid(grids[at]));
                    // The first and the last of those that are left out, which may be one.
                    let next = times.get(at + 1).copied().unwrap_or(time);
                    for absent in [time + length(at), next - length(at)] {
                        let (last, margin) = (self.edges[self.edges.len() - 1], 0.25 * length(at));
                        if (last + margin..next - margin).contains(&absent) {
                            self.edges.push(absent);
                            self.rows.push(Row::Absent);
                        }
                    }
                }
                Ok(())
            }
        }
    }

    /// `first` is the first time, in usual intervals.
    fn between(
        &mut self,
        source: &Source,
        first: f64,
        grids: &[usize],
        is_gauged: bool,
    ) -> Result<Between> {
        let is_wet = |at: usize| {
            source
                .grid(grids[at])
                .map(|grid| grid.iter().any(|it| *it > 0.0))
        };
        let (begins_wet, ends_wet) = (is_wet(0)?, is_wet(grids.len() - 1)?);
        let blocks = "its rain comes in blocks, and its times have no bounds; say whether each is at \
                      the \"start\" or the \"end\" of its block";
        let cause = match (source.stated.between, self.clock) {
            (Some(Between::Linear), _) if source.is_depth => blocks,
            (Some(between), _) => return Ok(between),
            _ if !is_gauged && !begins_wet && !ends_wet => return Ok(Between::Linear),
            _ if !is_gauged => {
                "its times have no bounds, and blocks and straight lines would give different totals; \
                 say whether a time is at the \"start\" or the \"end\" of a block, or the rate is \"linear\""
            }
            (_, Clock::Dated { .. }) => {
                self.is_floating = true;
                return Ok(Between::End);
            }
            // No block lies before time 0, and a storm is not given a dry one to begin with.
            _ if first == 0.0 && begins_wet => return Ok(Between::Start),
            _ if first == 1.0 || first == 0.0 && ends_wet => return Ok(Between::End),
            _ => blocks,
        };
        Err(source.refusal(cause, "between", "end"))
    }
}

/// Refuses depths that may be a running total.
fn require_a_fall(source: &Source, grids: &[usize]) -> Result<()> {
    let (mut before, mut rises) = (source.grid(grids[0])?, 0);
    for &grid in &grids[1..] {
        let now = source.grid(grid)?;
        let changes = now
            .iter()
            .zip(&before)
            .map(|(now, before)| f64::from(now - before) * source.factor);
        // A total's rounding is far less than the total.
        let falls = |(change, before): (f64, &f32)| {
            -change
                > super::reading::PACKING_NOISE
                    .min(0.5 * f64::from(*before) * source.factor)
                    .max(0.0)
        };
        if changes.clone().zip(&before).any(falls) {
            return Ok(());
        }
        rises += usize::from(changes.into_iter().any(|change| change > 0.0));
        before = now;
    }
    match rises {
        0..3 => Ok(()),
        _ => Err(source.refusal(
            "its depths never fall; say whether they are a running total",
            "cumulative",
            true,
        )),
    }
}
