//! Checks every shader with naga, which needs no GPU.

use std::collections::BTreeSet;

use naga::valid::{Capabilities, ModuleInfo, ValidationFlags, Validator};
use naga::{AddressSpace, Handle, Module, Type, TypeInner};
use proptest::test_runner::{Config, RngSeed};

use crate::gpu::Shader;

/// A struct's size, and each field's name, offset and size.
pub(crate) struct Layout {
    pub name: &'static str,
    pub size: usize,
    pub fields: &'static [(&'static str, usize, usize)],
}

pub(crate) fn seeded(cases: u32) -> Config {
    Config { cases, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Config::default() }
}

/// What one module has asked these tests to check, through [`register!`].
pub(crate) struct Registration {
    pub shader: Option<Shader>,
    /// WGSL that goes before the shader, in place of what a user would supply.
    pub prelude: &'static [&'static str],
    pub layouts: &'static [Layout],
}

inventory::collect!(Registration);

/// Has a shader, or shared structs, or both checked. It stands beside their declarations, so that a
/// new kernel needs no line in this file. A WGSL file or struct that nobody registers fails a test.
macro_rules! register {
    ($(shader: $shader:expr, $(after: $prelude:expr,)?)? structs: [$($shared:ty),*]) => {
        inventory::submit! {
            #[allow(clippy::needless_update)]
            $crate::shader_tests::Registration {
                $(shader: Some($shader), $(prelude: &$prelude,)?)?
                layouts: &[$(<$shared>::LAYOUT),*],
                ..$crate::shader_tests::Registration { shader: None, prelude: &[], layouts: &[] }
            }
        }
    };
}
pub(crate) use register;

fn registrations() -> impl Iterator<Item = &'static Registration> {
    inventory::iter::<Registration>.into_iter()
}

fn shaders() -> impl Iterator<Item = &'static Shader> {
    registrations().filter_map(|entry| entry.shader.as_ref())
}

fn layouts() -> impl Iterator<Item = &'static Layout> {
    registrations().flat_map(|entry| entry.layouts)
}

fn parse(shader: &Shader) -> (Module, ModuleInfo) {
    let entry = registrations()
        .find(|entry| entry.shader.as_ref().is_some_and(|known| known.name == shader.name));
    let prelude = entry.map_or(String::new(), |entry| entry.prelude.concat());
    validate(shader.name, &(prelude + &shader.source()))
}

fn validate(name: &str, source: &str) -> (Module, ModuleInfo) {
    let module = naga::front::wgsl::parse_str(source)
        .unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(source)));
    let info = Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module);
    (module, info.unwrap_or_else(|e| panic!("{name}: {}", e.emit_to_string(source))))
}

#[test]
fn every_shader_file_is_valid_without_optional_features() {
    let mut checked: BTreeSet<_> = [crate::environment::shading::WGSL].into();
    validate("env_brdf", crate::environment::shading::WGSL);
    for shader in shaders() {
        parse(shader);
        checked.extend(shader.files);
    }
    let mut paths = vec![std::path::Path::new(env!("CARGO_MANIFEST_DIR")).join("shaders")];
    while let Some(path) = paths.pop() {
        if let Ok(entries) = std::fs::read_dir(&path) {
            paths.extend(entries.map(|entry| entry.unwrap().path()));
            continue;
        }
        assert!(
            checked.contains(&*std::fs::read_to_string(&path).unwrap()),
            "{path:?} is not checked"
        );
    }
}

#[test]
fn rust_supplies_exactly_the_overrides_that_a_shader_declares() {
    for shader in shaders() {
        let (module, _) = parse(shader);
        let declared: BTreeSet<_> =
            module.overrides.iter().filter_map(|(_, o)| o.name.as_deref()).collect();
        assert_eq!(
            declared,
            shader.constants().iter().map(|(name, _)| *name).collect(),
            "{}",
            shader.name
        );
    }
}

#[test]
fn every_struct_in_a_buffer_has_the_layout_of_its_rust_twin() {
    let mut seen = BTreeSet::new();
    for shader in shaders() {
        let (module, _) = parse(shader);
        for (_, global) in module.global_variables.iter() {
            if matches!(global.space, AddressSpace::Uniform | AddressSpace::Storage { .. }) {
                compare(&module, global.ty, global.space == AddressSpace::Uniform, &mut seen);
            }
        }
    }
    assert_eq!(seen, layouts().map(|layout| layout.name).collect());
}

fn compare(module: &Module, ty: Handle<Type>, is_uniform: bool, seen: &mut BTreeSet<&'static str>) {
    match &module.types[ty].inner {
        TypeInner::Array { base, .. } => compare(module, *base, false, seen),
        TypeInner::Struct { members, span } => {
            let name = module.types[ty].name.as_deref().unwrap();
            let rust = layouts()
                .find(|layout| layout.name == name)
                .unwrap_or_else(|| panic!("{name} has no twin"));
            let size = |ty: Handle<Type>| module.types[ty].inner.size(module.to_ctx()) as usize;
            let wgsl: Vec<_> = members
                .iter()
                .map(|m| (m.name.as_deref().unwrap(), m.offset as usize, size(m.ty)))
                .collect();
            // A uniform buffer is made long enough for WGSL's padding at the end of the struct.
            let size = if is_uniform {
                rust.size.next_multiple_of(16).min(*span as usize).max(rust.size)
            } else {
                rust.size
            };
            assert_eq!((&wgsl[..], *span as usize), (rust.fields, size), "{name}");
            seen.insert(rust.name);
            members.iter().for_each(|member| compare(module, member.ty, false, seen));
        }
        _ => {}
    }
}

#[test]
fn every_shader_translates_for_every_native_back_end() {
    use naga::back::{hlsl, msl, pipeline_constants, spv};
    for shader in shaders() {
        let (module, info) = parse(shader);
        let constants =
            shader.constants().into_iter().map(|(name, value)| (name.to_owned(), value)).collect();
        let (module, info) =
            pipeline_constants::process_overrides(&module, &info, None, &constants).unwrap();
        spv::write_vec(&module, &info, &spv::Options::default(), None).unwrap();
        let metal = msl::Options { lang_version: (2, 0), ..Default::default() };
        let (_, metal) = msl::write_string(&module, &info, &metal, &Default::default()).unwrap();
        assert!(
            metal.entry_point_names[0].is_ok(),
            "{}: {:?}",
            shader.name,
            metal.entry_point_names
        );
        let (options, pipeline) = (hlsl::Options::default(), Default::default());
        let direct3d = hlsl::Writer::new(String::new(), &options, &pipeline)
            .write(&module, &info, None)
            .unwrap();
        assert!(
            direct3d.entry_point_names[0].is_ok(),
            "{}: {:?}",
            shader.name,
            direct3d.entry_point_names
        );
    }
}
