//! Pictures of a `BakedEnvironment`, in the inspector and as thumbnails.

use godot::classes::image::Interpolation;
use godot::classes::texture_rect::{ExpandMode, StretchMode};
use godot::classes::{
    EditorInspectorPlugin, IEditorInspectorPlugin, IEditorResourcePreviewGenerator, ImageTexture,
    Texture2D, TextureRect, canvas_item,
};
use godot::prelude::*;

use crate::lighting::BakedEnvironment;

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorInspectorPlugin)]
pub struct OvenbirdInspectorPlugin {
    base: Base<EditorInspectorPlugin>,
}

#[godot_api]
impl IEditorInspectorPlugin for OvenbirdInspectorPlugin {
    fn can_handle(&self, object: Option<Gd<Object>>) -> bool {
        object.is_some_and(|object| object.try_cast::<BakedEnvironment>().is_ok())
    }

    fn parse_begin(&mut self, object: Option<Gd<Object>>) {
        let environment = object.and_then(|object| object.try_cast::<BakedEnvironment>().ok());
        let Some(mut picture) =
            environment.and_then(|environment| environment.bind().get_preview())
        else {
            return;
        };
        picture.generate_mipmaps();
        let mut view = TextureRect::new_alloc();
        view.set_texture(ImageTexture::create_from_image(&picture).as_ref());
        view.set_texture_filter(canvas_item::TextureFilter::LINEAR_WITH_MIPMAPS);
        view.set_expand_mode(ExpandMode::FIT_HEIGHT_PROPORTIONAL);
        view.set_stretch_mode(StretchMode::KEEP_ASPECT_CENTERED);
        self.base_mut().add_custom_control(&view);
    }
}

#[derive(GodotClass)]
#[class(init, tool, internal, base = EditorResourcePreviewGenerator)]
pub struct OvenbirdThumbnails;

#[godot_api]
impl IEditorResourcePreviewGenerator for OvenbirdThumbnails {
    fn handles(&self, class: GString) -> bool {
        class == BakedEnvironment::class_id().to_gstring()
    }

    fn generate_small_preview_automatically(&self) -> bool {
        true
    }

    /// The panorama at the top of the preview.
    fn generate(
        &self,
        resource: Option<Gd<Resource>>,
        size: Vector2i,
        _metadata: VarDictionary,
    ) -> Option<Gd<Texture2D>> {
        let mut picture = resource?.try_cast::<BakedEnvironment>().ok()?.bind().get_preview()?;
        let width = picture.get_width();
        picture.crop(width, width / 2);
        picture.resize_ex(size.x, (size.x / 2).max(1)).interpolation(Interpolation::LANCZOS).done();
        Some(ImageTexture::create_from_image(&picture)?.upcast())
    }
}
