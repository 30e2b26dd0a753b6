# shellcheck shell=bash
# Installs or unpacks Debian's and Ubuntu's packages. Sourced, after environments.sh.

# install_debian_packages PACKAGE...: installs those that are missing, or says how to.
install_debian_packages() {
  local package missing=()
  for package; do
    [[ $(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null) == installed* ]] ||
      missing+=("$package")
  done
  ((${#missing[@]})) || return 0
  ((EUID == 0)) || die "install micromamba, mamba or conda, or run: sudo apt install ${missing[*]}"
  echo "maskwright: installing ${missing[*]} with apt" >&2
  { apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -qq --no-install-recommends "${missing[@]}"; } \
    >&2 </dev/null || die "could not install ${missing[*]}"
}

# unpack_debian_packages FOLDER PACKAGE...: needs no root. Of their dependencies it takes only the
# shared libraries that the Python package needs, whose names have a version in them.
unpack_debian_packages() {
  local options=(-qq -o "Dir::State::Lists=$1/apt" -o "Dir::Cache=$1/apt" -o "APT::Sandbox::User=$(id -un)")
  local libraries archive
  mkdir -p "$1/apt/partial" && apt-get "${options[@]}" update || return
  mapfile -t libraries < <(apt-cache "${options[@]:1}" depends --recurse --important "${@:2}" |
    grep -E '^(libabsl|libicu[0-9]|libre2-|libsimdjson|libyaml-)[^:]*$')
  (cd "$1/apt" && apt-get "${options[@]}" download "${@:2}" "${libraries[@]}") || return
  for archive in "$1"/apt/*.deb; do
    dpkg-deb --extract "$archive" "$1" || return
  done
  rm -r "$1/apt"
}
