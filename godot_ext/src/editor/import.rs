//! Imports a panorama as a `BakedEnvironment`.

use godot::classes::{EditorImportPlugin, IEditorImportPlugin, ResourceSaver};
use godot::global::Error;
use godot::prelude::*;
use godot::register::info::PropertyHint;
use ovenbird::environment::Settings;
use ovenbird::{Threads, Unwatched};

use crate::error::{Problem, report, warn};
use crate::game_file::GameFile;
use crate::lighting::{BakedEnvironment, Recipe, Source};

/// Below the 1 of Godot's own, so that a picture is a texture until the user chooses otherwise.
const PRIORITY: f32 = 0.5;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorImportPlugin)]
pub struct OvenbirdImportPlugin {
    base: Base<EditorImportPlugin>,
}

#[godot_api]
impl IEditorImportPlugin for OvenbirdImportPlugin {
    fn get_importer_name(&self) -> GString {
        "ovenbird.environment".into()
    }

    fn get_visible_name(&self) -> GString {
        "BakedEnvironment".into()
    }

    fn get_recognized_extensions(&self) -> PackedStringArray {
        ["hdr", "exr"].map(GString::from).into()
    }

    fn get_save_extension(&self) -> GString {
        "res".into()
    }

    fn get_resource_type(&self) -> GString {
        BakedEnvironment::class_id().to_gstring()
    }

    fn get_priority(&self) -> f32 {
        PRIORITY
    }

    fn get_preset_name(&self, _preset: i32) -> GString {
        "Default".into()
    }

    /// They are the settings of `bake_environment`.
    fn get_import_options(&self, _path: GString, _preset: i32) -> Array<AnyDictionary> {
        let Settings { size, irradiance_size, samples, .. } = Settings::default();
        let option = |name: &str, default: Variant, hint: PropertyHint, hint_string: &str| {
            vdict! { "name" => name, "default_value" => &default, "property_hint" => hint.ord(), "hint_string" => hint_string }.upcast_any_dictionary()
        };
        let flag =
            |name: &str, default: bool| option(name, default.to_variant(), PropertyHint::NONE, "");
        let range = |name: &str, default: Variant, range: &str| {
            option(name, default, PropertyHint::RANGE, range)
        };
        let edge = |name: &str, default: u32, powers: std::ops::RangeInclusive<u32>| {
            let choices: Vec<_> = powers.map(|power| format!("{0}:{0}", 1 << power)).collect();
            option(name, default.to_variant(), PropertyHint::ENUM, &choices.join(","))
        };
        let options = [
            edge("size", size, 4..=11),
            range("exposure", 0.0.to_variant(), "-16,16,0.1,or_less,or_greater,suffix:stops"),
            range("rotation_degrees", 0.0.to_variant(), "-360,360,0.1"),
            flag("extract_sun", false),
            flag("compact", true),
            edge("irradiance_size", irradiance_size, 3..=7),
            range("mips", 0.to_variant(), "0,10,1"),
            range("clamp", 0.0.to_variant(), "0,1000,0.1,or_greater"),
            flag("clamp_mip0", false),
            option("method", "tree".to_variant(), PropertyHint::ENUM, "tree,sampled"),
            range("samples", samples.to_variant(), "1,32768,1"),
        ];
        options.into_iter().collect()
    }

    fn get_option_visibility(
        &self,
        _path: GString,
        option: StringName,
        options: VarDictionary,
    ) -> bool {
        option != "samples" || options.get_or_nil("method").to_string() == "sampled"
    }

    fn import(
        &mut self,
        source_file: GString,
        save_path: GString,
        options: VarDictionary,
        _platform_variants: Array<GString>,
        _generated_files: Array<GString>,
    ) -> Error {
        match bake(&source_file.to_string(), options) {
            Ok(baked) => {
                ResourceSaver::singleton().save_ex(&baked).path(&format!("{save_path}.res")).done()
            }
            Err(problem) => {
                report(&source_file.to_string(), &problem);
                Error::ERR_FILE_CORRUPT
            }
        }
    }
}

/// On the CPU, so that every machine imports the same bytes and none has to open a GPU for it.
fn bake(path: &str, options: VarDictionary) -> Result<Gd<BakedEnvironment>, Problem> {
    // The options of a file that was a texture until now may still be among them.
    let mut settings = VarDictionary::new();
    for (key, value) in options.iter_shared().filter(|(key, _)| !key.to_string().contains('/')) {
        settings.set(&key, &value);
    }
    // The dock's 0 stands for the whole chain.
    if !settings.get_or_nil("mips").booleanize() {
        settings.remove("mips");
    }
    let recipe = Recipe::parse(&settings)?;
    let baked = recipe.bake(Source::File(GameFile::at(path)).decode()?, &Threads, &Unwatched)?;
    if recipe.reading.extract_sun && baked.bind().sun().energy == 0.0 {
        warn(path, &"no sun stands out in it, so none was extracted");
    }
    Ok(baked)
}
