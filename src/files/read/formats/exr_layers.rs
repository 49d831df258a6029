//! Which of an OpenEXR file's parts and channels are the picture.

use exr::meta::header::Header;

use crate::files::Cause;

/// What renderers call the finished picture, among their passes.
const FINISHED: [&str; 3] = ["combined", "beauty", "rgba"];

/// A part of the file, and the indices of its channels for red, green and blue.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub part: usize,
    pub channels: [usize; 3],
}

/// Three channels that are named R, G and B after one prefix.
struct Layer {
    /// The prefix, or else the name of the part.
    name: String,
    /// The channels have no prefix.
    is_plain: bool,
    choice: Choice,
}

impl Layer {
    fn is_finished(&self) -> bool {
        FINISHED.iter().any(|known| prefix_of(&self.name.to_lowercase(), known).is_some())
    }
}

/// Plain R, G and B are preferred, then the one layer with a finished picture's name, then the only
/// layer. A file with no coloured layer is read as grey.
pub(super) fn choose(headers: &[Header]) -> Result<Choice, Cause> {
    let flat: Vec<_> = headers.iter().enumerate().filter(|(_, header)| !header.deep).collect();
    let &(first_part, first_header) =
        flat.first().ok_or(exr::error::Error::NotSupported("deep data".into()))?;
    let layers: Vec<_> = flat.iter().flat_map(|&(part, header)| layers_of(part, header)).collect();
    if layers.is_empty() {
        let channel = grey(channel_names(first_header))?;
        return Ok(Choice { part: first_part, channels: [channel; 3] });
    }

    let finished = only(layers.iter().filter(|layer| layer.is_finished()));
    // Several parts may each have plain channels, and then the part's name decides.
    let plain =
        finished.filter(|layer| layer.is_plain).or(layers.iter().find(|layer| layer.is_plain));
    match plain.or(finished).or(only(layers.iter())) {
        Some(layer) => Ok(layer.choice),
        None => Err(Cause::ExrLayers(layers.into_iter().map(|layer| layer.name).collect())),
    }
}

/// The item, if there is exactly one.
fn only<T>(mut items: impl Iterator<Item = T>) -> Option<T> {
    items.next().filter(|_| items.next().is_none())
}

fn layers_of(part: usize, header: &Header) -> Vec<Layer> {
    let names = channel_names(header);
    let layer = |prefix: &str| {
        let find = |letter| names.iter().position(|name| prefix_of(name, letter) == Some(prefix));
        let choice = Choice { part, channels: [find("R")?, find("G")?, find("B")?] };
        let name = match &header.own_attributes.layer_name {
            Some(part_name) if prefix.is_empty() => part_name.to_string(),
            _ => prefix.to_owned(),
        };
        Some(Layer { name, is_plain: prefix.is_empty(), choice })
    };
    names.iter().filter_map(|name| prefix_of(name, "R")).filter_map(layer).collect()
}

fn channel_names(header: &Header) -> Vec<String> {
    header.channels.list.iter().map(|channel| channel.name.to_string()).collect()
}

/// What comes before the last component of a dotted name, if that is `last`.
fn prefix_of<'a>(name: &'a str, last: &str) -> Option<&'a str> {
    let (prefix, own) = name.rsplit_once('.').unwrap_or(("", name));
    (own == last).then_some(prefix)
}

/// The channel to read as grey. If there is an `RY`, then `Y` is only the luminance of a coloured
/// picture, and does not count.
fn grey(names: Vec<String>) -> Result<usize, Cause> {
    let find = |last| names.iter().position(|name| prefix_of(name, last).is_some());
    let found = find("Y").filter(|_| find("RY").is_none()).or(find("R"));
    found.or((names.len() == 1).then_some(0)).ok_or(Cause::ExrChannels(names))
}
