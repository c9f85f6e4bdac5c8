# What the scripts here share. Tools that the machine lacks go into target/tools, from conda-forge.
set -euo pipefail
cd "$(dirname "$0")/.."

tools=$PWD/target/tools
host=$(rustc --print host-tuple)
libraries=(phaseloop phaseloop-{core,diagnostics,epoll,inline-fn,io,iocp,iouring,kqueue,macros,pool,scheduler,sim,stacks,thread-bound,unix})

# Debug information would be a third of the time.
export CARGO_PROFILE_DEV_DEBUG=false

# from_conda FOLDER PACKAGE...
from_conda() {
    [[ -d $tools/$1 ]] || micromamba create --quiet --yes --prefix "$tools/$1" --channel conda-forge "${@:2}" >&2
}

# Cargo, with the standard library built from its source.
cargo_with_std() {
    local library version
    library=$(rustc --print sysroot)/lib/rustlib/src/rust/library
    if [[ ! -d $library ]]; then
        version=$(rustc --version | cut -d' ' -f2)
        from_conda "rust-src-$version" --no-deps "rust-src=$version"
        library=$tools/rust-src-$version/lib/rustlib/src/rust/library
    fi
    RUSTC_BOOTSTRAP=1 __CARGO_TESTS_ONLY_SRC_ROOT=$library cargo "$1" -Zbuild-std=std,test "${@:2}"
}
