#!/usr/bin/env bash
# Prints the licence and notice files of all that bin/bizguard holds. A part without one is an error.
set -euo pipefail
cd "$(dirname "$0")/../.."

notice() {
  local files
  files=$(find "$2" -maxdepth 1 -type f \( -iname 'licen[sc]e*' -o -iname 'copying*' -o -iname 'notice*' -o -iname 'patents*' \) | LC_ALL=C sort)
  [ -n "$files" ] || { echo "no licence file for $1 in $2" >&2; exit 1; }
  printf '\n======== %s\n\n' "$1"
  while read -r file; do cat "$file"; echo; done <<<"$files"
}

echo "BizGuard includes the following software."
notice "Go $(go env GOVERSION)" "$(go env GOROOT)"
go list -tags nomsgpack -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}} {{.Dir}}{{end}}{{end}}' ./cmd/bizguard | LC_ALL=C sort -u |
  while read -r module dir; do notice "$module" "$dir"; done

cat <<'TEXT'

======== C sources that github.com/smacker/go-tree-sitter carries

tree-sitter, copyright (c) 2018 Max Brunsfeld, and its grammars, copyright (c) their authors, are under the
MIT licence, whose terms are given above: https://github.com/tree-sitter
Its Unicode headers are copyright (c) 2016 and later Unicode, Inc. and others: http://www.unicode.org/copyright.html
TEXT

if [ -d web/ui/node_modules ]; then
  npm --prefix web/ui ls --omit=dev --all --parseable | LC_ALL=C sort | while read -r dir; do
    case $dir in */node_modules/*) notice "${dir##*/node_modules/} (web view)" "$dir" ;; esac
  done
fi
