# Sourced, by the scripts that run real servers.

# provide FOLDER PROGRAMS PACKAGES: installs the packages from conda-forge in the folder, unless the programs are there.
provide() {
  PATH=$1/bin:$PATH
  if hash $2 2> /dev/null; then
    return
  fi
  if ! command -v micromamba > /dev/null; then
    echo "These tests need: $2. Install that, or micromamba to fetch it." >&2
    exit 1
  fi
  micromamba create -qy -p "$1" --override-channels -c conda-forge $3
}
