#!/usr/bin/env bash
# Runs this folder's tests with Windows Python under Wine, on x86-64 Linux. Its arguments go to pytest.
# Wine's prefix, Python and the packages are kept in $WINE_CACHE, so that only the first run sets them up.
set -euo pipefail
cd "$(dirname "$0")/../.."
cache=${WINE_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/doubloon-wine}
python=$cache/python
# The space is deliberate: many Windows users have one in the path of their home folder.
venv="$cache/virtual environment"
uv=.venv/bin/uv
export WINEPREFIX=$cache/prefix WINEDEBUG=-all WINEDLLOVERRIDES="mscoree,mshtml=" LC_ALL=C.UTF-8

fail() { echo "$1" >&2; exit 1; }
as_root() { if [ "$(id -u)" = 0 ]; then "$@"; else sudo "$@"; fi; }
# Under Wine, Python does not start if one of its standard streams is a file.
windows() { : | wine "$@" 2>&1 | cat; }

install_wine() {
  command -v apt-get >/dev/null || fail "Install 64-bit Wine 8 or later, and run this again."
  as_root apt-get update -qq
  as_root env DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends wine wine64 >/dev/null
}

install_python() {
  command -v micromamba >/dev/null || fail "Install micromamba, which fetches Windows Python, and run this again."
  echo "Setting up Wine and Windows Python in $cache. This takes a few minutes, once."
  mkdir -p "$cache"
  windows wineboot --init
  windows winecfg -v win10
  micromamba create --yes --quiet --prefix "$python" --platform win-64 --channel conda-forge python=3.11 nodejs=20
  # Windows would see `lib` and `Lib` as one folder, and Wine may pick the wrong one.
  if [ -d "$python/lib" ]; then mv "$python/lib" "$python/lib-unused"; fi
  windows "$python/python.exe" -m venv --clear "Z:$venv"
  touch "$cache/python-installed"
}

# Later versions of NumPy and pydantic call functions that Wine 8 lacks.
install_dependencies() {
  "$uv" pip install --quiet --python .venv/bin/python --python-version 3.11 --python-platform x86_64-pc-windows-msvc \
    --only-binary :all: --target "$venv/Lib/site-packages" --requirements pyproject.toml --extra contest \
    pytest numpy==1.26.4 pydantic==2.7.1
  wanted >"$cache/installed"
}

wanted() { cat pyproject.toml; declare -f install_dependencies; }

install_doubloon() {
  "$uv" build --quiet --wheel --clear --python .venv/bin/python --out-dir "$cache/dist"
  windows "$venv/Scripts/python.exe" -m pip install --quiet --disable-pip-version-check --no-index --no-deps \
    --force-reinstall "Z:$(echo "$cache"/dist/*.whl)"
}

command -v wine >/dev/null || install_wine
# The first folder has Node.js, and the second has the libraries that conda's Python loads.
export WINEPATH="Z:$python;Z:$python/Library/bin"
[ -f "$cache/python-installed" ] || install_python
# Windows shares its drive as \\localhost\C$, which the tests use for a network drive. Wine takes a link for that.
mkdir -p "$WINEPREFIX/dosdevices/unc/localhost"
ln -sfn "$WINEPREFIX/drive_c" "$WINEPREFIX/dosdevices/unc/localhost/C\$"
wanted | cmp -s - "$cache/installed" || install_dependencies
install_doubloon
windows "$venv/Scripts/python.exe" -m pytest -p no:cacheprovider tests/platforms "$@"
