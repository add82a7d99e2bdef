# shellcheck shell=bash
# Shared by the scripts: moves to the project's root, and installs what the system lacks.

cd "$(dirname "${BASH_SOURCE[0]}")/.." || exit

fire=${CARGO_TARGET_DIR:-target}/debug/fire
cache=${XDG_CACHE_HOME:-$HOME/.cache}/fire
python_tests=$cache/python-tests
# Always built together, so that their dependencies have the same features and are built once.
tools=(-p fire-api -p fire-shader-compiler)

say() { printf '\n==> %s\n' "$*" >&2; }

fail() {
    printf 'error: %s\n' "$*" >&2
    exit 1
}

has() { command -v "$1" >/dev/null; }

has cargo || PATH=$PATH:${CARGO_HOME:-$HOME/.cargo}/bin
has cargo || fail "cargo was not found; install Rust 1.95 or later, from https://rustup.rs"

# The Debian packages that a build and a picture need.
drawing_packages() {
    has cc || echo gcc libc6-dev
    echo libvulkan1
    # Mesa has drivers for AMD, Intel and the CPU. A system with another driver can do without.
    local folder
    for folder in /etc /usr/share /usr/local/share; do
        compgen -G "$folder/vulkan/icd.d/*.json" >/dev/null && return
    done
    echo mesa-vulkan-drivers
}

# The libraries that winit opens at run time.
window_packages() {
    echo libx11-6 libx11-xcb1 libxcursor1 libxi6 libxkbcommon0 libxkbcommon-x11-0
    [[ -z ${WAYLAND_DISPLAY:-} ]] || echo libwayland-client0
}

# Installs those of the named Debian packages that are missing. Other systems are only told.
install_missing() {
    if ! has apt-get || ! has dpkg-query; then
        say "This is not a Debian system, so nothing is installed. These packages are needed:"
        cat >&2 <<EOF
  Debian names  $*
  Fedora        gcc vulkan-loader mesa-vulkan-drivers libX11-xcb libXcursor libXi libxkbcommon-x11
                for tests: vulkan-validation-layers xorg-x11-server-Xvfb openbox xdotool
  Arch          gcc vulkan-icd-loader vulkan-swrast libxcursor libxi libxkbcommon-x11
                for tests: vulkan-validation-layers xorg-server-xvfb xorg-xauth openbox xdotool
  macOS         molten-vk vulkan-loader; for tests: vulkan-validationlayers (Homebrew)
  Windows       the GPU's own driver; for tests: the Vulkan SDK
EOF
        return
    fi

    local package architecture missing=() as_root=()
    architecture=$(dpkg --print-architecture)
    for package; do
        dpkg-query -W -f '${db:Status-Status} ${Architecture}\n' "$package" 2>/dev/null |
            grep -Ex "installed ($architecture|all)" >/dev/null ||
            [[ " ${missing[*]} " == *" $package "* ]] || missing+=("$package")
    done
    ((${#missing[@]})) || return 0

    if ((EUID != 0)); then
        has sudo || fail "packages are missing; as root, run: apt-get install ${missing[*]}"
        as_root=(sudo)
    fi
    say "Installing ${missing[*]}"
    # One unreachable source fails the update, though the others may hold all that is needed.
    "${as_root[@]}" apt-get update -qq || say "The package lists were not all updated"
    "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
        apt-get install -y -qq --no-install-recommends "${missing[@]}"
}

# Makes a virtual environment in a folder with the packages that follow, unless it has them.
python_packages() {
    local venv=$1
    [[ $(cat "$venv/installed" 2>/dev/null) != "${*:2}" ]] || return 0
    say "Installing ${*:2} in $venv"
    has python3 || install_missing python3
    python3 -c 'import ensurepip' 2>/dev/null || install_missing python3-venv
    python3 -m venv --clear "$venv"
    "$venv/bin/pip" install -q --no-compile "${@:2}"
    echo "${*:2}" >"$venv/installed"
}

# Tests the Python package that scripts/test-python has installed.
run_pytest() {
    FIRE=$(realpath "$fire") GALLIVM_PERF=nopt PYTHONPYCACHEPREFIX=$cache/bytecode \
        "$python_tests/bin/pytest" -q -p no:cacheprovider python/tests "$@"
}

# Runs a cargo command that links nothing on every package but the tools. Naming a libFuzzer spares
# building one with a C++ compiler.
cargo_without_linking() {
    CUSTOM_LIBFUZZER_PATH=unused/libunused.a cargo "$1" --locked --all-features \
        --workspace "${tools[@]/#-p/--exclude}" "${@:2}"
}

# Runs a command on an X server of its own, so that no window reaches the desktop.
on_virtual_display() {
    if [[ $(uname) != Linux ]]; then
        "$@"
        return
    fi
    has xvfb-run || fail "xvfb-run was not found; install Xvfb"
    # Without -noreset the server restarts whenever its last window closes, and refuses the next.
    env -u WAYLAND_DISPLAY xvfb-run --auto-servernum -s '-screen 0 1280x1024x24 -noreset' "$@"
}

# Runs the product's tests; the arguments go to the harness. Their pictures are so small that
# lavapipe would take longer to optimise the shaders than to run them.
run_tests() {
    GALLIVM_PERF=nopt on_virtual_display cargo test --locked --tests --no-fail-fast -- "$@"
}

# Makes a new crate in a folder, as a user would: the README's program, on fire's crates in the
# other two folders, with the versions of everything else that Cargo.lock holds.
new_readme_crate() {
    local folder=$1 core=$2 vulkan=$3
    mkdir -p "$folder/src"
    # shellcheck disable=SC2016 # the backquotes are Markdown's
    sed -n '/^```rust/,/^```$/{/^```/!p}' README.md >"$folder/src/main.rs"
    cp Cargo.lock "$folder"
    cat >"$folder/Cargo.toml" <<MANIFEST
[package]
name = "readme"
edition = "2024"

[dependencies]
fire-core = { path = "$core" }
fire-backend-vulkan = { path = "$vulkan" }
MANIFEST
}

# Debian's lavapipe lacks the optional features, and its layer finds far less than this one.
use_vulkan_1_4() {
    local packages=("mesa-lavapipe=26.2" "vulkan-validation-layers=1.4.341")
    local prefix=$cache/vulkan-1.4
    local layer=$prefix/lib/libVkLayer_khronos_validation.so
    if [[ $(cat "$prefix/installed" 2>/dev/null) != "${packages[*]}" ]]; then
        say "Installing ${packages[*]} in $prefix"
        rm -rf "$prefix"
        micromamba create -y -q -p "$prefix" -c conda-forge "${packages[@]}"
        # The layer's manifest gives a bare file name, which would find the system's library.
        mkdir "$prefix/layers"
        sed "s|\"libVkLayer_khronos_validation.so\"|\"$layer\"|" \
            "$prefix/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json" \
            >"$prefix/layers/validation.json"
        echo "${packages[*]}" >"$prefix/installed"
    fi
    VK_DRIVER_FILES=$prefix/share/vulkan/icd.d/lvp_icd.$(uname -m).json
    export VK_DRIVER_FILES VK_LAYER_PATH=$prefix/layers

    local devices loaded
    devices=$("$fire" devices)
    echo "$devices"
    [[ $devices == *"Vulkan 1.4"* ]] || fail "the driver in use is not the one in $prefix"
    loaded=$(VK_LOADER_DEBUG=layer "$fire" smoke basic --offscreen --validation sync 2>&1) ||
        fail "nothing can be drawn with the driver and layer in $prefix: $loaded"
    [[ $loaded == *"Loading layer library $layer"* ]] || fail "the layer in use is not $layer"
}
