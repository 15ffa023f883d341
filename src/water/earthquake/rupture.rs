//! The uplift of faults that slip over time, in the form that the device adds up at each step.
//!
//! The blocks of cells that a fault is interpolated over keep its sixteen values there, with its times. So
//! the memory follows the work of finding the uplift once, and not the cells times the faults.

use std::fmt;

use crate::water::Map;

/// A block with more different times than this has its slips gathered into as many intervals.
const MOST_SLIPS: usize = 256;

/// Row by row from the south-west.
pub(super) type Nodes = [[f64; 4]; 4];

pub(crate) struct Rupture {
    /// The side of the blocks that the grid is first cut into, and how many a row of them has.
    pub side: usize,
    pub across: usize,
    /// Those come first, row by row.
    pub blocks: Vec<SlippingBlock>,
    /// When each fault starts and stops.
    pub times: Vec<[f64; 2]>,
    /// The uplift once all have stopped.
    pub total: Map,
}

#[derive(Clone, Default)]
pub(crate) struct SlippingBlock {
    pub slips: Vec<Slip>,
    /// The first of its four quarters, which go row by row, or 0.
    pub quarters: usize,
}

/// Uplift that comes at a steady rate.
#[derive(Clone, Copy)]
pub(crate) struct Slip {
    /// When it starts and stops.
    pub times: [f64; 2],
    pub nodes: [f32; 16],
}

impl Rupture {
    /// Each of `trees` is the blocks within one of the first, which leads it.
    pub(super) fn new(
        [side, across]: [usize; 2],
        trees: Vec<Vec<SlippingBlock>>,
        times: Vec<[f64; 2]>,
        total: Map,
    ) -> Self {
        let mut blocks = vec![SlippingBlock::default(); trees.len()];
        for (number, mut tree) in trees.into_iter().enumerate() {
            for block in tree.iter_mut().filter(|it| it.quarters > 0) {
                block.quarters += blocks.len() - 1;
            }
            blocks[number] = tree.remove(0);
            blocks.append(&mut tree);
        }
        Self {
            side,
            across,
            blocks,
            times,
            total,
        }
    }

    /// When the last fault stops.
    pub fn end(&self) -> f64 {
        self.times.iter().map(|[_, end]| *end).fold(0.0, f64::max)
    }
}

impl Slip {
    pub(super) fn new(times: [f64; 2], nodes: &Nodes) -> Self {
        let nodes = std::array::from_fn(|at| nodes[at / 4][at % 4] as f32);
        Self { times, nodes }
    }

    fn share_at(&self, time: f64) -> f64 {
        let [start, end] = self.times;
        match time >= end {
            true => 1.0,
            false => ((time - start) / (end - start)).max(0.0),
        }
    }

    fn add(&mut self, other: &Self, share: f64) {
        let pairs = self.nodes.iter_mut().zip(other.nodes);
        pairs.for_each(|(own, other)| *own += share as f32 * other);
    }
}

/// Joins the slips that have the same times. If there are still too many, it gives others, whose sum is the
/// same at each end of `MOST_SLIPS` intervals.
pub(super) fn gathered(mut slips: Vec<Slip>) -> Vec<Slip> {
    slips.sort_by(|a, b| a.times.partial_cmp(&b.times).expect("times are numbers"));
    slips.dedup_by(|next, kept| {
        let is_same = next.times == kept.times;
        if is_same {
            kept.add(next, 1.0);
        }
        is_same
    });
    if slips.len() > MOST_SLIPS {
        let mut times = Vec::from_iter(slips.iter().flat_map(|it| it.times));
        times.sort_by(f64::total_cmp);
        // Half are spread evenly over the time and half over the slips, so a late one blurs no others.
        let (half, last) = (MOST_SLIPS / 2, times.len() - 1);
        let evenly = |at: usize| times[0] + (times[last] - times[0]) * at as f64 / half as f64;
        let ranked = (0..=half).map(|at| times[at * last / half]);
        let mut ends = Vec::from_iter(ranked.chain((1..half).map(evenly)));
        ends.sort_by(f64::total_cmp);
        ends.dedup();
        // The first has no length, for what slips at once as the first fault starts.
        let starts = [ends[0]].into_iter().chain(ends.iter().copied());
        let still = |(start, &end)| Slip::new([start, end], &Nodes::default());
        let mut intervals = Vec::from_iter(starts.zip(&ends).map(still));
        for slip in &slips {
            let [first, last] = slip
                .times
                .map(|time| ends.partition_point(|end| *end < time));
            let mut before = 0.0;
            for interval in &mut intervals[first..=last] {
                let share = slip.share_at(interval.times[1]);
                interval.add(slip, share - std::mem::replace(&mut before, share));
            }
        }
        slips = intervals;
    }
    slips.shrink_to_fit();
    slips
}

impl fmt::Debug for Rupture {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} faults until {} s", self.times.len(), self.end())
    }
}

#[test]
fn thousands_of_slips_are_gathered_into_few_that_move_the_ground_alike() {
    let mut random = fastrand::Rng::with_seed(11);
    let mut slips = Vec::from_iter((0..5000).map(|at| {
        let start = 10.0 + 200.0 * random.f64();
        let rise = 8.0 * random.f64() * f64::from(at % 3);
        Slip::new([start, start + rise], &[[1e-3; 4]; 4])
    }));
    slips.push(Slip::new([10.0; 2], &[[1.0; 4]; 4]));
    slips.push(Slip::new([1800.0, 1810.0], &[[1.0; 4]; 4]));
    let few = gathered(slips.clone());
    assert!(few.len() <= MOST_SLIPS);
    let uplift = |slips: &[Slip], time: f64| {
        let each = (slips.iter()).map(|it| it.share_at(time) * f64::from(it.nodes[5]));
        each.sum::<f64>()
    };
    assert_eq!(uplift(&few, 9.99), 0.0);
    for time in (10..1780).chain([1810]).map(f64::from) {
        let error = uplift(&few, time) - uplift(&slips, time);
        assert!(error.abs() < 0.02, "{error} m at {time} s");
    }
}
