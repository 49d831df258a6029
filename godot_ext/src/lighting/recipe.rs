//! A script's Dictionary of lighting settings, and the bake that it describes.

use godot::prelude::*;
use ovenbird::environment::{HdrImage, Method, Settings, Sun, bake_payload_watched};
use ovenbird::files::Reading;
use ovenbird::glam::Mat3;
use ovenbird::{RowScheduler, Watcher};

use super::environment::BakedEnvironment;
use super::source::Decoded;
use crate::convert::Setting;
use crate::error::Problem;

const KEYS: &str = "size, irradiance_size, mips, method, samples, clamp, clamp_mip0, rotation_degrees, exposure, extract_sun and compact";

#[derive(Debug, Clone, Copy, Default)]
pub struct Recipe {
    pub settings: Settings,
    pub reading: Reading,
    pub is_compact: bool,
}

impl Recipe {
    /// The defaults, with the given settings in their place.
    pub fn parse(given: &AnyDictionary) -> Result<Self, Problem> {
        let mut recipe = Self::default();
        let Self { settings, reading, is_compact } = &mut recipe;
        for setting in Setting::all_in(given) {
            match setting.key.as_str() {
                "size" => settings.size = setting.count()?,
                "irradiance_size" => settings.irradiance_size = setting.count()?,
                "mips" => settings.mips = Some(setting.count()?),
                "samples" => settings.samples = setting.count()?,
                "clamp" => settings.clamp = setting.number()? as f32,
                "clamp_mip0" => settings.clamp_mip0 = setting.flag()?,
                "rotation_degrees" => settings.rotation_degrees = setting.number()? as f32,
                "exposure" => reading.exposure_stops = setting.number()? as f32,
                "extract_sun" => reading.extract_sun = setting.flag()?,
                "compact" => *is_compact = setting.flag()?,
                "method" => {
                    settings.method = match setting.value.to_string().to_lowercase().as_str() {
                        "tree" => Method::Tree,
                        "sampled" => Method::Sampled,
                        _ => return Err(setting.wrong("\"tree\" or \"sampled\"")),
                    }
                }
                _ => return Err(setting.unknown(KEYS)),
            }
        }
        settings.check()?;
        HdrImage::check_exposure(reading.exposure_stops)?;
        Ok(recipe)
    }

    pub fn bake(
        &self,
        source: Decoded,
        scheduler: &dyn RowScheduler,
        watcher: &dyn Watcher,
    ) -> Result<Gd<BakedEnvironment>, Problem> {
        let (image, sun) = self.reading.adjust(source.image)?;
        let rotation_degrees = self.settings.rotation_degrees + source.rotation_degrees;
        let settings = Settings { rotation_degrees, ..self.settings };
        let payload = bake_payload_watched(&image, &settings, scheduler, watcher)?;
        let mut environment =
            BakedEnvironment::of(payload, Some(image.brightest().max_element()), scheduler);
        environment.bind_mut().compact = self.is_compact;
        if let Some(sun) = sun {
            let direction = Mat3::from_rotation_y(rotation_degrees.to_radians()) * sun.direction;
            environment.bind_mut().set_sun(&Sun { direction, ..sun });
        }
        Ok(environment)
    }
}
