//! `BakeService.capture`

use godot::classes::Image;
use godot::classes::image::Format;
use godot::prelude::*;
use ovenbird::environment::{HdrImage, check_sizes};

use super::faces::Faces;
use super::scene::{Purpose, Scene};
use crate::convert::Setting;
use crate::error::Problem;
use crate::job::BakeJob;
use crate::sent::Sent;
use crate::stage::layers;
use crate::task::Background;

const KEYS: &str = "size, position, cull_mask, near and interior";

pub fn start_snapshot(from: Option<Gd<Node3D>>, settings: &AnyDictionary) -> Gd<BakeJob> {
    BakeJob::spawn("BakeService.capture", |_| {
        let from =
            from.ok_or_else(|| Problem::argument("the node", &Variant::nil(), "a Node3D"))?;
        let mut size = 128;
        let mut position = None;
        let mut cull_mask = layers::USERS;
        let mut near = 0.05;
        let mut is_interior = false;
        for setting in Setting::all_in(settings) {
            match setting.key.as_str() {
                "size" => size = setting.count()?,
                "cull_mask" => cull_mask = setting.count()?,
                "interior" => is_interior = setting.flag()?,
                "position" => {
                    let given = setting.value.try_to().ok().filter(|at: &Vector3| at.is_finite());
                    position = Some(given.ok_or_else(|| setting.wrong("a Vector3"))?);
                }
                "near" => {
                    let given =
                        Some(setting.number()?).filter(|near| (0.001..=1000.0).contains(near));
                    near = given.ok_or_else(|| setting.wrong("from 0.001 to 1000"))? as f32;
                }
                _ => return Err(setting.unknown(KEYS)),
            }
        }
        check_sizes(size, 8, 0.0)?;
        let stage = Scene::stage_of(&from)?;
        let place = Transform3D::new(
            Basis::IDENTITY,
            position.unwrap_or_else(|| from.get_global_position()),
        );
        Ok(async move {
            stage.volumes_baked().await;
            let scene =
                Scene::prepare(&from, Purpose::Picture { size, is_interior }, cull_mask, near)
                    .await?;
            let faces = scene.draw(place).faces().await?;
            drop(scene);
            let images =
                Background::start(move |_, _| images(&faces)).await?.result(|_| ()).await?;
            Ok(images.0.into_iter().collect::<Array<_>>().to_variant())
        })
    })
}

fn images(faces: &Faces) -> Result<Sent<Vec<Gd<Image>>>, Problem> {
    let size = faces.size();
    let repaired = HdrImage::cube(size, faces.pixels()?)?;
    let image = |face: &[[f32; 3]]| {
        let bytes = bytemuck::cast_slice::<_, u8>(face).into();
        Image::create_from_data(size as i32, size as i32, false, Format::RGBF, &bytes)
    };
    Ok(Sent(repaired.pixels().chunks(size.pow(2) as usize).filter_map(image).collect()))
}
