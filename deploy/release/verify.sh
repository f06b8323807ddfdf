#!/usr/bin/env bash
# Installs BizGuard from the archive in dist/ and from a clone of HEAD, and runs each outside the checkout.
# It needs no network: modules and packages come from the caches that `make dist` has filled.
set -euo pipefail
checkout=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() { echo "verify-install: $*" >&2; exit 1; }

# try PROGRAM judges a harmless and a harmful edit, as a user with an empty home folder.
try() (
  program=$1 home=$(mktemp -d "$work/home.XXXXXX")
  as_user() { env -i PATH="$PATH" HOME="$home" GIT_CONFIG_NOSYSTEM=1 "$@"; }
  expect() {
    local code=0
    as_user "$program" check >"$home/out" || code=$?
    if [ "$code" != "$1" ] || ! grep -q "^$2" "$home/out"; then
      cat "$home/out" >&2
      fail "$program gave exit code $code, not $1 ($2)"
    fi
  }
  git -C "$checkout" archive --prefix=shop/ HEAD:fixtures/coupons | tar -x -C "$home" -f -
  cd "$home/shop"
  as_user git init -q -b main
  as_user git add -A
  as_user git -c user.name=user -c user.email=user@example.com commit -qm Start
  as_user git apply "$checkout/fixtures/diffs/add-comment.diff"
  expect 0 ALLOW
  as_user git checkout -q .
  as_user git apply "$checkout/fixtures/diffs/drop-idempotency-check.diff"
  expect 1 BLOCK
  as_user "$program" demo >/dev/null
)

cd "$checkout/dist"
if command -v sha256sum >/dev/null; then sha256sum -c SHA256SUMS; else shasum -a 256 -c SHA256SUMS; fi
read -r _ archive <SHA256SUMS
tar -xzf "$archive" -C "$work"
unpacked=$work/${archive%.tar.gz}
read -r _ version _ < <("$unpacked/bizguard" version)
[[ $archive == "bizguard-$version-"* ]] || fail "$archive holds version $version"
grep -q 'go-tree-sitter@' "$unpacked/THIRD-PARTY-NOTICES.txt" || fail "the archive lacks its notices"
try "$unpacked/bizguard"
echo "from the archive: OK"

git -c advice.detachedHead=false clone -q "file://$checkout" "$work/clone"
GOPROXY=off npm_config_offline=true make -s -C "$work/clone" install PREFIX="$work/prefix" DESTDIR=
rm -rf "$work/clone"
try "$work/prefix/bin/bizguard"
echo "from a git URL: OK"
