// The view from above: one triangle that covers the picture.

//# import view/scene

struct Pixel {
    @builtin(position) position: vec4<f32>,
    @location(0) place: vec2<f32>,
}

@vertex
fn vertex(@builtin(vertex_index) index: u32) -> Pixel {
    let across = 2.0 * vec2(f32(index & 1u), f32(index >> 1u));
    return Pixel(vec4(2.0 * across.x - 1.0, 1.0 - 2.0 * across.y, 0.0, 1.0), scene.corner + across * scene.span);
}

@fragment
fn fragment(pixel: Pixel) -> @location(0) vec4<f32> {
    if any(pixel.place < vec2(0.0)) || any(pixel.place > vec2(1.0)) {
        return vec4(0.0);
    }
    let spot = spot_at(pixel.place);
    return select(vec4(colour_of(spot, vec3(0.0, 0.0, 1.0)), 1.0), vec4(0.0), spot.depth < 0.0);
}
