use std::env;
use std::process::Command;

fn main() -> std::io::Result<()> {
    println!("cargo::rerun-if-changed=assets/icon.ico");
    if env::var_os("CARGO_CFG_WINDOWS").is_some() {
        winresource::WindowsResource::new().set_icon("assets/icon.ico").compile()?;
    }
    if is_default_linux_release_build() {
        reduce_resident_memory();
    }
    Ok(())
}

/// Excludes cross builds and the packages, which run on other machines, and custom linkers, which may reject a script.
fn is_default_linux_release_build() -> bool {
    let get_variable = |name| env::var(name).unwrap_or_default();
    get_variable("PROFILE") == "release"
        && get_variable("TARGET") == get_variable("HOST")
        && get_variable("TARGET").ends_with("-linux-gnu")
        && get_variable("RUSTC_LINKER").is_empty()
        && get_variable("CARGO_ENCODED_RUSTFLAGS").is_empty()
}

/// Most of the game's resident memory is pages of its executable, so these options reduce the pages that it touches.
fn reduce_resident_memory() {
    let manifest_directory = env::var("CARGO_MANIFEST_DIR").expect("Cargo sets CARGO_MANIFEST_DIR");
    println!("cargo::rerun-if-changed=text-layout.ld");
    println!("cargo::rustc-link-arg-bins=-T{manifest_directory}/text-layout.ld");
    // The loader reads the whole relocation table at startup. Packing shrinks it from 2.6 MB to about 30 kB.
    if read_glibc_minor_version().is_some_and(|minor_version| minor_version >= 36) {
        println!("cargo::rustc-link-arg-bins=-Wl,-z,pack-relative-relocs");
    }
}

fn read_glibc_minor_version() -> Option<u32> {
    let output = Command::new("getconf").arg("GNU_LIBC_VERSION").output().ok()?;
    String::from_utf8(output.stdout).ok()?.trim().split('.').nth(1)?.parse().ok()
}
