//! The tracers and the arrows, each kind as one mesh.

use eframe::egui::{Color32, Mesh, Painter, Pos2, Vec2};

use crate::view::draw::Projection;
use crate::view::tracers::Flow;

/// In points: between arrows, and the lengths of the fastest one and of the fastest tracer's tail.
const ARROW_SPACING: f32 = 28.0;
const ARROW_LENGTH: f32 = 24.0;
const TAIL_LENGTH: f32 = 15.0;
/// A picture of so many square points shows every tracer.
const FULL_AREA: f32 = 5e5;
const SHADOW: Color32 = Color32::from_black_alpha(150);

/// `index` is the picture's, among the session's sides.
pub(super) fn show(view: Projection, index: usize, painter: &Painter) {
    let (run, appearance) = (view.run, view.appearance);
    let Some(flow) = (run.readback.as_ref()).and_then(|it| Flow::of(it, index, &run.domain)) else {
        return;
    };
    let (project, small) = (view.projector(), 2e-3 * view.visible().size().max_elem());
    // A position, and the velocity there as a vector of the screen that is at most 1 long. It goes by
    // the square root of the speed, so that slow water shows beside fast.
    let on_screen = |place: Vec2, velocity: Vec2| {
        let ahead = place + small * (velocity / run.domain.size).normalized();
        let (at, ahead) = (project(place)?, project(ahead)?);
        Some((
            at,
            (ahead - at).normalized() * (velocity.length() / flow.top_speed).sqrt(),
        ))
    };
    let mut mesh = Mesh::default();
    if appearance.tracers {
        // On a small picture, all of them would hide the water.
        let share = (view.grid_rect().area() / FULL_AREA).min(1.0);
        let all = run.tracers.sides.get(index).into_iter().flatten();
        let tracers = all.filter(|tracer| tracer.rank <= share);
        for (at, along) in tracers.filter_map(|it| on_screen(it.place, it.velocity)) {
            let tail = at - (2.0 * along.normalized() + TAIL_LENGTH * along);
            for (width, colour) in [(2.2, SHADOW), (1.3, Color32::WHITE)] {
                let (ahead, aside) = (
                    width * along.normalized(),
                    width * along.normalized().rot90(),
                );
                triangle(&mut mesh, [at + aside, at - aside, at + ahead], [colour; 3]);
                triangle(
                    &mut mesh,
                    [at + aside, at - aside, tail],
                    [colour, colour, Color32::TRANSPARENT],
                );
            }
        }
    }
    if appearance.arrows {
        let [width, height] = flow.grid.size.map(|count| count as usize);
        let spacing = |other: usize| {
            Some((project(flow.place_of(other))? - project(flow.place_of(0))?).length())
        };
        let strides = [(width, width - 1), (height, (height - 1) * width)].map(|(count, last)| {
            let points = spacing(last).unwrap_or(0.0) / (count - 1).max(1) as f32;
            ((ARROW_SPACING / points.max(1.0)).round() as usize).max(1)
        });
        for (row, column) in (0..height)
            .step_by(strides[1])
            .flat_map(|j| (0..width).step_by(strides[0]).map(move |i| (j, i)))
        {
            let block = (row..height.min(row + strides[1]))
                .flat_map(|j| (column..width.min(column + strides[0])).map(move |i| j * width + i));
            // Each block's middle, unless a narrow stream runs through it elsewhere.
            let middle = (row + strides[1] / 2).min(height - 1) * width
                + (column + strides[0] / 2).min(width - 1);
            let merit = |it: &usize| {
                flow.velocity(*it).length_sq() * if *it == middle { 16.0 } else { 1.0 }
            };
            let best = block
                .max_by(|a, b| merit(a).total_cmp(&merit(b)))
                .unwrap_or(middle);
            let velocity = Some(flow.velocity(best)).filter(|it| flow.is_moving(*it));
            if let Some((at, along)) = velocity.and_then(|it| on_screen(flow.place_of(best), it)) {
                arrow(&mut mesh, at, ARROW_LENGTH * along);
            }
        }
    }
    painter.add(mesh);
}

fn arrow(mesh: &mut Mesh, middle: Pos2, along: Vec2) {
    let (unit, head) = (along.normalized(), (0.45 * along.length()).clamp(3.0, 7.0));
    for (edge, colour) in [(1.0, SHADOW), (0.0, Color32::WHITE)] {
        let (tail, tip) = (
            middle - along / 2.0 - edge * unit,
            middle + along / 2.0 + 2.0 * edge * unit,
        );
        let neck = middle + along / 2.0 - (head + edge) * unit;
        let [shaft, barb] = [0.7 + edge, 0.5 * head + 1.6 * edge].map(|width| width * unit.rot90());
        triangle(
            mesh,
            [tail + shaft, tail - shaft, neck + shaft],
            [colour; 3],
        );
        triangle(
            mesh,
            [neck + shaft, neck - shaft, tail - shaft],
            [colour; 3],
        );
        triangle(mesh, [neck + barb, neck - barb, tip], [colour; 3]);
    }
}

fn triangle(mesh: &mut Mesh, corners: [Pos2; 3], colours: [Color32; 3]) {
    let first = mesh.vertices.len() as u32;
    (corners.into_iter().zip(colours)).for_each(|(at, colour)| mesh.colored_vertex(at, colour));
    mesh.add_triangle(first, first + 1, first + 2);
}
