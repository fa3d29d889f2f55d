# shellcheck shell=bash
# The tools that bundle/build, .ci/run and .ci/windows install for themselves.

debian_packages() {
  local as_root
  as_root=$([ "$(id -u)" = 0 ] || echo sudo)
  $as_root apt-get update -qq
  $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq "$@" >/dev/null
}

# conda_packages FOLDER PACKAGE...
conda_packages() {
  micromamba create -q -y --override-channels -c conda-forge -p "$@" >/dev/null
}

# conda_python FOLDER PLATFORM, such as win-64.
conda_python() {
  # Python 3.12 crashes under Wine 8.
  conda_packages "$1" --platform "$2" python=3.11
  if [ "$2" = win-64 ] && [ "$(uname)" = Linux ]; then
    # Wine would take this folder for Lib.
    rm -rf "${1:?}/lib"
  fi
}

# install_vitae UV_FOLDER SITE_PACKAGES PLATFORM EXTRA [PACKAGE...]. The platform, in uv's words, need not be this one.
install_vitae() {
  local PATH=$1/bin:$1/Library/bin:$PATH
  [ -d "$1" ] || conda_packages "$1" uv python=3.11
  local uv_python=$1 wheels=$1/wheels
  rm -rf "$wheels"
  uv build -q --python "$uv_python" --out-dir "$wheels" .
  (cd "$wheels" && uv pip install -q --python "$uv_python" --python-platform "$3" --only-binary :all: \
    --reinstall-package vitae-ledger --target "$2" "$(echo ./*.whl)[$4]" "${@:5}")
}

# use_wine FOLDER: makes Wine's drive there if there is none.
use_wine() {
  wine_drive=$1
  hash wine 2>/dev/null || debian_packages --no-install-recommends wine wine64
  # Without the overrides, Wine would offer to download Mono and Gecko.
  export WINEPREFIX=$1 WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LC_ALL=C.UTF-8
  if [ ! -d "$1" ]; then
    mkdir -p "$1/home"
    # Wine links its user's Documents to the home folder's.
    HOME=$1/home wineboot -i >/dev/null 2>&1
    HOME=$1/home winecfg -v win10 >/dev/null 2>&1
    # The services that made the drive would otherwise keep restarting, and hold the next program's pipes for ever.
    stop_wine
  fi
}

stop_wine() {
  if [ -d "${wine_drive:-}" ]; then
    WINEPREFIX=$wine_drive wineserver -k 2>/dev/null || true
    WINEPREFIX=$wine_drive wineserver -w
  fi
}

# wine_python FOLDER ARGUMENT...
wine_python() {
  # Through pipes, since Windows' Python does not start on a file or on nothing under Wine.
  true | WINEPATH="Z:$1;Z:$1/Library/bin" wine "$1/python.exe" "${@:2}" 2>&1 | cat
}
