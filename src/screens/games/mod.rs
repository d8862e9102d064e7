//! The selection and installation of mods.

mod install;
mod options;
mod picker;

pub use install::InstallScreen;
pub use picker::PickerScreen;
