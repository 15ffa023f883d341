// Colours a grid of samples. A place is a fraction of the grid's width and height, from the
// south-west corner. The world is the grid scaled to `shape` and centred on the origin.

//# import view/sample
//# share Scene FILM_COVER FILM_SHARE

struct Scene {
    // The camera of the 3-D view. `right` and `up` are divided by the tangents of the half-angles.
    eye: vec3<f32>,
    right: vec3<f32>,
    up: vec3<f32>,
    forward: vec3<f32>,
    // The quads of the 3-D mesh, without the ring that makes the sides.
    quads: vec2<u32>,
    // The places at the map's top left corner, and from there to the opposite one.
    corner: vec2<f32>,
    span: vec2<f32>,

    sample_count: vec2<i32>,
    // The place of the first sample, and from one to the next.
    first_sample: vec2<f32>,
    sample_spacing: vec2<f32>,

    shape: vec2<f32>,
    // The values at the ends of the colour bar.
    range: vec2<f32>,
    // The lowest and highest ground.
    heights: vec2<f32>,
    // World units in a metre of height.
    height_scale: f32,
    // What the slopes of the bed and of the water are multiplied by before they are lit.
    bed_slope_scale: f32,
    surface_slope_scale: f32,
    // Water shallower than this is not drawn.
    dry_depth: f32,
    // Water as deep as this hides the ground.
    opaque_depth: f32,
    // 0 or 1.
    is_square_root: f32,
    lit: f32,
    interpolated: f32,
}

@group(0) @binding(0) var<uniform> scene: Scene;
@group(0) @binding(1) var<storage, read> samples: array<Sample>;
@group(0) @binding(2) var<storage, read> palette: array<u32, 256>;

// Water up to this share of the opaque depth is a film, which only tints the ground, by so much.
const FILM_SHARE: f32 = 0.2;
const FILM_COVER: f32 = 0.12;

const SUN = vec3(-0.48, 0.56, 0.675);

fn stored_sample(index: vec2<i32>) -> Sample {
    let inside = clamp(index, vec2(0), scene.sample_count - 1);
    return samples[inside.y * scene.sample_count.x + inside.x];
}

// Interpolates bilinearly. Cells with no data are left out, and so are dry ones from the water's values.
fn sample_at(place: vec2<f32>) -> Sample {
    let at = (place - scene.first_sample) / scene.sample_spacing;
    let nearest = stored_sample(vec2<i32>(floor(at + 0.5)));
    if nearest.depth < 0.0 || scene.interpolated == 0.0 {
        return nearest;
    }
    var sum: Sample;
    var known = 0.0;
    var wet = 1e-9;
    for (var k = 0; k < 4; k++) {
        let side = vec2(k & 1, k >> 1u);
        let sample = stored_sample(vec2<i32>(floor(at)) + side);
        let shares = select(1.0 - fract(at), fract(at), side == vec2(1));
        let weight = select(shares.x * shares.y, 0.0, sample.depth < 0.0);
        let wet_weight = select(0.0, weight, sample.depth > scene.dry_depth);
        known += weight;
        wet += wet_weight;
        sum.bed += weight * sample.bed;
        sum.depth += weight * sample.depth;
        sum.bed_slope += weight * sample.bed_slope;
        sum.value += wet_weight * sample.value;
        sum.froude_number += wet_weight * sample.froude_number;
        sum.surface_slope += wet_weight * sample.surface_slope;
    }
    return Sample(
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

fn ground_colour(sample: Sample) -> vec3<f32> {
    let height = saturate((sample.bed - scene.heights.x) / (scene.heights.y - scene.heights.x));
    let low = mix(vec3(0.47, 0.56, 0.40), vec3(0.72, 0.68, 0.52), smoothstep(0.05, 0.55, height));
    let tint = mix(low, vec3(0.88, 0.85, 0.80), smoothstep(0.55, 1.0, height));
    let sunlight = max(dot(normal_of(scene.bed_slope_scale * sample.bed_slope), SUN), 0.0);
    return tint * (vec3(0.36, 0.39, 0.46) + vec3(0.80, 0.76, 0.66) * sunlight);
}

// Level water that hides the ground has, seen from above, exactly the colour of the bar.
fn fluid_colour(sample: Sample, to_eye: vec3<f32>) -> vec3<f32> {
    let linear = saturate((sample.value - scene.range.x) / (scene.range.y - scene.range.x));
    let fraction = select(linear, sqrt(linear), scene.is_square_root != 0.0);
    let plain = unpack4x8unorm(palette[u32(255.0 * fraction + 0.5)]).rgb;

    let slope = scene.surface_slope_scale * sample.surface_slope;
    let normal = normal_of(slope / (1.0 + 0.8 * length(slope)));
    let shaded = plain * (1.0 + 0.6 * (dot(normal, SUN) - SUN.z));
    let halfway = normalize(SUN + to_eye);
    let glint = max(pow(saturate(dot(normal, halfway)), 40.0) - pow(saturate(halfway.z), 40.0), 0.0);
    let sky = 0.5 * pow(1.0 - saturate(dot(normal, to_eye)), 4.0);
    let foam = 0.45 * smoothstep(0.8, 2.5, sample.froude_number) * smoothstep(0.0, 0.6, length(slope));
    let lit = mix(shaded, vec3(0.92, 0.96, 1.0), saturate(0.35 * glint + sky + foam));
    return mix(plain, lit, scene.lit);
}

fn colour_of(sample: Sample, to_eye: vec3<f32>) -> vec3<f32> {
    let film = smoothstep(scene.dry_depth, 3.0 * scene.dry_depth, sample.depth);
    let body = smoothstep(max(scene.dry_depth, FILM_SHARE * scene.opaque_depth), scene.opaque_depth, sample.depth);
    let cover = mix(FILM_COVER * film, 1.0, body);
    return mix(ground_colour(sample), fluid_colour(sample, to_eye), cover);
}
