//! Checks that a Linux library loads on the oldest system that we support, without running it.

use std::path::Path;

use anyhow::{Result, ensure};
use xshell::{Shell, cmd};

use super::platform::GLIBC;

/// What every system with glibc has, and so what a manylinux wheel may need.
const SYSTEM_LIBRARIES: [&str; 8] =
    ["libc.", "libm.", "libdl.", "librt.", "libpthread.", "libutil.", "libgcc_s.", "ld-linux-"];
/// The symbols that Python, Node and libgcc provide.
const HOST_SYMBOLS: [&str; 5] = ["Py", "_Py", "napi_", "node_api_", "_Unwind_"];

pub fn check(shell: &Shell, library: &Path) -> Result<()> {
    let listing = cmd!(shell, "readelf --wide --dynamic --dyn-syms --version-info {library}")
        .env("LC_ALL", "C")
        .read()?;
    ensure!(listing.contains("Name: GLIBC_"), "readelf lists no glibc version for {}", library.display());
    ensure!(
        listing.contains("[libgcc_s.so.1]") && listing.contains("UND _Unwind_GetLanguageSpecificData"),
        "{} has an unwinder of its own, which crashes when glibc ends a thread",
        library.display()
    );
    let unmet: Vec<_> = listing.lines().filter_map(unmet_need).collect();
    let [major, minor] = GLIBC;
    ensure!(
        unmet.is_empty(),
        "{} needs what a system with glibc {major}.{minor} may lack: {}",
        library.display(),
        unmet.join(", ")
    );
    Ok(())
}

fn unmet_need(line: &str) -> Option<&str> {
    let unless_among = |name, prefixes: &[&str]| {
        Some(name).filter(|name: &&str| !prefixes.iter().any(|p| name.starts_with(p)))
    };
    match line.split_whitespace().collect::<Vec<_>>()[..] {
        [_, "(NEEDED)", .., library] => unless_among(library.trim_matches(['[', ']']), &SYSTEM_LIBRARIES),
        [_, "Name:", version, ..] => {
            let numbers = version.strip_prefix("GLIBC_")?.split('.').map(|n| n.parse().unwrap_or(u32::MAX));
            numbers.gt(GLIBC).then_some(version)
        }
        // The linker lets through, with no version, a function that the old glibc does not have.
        [.., "GLOBAL", _, "UND", symbol] if !symbol.contains('@') => unless_among(symbol, &HOST_SYMBOLS),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_what_an_old_system_may_lack() {
        let listing = "
 0x0000000000000001 (NEEDED)             Shared library: [libc.so.6]
 0x0000000000000001 (NEEDED)             Shared library: [libssl.so.3]
     1: 0000000000000000     0 FUNC    GLOBAL DEFAULT  UND free@GLIBC_2.2.5 (2)
     2: 0000000000000000     0 NOTYPE  WEAK   DEFAULT  UND gettid
     3: 0000000000000000     0 NOTYPE  GLOBAL DEFAULT  UND PyErr_Fetch
     4: 0000000000000000     0 NOTYPE  GLOBAL DEFAULT  UND __isoc23_strtol
  0x0010:   Name: GLIBC_2.3.4  Flags: none  Version: 2
  0x0020:   Name: GLIBC_2.28  Flags: none  Version: 3
  0x0030:   Name: GLIBC_2.29  Flags: none  Version: 4
  0x0040:   Name: GLIBC_ABI_DT_RELR  Flags: none  Version: 5
  0x0050:   Name: GCC_3.0  Flags: none  Version: 6";
        let unmet: Vec<_> = listing.lines().filter_map(unmet_need).collect();
        assert_eq!(unmet, ["libssl.so.3", "__isoc23_strtol", "GLIBC_2.29", "GLIBC_ABI_DT_RELR"]);
    }
}
