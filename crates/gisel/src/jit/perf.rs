//! Names loaded functions for `perf`, which reads them from `/tmp/perf-PID.map`.

use std::fs::File;
use std::io::{self, Write};
use std::os::unix::fs::{MetadataExt, OpenOptionsExt};
use std::sync::LazyLock;

use gisel_emit::Image;
use gisel_mir::Module;
use gisel_mir::module::SymbolKind;

/// `perf record` sets its variable for the command that it starts.
static IS_WANTED: LazyLock<bool> = LazyLock::new(|| match std::env::var_os("GISEL_JIT_PERF") {
    Some(value) => value == "1",
    None => std::env::var_os("PERF_BUILDID_DIR").is_some(),
});

pub fn name_functions(module: &Module, image: &Image, base: usize) {
    if !*IS_WANTED {
        return;
    }
    let line = |(symbol, data): (_, &gisel_mir::module::SymbolData)| {
        let (extent, _) = image.extent_of(symbol).filter(|_| matches!(data.kind, SymbolKind::Function(_)))?;
        let name = data.display_name().replace(char::is_control, "?");
        Some(format!("{:x} {:x} {name}\n", base + extent.start, extent.len()))
    };
    // A profile without names is no reason to fail a load.
    _ = append(&module.symbols().filter_map(line).collect::<String>());
}

/// Other JITs in the process add to the same file. Its name is easy to guess, so it must be this user's own.
fn append(lines: &str) -> io::Result<()> {
    let mut options = File::options();
    options.append(true).create(true).mode(0o600).custom_flags(libc::O_NOFOLLOW | libc::O_NONBLOCK);
    let mut file = options.open(format!("/tmp/perf-{}.map", std::process::id()))?;
    let found = file.metadata()?;
    // SAFETY: it has no conditions.
    let is_own = found.is_file() && found.nlink() == 1 && found.uid() == unsafe { libc::geteuid() };
    if is_own { file.write_all(lines.as_bytes()) } else { Ok(()) }
}
