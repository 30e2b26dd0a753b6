# shellcheck shell=bash
# Installs packages under the user's cache folder, where every checkout shares them. Sourced.
#
# An environment's folder is named after what it holds and never changes once it is marked
# complete. An interrupted install leaves no mark, so the next one starts over.

environments=${XDG_CACHE_HOME:-$HOME/.cache}/maskwright/environments-v1

die() {
  echo "maskwright: $*" >&2
  exit 2
}

have() { command -v "$1" >/dev/null; }

# Prints the path of micromamba, mamba or conda, or fails. The variables cover an installation
# that a shell knows only as a function.
conda_program() {
  local program
  for program in micromamba mamba "${MAMBA_EXE:-}" conda "${CONDA_EXE:-}"; do
    type -P "$program" && return
  done
  return 1
}

# environment NAME INSTALLER PACKAGE...: prints the folder that `INSTALLER FOLDER PACKAGE...` filled.
environment() {
  local name=$1 installer=$2 folder
  shift 2
  folder=$environments/$name-$(echo "$(uname -m) $*" | sha256sum | cut -c1-12)
  if [[ ! -e $folder/.complete ]]; then
    mkdir -p "$environments" 2>/dev/null && [[ -w $environments ]] ||
      die "cannot write to $environments; set XDG_CACHE_HOME to a folder of yours"
    (
      flock 9
      [[ -e $folder/.complete ]] && exit
      echo "maskwright: installing $name: $*"
      rm -rf "$folder"
      "$installer" "$folder" "$@" 9>&- && touch "$folder/.complete"
    ) 9>"$folder.lock" >&2 </dev/null || die "could not install $*"
  fi
  echo "$folder"
}

install_with_conda() {
  "$(conda_program)" create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

install_with_pip() {
  "$python" -m venv "$1" && "$1/bin/python" -m pip install --quiet "${@:2}"
}
