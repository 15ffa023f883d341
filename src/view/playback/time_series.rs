//! The values that are plotted against time.

/// About so many points are drawn.
const MOST_SHOWN: usize = 1000;
/// So many are kept in all of one plot's series, and at least the second number in each.
const MOST_KEPT: usize = 1 << 21;
const FEWEST_KEPT: usize = 4000;

#[derive(Clone)]
pub struct TimeSeries {
    /// Every point, until there are too many.
    pub points: Vec<[f64; 2]>,
    /// Few enough to draw in every frame.
    pub shown: Vec<[f64; 2]>,
    most_kept: usize,
}

impl TimeSeries {
    /// One of `count` that are kept together.
    pub fn of(points: Vec<[f64; 2]>, count: usize) -> Self {
        let mut series = Self {
            points,
            shown: Vec::new(),
            most_kept: (MOST_KEPT / count.max(4)).max(FEWEST_KEPT),
        };
        thin(&mut series.points, series.most_kept);
        series.truncate(f64::INFINITY);
        series
    }

    pub fn push(&mut self, time: f64, value: f64) {
        for (points, most) in [
            (&mut self.points, self.most_kept),
            (&mut self.shown, MOST_SHOWN),
        ] {
            points.push([time, value]);
            thin(points, most);
        }
    }

    /// Forgets what came after a time.
    pub fn truncate(&mut self, time: f64) {
        (self.points).truncate(self.points.partition_point(|[at, _]| *at <= time));
        self.shown = self.points.clone();
        thin(&mut self.shown, MOST_SHOWN);
        self.shown.shrink_to(MOST_SHOWN + 1);
    }
}

/// If there are more than `most`, keeps the ends, and the lowest and the highest in each of some equal
/// spans of time. So no peak is lost.
fn thin(points: &mut Vec<[f64; 2]>, most: usize) {
    if points.len() <= most {
        return;
    }
    let (first, last) = (points[0], points[points.len() - 1]);
    let span_of = |[time, _]: &[f64; 2]| {
        ((time - first[0]) / (last[0] - first[0]) * (most / 4) as f64) as usize
    };
    let mut kept = vec![first];
    for span in points.chunk_by(|a, b| span_of(a) == span_of(b)) {
        let by_value = |a: &usize, b: &usize| span[*a][1].total_cmp(&span[*b][1]);
        let mut extremes = [
            (0..span.len()).min_by(by_value),
            (0..span.len()).max_by(by_value),
        ];
        extremes.sort();
        kept.extend(extremes.into_iter().flatten().map(|index| span[index]));
    }
    kept.push(last);
    kept.dedup();
    *points = kept;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_series_is_drawn_short_and_even_with_its_ends_and_its_peak() {
        let mut series = TimeSeries::of(Vec::new(), 1);
        let value = |step| {
            if step == 4321 {
                9.0
            } else {
                f64::from(step % 7)
            }
        };
        (0..=100_000).for_each(|step| series.push(step.into(), value(step)));
        let shown = &series.shown;
        assert_eq!(series.points.len(), 100_001);
        assert!((MOST_SHOWN / 4..=MOST_SHOWN).contains(&shown.len()));
        assert_eq!([shown[0][0], shown[shown.len() - 1][0]], [0.0, 1e5]);
        assert!(shown.contains(&[4321.0, 9.0]));
        assert!(
            shown
                .windows(2)
                .all(|pair| pair[1][0] - pair[0][0] < 1500.0)
        );
        series.truncate(10.0);
        assert_eq!((series.points.len(), series.shown.len()), (11, 11));
    }
}
