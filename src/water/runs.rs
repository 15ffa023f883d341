//! Sets of cells as runs along the rows, which take memory by their outline and not their area.

use std::ops::Range;

/// A row, and some of its columns.
pub(crate) type Run = (u32, Range<u32>);

/// The columns of the values in a row that pass a test, from west to east.
pub(crate) fn runs_where<T>(row: &[T], test: impl Fn(&T) -> bool) -> Vec<Range<u32>> {
    let mut end = 0;
    let stretches = row.chunk_by(|a, b| test(a) == test(b));
    let passing = stretches.filter_map(|stretch| {
        let start = end;
        end += stretch.len() as u32;
        test(&stretch[0]).then_some(start..end)
    });
    passing.collect()
}

/// The columns of one row's runs that another's lack. Both are in order, and so is the result.
pub(crate) fn without(runs: &[Range<u32>], others: &[Range<u32>]) -> Vec<Range<u32>> {
    let mut left = Vec::new();
    for run in runs {
        let mut start = run.start;
        let first = others.partition_point(|other| other.end <= start);
        for other in others[first..].iter().take_while(|o| o.start < run.end) {
            left.extend((start < other.start).then_some(start..other.start));
            start = other.end;
        }
        left.extend((start < run.end).then_some(start..run.end));
    }
    left
}

/// The places in `runs` of those that make up each connected patch. The runs are in order, row by
/// row from the west. Two are connected if they share a face from south to north, and `may_join`
/// accepts their places.
pub(crate) fn patches(runs: &[Run], may_join: impl Fn(usize, usize) -> bool) -> Vec<Vec<usize>> {
    patches_around(runs, None, may_join)
}

/// As `patches`. On a grid that wraps round after a `width` in columns, the ends of a row are connected too.
pub(crate) fn patches_around(
    runs: &[Run],
    width: Option<u32>,
    may_join: impl Fn(usize, usize) -> bool,
) -> Vec<Vec<usize>> {
    fn root(parents: &mut [usize], mut at: usize) -> usize {
        while parents[at] != at {
            parents[at] = parents[parents[at]];
            at = parents[at];
        }
        at
    }
    let mut parents: Vec<usize> = (0..runs.len()).collect();
    let mut westmost = 0;
    for (at, (row, columns)) in runs.iter().enumerate() {
        let first = runs.partition_point(|(r, c)| (*r, c.end) <= (row + 1, columns.start));
        let above = (runs[first..].iter().zip(first..))
            .take_while(|((r, c), _)| *r == row + 1 && c.start < columns.end);
        let above = above.map(|(_, other)| other);
        if runs[westmost].0 != *row {
            westmost = at;
        }
        let wraps = width == Some(columns.end) && runs[westmost].1.start == 0;
        for other in (above.filter(|other| may_join(at, *other))).chain(wraps.then_some(westmost)) {
            let [a, b] = [at, other].map(|run| root(&mut parents, run));
            parents[a.max(b)] = a.min(b);
        }
    }
    let mut patches = vec![Vec::new(); runs.len()];
    (0..runs.len()).for_each(|at| patches[root(&mut parents, at)].push(at));
    patches.retain(|patch| !patch.is_empty());
    patches
}

/// Cells that are connected through their faces.
pub(crate) struct Patch(pub Vec<Run>);

impl Patch {
    /// Those that some runs make up, which are in order, row by row from the west.
    pub fn all_of(runs: &[Run]) -> Vec<Self> {
        let own = |places: Vec<usize>| places.iter().map(|&at| runs[at].clone()).collect();
        let all = patches(runs, |_, _| true).into_iter();
        all.map(own).map(Self).collect()
    }

    /// Column and row, row by row from the south-west.
    pub fn cells(&self) -> impl Iterator<Item = [u32; 2]> {
        (self.0.iter()).flat_map(|(row, columns)| columns.clone().map(|column| [column, *row]))
    }

    pub fn len(&self) -> usize {
        self.0.iter().map(|(_, columns)| columns.len()).sum()
    }

    /// How many of a grid's four edges it reaches.
    pub fn edges_reached(&self, [nx, ny]: [u32; 2]) -> usize {
        let reached = |edge: usize| {
            (self.0.iter()).any(|(j, i)| [i.start == 0, i.end == nx, *j == 0, j + 1 == ny][edge])
        };
        (0..4).filter(|&edge| reached(edge)).count()
    }
}

#[test]
fn patches_are_those_of_a_flood_fill() {
    let mut random = fastrand::Rng::with_seed(17);
    for _ in 0..200 {
        let [nx, ny] = [(); 2].map(|()| random.usize(1..12));
        let mut set: Vec<bool> = (0..nx * ny).map(|_| random.bool()).collect();
        let rows: Vec<_> = (set.chunks(nx).map(|row| runs_where(row, |cell| *cell))).collect();
        let rest: Vec<bool> = (0..nx).map(|i| set[i] && !set[nx * (ny - 1) + i]).collect();
        assert_eq!(without(&rows[0], &rows[ny - 1]), runs_where(&rest, |c| *c));

        let numbered = (0..).zip(rows);
        let runs = numbered.flat_map(|(row, runs)| runs.into_iter().map(move |run| (row, run)));
        for patch in Patch::all_of(&runs.collect::<Vec<_>>()) {
            let cells: Vec<_> = patch.cells().map(|c| c.map(|at| at as usize)).collect();
            let (mut front, mut filled) = (vec![cells[0]], Vec::new());
            while let Some([i, j]) = front.pop() {
                if i < nx && j < ny && std::mem::take(&mut set[j * nx + i]) {
                    filled.push([i, j]);
                    let [west, south] = [i, j].map(|index| index.wrapping_sub(1));
                    front.extend([[west, j], [i + 1, j], [i, south], [i, j + 1]]);
                }
            }
            filled.sort_by_key(|[i, j]| (*j, *i));
            assert_eq!(filled, cells);
        }
        assert!(!set.contains(&true));
    }
}
