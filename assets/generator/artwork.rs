//! Paints the six faces from signed distances: negative inside a shape, in units of half a face.
//!
//! A face spans -1 to 1, with y up.

pub const COLUMNS: usize = 3;
pub const ROWS: usize = 2;
const FACE_TEXELS: usize = 384;

type Point = (f32, f32);
/// sRGB, 0 to 255.
type Color = [f32; 3];

/// Each face's label, and its panel's colour at the top and at the bottom.
const FACES: [(&str, Color, Color); COLUMNS * ROWS] = [
    ("+X", [196., 48., 72.], [104., 22., 62.]),
    ("+Y", [34., 150., 104.], [14., 84., 78.]),
    ("+Z", [48., 104., 214.], [30., 42., 122.]),
    ("-X", [22., 146., 170.], [16., 70., 108.]),
    ("-Y", [96., 106., 128.], [46., 52., 72.]),
    ("-Z", [140., 70., 200.], [66., 34., 124.]),
];
/// Every face has this at its rim, so that filtering across the atlas shows no seam.
const FRAME: Color = [236., 230., 218.];
const LETTERING: Color = [255., 250., 240.];

pub fn atlas_png() -> Result<Vec<u8>, png::EncodingError> {
    let (width, height) = (COLUMNS * FACE_TEXELS, ROWS * FACE_TEXELS);
    let on_face = |texel: usize| ((texel % FACE_TEXELS) as f32 + 0.5) * TEXEL - 1.0;
    let mut texels = Vec::with_capacity(3 * width * height);
    for row in 0..height {
        for column in 0..width {
            let face = row / FACE_TEXELS * COLUMNS + column / FACE_TEXELS;
            texels.extend(paint(face, (on_face(column), -on_face(row))).map(|c| c.round() as u8));
        }
    }
    let mut file = Vec::new();
    let mut encoder = png::Encoder::new(&mut file, width as u32, height as u32);
    encoder.set_color(png::ColorType::Rgb);
    let mut writer = encoder.write_header()?;
    writer.write_image_data(&texels)?;
    writer.finish()?;
    Ok(file)
}

const TEXEL: f32 = 2.0 / FACE_TEXELS as f32;

fn paint(face: usize, (x, y): Point) -> Color {
    let (label, top, bottom) = FACES[face];
    let mut color = mix(bottom, top, 0.5 + 0.5 * y);
    if y > -0.4 {
        let outer = flame((x, y + 0.02));
        let glow = (1.0 - outer / 0.3).clamp(0.0, 1.0).powi(3);
        color = mix(color, [255., 150., 60.], 0.3 * glow * ((y + 0.4) / 0.15).min(1.0));
        color = fill(color, mix([255., 158., 28.], [255., 84., 32.], y + 0.25), outer);
        let core = tongue((x + 0.01, y + 0.11), 0.15, 0.46, 0.06);
        color = fill(color, mix([255., 248., 206.], [255., 206., 64.], 2.0 * y + 0.5), core);
    }
    color = fill(color, LETTERING, text("FIRE", (x + 0.49, y + 0.74), 0.27));
    color = fill(color, LETTERING, text(label, (x + 0.78, y - 0.63), 0.15));
    fill(FRAME, color, rounded_square((x, y), 0.95, 0.12))
}

fn mix(from: Color, to: Color, amount: f32) -> Color {
    let amount = amount.clamp(0.0, 1.0);
    std::array::from_fn(|i| from[i] + (to[i] - from[i]) * amount)
}

/// Lays a shape over `under`, with an edge one texel soft.
fn fill(under: Color, color: Color, distance: f32) -> Color {
    if distance > TEXEL { under } else { mix(under, color, 0.5 - distance / TEXEL) }
}

fn rounded_square((x, y): Point, half_side: f32, radius: f32) -> f32 {
    let beyond = |value: f32| (value.abs() - half_side + radius).max(0.0);
    beyond(x).hypot(beyond(y)) - radius
}

fn flame((x, y): Point) -> f32 {
    let main = tongue((x, y), 0.31, 0.80, 0.13);
    let left = tongue((x + 0.10 + 0.38 * y, y), 0.19, 0.46, 0.05);
    let right = tongue((x - 0.14 - 0.50 * y, y + 0.02), 0.16, 0.36, -0.03);
    main.min(left).min(right)
}

/// A disc at the origin, drawn up to a point at `height` along an S-shaped curve.
fn tongue((x, y): Point, radius: f32, height: f32, sway: f32) -> f32 {
    let risen = (y / height).clamp(0.0, 1.0);
    let x = (x - sway * risen * (4.8 * risen).sin()).abs();
    let sine = radius / height;
    let cosine = (1.0 - sine * sine).sqrt();
    let along_side = y * cosine - x * sine;
    if along_side < 0.0 {
        x.hypot(y) - radius
    } else if along_side > height * cosine {
        x.hypot(y - height)
    } else {
        x * cosine + y * sine - radius
    }
}

/// Capitals of `height`, starting at the origin.
fn text(letters: &str, (x, y): Point, height: f32) -> f32 {
    const PEN_RADIUS: f32 = 0.1;
    const GAP: f32 = 0.58;
    let (mut x, y) = (x / height, y / height);
    let mut nearest = f32::INFINITY;
    if !(-0.5..1.5).contains(&y) {
        return nearest;
    }
    for letter in letters.chars() {
        let mut width = 0.0_f32;
        for line in strokes(letter).iter().flat_map(|stroke| stroke.windows(2)) {
            nearest = nearest.min(segment((x, y), line[0], line[1]));
            width = width.max(line[0].0).max(line[1].0);
        }
        x -= width + GAP;
    }
    (nearest - PEN_RADIUS) * height
}

fn segment((x, y): Point, from: Point, to: Point) -> f32 {
    let (x, y, dx, dy) = (x - from.0, y - from.1, to.0 - from.0, to.1 - from.1);
    let along = ((x * dx + y * dy) / (dx * dx + dy * dy)).clamp(0.0, 1.0);
    (x - along * dx).hypot(y - along * dy)
}

#[rustfmt::skip]
fn strokes(letter: char) -> &'static [&'static [Point]] {
    match letter {
        'F' => &[&[(0., 0.), (0., 1.), (0.6, 1.)], &[(0., 0.52), (0.48, 0.52)]],
        'I' => &[&[(0., 0.), (0., 1.)]],
        'R' => &[
            &[(0., 0.), (0., 1.), (0.36, 1.), (0.46, 0.98), (0.55, 0.92), (0.61, 0.83),
              (0.63, 0.73), (0.61, 0.63), (0.55, 0.54), (0.46, 0.48), (0.36, 0.46), (0., 0.46)],
            &[(0.32, 0.46), (0.66, 0.)],
        ],
        'E' => &[&[(0.6, 0.), (0., 0.), (0., 1.), (0.6, 1.)], &[(0., 0.52), (0.48, 0.52)]],
        'X' => &[&[(0., 0.), (0.75, 1.)], &[(0., 1.), (0.75, 0.)]],
        'Y' => &[&[(0., 1.), (0.38, 0.46), (0.76, 1.)], &[(0.38, 0.46), (0.38, 0.)]],
        'Z' => &[&[(0., 1.), (0.7, 1.), (0., 0.), (0.7, 0.)]],
        '+' => &[&[(0., 0.5), (0.6, 0.5)], &[(0.3, 0.2), (0.3, 0.8)]],
        '-' => &[&[(0., 0.5), (0.6, 0.5)]],
        _ => unreachable!("no face uses the letter {letter}"),
    }
}
