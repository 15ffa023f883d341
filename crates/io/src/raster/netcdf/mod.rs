//! Grids in NetCDF 3 and 4, by the CF conventions or as GMT writes them.

mod axes;
mod time;
mod values;

use std::sync::Arc;

use netcdf_reader::{NcFile, NcOpenOptions, NcType, NcVariable, RangeRequestStorage};

use super::frame::Placement;
use super::image::{Image, Metadata, Timeline, checked_cells, implied_crs};
use super::store::{Contents, io_error, unreadable};
use super::{Crs, OpenOptions};
use crate::fault::{Fault, Parsed};
use crate::text::{nearest, quoted};
use axes::Axis;
use values::{Layout, Values};

/// The most that is kept of decoded chunks, for a variable whose chunks each hold parts of several times' grids.
const CACHE_BYTES: usize = 512 << 20;

pub(super) fn open(contents: &Contents, options: &OpenOptions) -> Parsed<Image> {
    let bytes = contents.unpacked()?;
    let storage = RangeRequestStorage::new(bytes.len(), move |offset, len| {
        Ok(bytes.read_exact_at(offset, len).map_err(io_error)?)
    });
    let storage = Arc::new(storage);
    let open =
        |options| NcFile::from_storage_with_options(storage.clone(), options).map_err(damaged);
    let mut file = open(NcOpenOptions::default())?;
    let variables = file.variables().map_err(damaged)?;
    let (variable, grid) = match gmt_3_grid(&file)? {
        Some(grid) => (file.variable("z").map_err(damaged)?, grid),
        None => {
            let variable = choose(variables, options)?;
            (variable, cf_grid(&file, variable, options)?)
        }
    };
    let is_depth =
        text(variable, "standard_name").is_some_and(|name| name.starts_with("sea_floor_depth"));
    let positive = text(variable, "positive").map(|way| way.eq_ignore_ascii_case("down"));
    let metadata = Metadata {
        description: None,
        nodata: numbers(variable, "_FillValue"),
        scale: numbers(variable, "scale_factor").first().copied(),
        offset: numbers(variable, "add_offset").first().copied(),
        unit: text(variable, "units"),
        positive_down: positive.or(is_depth.then_some(true)),
    };
    let variable = variable.clone();
    let (time, timeline) = grid.time.unzip();
    if let Some(time) = time {
        file = open(cache_for(&file, &variable, time))?;
    }
    let samples = Values {
        file,
        variable,
        layout: grid.layout,
        rows: grid.cells[1],
        time,
    };
    Ok(Image {
        crs: grid.crs,
        implied_crs: grid.implied_crs,
        metadata,
        timeline,
        ..Image::new(grid.cells, grid.placement, samples)
    })
}

/// Keeps decoded chunks only if later times' grids lie in them too. A cache would otherwise fill as a
/// run goes on, to no purpose.
fn cache_for(file: &NcFile, variable: &NcVariable, time: usize) -> NcOpenOptions {
    let chunks = file.iter_variable_chunks(&variable.name).ok();
    let first = chunks.and_then(|mut chunks| chunks.next()?.ok());
    let chunk_cache_bytes = first
        .filter(|chunk| chunk.shape()[time] > 1)
        .map_or(0, |chunk| {
            let sizes = variable.dimensions.iter().zip(chunk.shape()).enumerate();
            let counts = sizes
                .filter(|(index, _)| *index != time)
                .map(|(_, (all, own))| all.size.div_ceil(*own) as usize);
            // Twice the chunks of one grid, since a gap is filled from the grids on either side.
            counts
                .fold(2 * chunk.bytes().len(), usize::saturating_mul)
                .min(CACHE_BYTES)
        });
    NcOpenOptions {
        chunk_cache_bytes,
        chunk_cache_slots: 1 << 16,
        ..NcOpenOptions::default()
    }
}

/// Its rows are given from the north, as GDAL and so a VRT counts them.
struct Grid {
    cells: [usize; 2],
    placement: Placement,
    crs: Crs,
    implied_crs: Option<Crs>,
    layout: Layout,
    /// The place of the dimension of time, if that was asked for.
    time: Option<(usize, Timeline)>,
}

impl Grid {
    /// From the centre of the first cell and the step, along each axis as it is stored.
    fn new(
        cells: [usize; 2],
        [x, y]: [[f64; 2]; 2],
        implied_crs: Option<Crs>,
        layout: Layout,
    ) -> Self {
        let north = y[0].max(y[0] + y[1] * (cells[1] - 1) as f64);
        let placement = Placement {
            anchor_cell: [0.5; 2],
            ..Placement::from_transform([x[0], x[1], 0.0, north, 0.0, -y[1].abs()])
        };
        Self {
            cells,
            placement,
            crs: Crs::default(),
            implied_crs,
            layout,
            time: None,
        }
    }
}

/// The variable that is named, or else the likeliest, or else the only grid.
fn choose<'a>(variables: &'a [NcVariable], options: &OpenOptions) -> Parsed<&'a NcVariable> {
    let is_number = |it: &&NcVariable| {
        it.dtype.is_primitive() && ![NcType::Char, NcType::String].contains(&it.dtype)
    };
    let grids = variables
        .iter()
        .filter(is_number)
        .filter(|it| Axis::both(variables, it).is_some());
    let grids: Vec<_> = grids.collect();
    let name = options.variable.as_deref();
    for likely in options.likely_variables.iter().filter(|_| name.is_none()) {
        let is_called = |grid: &&&NcVariable| {
            grid.name.eq_ignore_ascii_case(likely)
                || text(grid, "standard_name").is_some_and(|name| name == *likely)
        };
        // Winds at several heights share a standard name.
        if let [only] = Vec::from_iter(grids.iter().filter(is_called))[..] {
            return Ok(only);
        }
    }
    let names = || grids.iter().map(|grid| grid.name());
    let list = names().map(quoted).collect::<Vec<_>>().join(", ");
    // Latitudes and longitudes may be given for every cell.
    let mut candidates = grids.iter().filter(|grid| axes::direction(grid).is_none());
    let cause = match (name, candidates.next(), candidates.next()) {
        (_, None, _) => {
            "it has no variable on a regular grid, with coordinates such as x and y or \
             lon and lat; put it on one with `gdalwarp IN OUT.tif`"
                .to_owned()
        }
        (Some(name), ..) => match grids.iter().find(|grid| grid.name == name) {
            Some(grid) => return Ok(grid),
            None => {
                let meant =
                    nearest(name, names()).map(|meant| format!("; did you mean `{meant}`?"));
                format!(
                    "it has no grid {}, only {list}{}",
                    quoted(name),
                    meant.unwrap_or_default()
                )
            }
        },
        (None, Some(only), None) => return Ok(only),
        (None, Some(first), Some(_)) => format!(
            "it has several grids: {list}; name one, as in `{{ file = \"…\", variable = {:?} }}`, \
             or with `--variable` for `marsilea info`",
            first.name
        ),
    };
    Err(cause.into())
}

fn cf_grid(file: &NcFile, variable: &NcVariable, options: &OpenOptions) -> Parsed<Grid> {
    let variables = file.variables().map_err(damaged)?;
    let axes = Axis::both(variables, variable).ok_or("it has no grid")?;
    let dimensions = axes.map(|axis| axis.dimension);
    let time = (options
        .in_time
        .then(|| time::find(file, variable, dimensions)))
    .transpose()?;
    for (index, dimension) in variable.dimensions.iter().enumerate() {
        let is_time = time.as_ref().is_some_and(|(time, _)| *time == index);
        if !dimensions.contains(&index) && !is_time && dimension.size != 1 {
            let [name, along] = [&variable.name, &dimension.name].map(|name| quoted(name));
            let count = dimension.size;
            let tool = if options.in_time {
                "xarray's `isel`"
            } else {
                "`gdal_translate -b N`"
            };
            return Err(format!(
                "its {name} has {count} grids along {along}; take one with {tool}"
            )
            .into());
        }
    }
    let [columns, rows] = dimensions.map(|index| variable.dimensions[index].size);
    let cells = checked_cells(columns, rows)?;
    let mut spacing = [axes[0].spacing(file)?, axes[1].spacing(file)?];
    let crs = match &options.crs {
        Some(stated) if !stated.is_none() => stated.clone(),
        _ => grid_mapping(variables, variable, axes[0].metres().unwrap_or(1.0))?,
    };
    // GDAL calls the axes of a raster with no system longitude and latitude too.
    let in_degrees =
        axes.iter().all(|axis| axis.is_in_degrees()) && file.global_attribute("GDAL").is_err();
    let implied = implied_crs(
        in_degrees,
        axes[0].metres().filter(|metres| *metres != 1000.0),
    );
    for (spacing, axis) in spacing.iter_mut().zip(axes) {
        *spacing = spacing.map(|length| length * axis.scale_to(&crs));
    }
    let layout = Layout::Axes {
        dimensions,
        from_south: spacing[1][1] > 0.0,
    };
    Ok(Grid {
        crs,
        time,
        ..Grid::new(cells, spacing, implied, layout)
    })
}

/// `unit` is the metres in a unit of x.
fn grid_mapping(variables: &[NcVariable], variable: &NcVariable, unit: f64) -> Parsed<Crs> {
    const MARKS: [&str; 4] = [
        "grid_mapping_name",
        "crs_wkt",
        "spatial_ref",
        "esri_pe_string",
    ];
    // The attribute may go on to name coordinates, as in `crs: x y`. xarray often drops it.
    let named = text(variable, "grid_mapping");
    let named = named
        .as_deref()
        .and_then(|names| names.split([':', ' ']).next());
    let is_mapping = |it: &&NcVariable| MARKS.iter().any(|name| it.attribute(name).is_some());
    let mapping = variables.iter().find(|it| Some(it.name()) == named);
    let Some(mapping) = mapping.or(variables.iter().find(is_mapping)) else {
        return Ok(Crs::default());
    };
    let crs = Crs::from_cf(
        |name| text(mapping, name),
        |name| numbers(mapping, name),
        unit,
    );
    let name = quoted(&mapping.name);
    crs.ok_or_else(|| {
        format!("its grid mapping {name} is not understood; give the raster's `crs`").into()
    })
}

/// The layout of GMT before version 4, which ETOPO1 and older GEBCO grids also have.
fn gmt_3_grid(file: &NcFile) -> Parsed<Option<Grid>> {
    let pair = |name| {
        file.variable(name).ok().filter(|it| it.shape() == [2])?;
        let pair = file.read_variable_as_f64(name).ok()?;
        Some([pair[0], pair[1]])
    };
    let (Some(x), Some(y), Some(size), Ok(z)) = (
        pair("x_range"),
        pair("y_range"),
        pair("dimension"),
        file.variable("z"),
    ) else {
        return Ok(None);
    };
    let cells = checked_cells(size[0] as u64, size[1] as u64)?;
    if z.shape() != [cells[0] as u64 * cells[1] as u64] {
        return Err("its `z` does not have the length that `dimension` gives".into());
    }
    // The ranges are of the cells' edges, or else of their centres.
    let of_edges = f64::from(numbers(z, "node_offset") == [1.0]);
    let [dx, dy] = [(x, size[0]), (y, size[1])]
        .map(|(range, cells)| (range[1] - range[0]) / (cells - 1.0 + of_edges));
    let spacing = [
        [x[0] + 0.5 * of_edges * dx, dx],
        [y[0] + 0.5 * of_edges * dy, dy],
    ];
    let unit = file
        .variable("x_range")
        .ok()
        .and_then(|range| text(range, "units"));
    let in_degrees = unit.is_some_and(|unit| unit.to_lowercase().contains("degree"));
    let crs = implied_crs(in_degrees, None);
    Ok(Some(Grid::new(
        cells,
        spacing,
        crs,
        Layout::Flat { columns: cells[0] },
    )))
}

/// An attribute, unless it is blank.
fn text(variable: &NcVariable, name: &str) -> Option<String> {
    let text = variable.attribute(name)?.value.as_string()?;
    Some(text.trim_matches([' ', '\0']).to_owned()).filter(|text| !text.is_empty())
}

/// An attribute, which is empty if it is missing. Some programs write numbers as text.
fn numbers(variable: &NcVariable, name: &str) -> Vec<f64> {
    let numbers = variable
        .attribute(name)
        .and_then(|it| it.value.as_f64_vec());
    numbers.unwrap_or_else(|| {
        (text(variable, name).and_then(|it| it.parse().ok()))
            .into_iter()
            .collect()
    })
}

fn damaged(error: netcdf_reader::Error) -> Fault {
    match error {
        netcdf_reader::Error::Io(error) => unreadable(error),
        error => format!("it is damaged, truncated or of a kind that is not read: {error}").into(),
    }
}
