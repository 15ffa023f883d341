//! The times of a variable that has a grid for each.

use netcdf_reader::{NcFile, NcVariable};

use super::{damaged, text};
use crate::fault::Parsed;
use crate::raster::image::{Timeline, Times};
use crate::text::quoted;

/// Twenty years of one a minute.
const MOST_TIMES: u64 = 10_000_000;

/// Which of a grid's dimensions is time, and what the file says of that. `axes` are x's and y's.
pub(super) fn find(
    file: &NcFile,
    grid: &NcVariable,
    axes: [usize; 2],
) -> Parsed<(usize, Timeline)> {
    let variables = file.variables().map_err(damaged)?;
    let others = (0..grid.dimensions.len()).filter(|index| !axes.contains(index));
    let timed = others
        .filter_map(|index| Some((index, coordinate(variables, &grid.dimensions[index].name)?)));
    // A forecast may also have the one time at which it was made.
    let (dimension, times) = timed
        .max_by_key(|(index, _)| grid.dimensions[*index].size)
        .ok_or_else(|| {
            format!(
                "its {} has no dimension of time, with a unit such as \"hours since 2024-01-31\"; \
             a single grid can be the `pattern` of a series",
                quoted(&grid.name)
            )
        })?;
    let count = grid.dimensions[dimension].size;
    if !(1..=MOST_TIMES).contains(&count) {
        return Err(format!("it claims {count} times, and must have 1 to {MOST_TIMES}").into());
    }
    // xarray drops the attribute more readily than the variable.
    let names = text(times, "bounds").into_iter();
    let mut names = names.chain(["bnds", "bounds"].map(|end| format!("{}_{end}", times.name)));
    let bounds = names.find_map(|name| variables.iter().find(|it| it.name == name));
    if let Some(bounds) = bounds.filter(|it| it.shape() != [count, 2]) {
        let name = quoted(&bounds.name);
        return Err(format!("its {name} does not have two bounds for each time").into());
    }
    let read = |variable: &NcVariable| -> Parsed<Times> {
        let values = file
            .read_variable_unpacked(&variable.name)
            .map_err(damaged)?;
        Ok(Times {
            unit: (text(variable, "units").or(text(times, "units"))).unwrap_or_default(),
            values: values.into_iter().collect(),
        })
    };
    let timeline = Timeline {
        times: read(times)?,
        bounds: bounds.map(read).transpose()?,
        calendar: text(times, "calendar"),
        method: text(grid, "cell_methods").unwrap_or_default(),
        title: text(grid, "long_name").unwrap_or(grid.name.clone()),
        variable: grid.name.clone(),
        standard_name: text(grid, "standard_name").unwrap_or_default(),
    };
    Ok((dimension, timeline))
}

/// Dates prevail over a forecast's hours, and then the variable that is named as the dimension.
fn coordinate<'a>(variables: &'a [NcVariable], dimension: &str) -> Option<&'a NcVariable> {
    let has_dates = |it: &NcVariable| {
        text(it, "units").is_some_and(|unit| unit.to_lowercase().contains(" since "))
    };
    let is_time = |it: &&NcVariable| {
        let marks = [
            Some(it.name.clone()),
            text(it, "axis"),
            text(it, "standard_name"),
        ];
        let mut marks = marks.into_iter().flatten().map(|mark| mark.to_lowercase());
        has_dates(it) || marks.any(|mark| ["t", "time", "step"].contains(&&*mark))
    };
    let is_along = |it: &&NcVariable| matches!(it.dimensions(), [only] if only.name == dimension);
    let candidates = variables.iter().filter(is_along).filter(is_time);
    candidates.min_by_key(|it| {
        (
            !has_dates(it),
            it.name != dimension,
            it.name.contains("reference"),
        )
    })
}
