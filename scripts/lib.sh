# Shared by the scripts in this folder.

fail() {
    echo "$*" >&2
    exit 1
}

as_root() {
    if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi
}

# install_packages HINT PACKAGE...: installs Debian packages, or elsewhere prints HINT and stops.
install_packages() {
    local hint=$1
    shift
    command -v apt-get >/dev/null || fail "$hint"
    as_root apt-get update -qq
    as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# macOS and Windows always have an adapter.
need_vulkan_driver() {
    [ "$(uname)" != Linux ] || compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null ||
        install_packages "Install a Vulkan driver. Mesa's lavapipe needs no GPU: mesa-vulkan-drivers on Fedora, vulkan-swrast on Arch." \
            mesa-vulkan-drivers libvulkan1
}

# Debian has SwiftShader only in Chromium's resources, which install without the browser.
SWIFTSHADER=/usr/lib/chromium/vk_swiftshader_icd.json

need_validation_drivers() {
    [ -f "$SWIFTSHADER" ] && compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' >/dev/null &&
        [ -f /usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json ] ||
        install_packages "Install lavapipe, SwiftShader and Vulkan's validation layers." \
            --no-install-recommends mesa-vulkan-drivers libvulkan1 chromium-common vulkan-validationlayers
}

DEBIAN_GODOT=${XDG_CACHE_HOME:-$HOME/.cache}/ovenbird/debian-godot
DEBIAN_LIBS=$DEBIAN_GODOT/usr/lib/$(uname -m)-linux-gnu

# unpack_sid FOLDER HINT PACKAGES: unpacks packages of Debian sid with all that they need, unless FOLDER is there.
unpack_sid() {
    [ ! -d "$1" ] || return 0
    local partial validity
    command -v mmdebstrap >/dev/null || install_packages "$2" mmdebstrap debian-archive-keyring >&2
    mkdir -p "$(dirname "$1")"
    partial=$(mktemp -d "$1.XXXXXX")
    validity=$(apt-config dump Acquire::Check-Valid-Until)
    echo "Unpacking Debian's packages into $1" >&2
    mmdebstrap --quiet --variant=extract ${validity:+--aptopt="$validity"} --include="$3" sid "$partial" >&2 ||
        { rm -rf "$partial"; fail "$2"; }
    # Only a whole tree gets the name.
    mv -T "$partial" "$1"
}

need_debian_godot() {
    unpack_sid "$DEBIAN_GODOT" "Install Godot 4.6 or later, and put it on the PATH or name it in GODOT4_BIN." \
        godot,godot-template-release,mesa-vulkan-drivers,libvulkan1,libgl1-mesa-dri,libgl1,libxcursor1,libxinerama1,libxi6,libxrandr2,libxkbcommon0
}

# Sets BASISU to Basis Universal's command.
need_debian_basisu() {
    [ -z "${BASISU:-}" ] || return 0
    local tree=${DEBIAN_GODOT%/*}/debian-basisu libraries
    unpack_sid "$tree" "Install Basis Universal, and name its command in BASISU." gpu-basis-universal
    libraries=$tree/usr/lib/$(uname -m)-linux-gnu
    export BASISU=$tree/basisu
    printf '#!/bin/sh\nexec "%s"/ld-linux-*.so.* --library-path "%s" "%s" "$@"\n' "$libraries" "$libraries" "$tree/usr/bin/basisu" >"$BASISU"
    chmod +x "$BASISU"
}

debian_vulkan_driver() {
    echo "${VK_DRIVER_FILES:-$(echo "$DEBIAN_GODOT"/usr/share/vulkan/icd.d/lvp_icd*.json)}"
}

# Runs a program of that tree through the tree's own loader, libraries and software drivers.
run_from_debian() {
    VK_DRIVER_FILES=$(debian_vulkan_driver) \
        exec "$DEBIAN_LIBS"/ld-linux-*.so.* --library-path "$DEBIAN_LIBS:$DEBIAN_LIBS/pulseaudio" "$1" --audio-driver Dummy "${@:2}"
}

# For scripts that run from the repository's root.
TARGET=${CARGO_TARGET_DIR:-$PWD/target}

# Every step of scripts/test gives cargo these options, so that nothing is compiled twice.
AS_TESTED=(--locked --profile test --workspace --features count,uastc)
# Keeping state for later builds slows the first one.
export CARGO_INCREMENTAL=0

# Builds the tests and the add-on in one go.
build_as_tested() {
    cargo build "${AS_TESTED[@]}" --lib --bins --tests --examples "$@"
}

need_xvfb() {
    command -v xvfb-run >/dev/null && command -v xauth >/dev/null || install_packages "Install Xvfb." xvfb xauth
}

# godot_checked LOG SECONDS COMMAND...: Godot's status says little, so its output is checked too.
godot_checked() {
    local log=$1
    XDG_RUNTIME_DIR=${XDG_RUNTIME_DIR:-/nonexistent} timeout "${@:2}" >"$log" 2>&1 </dev/null ||
        { local status=$?; cat "$log"; fail "Godot ended with status $status: ${*:3}"; }
    # Godot 4.6 itself leaks seven textures for each world that has had any ReflectionProbe.
    if awk '!(/RIDs of type "Texture" were leaked/ && $2 % 7 == 0)' "$log" |
        grep -E 'SCRIPT ERROR|SHADER ERROR|leaked|still in use|panic|crash'; then
        cat "$log"
        fail "Godot reported the above: ${*:3}"
    fi
}

# need_python NAME PACKAGE...: installs into a virtual environment of that name, and sets PYTHON_HOME.
need_python() {
    PYTHON_HOME=${XDG_CACHE_HOME:-$HOME/.cache}/ovenbird/$1
    [ -x "$PYTHON_HOME/bin/pip" ] || python3 -m venv "$PYTHON_HOME" ||
        { install_packages "Install Python's venv module." python3-venv && python3 -m venv "$PYTHON_HOME"; }
    "$PYTHON_HOME/bin/pip" install --quiet --disable-pip-version-check "${@:2}"
}

need_gdlint() {
    ! gdlint --version >/dev/null 2>&1 || return 0
    need_python gdtoolkit 'gdtoolkit==4.*'
    PATH=$PYTHON_HOME/bin:$PATH
}

# For the `uastc` feature.
need_libclang() {
    [ "$(uname)" != Linux ] || { command -v c++ >/dev/null && compgen -G '/usr/lib/llvm-*/lib/libclang.so' >/dev/null; } ||
        compgen -G '/usr/lib*/libclang.so' >/dev/null ||
        install_packages "Install a C++ compiler and libclang." --no-install-recommends g++ libclang-dev >&2
}

# The systems that scripts/dist builds for. The 2.28 is the oldest glibc that they run on.
LINUX_X86=x86_64-unknown-linux-gnu.2.28
LINUX_ARM=aarch64-unknown-linux-gnu.2.28
WINDOWS=x86_64-pc-windows-gnu

# need_cross TARGET...: Rust's library for each, and Zig to compile C and to link.
need_cross() {
    rustup --quiet target add "${@%.2.28}"
    need_python dist 'ziglang==0.17.*' 'cargo-zigbuild==0.25.*'
    PATH=$PYTHON_HOME/bin:$PATH
}

# zip_addon BIN ZIP: the add-on with the libraries in BIN, laid out as Godot's Asset Library wants it.
zip_addon() {
    local stage
    command -v zip >/dev/null || install_packages "Install zip." zip
    stage=$(mktemp -d)
    mkdir -p "$stage/addons/ovenbird"
    cp -R godot_ext/addons/ovenbird/{ovenbird.gdextension*,README.md,shaders} LICENSE-APACHE LICENSE-MIT "$stage/addons/ovenbird"
    cp -R "$1" "$stage/addons/ovenbird/bin"
    rm -f "$2"
    (cd "$stage" && zip -qr "$2" addons)
    rm -rf "$stage"
}

# These two keep Godot's output in $log. A script that does not parse still exits with 0, so the closing
# line is needed too.
passes() {
    godot_checked "$log" 900 "$@"
    grep -E '^Godot: [0-9]+ passed, 0 failed$' "$log" || { cat "$log"; fail "No test ended: $*"; }
}
without_errors() {
    godot_checked "$log" 300 "$@"
    ! grep -v 'V-Sync' "$log" | grep -E -A2 'ERROR|WARNING' || fail "Godot reported the above: $*"
}

# What the scripts in engines/ need. It sets PYTHON_HOME.
need_browser() {
    command -v npm >/dev/null || fail "Install Node.js 26 or later."
    command -v chromium >/dev/null || install_packages "Install Chromium." chromium >&2
    need_xvfb
    need_python engines numpy opencv-python-headless OpenEXR
    (cd engines/web && npm install --silent --no-package-lock)
}
