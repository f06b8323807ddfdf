#!/usr/bin/env bash
# Packs bin/bizguard, the manual and the notices into dist/, with a checksum.
set -euo pipefail
cd "$(dirname "$0")/../.."

read -r _ version _ < <(bin/bizguard version)
name="bizguard-$version-$(go env GOOS)-$(go env GOARCH)"
rm -rf dist
mkdir -p "dist/$name"
cp bin/bizguard "dist/$name/"
git ls-files -z 'docs/*' README.md CHANGELOG.md SECURITY.md 'LICENSE*' | tar -c --null -T - -f - | tar -x -C "dist/$name" -f -
deploy/release/notices.sh >"dist/$name/THIRD-PARTY-NOTICES.txt"

cd dist
tar -czf "$name.tar.gz" "$name"
rm -r "$name"
if command -v sha256sum >/dev/null; then sha256sum "$name.tar.gz"; else shasum -a 256 "$name.tar.gz"; fi >SHA256SUMS
echo "dist/$name.tar.gz"
