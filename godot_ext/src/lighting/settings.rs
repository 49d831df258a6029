//! A script's Dictionary of lighting settings.

use godot::prelude::*;
use ovenbird::environment::{Method, Settings};

use crate::error::Problem;

/// The default settings, with the given ones in their place.
pub fn parse(given: &AnyDictionary) -> Result<Settings, Problem> {
    let mut settings = Settings::default();
    for (key, value) in given.iter_shared() {
        let key = key.to_string();
        let wrong = |expected| Problem::argument(&key, &value, expected);
        let number = || {
            value
                .try_to::<f64>()
                .or(value.try_to::<i64>().map(|whole| whole as f64))
                .map_err(|_| wrong("a number"))
        };
        // JSON gives whole numbers as floats.
        let count = || {
            number()
                .ok()
                .filter(|&n| n == f64::from(n as u32))
                .map(|n| n as u32)
                .ok_or_else(|| wrong("a whole number, not negative"))
        };
        match key.as_str() {
            "size" => settings.size = count()?,
            "irradiance_size" => settings.irradiance_size = count()?,
            "mips" => settings.mips = Some(count()?),
            "samples" => settings.samples = count()?,
            "clamp" => settings.clamp = number()? as f32,
            "clamp_mip0" => {
                settings.clamp_mip0 = value.try_to().map_err(|_| wrong("true or false"))?
            }
            "rotation_degrees" => settings.rotation_degrees = number()? as f32,
            "method" => {
                settings.method = match value.to_string().to_lowercase().as_str() {
                    "tree" => Method::Tree,
                    "sampled" => Method::Sampled,
                    _ => return Err(wrong("\"tree\" or \"sampled\"")),
                }
            }
            _ => return Err(Problem::UnknownSetting(format!("{key:?}"))),
        }
    }
    settings.check()?;
    Ok(settings)
}
