# Shared by the scripts in this folder.

fail() {
    echo "$*" >&2
    exit 1
}

# install_packages HINT PACKAGE...: installs Debian packages, or elsewhere prints HINT and stops.
install_packages() {
    local hint=$1 sudo=
    shift
    command -v apt-get >/dev/null || fail "$hint"
    [ "$(id -u)" = 0 ] || sudo=sudo
    $sudo apt-get update -qq
    $sudo env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@"
}

# macOS and Windows always have an adapter.
need_vulkan_driver() {
    [ "$(uname)" != Linux ] || compgen -G '/usr/share/vulkan/icd.d/*.json' >/dev/null ||
        install_packages "Install a Vulkan driver. Mesa's lavapipe needs no GPU: mesa-vulkan-drivers on Fedora, vulkan-swrast on Arch." \
            mesa-vulkan-drivers libvulkan1
}
