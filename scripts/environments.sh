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

# at_least MINIMUM VERSION
at_least() { printf '%s\n' "$1" "$2" | sort --check=quiet --version-sort; }

# Prints the path of micromamba, mamba or conda, or fails. The variables cover an installation
# that a shell knows only as a function.
conda_program() {
  local program
  for program in micromamba mamba "${MAMBA_EXE:-}" conda "${CONDA_EXE:-}"; do
    type -P "$program" && return
  done
  return 1
}

have_conda() { conda_program >/dev/null; }

# environment NAME INSTALLER ARG...: prints the folder that `INSTALLER FOLDER ARG...` has filled.
environment() {
  local name=$1 installer=$2 folder
  shift 2
  folder=$environments/$name-$(echo "$(uname -m) $*" | sha256sum | cut -c1-12)
  if [[ ! -e $folder/.complete ]]; then
    mkdir -p "$environments" 2>/dev/null || true
    [[ -w $environments ]] || die "cannot write to $environments; set XDG_CACHE_HOME to a folder of yours"
    (
      flock 9
      [[ -e $folder/.complete ]] && exit
      echo "maskwright: installing $name into $folder"
      rm -rf "$folder"
      "$installer" "$folder" "$@" 9>&- && touch "$folder/.complete"
    ) 9>"$folder.lock" >&2 </dev/null || die "could not install $name ($*); run again to retry"
  fi
  echo "$folder"
}

install_with_conda() {
  "$(conda_program)" create --yes --quiet --override-channels --channel conda-forge --prefix "$@"
}

install_with_pip() {
  "$2" -m venv "$1" && "$1/bin/python" -m pip install --quiet --disable-pip-version-check "${@:3}"
}

# conda_environment NAME PACKAGE...: prints a prefix that holds these packages of conda-forge.
conda_environment() { environment "$1" install_with_conda "${@:2}"; }

# usable_python PROGRAM [HEADER]: prints its path, if it is new enough, can make virtual
# environments, and has that header.
usable_python() {
  "$1" - "${@:2}" 2>/dev/null <<'PYTHON'
import ensurepip, os, sys, sysconfig
assert sys.version_info >= (3, 10)
assert all(os.path.exists(os.path.join(sysconfig.get_path("include"), h)) for h in sys.argv[1:])
print(os.path.realpath(sys.executable))
PYTHON
}

# venv_python [HEADER]: prints the system's Python if it is usable, and otherwise conda-forge's.
venv_python() {
  local prefix
  usable_python python3 "$@" || usable_python /usr/bin/python3 "$@" && return
  have_conda || die "Python 3.10 or later is needed: apt install python3-dev python3-venv"
  prefix=$(conda_environment interpreter python=3.12 pip) || exit
  echo "$prefix/bin/python"
}

# Prints a Python that can also build extensions.
base_python() { venv_python Python.h; }

# python_environment NAME REQUIREMENTS_FILE...: prints a virtual environment with those packages.
python_environment() {
  local python requirements
  python=$(base_python) || exit
  mapfile -t requirements < <(sed -e 's/ *#.*//' -e '/^$/d' "${@:2}")
  environment "$1" install_with_pip "$python" "${requirements[@]}"
}
