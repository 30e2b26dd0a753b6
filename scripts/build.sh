# shellcheck shell=bash
# Finds or installs the tools and libraries, then configures and builds the folder build/. Sourced.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
source "$root/scripts/environments.sh"

have_compiler() {
  "${CXX:-c++}" -x c++ -E - &>/dev/null <<'CPP'
#if __GNUC__ < 12 && __clang_major__ < 16
#error
#endif
CPP
}

have_cmake() { have cmake && at_least 3.22 "$(cmake --version | sed -n 's/^cmake version //p')"; }

# Prints the CUDA version of an NVIDIA driver that can run conda-forge's llama.cpp, or fails. An
# empty CUDA_VISIBLE_DEVICES hides every GPU.
driver_version() {
  local version
  [[ ${CUDA_VISIBLE_DEVICES-all} ]] && have nvidia-smi || return
  version=$(nvidia-smi 2>/dev/null | sed -n 's/.*CUDA Version: *\([0-9][0-9.]*\).*/\1/p')
  at_least 12.0 "${version:-0}" && echo "$version"
}

# Both use_ functions leave the tools on PATH, and add to their caller's CMake `options`.
use_conda() {
  local tools=() libraries=('cpp-httplib=0.43' nlohmann_json icu libcurl cli11 re2) prefix
  local llama='llama.cpp=9222=cpu*' driver
  have_compiler || tools+=(gxx=14 binutils)
  have_cmake || tools+=(cmake)
  have ninja || tools+=(ninja)
  have ccache || tools+=(ccache)
  if ((${#tools[@]})); then
    prefix=$(conda_environment tools "${tools[@]}")
    have_compiler || options+=("-DCMAKE_CXX_COMPILER=$prefix/bin/g++")
    PATH=$prefix/bin:$PATH
  fi
  if driver=$(driver_version); then
    llama='llama.cpp=7880=cuda129*'
    export CONDA_OVERRIDE_CUDA=$driver
    if ! have "${CUDACXX:-nvcc}" && [[ ! -x /usr/local/cuda/bin/nvcc ]]; then
      prefix=$(conda_environment nvcc cuda-nvcc-impl=12.9 cuda-cudart-static)
      export CUDACXX=$prefix/bin/nvcc
    fi
  fi
  [[ ${MASKWRIGHT_LLAMA:-} ]] || libraries=("$llama" "${libraries[@]}")
  prefix=$(conda_environment libraries "${libraries[@]}")
  options+=("-DCMAKE_PREFIX_PATH=$prefix")
  prefix=$(conda_environment zlib zlib)
  options+=("-DZLIB_ROOT=$prefix")
  prefix=$(conda_environment readers simdjson=4 yaml=0.2)
  options+=("-Dsimdjson_ROOT=$prefix" "-Dlibyaml_ROOT=$prefix")
  prefix=$(conda_environment googletest gtest)
  options+=("-DGTest_ROOT=$prefix")
  prefix=$(conda_environment benchmark benchmark=1.9)
  options+=("-Dbenchmark_ROOT=$prefix")
}

use_system() {
  local package missing=()
  [[ ${MASKWRIGHT_LLAMA:-} ]] ||
    die "install micromamba, mamba or conda, or set MASKWRIGHT_LLAMA to your llama.cpp's install prefix"
  [[ -e $MASKWRIGHT_LLAMA/include/httplib.h ]] ||
    die "install micromamba, mamba or conda, or copy httplib.h of cpp-httplib 0.43 into $MASKWRIGHT_LLAMA/include"
  have_compiler || missing+=(g++)
  have_cmake || missing+=(cmake)
  have ninja || missing+=(ninja-build)
  have pkg-config || missing+=(pkg-config)
  for package in nlohmann-json3-dev libicu-dev libcurl4-openssl-dev libcli11-dev libre2-dev libgmock-dev \
    libbenchmark-dev libssl-dev zlib1g-dev libsimdjson-dev libyaml-dev python3-dev python3-venv; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || die "install micromamba, mamba or conda, or run: sudo apt install ${missing[*]}"
  { apt-get update -qq && apt-get install -qq "${missing[@]}"; } >&2 </dev/null ||
    die "could not install ${missing[*]}"
}

test_environment() { python_environment python "$root/tests/requirements.txt"; }

# Needs no root, and leaves out the package's dependencies.
unpack_debian_package() {
  local apt=(apt-get -qq -o "Dir::State::Lists=$1/apt" -o "Dir::Cache=$1/apt" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$1/apt/partial" &&
    (cd "$1/apt" && "${apt[@]}" update && "${apt[@]}" download "$2") &&
    dpkg-deb --extract "$1/apt/$2"_*.deb "$1" && rm -r "$1/apt"
}

# Prints a folder for VALIJSON_INCLUDE_DIR. conda-forge lacks valijson, and apt would add Qt to it.
valijson_headers() {
  local prefix
  prefix=$(environment valijson unpack_debian_package libvalijson-dev) || exit
  echo "$prefix/usr/include"
}

# use_sanitizer address|thread: makes `build` use Clang, in a folder of that name inside build/.
use_sanitizer() {
  local prefix checks=$1
  have_conda || die "the sanitizers' Clang comes from conda-forge: install micromamba, mamba or conda"
  prefix=$(conda_environment clang clangxx=19 compiler-rt=19 llvm-tools=19 gxx=14)
  [[ $1 != address ]] || checks=address,undefined,fuzzer-no-link
  build=$root/build/$1
  export CXX=$prefix/bin/clang++ PATH=$PATH:$prefix/bin
  export CMAKE_ARGS="-DMASKWRIGHT_SANITIZE=$checks -DMASKWRIGHT_CUDA=OFF -DCMAKE_UNITY_BUILD=ON"
}

# configure [TARGET...]: runs CMake afresh whenever its options differ from the last time.
configure() {
  local options=(-G Ninja -DMASKWRIGHT_TESTS=ON -DMASKWRIGHT_BENCH=ON)
  local record=$build/options-v1.txt venv extra wanted
  if [[ ${MASKWRIGHT_LLAMA:-} ]]; then
    compgen -G "$MASKWRIGHT_LLAMA/lib*/cmake/llama/llama-config.cmake" >/dev/null ||
      die "MASKWRIGHT_LLAMA must be a prefix that \`cmake --install\` put llama.cpp in, not $MASKWRIGHT_LLAMA"
    options+=("-Dllama_ROOT=$(readlink -f "$MASKWRIGHT_LLAMA")")
  fi
  if have_conda; then use_conda; else use_system; fi
  # The extension needs Python, so it joins the build when it is first asked for, and then stays.
  if [[ " $* " == *" python "* ]] || grep -qs MASKWRIGHT_PYTHON=ON "$record"; then
    venv=$(test_environment)
    options+=(-DMASKWRIGHT_PYTHON=ON "-DPython_EXECUTABLE=$venv/bin/python")
  fi
  read -ra extra <<<"${CMAKE_ARGS:-}"
  options+=("${extra[@]}")

  wanted="$root CXX=${CXX:-} nvcc=$(type -P "${CUDACXX:-nvcc}" || true) ${options[*]}"
  [[ -e $record && $(<"$record") == "$wanted" ]] && return
  echo "maskwright: configuring $build"
  rm -f "$record" "$build/CMakeCache.txt"
  # CMake's errors go to the terminal, and its progress to a file.
  cmake -S "$root" -B "$build" "${options[@]}" >"$build/configure.log" || exit 2
  echo "$wanted" >"$record"
}

# Runs a command with its output on stderr, while no other ./run changes the build folder.
in_build_folder() {
  mkdir -p "$build" 2>/dev/null || true
  [[ -w $build ]] || die "cannot write to $build"
  { flock 8 && "$@" 8>&-; } 8>"$build/lock" >&2 </dev/null
}

configure_and_build() {
  configure "$@"
  [[ $(ninja -C "$build" -n "$@" 2>&1) == *"no work to do"* ]] ||
    ninja -C "$build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" "$@"
}

# build TARGET...
build() { in_build_folder configure_and_build "$@"; }

# Runs the tests' Python, which finds the programs and the package in the build folder.
test_python() {
  local venv
  venv=$(test_environment)
  MASKWRIGHT_BUILD_DIR=$build PYTHONPATH=$build/python${PYTHONPATH:+:$PYTHONPATH} "$venv/bin/python" "$@"
}
