// Colours a sheet of samples. A place is a fraction of the grid's width and height, from the
// south-west corner. The world is the grid scaled to `shape` and centred on the origin.

//# import view/spot
//# share Scene

struct Scene {
    // The camera of the 3-D view. `right` and `up` are divided by the tangents of the half-angles.
    eye: vec3<f32>,
    right: vec3<f32>,
    up: vec3<f32>,
    forward: vec3<f32>,
    // Its mesh's quads, without the ring that makes the sides.
    quads: vec2<u32>,
    // The places at the map's top left corner, and from there to the opposite one.
    corner: vec2<f32>,
    span: vec2<f32>,

    sheet_size: vec2<i32>,
    // The place of the first sample, and from one to the next.
    sheet_origin: vec2<f32>,
    sheet_step: vec2<f32>,

    shape: vec2<f32>,
    // The values at the ends of the colour bar.
    range: vec2<f32>,
    // The lowest and highest ground.
    heights: vec2<f32>,
    // World units in a metre of height.
    lift: f32,
    // What the slopes of the bed and of the water are multiplied by before they are lit.
    relief: f32,
    ripple: f32,
    // Water shallower than this is not drawn.
    film: f32,
    // 0 or 1.
    lit: f32,
    interpolated: f32,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage, read> sheet: array<Spot>;
@group(0) @binding(2) var<storage, read> palette: array<u32, 256>;

const SUN = vec3(-0.48, 0.56, 0.675);

fn sample_at(index: vec2<i32>) -> Spot {
    let inside = clamp(index, vec2(0), scene.sheet_size - 1);
    return sheet[inside.y * scene.sheet_size.x + inside.x];
}

// Bilinear, but cells with no data count for nothing, and dry ones lend the water no value.
fn spot_at(place: vec2<f32>) -> Spot {
    let at = (place - scene.sheet_origin) / scene.sheet_step;
    let nearest = sample_at(vec2<i32>(floor(at + 0.5)));
    if nearest.depth < 0.0 || scene.interpolated == 0.0 {
        return nearest;
    }
    var sum: Spot;
    var known = 0.0;
    var wet = 1e-9;
    for (var k = 0; k < 4; k++) {
        let side = vec2(k & 1, k >> 1u);
        let spot = sample_at(vec2<i32>(floor(at)) + side);
        let shares = select(1.0 - fract(at), fract(at), side == vec2(1));
        let weight = select(shares.x * shares.y, 0.0, spot.depth < 0.0);
        let wet_weight = select(0.0, weight, spot.depth > scene.film);
        known += weight;
        wet += wet_weight;
        sum.bed += weight * spot.bed;
        sum.depth += weight * spot.depth;
        sum.bed_slope += weight * spot.bed_slope;
        sum.value += wet_weight * spot.value;
        sum.froude_number += wet_weight * spot.froude_number;
        sum.surface_slope += wet_weight * spot.surface_slope;
    }
    return Spot(
        sum.value / wet,
        sum.bed / known,
        sum.depth / known,
        sum.froude_number / wet,
        sum.bed_slope / known,
        sum.surface_slope / wet,
    );
}

fn normal_of(slope: vec2<f32>) -> vec3<f32> {
    return normalize(vec3(-slope, 1.0));
}

fn ground_colour(spot: Spot) -> vec3<f32> {
    let height = saturate((spot.bed - scene.heights.x) / (scene.heights.y - scene.heights.x));
    let low = mix(vec3(0.47, 0.56, 0.40), vec3(0.72, 0.68, 0.52), smoothstep(0.05, 0.55, height));
    let tint = mix(low, vec3(0.88, 0.85, 0.80), smoothstep(0.55, 1.0, height));
    let sunlight = max(dot(normal_of(scene.relief * spot.bed_slope), SUN), 0.0);
    return tint * (vec3(0.36, 0.39, 0.46) + vec3(0.80, 0.76, 0.66) * sunlight);
}

// Level water, seen from above, has exactly the colour of the bar.
fn fluid_colour(spot: Spot, to_eye: vec3<f32>) -> vec3<f32> {
    let fraction = saturate((spot.value - scene.range.x) / (scene.range.y - scene.range.x));
    let plain = unpack4x8unorm(palette[u32(255.0 * fraction + 0.5)]).rgb;

    let slope = scene.ripple * spot.surface_slope;
    let normal = normal_of(slope / (1.0 + 0.8 * length(slope)));
    let shaded = plain * (1.0 + 0.6 * (dot(normal, SUN) - SUN.z));
    let halfway = normalize(SUN + to_eye);
    let glint = max(pow(saturate(dot(normal, halfway)), 40.0) - pow(saturate(halfway.z), 40.0), 0.0);
    let sky = 0.5 * pow(1.0 - saturate(dot(normal, to_eye)), 4.0);
    let foam = 0.45 * smoothstep(0.8, 2.5, spot.froude_number) * smoothstep(0.0, 0.6, length(slope));
    let lit = mix(shaded, vec3(0.92, 0.96, 1.0), saturate(0.35 * glint + sky + foam));
    return mix(plain, lit, scene.lit);
}

fn colour_of(spot: Spot, to_eye: vec3<f32>) -> vec3<f32> {
    let cover = smoothstep(scene.film, 3.0 * scene.film, spot.depth);
    return mix(ground_colour(spot), fluid_colour(spot, to_eye), cover);
}
