// `real`, the type that a solver computes in.

//# choose precision: f64 f32
//# import common/real_{precision}

alias real2 = vec2<real>;
