# shellcheck shell=bash
# What .ci/run and .ci/prove share.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

work=${RESCP_CI_DIR:-$PWD/build/ci}
export CMAKE_BUILD_PARALLEL_LEVEL=${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}
export PATH=$work/venv/bin:$work/tools/bin:$PATH
unset PYTHONPATH

sanitizers="-O1 -g1 -fsanitize=address,undefined,float-cast-overflow -fno-sanitize-recover=all"
sanitizers+=" -D_GLIBCXX_ASSERTIONS"

# configure SOURCE FOLDER [CMake options]
configure() {
  local packages
  packages=$(python -c 'import sysconfig; print(sysconfig.get_path("purelib"))')
  cmake -S "$1" -B "$2" -G Ninja --log-level=WARNING -DRESCP_WERROR=ON \
    -DCMAKE_PREFIX_PATH="$packages;$work/tools" "${@:3}"
}

# Installs the libraries that the step `pytest` built to a prefix, where programs then find them.
install_for_pkg_config() {
  cmake --install "$work/wheel" --component rescp --prefix "$1" >/dev/null
  PKG_CONFIG_PATH=$(echo "$1"/lib*/pkgconfig)
  export PKG_CONFIG_PATH LD_LIBRARY_PATH=${PKG_CONFIG_PATH%/*}
}

# Calls the function step_NAME for each name, and stops at the first that fails.
run_steps() {
  local step start
  for step in "$@"; do
    echo "== $step"
    start=$SECONDS
    "step_$step"
    echo "== $step passed in $((SECONDS - start)) s"
  done
}
