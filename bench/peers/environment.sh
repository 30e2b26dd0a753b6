# shellcheck shell=bash
# Installs the peers' own packages. Sourced, after scripts/build.sh.

# install_peers FOLDER PYTHON PEER...: a peer that cannot be installed does not hold up the others.
install_peers() {
  local pip=("$1/bin/python" -m pip install --quiet --disable-pip-version-check) peer
  "$2" -m venv --system-site-packages "$1" && "${pip[@]}" 'numpy>=2,<3' 'tokenizers<1' matplotlib ||
    return
  for peer in "${@:3}"; do
    if [[ $peer == xgrammar* ]]; then # All that it declares except Triton, which is for GPUs.
      "${pip[@]}" 'apache-tvm-ffi>=0.1.11' pydantic torch transformers 'tokenizers<1' &&
        "${pip[@]}" --no-deps "$peer"
    else
      "${pip[@]}" "$peer"
    fi || echo "maskwright: could not install $peer; delete $1 to try again"
  done
}

# Prints a virtual environment with the peers, whose Python can load the extension in build/.
peers_environment() {
  local python version
  python=$(base_python) || exit
  if have_conda; then # conda-forge has a torch without CUDA, which saves gigabytes.
    version=$("$python" -c 'import sys; print("%d.%d" % sys.version_info[:2])')
    python=$(conda_environment torch "python=$version" pip 'pytorch=*=cpu_generic*')/bin/python || exit
  fi
  environment peers install_peers "$python" \
    llguidance==1.9.1 xgrammar==0.2.9 glrmask==0.5.0 outlines-core==0.2.14
}
