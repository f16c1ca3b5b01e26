//! Options by name, so that a new one does not change the layout of anything that C sees.

use gisel::{FramePointer, OptLevel, Options, RelocationModel};

use crate::error::Error;

pub fn with_option(options: Options, name: &str, value: &str) -> Result<Options, Error> {
    let invalid = || Error::options(format!("the option '{name}' cannot be '{}'", value.escape_debug()));
    let switch = || value.parse::<bool>().map_err(|_| invalid());
    Ok(match (name, value) {
        ("opt-level", "0") => options.opt_level(OptLevel::O0),
        ("opt-level", "1" | "2" | "3") => options.opt_level(OptLevel::O2),
        ("relocation-model", "pic") => options.relocation_model(RelocationModel::Pic),
        ("relocation-model", "static") => options.relocation_model(RelocationModel::Static),
        ("frame-pointer", "none") => options.frame_pointer(FramePointer::None),
        ("frame-pointer", "non-leaf") => options.frame_pointer(FramePointer::NonLeaf),
        ("frame-pointer", "all") => options.frame_pointer(FramePointer::All),
        ("opt-level" | "relocation-model" | "frame-pointer", _) => return Err(invalid()),
        ("optimize-ir", _) => options.optimize_ir(switch()?),
        ("function-sections", _) => options.function_sections(switch()?),
        ("data-sections", _) => options.data_sections(switch()?),
        ("verify", _) => options.verify(switch()?),
        ("triple", _) => options.triple(value),
        ("cpu", _) => options.cpu(value),
        ("features", _) => options.features(value),
        ("threads", _) => options.threads(value.parse().map_err(|_| invalid())?),
        _ => return Err(Error::options(format!("there is no option '{}'", name.escape_debug()))),
    })
}
