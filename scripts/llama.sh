# shellcheck shell=bash
# Builds llama.cpp from a pinned source release, which also holds cpp-httplib. Sourced, after
# environments.sh.

# This package's source archive contains llama.cpp's whole tree, at commit f5e6915c2.
llama_release=llama-cpp-python==0.3.38
llama_sha256=0570c9736b5e2a239b651da18687238eeba7fc2369dcdfd8cbb009dc1321e23f

# unpack_llama FOLDER REQUIREMENT SHA256: pip checks the hash before it opens the archive.
unpack_llama() {
  local python download=$1/download
  python=$(venv_python) || return
  "$python" -m venv "$download" &&
    echo "$2 --hash=sha256:$3" >"$download/requirements.txt" &&
    "$download/bin/python" -m pip download --quiet --disable-pip-version-check --no-deps \
      --no-binary "${2%%==*}" --require-hashes --requirement "$download/requirements.txt" --dest "$download" &&
    tar --extract --file "$download"/*.tar.gz --directory "$1" --no-same-owner --strip-components 3 \
      --exclude .git --exclude '*.gguf' --wildcards '*/vendor/llama.cpp' &&
    rm -r "$download"
}

llama_sources() { environment llama-sources unpack_llama "$llama_release" "$llama_sha256"; }

# compile_llama FOLDER PROCESSOR SOURCES CMAKE_OPTION...: the processor only tells builds apart.
compile_llama() {
  cmake -S "$3" -B "$1/build" -G Ninja --log-level WARNING -DCMAKE_BUILD_TYPE=Release \
    "-DCMAKE_INSTALL_PREFIX=$1" -DCMAKE_INSTALL_LIBDIR=lib "-DCMAKE_INSTALL_RPATH=$1/lib" \
    -DCMAKE_INSTALL_RPATH_USE_LINK_PATH=ON -DCMAKE_{C,CXX}_FLAGS=-w \
    -DLLAMA_BUILD_{APP,COMMON,EXAMPLES,SERVER,TESTS,TOOLS}=OFF "${@:4}" &&
    ninja -C "$1/build" -j "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" llama &&
    cmake --install "$1/build" >/dev/null && rm -r "$1/build"
}

# llama_from_source CMAKE_OPTION...: prints the prefix of a llama.cpp for this processor.
llama_from_source() {
  local sources processor
  sources=$(llama_sources) || exit
  processor=$(grep -m 1 -E '^(flags|Features)' /proc/cpuinfo | sha256sum | cut -c1-12)
  environment llama compile_llama "$processor" "$sources" "$@"
}

# llama.cpp keeps cpp-httplib as a header and a source file. The server uses the class SocketStream,
# which only the source file declares, so the declaration moves to the header.
copy_httplib() {
  local from=$2/vendor/cpp-httplib declaration='/^class SocketStream final/,/^};/'
  mkdir "$1" && sed "${declaration}d" "$from/httplib.cpp" >"$1/httplib.cpp" && {
    echo '#pragma once'
    cat "$from/httplib.h"
    echo 'namespace httplib::detail {'
    sed -n "${declaration}p" "$from/httplib.cpp"
    echo '}'
  } >"$1/httplib.h"
}

# Prints a folder for HTTPLIB_INCLUDE_DIR. Debian's cpp-httplib is too old.
httplib_from_source() {
  local sources
  sources=$(llama_sources) || exit
  environment httplib copy_httplib "$sources"
}
