//! Which of an OpenEXR file's parts and channels are the picture.

use exr::meta::header::Header;

use crate::files::Cause;

/// What renderers call the finished picture, among their passes.
const FINISHED: [&str; 3] = ["combined", "beauty", "rgba"];

/// A part, and its channels for red, green and blue.
pub(super) type Layer = (usize, [usize; 3]);

pub(super) fn choose(headers: &[Header]) -> Result<Layer, Cause> {
    let flat: Vec<_> = headers.iter().enumerate().filter(|(_, header)| !header.deep).collect();
    let &(first, header) =
        flat.first().ok_or(exr::error::Error::NotSupported("deep data".into()))?;
    let mut coloured = Vec::new();
    for &(part, header) in &flat {
        let (names, part_name) = (channel_names(header), header.own_attributes.layer_name.as_ref());
        for prefix in names.iter().filter_map(|name| prefix_of(name, "R")) {
            let find =
                |letter| names.iter().position(|name| prefix_of(name, letter) == Some(prefix));
            if let [Some(red), Some(green), Some(blue)] = ["R", "G", "B"].map(find) {
                let name =
                    if prefix.is_empty() { part_name.map(ToString::to_string) } else { None };
                coloured.push((
                    name.unwrap_or(prefix.to_owned()),
                    prefix.is_empty(),
                    (part, [red, green, blue]),
                ));
            }
        }
    }

    let is_finished =
        |name: &str| FINISHED.iter().any(|known| prefix_of(&name.to_lowercase(), known).is_some());
    let finished: Vec<_> = coloured.iter().filter(|(name, ..)| is_finished(name)).collect();
    let plain = coloured.iter().find(|(_, is_plain, _)| *is_plain);
    match (plain, &finished[..], &coloured[..]) {
        (_, [(_, true, layer)], _) | (Some((.., layer)), ..) => Ok(*layer),
        (_, [(.., layer)], _) => Ok(*layer),
        (.., [(.., layer)]) => Ok(*layer),
        (.., []) => grey(channel_names(header)).map(|channel| (first, [channel; 3])),
        _ => Err(Cause::ExrLayers(coloured.into_iter().map(|(name, ..)| name).collect())),
    }
}

fn channel_names(header: &Header) -> Vec<String> {
    header.channels.list.iter().map(|channel| channel.name.to_string()).collect()
}

/// What comes before the last component of a dotted name, if that is `last`.
fn prefix_of<'a>(name: &'a str, last: &str) -> Option<&'a str> {
    let (prefix, own) = name.rsplit_once('.').unwrap_or(("", name));
    (own == last).then_some(prefix)
}

/// With `RY`, a `Y` is only the luminance of a coloured picture.
fn grey(names: Vec<String>) -> Result<usize, Cause> {
    let find = |last| names.iter().position(|name| prefix_of(name, last).is_some());
    let found = find("Y").filter(|_| find("RY").is_none()).or(find("R"));
    found.or((names.len() == 1).then_some(0)).ok_or(Cause::ExrChannels(names))
}
