# SPDX-License-Identifier: LGPL-2.1-or-later
# shellcheck shell=bash
#
# Sourced by the scripts that run the plugin from a checkout. Sets $root, $build (build/, or
# $CLVISION_BUILD) and $python.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
build=${CLVISION_BUILD:-$root/build}
[[ $build == /* ]] || build=$PWD/$build
python=python3

# Shows a command's output only if it fails.
quietly() {
  local output
  output=$("$@" 2>&1) || {
    echo "$output" >&2
    return 1
  }
}

# compile FOLDER [TARGET]...: configures FOLDER if it is new, and builds the targets there.
compile() {
  local folder=$1
  shift
  if [[ ! -f $folder/build.ninja ]]; then
    echo "Building in $folder" >&2
    quietly meson setup "$folder" "$root" || return
  fi
  quietly meson compile -C "$folder" "$@"
}

# Has GStreamer and Python's bindings find the plugin and the library in $build.
use_build() {
  local plugins=${GST_PLUGIN_PATH_1_0:-${GST_PLUGIN_PATH:-}}
  export CLVISION_BUILD=$build GST_REGISTRY_1_0=$build/registry.bin
  export GST_PLUGIN_PATH_1_0=$build/gst${plugins:+:$plugins}
  export GI_TYPELIB_PATH=$build/build-aux/library${GI_TYPELIB_PATH:+:$GI_TYPELIB_PATH}
  export LD_LIBRARY_PATH=$build/build-aux/library${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
}

# prepare GROUP [TARGET]...: installs a group of build-aux/setup, builds the Meson targets (by
# default all), and uses that build.
prepare() {
  "$root/build-aux/setup" "$1" || return
  shift
  compile "$build" "$@" || return
  use_build

  # The distribution's modules need the distribution's Python, even if another is first on PATH.
  # shellcheck disable=SC2034
  [[ ! -x /usr/bin/python3 ]] || python=/usr/bin/python3
}
