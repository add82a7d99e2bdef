import fire::v1::{Surface, Vertex, time};

var<uniform> height: f32;

fn vertex(v: Vertex) -> Vertex {
    var out = v;
    out.position += v.normal * height * sin(14.0 * v.position.y - 3.0 * time() + v.data.x);
    return out;
}

fn surface(s: Surface) -> Surface {
    var out = s;
    out.base_color = mix(s.base_color, vec4f(1.0, 0.5, 0.1, 1.0), smoothstep(0.9, 1.15, length(s.model_position)));
    return out;
}
