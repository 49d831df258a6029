//! Declaring a shader, and the structs that it shares with Rust.

/// Invocations in a workgroup: a whole number of warps on any GPU. The gather sets its own number.
pub(crate) const WORKGROUP_SIZE: usize = 64;

/// One compute kernel's WGSL.
pub(crate) struct Shader {
    pub name: &'static str,
    /// The shared files, then the kernel's own.
    pub files: &'static [&'static str],
    /// Values for its `override` declarations, so that each constant is written once, in Rust.
    pub overrides: &'static [&'static [(&'static str, f64)]],
}

/// Declares the [`Shader`] in `shaders/$name.wgsl`.
macro_rules! shader {
    ($name:literal, uses [$($shared:literal),*], overrides [$($overrides:expr),*]) => {
        $crate::gpu::Shader {
            name: $name,
            files: &[
                $(include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $shared, ".wgsl")),)*
                include_str!(concat!(env!("CARGO_MANIFEST_DIR"), "/shaders/", $name, ".wgsl")),
            ],
            overrides: &[$($overrides),*],
        }
    };
}
pub(crate) use shader;

impl Shader {
    pub fn source(&self) -> String {
        format!("{}\nconst WORKGROUP_SIZE = {WORKGROUP_SIZE};\n", self.files.concat())
    }

    pub fn constants(&self) -> Vec<(&'static str, f64)> {
        self.overrides.concat()
    }
}

/// Declares a struct that a shader declares too, under the same names. A test compares the layouts.
macro_rules! shared_struct {
    ($(#[$doc:meta])* $vis:vis struct $name:ident { $($(#[$field_doc:meta])* $field_vis:vis $field:ident: $type:ty,)* }) => {
        $(#[$doc])*
        #[repr(C)]
        #[derive(Debug, Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
        $vis struct $name {
            $($(#[$field_doc])* $field_vis $field: $type,)*
        }

        #[cfg(test)]
        impl $name {
            pub(crate) const LAYOUT: $crate::shader_tests::Layout = $crate::shader_tests::Layout {
                name: stringify!($name),
                size: size_of::<$name>(),
                fields: &[$((stringify!($field), std::mem::offset_of!($name, $field), size_of::<$type>())),*],
            };
        }
    };
}
pub(crate) use shared_struct;
