#!/usr/bin/env bash
# Builds an archive for each platform named after the folder, with checksums.
set -euo pipefail
cd "$(dirname "$0")/.."
out=$1
shift
version=${VERSION:-$(git describe --tags --always --dirty)}
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
mkdir -p "$out" "$stage/completions"
cp -R README.md CHANGELOG.md ARCHITECTURE.md LICENSE docs "$stage"
for shell in bash zsh fish; do
  CGO_ENABLED=0 go run -trimpath ./cmd/chief completion $shell >"$stage/completions/chief.$shell"
done
archives=()
for platform in "$@"; do
  CGO_ENABLED=0 GOOS=${platform%/*} GOARCH=${platform#*/} go build -trimpath -o "$stage/chief" \
    -ldflags "-s -w -X chief/internal/surface/cli.release=$version" ./cmd/chief
  archives+=("chief_${version}_${platform/\//_}.tar.gz")
  (cd "$stage" && tar -czf - -- *) >"$out/${archives[${#archives[@]} - 1]}"
done
cd "$out"
if command -v sha256sum >/dev/null; then sha256sum "${archives[@]}"; else shasum -a 256 "${archives[@]}"; fi >checksums.txt
cat checksums.txt
