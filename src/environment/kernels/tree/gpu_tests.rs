//! Each stage of the tree on a device, against its twin.

use std::sync::mpsc;

use bytemuck::Pod;
use glam::Vec4;

use super::*;
use crate::environment::geometry::faces::FACES;
use crate::environment::kernels::face_row::FaceRow;
use crate::environment::kernels::tree::cpu::Tree;
use crate::environment::plan::{Filter, Output};
use crate::environment::source::generators::{sky, stars};
use crate::gpu::{Dispatch, test_gpu};
use crate::schedule::Rows;
use crate::{Threads, Unwatched};

const ALPHA: f32 = 0.04;

/// Submits each piece of work at once, and keeps the texels.
struct AtOnce {
    gpu: Gpu,
    texels: Vec<Texel>,
}

impl Recorder for AtOnce {
    fn gpu(&self) -> &Gpu {
        &self.gpu
    }

    fn budget(&self) -> Cost {
        Cost::MAX
    }

    fn record(&mut self, work: Work) -> Result<(), RunError> {
        let mut encoder = self.gpu.device().create_command_encoder(&Default::default());
        Dispatch::record_all(&work.dispatches, &mut encoder);
        self.gpu.queue().submit([encoder.finish()]);
        if let Some(finished) = work.finished {
            self.texels = download(&self.gpu, &finished.texels);
        }
        Ok(())
    }
}

fn download<T: Pod + Send>(gpu: &Gpu, buffer: &Buffer) -> Vec<T> {
    let (sender, values) = mpsc::channel();
    wgpu::util::DownloadBuffer::read_buffer(
        gpu.device(),
        gpu.queue(),
        &buffer.slice(..),
        move |bytes| {
            sender.send(bytemuck::pod_collect_to_vec(&bytes.unwrap())).unwrap();
        },
    );
    gpu.device().poll(wgpu::PollType::wait_indefinitely()).unwrap();
    values.recv().unwrap()
}

fn trees(image: &HdrImage) -> Option<(AtOnce, DeviceTree, Tree)> {
    let gpu = test_gpu()?.with_tuning(Tuning::Hardware);
    let on_device = DeviceTree::new(&gpu, image.shape, Some(image), ALPHA, 0.0);
    let band = Band {
        window: SourceWindow::whole(image.shape, 3, 0.0),
        pixels: gpu.upload("source", image.pixels()),
    };
    let mut recorder = AtOnce { gpu, texels: Vec::new() };
    on_device.add_band(&mut recorder, &band).unwrap();
    on_device.reduce(&mut recorder).unwrap();
    let on_cpu = Tree::new(image, ALPHA, 0.0, &Rows::new(&Threads, &Unwatched, 0)).unwrap();
    Some((recorder, on_device, on_cpu))
}

fn level(size: u32, alpha: f32) -> Level {
    Level { output: Output::Mip(1), size, span: size, filter: Filter::Ggx { alpha } }
}

fn gathered(tree: &Tree, Level { size, filter, .. }: Level) -> Vec<Texel> {
    let mut texels = vec![[0.0; 4]; texel_count(size)];
    for mut row in FaceRow::split(0, size, trunk_band(size), &mut texels) {
        tree.fill(&Lobe::new(filter), FACES[row.face()], size, &mut row);
    }
    texels
}

fn largest_difference(got: &[Texel], expected: &[Texel]) -> f32 {
    assert_eq!(got.len(), expected.len());
    let difference = |(&got, &expected): (&Texel, &Texel)| {
        let expected = Vec4::from(expected).truncate();
        (Vec4::from(got).truncate() - expected).abs().element_sum() / expected.element_sum()
    };
    got.iter().zip(expected).map(difference).max_by(f32::total_cmp).unwrap()
}

#[test]
fn hardware_tuning_gives_the_leaves_and_their_parents_the_same_moments() {
    for image in [sky(512).unwrap(), stars(300).unwrap()] {
        let Some((recorder, on_device, on_cpu)) = trees(&image) else { return };
        let nodes: Vec<Node> = download(&recorder.gpu, &on_device.nodes);
        assert_eq!(nodes.len(), on_cpu.nodes().len());
        let mean_energy = image.energy() / nodes.len() as f32;
        for (index, (got, expected)) in nodes.iter().zip(on_cpu.nodes()).enumerate() {
            let energy = expected.energy.element_sum();
            let same_light = got.children == expected.children
                && (got.energy - expected.energy).length() <= 1e-4 * (energy + mean_energy);
            // The direction of next to no light is lost to rounding.
            let same_shape = energy < 1e-3 * mean_energy
                || (got.centroid.distance(expected.centroid) < 1e-4
                    && (got.reach - expected.reach).abs() < 1e-4
                    && (got.variance - expected.variance).length()
                        + (got.covariance() - expected.covariance()).length()
                        < 1e-3 * expected.spread()
                    && (got.red_dipole - expected.red_dipole).length()
                        + (got.blue_dipole - expected.blue_dipole).length()
                        < 1e-3 * energy * expected.reach);
            assert!(same_light && same_shape, "node {index} is {got:?}, not {expected:?}");
        }
    }
}

#[test]
fn hardware_tuning_gathers_the_cpus_own_nodes_as_the_cpu_does() {
    let Some((mut recorder, mut on_device, on_cpu)) = trees(&sky(512).unwrap()) else { return };
    on_device.nodes = recorder.gpu.upload("nodes", on_cpu.nodes());
    // Final trunks of every edge, and one that is quartered.
    for level in [level(4, 1.0), level(8, 0.5), level(16, 0.3), level(32, 1.0), level(64, ALPHA)] {
        on_device.gather(&mut recorder, &FACES, &[level]).unwrap();
        let difference = largest_difference(&recorder.texels, &gathered(&on_cpu, level));
        assert!(difference < 2e-3, "{level:?} is off by {difference}");
    }
}

#[test]
fn hardware_tuning_loses_no_light_when_a_patch_runs_out_of_room() {
    let Some((mut recorder, mut on_device, on_cpu)) = trees(&stars(300).unwrap()) else { return };
    let level = level(64, 0.2);
    let expected = gathered(&on_cpu, level);
    let roots = on_device.roots.len() as u32;
    on_device.gather(&mut recorder, &FACES, &[level]).unwrap();
    let with_room = recorder.texels.clone();
    // What a trunk cannot open, a final patch still does. The other limits leave nodes coarse.
    for (room, limit) in [
        (Room { deferred: roots + 4 * 64, ..ROOM }, 5e-3),
        (Room { opened: 64, ..ROOM }, 0.1),
        (Room { rounds: 1, ..ROOM }, 0.1),
    ] {
        on_device.room = room;
        on_device.gather(&mut recorder, &FACES, &[level]).unwrap();
        assert!(recorder.texels != with_room, "{room:?} was room enough");
        let difference = largest_difference(&recorder.texels, &expected);
        assert!(difference < limit, "with {room:?} it is off by {difference}");
    }
}
