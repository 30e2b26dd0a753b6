# shellcheck shell=bash
# Finds or installs the tools and libraries, then configures and builds the folder build/. Sourced.

root=$(dirname "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")")
build=$root/build
source "$root/scripts/environments.sh"
source "$root/scripts/debian.sh"
source "$root/scripts/llama.sh"

# What the Python package is built with: the libraries of the engine, `check` and `conform`.
debian_package_libraries=(nlohmann-json3-dev libicu-dev libcli11-dev libre2-dev libsimdjson-dev libyaml-dev zlib1g-dev)
# Later builds of RE2 need a newer libstdc++ than many systems have.
# shellcheck disable=SC2034 # Other scripts use it.
conda_package_libraries=(nlohmann_json icu cli11 re2=2022.06 simdjson=4 yaml=0.2 zlib)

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

# Prints the compute capabilities of this machine's GPUs, such as 80;90.
gpu_architectures() {
  nvidia-smi --query-gpu=compute_cap --format=csv,noheader | tr -d . | sort -u | paste -sd ';'
}

# Prints the path of the nvcc that the build would use, or fails.
nvcc_program() {
  [[ " ${CMAKE_ARGS:-} " != *" -DMASKWRIGHT_CUDA=OFF "* ]] || return
  type -P "${CUDACXX:-nvcc}" || type -P /usr/local/cuda/bin/nvcc
}

# The functions from here to `configure` leave their tools on PATH, and add to their caller's CMake
# `options`. They install only for the caller's `parts`.
wants() { [[ " ${parts[*]} " == *" $1 "* ]]; }

use_conda() {
  local tools=() libraries=('cpp-httplib=0.43' nlohmann_json icu libcurl cli11 re2) prefix
  local llama='llama.cpp=9222=cpu*' driver
  have_compiler || tools+=(gxx=14 binutils)
  have_cmake || tools+=(cmake)
  have ninja || tools+=(ninja)
  have ccache || tools+=(ccache)
  if ((${#tools[@]})); then
    prefix=$(conda_environment tools "${tools[@]}")
    have_compiler || compilers=("-DCMAKE_CXX_COMPILER=$prefix/bin/g++" "-DCMAKE_C_COMPILER=$prefix/bin/gcc")
    PATH=$prefix/bin:$PATH
  fi
  if driver=$(driver_version); then
    llama='llama.cpp=7880=cuda129*'
    export CONDA_OVERRIDE_CUDA=$driver
    if ! have "${CUDACXX:-nvcc}" && [[ ! -x /usr/local/cuda/bin/nvcc ]]; then
      local nvcc_packages=(cuda-nvcc-impl=12.9 cuda-cudart-static)
      [[ ${MASKWRIGHT_LLAMA:-} != source ]] || nvcc_packages+=(libcublas-dev cuda-driver-dev)
      prefix=$(conda_environment nvcc "${nvcc_packages[@]}")
      export CUDACXX=$prefix/bin/nvcc
    fi
  fi
  [[ ${MASKWRIGHT_LLAMA:-} ]] || libraries=("$llama" "${libraries[@]}")
  prefix=$(conda_environment libraries "${libraries[@]}")
  options+=("-DCMAKE_PREFIX_PATH=$prefix")
  prefix=$(conda_environment zlib zlib)
  options+=("-DZLIB_ROOT=$prefix")
  prefix=$(conda_environment readers simdjson=4 yaml=0.2)
  options+=("-Dsimdjson_ROOT=$prefix" "-Dlibyaml_ROOT=$prefix" -DMASKWRIGHT_BUNDLE_SIMDJSON=TRUE)
  if wants TESTS; then
    prefix=$(conda_environment googletest gtest)
    options+=("-DGTest_ROOT=$prefix")
  fi
  if wants BENCH; then
    prefix=$(conda_environment benchmark benchmark=1.9)
    options+=("-Dbenchmark_ROOT=$prefix")
  fi
}

use_system() {
  local packages=("${debian_package_libraries[@]}" libcurl4-openssl-dev libssl-dev) prefix
  have dpkg-query || die "this is not Debian or Ubuntu, so install micromamba, mamba or conda"
  have_compiler || packages+=(g++)
  have_cmake || packages+=(cmake)
  have ninja || packages+=(ninja-build)
  usable_python python3 >/dev/null || packages+=(python3-venv ca-certificates)
  if wants TESTS; then packages+=(libgmock-dev); fi
  if wants BENCH; then packages+=(libbenchmark-dev); fi
  if wants PYTHON && ! usable_python python3 Python.h >/dev/null; then packages+=(python3-dev python3-venv); fi
  install_debian_packages "${packages[@]}"
  have_compiler || die "g++ 12 or later is needed: install one and set CXX, or install micromamba, mamba or conda"
  if [[ -z ${MASKWRIGHT_LLAMA:-} || ! -e $MASKWRIGHT_LLAMA/include/httplib.h ]]; then
    prefix=$(httplib_from_source)
    options+=("-DHTTPLIB_INCLUDE_DIR=$prefix")
  fi
}

# CUDA makes this build many times longer. So unless the user asked for a source build, it takes a
# GPU as well as nvcc.
use_llama_from_source() {
  local nvcc prefix cuda=()
  if nvcc=$(nvcc_program); then
    cuda=(-DGGML_CUDA=ON "-DCMAKE_CUDA_COMPILER=$nvcc")
    if driver_version >/dev/null; then
      cuda+=("-DCMAKE_CUDA_ARCHITECTURES=${CUDAARCHS:-$(gpu_architectures)}")
    elif [[ ${MASKWRIGHT_LLAMA:-} ]]; then
      # PTX for any card, and nothing that needs the driver's library in order to start.
      cuda+=("-DCMAKE_CUDA_ARCHITECTURES=${CUDAARCHS:-75-virtual}" -DGGML_CUDA_NO_VMM=ON)
    else
      cuda=()
    fi
  fi
  prefix=$(llama_from_source "${compilers[@]}" "${cuda[@]}")
  options+=("-Dllama_ROOT=$prefix")
}

test_environment() { python_environment python "$root/tests/requirements.txt"; }

# Prints a folder for VALIJSON_INCLUDE_DIR. conda-forge lacks valijson, and apt would add Qt to it.
valijson_headers() {
  local prefix
  prefix=$(environment valijson unpack_debian_packages libvalijson-dev) || exit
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

# parts_for TARGET...: prints the optional parts of the project that these targets need.
parts_for() {
  local target
  for target; do
    case $target in
      all | maskwright | maskwright_c | maskwright_cuda | example_extract) ;;
      python) echo PYTHON ;;
      python_emulated) printf '%s\n' PYTHON TESTS ;;
      tests | *_test) echo TESTS ;;
      *) printf '%s\n' TESTS BENCH ;;
    esac
  done
}

# configure [TARGET...]: runs CMake afresh whenever its options differ from the last time.
configure() {
  local options=(-G Ninja) compilers=() record=$build/options-v1.txt parts part venv extra wanted
  # A part joins the build when it is first asked for, and then stays.
  mapfile -t parts < <(
    parts_for "$@"
    grep -ohsP '(?<=-DMASKWRIGHT_)[A-Z]+(?==ON)' - "$record" <<<"${CMAKE_ARGS:-}"
  )
  for part in TESTS BENCH PYTHON; do
    if wants "$part"; then options+=("-DMASKWRIGHT_$part=ON"); fi
  done
  if [[ ${MASKWRIGHT_LLAMA:-source} != source ]]; then
    compgen -G "$MASKWRIGHT_LLAMA/lib*/cmake/llama/llama-config.cmake" >/dev/null ||
      die "MASKWRIGHT_LLAMA must be \`source\`, or a prefix that \`cmake --install\` put llama.cpp in, not $MASKWRIGHT_LLAMA"
    options+=("-Dllama_ROOT=$(readlink -f "$MASKWRIGHT_LLAMA")")
  fi
  if have_conda; then use_conda; else use_system; fi
  if [[ ${MASKWRIGHT_LLAMA:-} == source ]] || { [[ -z ${MASKWRIGHT_LLAMA:-} ]] && ! have_conda; }; then
    use_llama_from_source
  fi
  options+=("${compilers[@]:0:1}") # The project itself has no C.
  if wants PYTHON; then
    venv=$(test_environment)
    options+=("-DPython_EXECUTABLE=$venv/bin/python")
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
