//! The properties of one namespace in an XMP packet.

use std::collections::HashMap;

use memchr::memmem;

use crate::files::Cause;

/// Each property's values by its name. An array has several.
#[derive(Default)]
pub(super) struct Properties(HashMap<String, Vec<String>>);

impl Properties {
    /// A packet that does not mention `namespace` is not parsed, so its faults cannot refuse a picture.
    pub fn of(packet: Option<&[u8]>, namespace: &str) -> Result<Self, Cause> {
        let mentions = |packet: &&[u8]| memmem::find(packet, namespace.as_bytes()).is_some();
        let Some(packet) = packet.filter(mentions) else { return Ok(Self::default()) };
        let text = String::from_utf8_lossy(packet);
        // Writers pad the packet, some with zeros.
        let text = text.trim_start_matches(|c| c != '<').trim_end_matches(|c| c != '>');
        let document =
            roxmltree::Document::parse(text).map_err(|error| Cause::Xmp(error.to_string()))?;

        let mut properties = HashMap::new();
        for node in document.descendants() {
            // A property is an attribute or an element, as the writer likes.
            for attribute in node.attributes().filter(|own| own.namespace() == Some(namespace)) {
                properties.insert(attribute.name().to_owned(), vec![attribute.value().to_owned()]);
            }
            if node.tag_name().namespace() == Some(namespace) {
                let texts = node.descendants().filter(|inner| inner.is_text());
                let texts = texts.filter_map(|inner| inner.text()).map(str::trim);
                let values = texts.filter(|text| !text.is_empty()).map(str::to_owned);
                properties.insert(node.tag_name().name().to_owned(), values.collect());
            }
        }
        Ok(Self(properties))
    }

    pub fn has(&self, name: &str) -> bool {
        self.0.contains_key(name)
    }

    pub fn text(&self, name: &str) -> Option<&str> {
        Some(self.0.get(name)?.first()?.trim())
    }

    /// Empty if the property is missing.
    pub fn numbers(&self, name: &str) -> Result<Vec<f64>, Cause> {
        let number = |text: &String| {
            let parsed = text.trim().parse::<f64>().ok().filter(|number| number.is_finite());
            parsed.ok_or_else(|| Cause::Xmp(format!("{name} is {text:?}, which is not a number")))
        };
        self.0.get(name).into_iter().flatten().map(number).collect()
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>, Cause> {
        Ok(self.numbers(name)?.first().copied())
    }
}
