//! What the add-on adds to the editor: importing, previews and exporting.

mod export;
mod first_import;
mod import;
mod named;
mod plugin;
mod preview;

pub use first_import::wait_for_help;
