# Sourced by the scripts that build for Windows on Debian. Needs g++-mingw-w64-x86-64-posix.
# shellcheck shell=bash
windows=x86_64-pc-windows-gnu
mingw=x86_64-w64-mingw32
export CC_x86_64_pc_windows_gnu=$mingw-gcc-posix CXX_x86_64_pc_windows_gnu=$mingw-g++-posix
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_LINKER=$mingw-gcc-posix

# The linker takes a DLL wherever one stands beside an archive, so it is shown the archives alone first.
archives=$PWD/target/$windows/archives
mkdir -p "$archives"
for library in libstdc++.a libpthread.a libwinpthread.a; do
  ln -sf "$($mingw-g++-posix -print-file-name=$library)" "$archives"
done
export CARGO_TARGET_X86_64_PC_WINDOWS_GNU_RUSTFLAGS="-L native=target/$windows/archives"

windows_flags=(--locked --target "$windows")
if [ ! -d "$(rustc --print sysroot)/lib/rustlib/$windows" ] && ! rustup target add $windows 2>/dev/null; then
  # With no standard library to fetch, it is built from conda-forge's copy of its source.
  version=$(rustc --version | cut -d' ' -f2)
  source=$PWD/target/rust-src-$version
  [ -d "$source" ] || micromamba create --yes --quiet --prefix "$source" --channel conda-forge "rust-src=$version"
  export RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$source/lib/rustlib/src/rust/library
  windows_flags+=("-Zbuild-std=std,panic_unwind")
fi
