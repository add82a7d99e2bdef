//! Parsers for the values of flags.

use fire_core::Extent;
use fire_core::glam::DVec3;

/// `WxH` in pixels, or one number for a square.
pub fn size(text: &str) -> Result<Extent, &'static str> {
    let side = |side: &str| side.trim().parse().ok().filter(|&side| side > 0);
    let (width, height) = text.split_once(['x', 'X']).unwrap_or((text, text));
    let extent = side(width).zip(side(height)).map(|(width, height)| Extent::new(width, height));
    extent.ok_or("expected a width and height above 0, such as 800x600, or 512 for a square")
}

/// `X,Y,Z`, with the digits that map coordinates need.
pub fn point(text: &str) -> Result<DVec3, &'static str> {
    let number = |text: &str| finite(text).and_then(|_| text.trim().parse().ok());
    match text.split(',').map(number).collect::<Vec<_>>()[..] {
        [Some(x), Some(y), Some(z)] => Ok(DVec3::new(x, y, z)),
        _ => Err("expected three numbers, such as 0,1.5,-4"),
    }
}

/// `RRGGBB`, with or without a leading `#`, or the name of a grey as CSS has it.
pub fn color(text: &str) -> Result<[u8; 3], &'static str> {
    let digits = match text.to_ascii_lowercase().as_str() {
        "white" => "ffffff",
        "grey" | "gray" => "808080",
        "black" => "000000",
        _ => text.strip_prefix('#').unwrap_or(text),
    };
    match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
        Ok([_, rgb @ ..]) if digits.len() == 6 && !digits.starts_with('+') => Ok(rgb),
        _ => Err("expected six hexadecimal digits, such as 20242c, `white`, `grey` or `black`"),
    }
}

/// A field of view in degrees.
pub fn field_of_view(text: &str) -> Result<f32, &'static str> {
    let degrees = finite(text).filter(|&degrees| degrees > 0.0 && degrees < 180.0);
    degrees.ok_or("expected degrees above 0 and below 180")
}

/// A time in a clip.
pub fn seconds(text: &str) -> Result<f32, &'static str> {
    finite(text).filter(|&seconds| seconds >= 0.0).ok_or("expected seconds, 0 or more")
}

/// A multiplier.
pub fn factor(text: &str) -> Result<f32, &'static str> {
    finite(text).filter(|&factor| factor > 0.0).ok_or("expected a number above 0")
}

/// A unit of length in metres, which keeps its decimal digits. Depths in any other would leave
/// the range of a float.
pub fn unit(text: &str) -> Result<f64, &'static str> {
    let metres = text.trim().parse().ok().filter(|it| (1e-12..=1e12).contains(it));
    metres.ok_or("expected metres from 1e-12 to 1e12")
}

pub fn number(text: &str) -> Result<f32, &'static str> {
    finite(text).ok_or("expected a number")
}

/// Degrees above the horizon: one angle, or the least and the greatest.
pub fn elevations(text: &str) -> Result<[f32; 2], &'static str> {
    let (low, high) = text.split_once(',').unwrap_or((text, text));
    match finite(low).zip(finite(high)) {
        Some((low, high)) if -90.0 <= low && low <= high && high <= 90.0 => Ok([low, high]),
        _ => Err("expected degrees from -90 to 90, or a range of them such as 0,60"),
    }
}

/// A percentage of the picture's side, with or without `%`.
pub fn margin(text: &str) -> Result<f32, &'static str> {
    let percent = finite(text.strip_suffix('%').unwrap_or(text));
    percent.filter(|it| (0.0..=45.0).contains(it)).ok_or("expected a percentage from 0 to 45")
}

/// `FX,FY,CX,CY`, in pixels.
pub fn intrinsics(text: &str) -> Result<[f32; 4], &'static str> {
    match text.split(',').map(finite).collect::<Vec<_>>()[..] {
        [Some(fx), Some(fy), Some(cx), Some(cy)] if fx.min(fy) > 0.0 => Ok([fx, fy, cx, cy]),
        _ => Err("expected two focal lengths above 0 and a point, such as 600,600,400,300"),
    }
}

/// Two counts, each from 1 to `MOST`.
pub fn counts<const MOST: u32>(text: &str) -> Result<[u32; 2], String> {
    let count = |text: &str| text.trim().parse().ok().filter(|it| (1..=MOST).contains(it));
    let pair = text.split_once(',').and_then(|(a, b)| Some([count(a)?, count(b)?]));
    pair.ok_or_else(|| format!("expected two numbers from 1 to {MOST}, such as 100,200"))
}

fn finite(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite())
}
