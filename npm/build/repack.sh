#!/usr/bin/env bash
# Copies the npm tarball with another platform's addon in place of its own, or with none.
#
#   repack.sh TARBALL COPY [PLATFORM LIBRARY]
#
# PLATFORM is as src/node-addon.ts names it, such as linux-x64-musl. npm refuses that copy on any other.
set -euo pipefail
tarball=$1 copy=$2 platform=${3-} library=${4-}
folder=$(mktemp -d)
trap 'rm -rf "$folder"' EXIT

tar -xzf - -C "$folder" < "$tarball"
rm -rf "$folder/package/npm/addon"
if [ -n "$platform" ]; then
  mkdir "$folder/package/npm/addon"
  cp "$library" "$folder/package/npm/addon/$platform.node"
  IFS=- read -r os cpu libc <<< "$platform"
  (cd "$folder/package" && npm pkg set "os[]=$os" "cpu[]=$cpu" ${libc:+"libc[]=$libc"})
fi
(cd "$folder" && mv "$(npm pack --silent --ignore-scripts ./package)" copy.tgz)
mv "$folder/copy.tgz" "$copy"
