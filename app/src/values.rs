//! Parsers for the values of flags.

use fire_core::Extent;
use fire_core::glam::DVec3;

/// `WxH`, in pixels.
pub fn size(text: &str) -> Result<Extent, &'static str> {
    let side = |side: &str| side.parse().ok().filter(|&side| side > 0);
    let sides = text.split_once(['x', 'X']).and_then(|(w, h)| side(w).zip(side(h)));
    let (width, height) = sides.ok_or("expected a width and height above 0, such as 800x600")?;
    Ok(Extent::new(width, height))
}

/// `X,Y,Z`, with the digits that map coordinates need.
pub fn point(text: &str) -> Result<DVec3, &'static str> {
    let number = |text: &str| finite(text).and_then(|_| text.trim().parse().ok());
    match text.split(',').map(number).collect::<Vec<_>>()[..] {
        [Some(x), Some(y), Some(z)] => Ok(DVec3::new(x, y, z)),
        _ => Err("expected three numbers, such as 0,1.5,-4"),
    }
}

/// `RRGGBB`, with or without a leading `#`.
pub fn color(text: &str) -> Result<[u8; 3], &'static str> {
    let digits = text.strip_prefix('#').unwrap_or(text);
    match u32::from_str_radix(digits, 16).map(u32::to_be_bytes) {
        Ok([_, rgb @ ..]) if digits.len() == 6 && !digits.starts_with('+') => Ok(rgb),
        _ => Err("expected six hexadecimal digits, such as 20242c"),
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

fn finite(text: &str) -> Option<f32> {
    text.trim().parse().ok().filter(|number: &f32| number.is_finite())
}
