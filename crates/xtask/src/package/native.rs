//! Builds the native libraries that the packages hold.

use std::cell::OnceCell;
use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, anyhow, ensure};
use xshell::{Cmd, cmd};

use super::platform::{GLIBC, MACOS, PLATFORMS, Platform};
use super::{Job, Package, elf, is_installed};
use crate::suites::target_folder;

pub const LIBRARIES: Package =
    Package { name: "libraries", tools: &[], build: |job| platforms(job).map(drop) };

pub const PYTHON: &str = "novu_agents_python";
pub const FREE_THREADED: &str = "novu_agents_python_free_threaded";
pub const NODE: &str = "novu_agents_node";
pub const UNIFFI: &str = "novu_agents_uniffi";

const MINGW: &str = "x86_64-w64-mingw32-gcc";
const ZIG: [&str; 2] = ["cargo-zigbuild==0.24.1", "ziglang==0.17.1"];
/// What Rust's standard library calls.
const UNWINDER: &str = "Backtrace DeleteException FindEnclosingFunction GetCFA GetDataRelBase GetIP GetIPInfo \
    GetLanguageSpecificData GetRegionStart GetTextRelBase RaiseException Resume SetGR SetIP";
const WITHOUT_SERVER: [&str; 3] = ["--package", "novu-agents-uniffi", "--no-default-features"];
/// An app's download matters more than the last of the library's speed.
const MOBILE_PROFILE: [&str; 3] = [
    "--profile=mobile",
    "--config=profile.mobile.inherits='release'",
    "--config=profile.mobile.opt-level='z'",
];
const MOBILE_LIMIT: f64 = 6_000_000.0;

/// The outcome of building the libraries, which several packages share.
pub type Built = OnceCell<Result<Vec<Platform>>>;

/// The platforms whose Python, Node and Kotlin libraries are ready. The first call builds them.
pub fn platforms<'a>(job: &Job<'a>) -> Result<&'a [Platform]> {
    job.built.get_or_init(|| build_all(job)).as_deref().map_err(|error| anyhow!("{error:#}"))
}

pub fn library(job: &Job, platform: Platform, name: &str) -> PathBuf {
    folder(job, platform).join(platform.library_file(name))
}

fn folder(job: &Job, platform: Platform) -> PathBuf {
    job.options.output().join(LIBRARIES.name).join(platform.target)
}

fn build_all(job: &Job) -> Result<Vec<Platform>> {
    let (options, host) = (job.options, Platform::host()?);
    let is_wanted = |platform: &Platform| match &options.targets[..] {
        _ if options.prebuilt => folder(job, *platform).exists(),
        [] if host.has_glibc() && !options.debug => platform.has_glibc(),
        [] => platform.target == host.target,
        targets => targets.iter().any(|target| target == platform.target),
    };
    let mut ready = Vec::new();
    for platform in PLATFORMS.into_iter().filter(is_wanted) {
        if !options.prebuilt {
            if !options.debug && !has_tools(job, platform)? {
                continue;
            }
            build(job, platform)?;
        }
        ready.push(platform);
    }
    ensure!(!ready.is_empty(), "there is no library in {}", options.output().join(LIBRARIES.name).display());
    Ok(ready)
}

/// Reports a skip if not.
pub fn has_tools(job: &Job, platform: Platform) -> Result<bool> {
    let target = platform.target;
    let standard_library = release_tool(job, "rustc")?.args(["--print=target-libdir", "--target", target]);
    if !Path::new(&standard_library.read()?).exists() {
        job.skip(format!("{target} needs `rustup target add {target}`"));
        return Ok(false);
    }
    let tools = match target {
        _ if platform.has_mingw() => &[MINGW, "nasm"][..],
        _ if target.contains("-linux-") => &["python3", "readelf"],
        _ => &[],
    };
    if let Some(tool) = tools.iter().find(|tool| !is_installed(tool)) {
        job.skip(format!("{target} needs `{tool}`"));
        return Ok(false);
    }
    Ok(true)
}

fn build(job: &Job, platform: Platform) -> Result<()> {
    let built = if job.options.debug {
        build_for_host(job)?
    } else {
        release_build(job, platform)?.run()?;
        release_folder(platform)
    };
    let files = [PYTHON, NODE, UNIFFI].map(|name| platform.library_file(name));
    if platform.has_glibc() && !job.options.debug {
        files.iter().try_for_each(|file| elf::check(&job.shell, &built.join(file)))?;
    }
    let folder = job.empty(folder(job, platform))?;
    files.iter().try_for_each(|file| job.copy(built.join(file), &folder.join(file), &[]))?;
    if job.options.free_threaded {
        // It has no stable ABI. PyO3 takes the version's word for it, and needs no such interpreter.
        release_build(job, platform)?.env("PYO3_CROSS_PYTHON_VERSION", "3.14t").run()?;
        job.copy(built.join(platform.library_file(PYTHON)), &library(job, platform, FREE_THREADED), &[])?;
    }
    Ok(())
}

/// One command for the three libraries, so that they share one compile of their dependencies.
fn release_build<'a>(job: &'a Job, platform: Platform) -> Result<Cmd<'a>> {
    let packages = [PYTHON, NODE, UNIFFI].map(|name| format!("--package={}", name.replace('_', "-")));
    Ok(portable_build(job, platform)?.arg("--release").args(packages))
}

fn release_folder(platform: Platform) -> PathBuf {
    target_folder().join(platform.target).join("release")
}

pub fn build_command(job: &Job, platform: Platform) -> Result<PathBuf> {
    release_build(job, platform)?.arg("--package=novu-agents-cli").run()?;
    Ok(release_folder(platform).join("novu-agents"))
}

/// A `cargo build` whose libraries need nothing that the platform's oldest system lacks.
pub fn portable_build<'a>(job: &'a Job, platform: Platform) -> Result<Cmd<'a>> {
    let (target, [major, minor]) = (platform.target, GLIBC);
    let zig = target.contains("-linux-").then(|| job.install_tools(&ZIG)).transpose()?;
    let cargo = release_tool(job, "cargo")?.env("PATH", release_path(job, zig.clone())?);
    let flags = format!("CARGO_TARGET_{}_RUSTFLAGS", target.to_uppercase().replace('-', "_"));
    let build = if let Some(tools) = zig.filter(|_| platform.has_glibc()) {
        let link = format!("-Clink-arg={}", system_unwinder(job, &tools, target)?.display());
        cargo.args(["zigbuild", "--target", &format!("{target}.{major}.{minor}")]).env(flags, link)
    } else if platform.has_musl() {
        // A library has to share its host's C library.
        cargo.args(["zigbuild", "--target", target]).env(flags, "-Ctarget-feature=-crt-static")
    } else if platform.has_mingw() {
        cargo.args(["build", "--target", target]).env("LIBNODE_PATH", empty_libnode(job)?)
    } else if platform.is_windows() {
        // Otherwise users would need the Visual C++ redistributable.
        cargo.args(["build", "--target", target]).env(flags, "-Ctarget-feature=+crt-static")
    } else {
        cargo.args(["build", "--target", target]).env("MACOSX_DEPLOYMENT_TARGET", MACOS)
    };
    Ok(build.arg("--locked"))
}

/// A library to link against, so that ours use the system's `libgcc_s.so.1` and not zig's own unwinder.
///
/// glibc's `pthread_exit`, with which Python ends daemon threads, unwinds with libgcc. A second unwinder
/// would misread its state, and crash. Zig ignores `-lgcc_s`, and has no such library of its own.
fn system_unwinder(job: &Job, tools: &Path, target: &str) -> Result<PathBuf> {
    let folder = target_folder().join("packaging/unwinder").join(target);
    let (source, library) = (folder.join("unwinder.c"), folder.join("libunwinder.so"));
    let functions = UNWINDER.split_whitespace().map(|name| format!("void _Unwind_{name}(void) {{}}\n"));
    job.shell.write_file(&source, String::from_iter(functions))?;
    let target = target.replace("-unknown", "");
    cmd!(
        job.shell,
        "{tools}/python -m ziglang cc -target {target} -shared -nostdlib -Wl,-soname,libgcc_s.so.1"
    )
    .arg("-o")
    .args([&library, &source])
    .run()?;
    Ok(library)
}

/// With MinGW, napi-rs wants a library to link against, although the addon finds Node's functions at run time.
fn empty_libnode(job: &Job) -> Result<PathBuf> {
    let folder = job.shell.create_dir(target_folder().join("packaging/libnode"))?;
    cmd!(job.shell, "{MINGW} -shared -x c - -o {folder}/libnode.dll").stdin("void unused(void) {}").run()?;
    Ok(folder)
}

/// Cargo or rustc, from `--toolchain` if that is given.
pub fn release_tool<'a>(job: &'a Job, name: &str) -> Result<Cmd<'a>> {
    // Cargo's plug-ins would call the cargo that started this program.
    let tool = job.shell.cmd(name).env("PATH", release_path(job, None)?).env_remove("CARGO");
    // TLS then seeds from the system's generator, and skips a slow sampling of CPU jitter in each process.
    Ok(tool.env("AWS_LC_SYS_NO_JITTER_ENTROPY", "1"))
}

/// Only release builds get another path: PyO3 compiles again whenever it changes.
fn release_path(job: &Job, tools: Option<PathBuf>) -> Result<OsString> {
    let rest = std::env::var_os("PATH").unwrap_or_default();
    let first = tools.into_iter().chain(job.options.toolchain.clone());
    Ok(std::env::join_paths(first.chain(std::env::split_paths(&rest)))?)
}

/// Runs a build for `target` as that of the apps' library, and returns the folder that has it.
pub fn build_mobile(build: Cmd, target: &str) -> Result<PathBuf> {
    // The TLS library's switch for leaving out AVX code, which saves 0.45 MB for some speed.
    let without_avx =
        target.starts_with("x86_64").then_some(("AWS_LC_SYS_CFLAGS", "-DMY_ASSEMBLER_IS_TOO_OLD_FOR_AVX"));
    build.args(WITHOUT_SERVER).args(MOBILE_PROFILE).envs(without_avx).run()?;
    Ok(target_folder().join(target).join("mobile"))
}

pub fn check_mobile_size(job: &Job, target: &str, library: &Path) -> Result<()> {
    job.check_size(&format!("the mobile library for {target}"), &[library], MOBILE_LIMIT)
}

/// The debug build that the tests use too. Returns its folder.
fn build_for_host(job: &Job) -> Result<PathBuf> {
    cmd!(job.shell, "cargo build --workspace --exclude xtask").run()?;
    Ok(target_folder().join("debug"))
}

pub enum Api {
    Server,
    Mobile,
}

/// Writes UniFFI's half of a package into the checkout, and returns the library that it was read from.
///
/// That is a debug library, since a stripped one lacks the symbols that UniFFI reads.
pub fn bind(job: &Job, language: &str, api: Api) -> Result<PathBuf> {
    let folder = build_for_host(job)?;
    if let Api::Mobile = api {
        cmd!(job.shell, "cargo build {WITHOUT_SERVER...}").run()?;
    }
    // The next build, with other features, writes over the original.
    let file = Platform::host()?.library_file(UNIFFI);
    let library = job.stage("bound")?.join(&file);
    job.copy(folder.join(file), &library, &[])?;
    cmd!(job.shell, "{folder}/uniffi-bindgen {language} {library}").run()?;
    Ok(library)
}
