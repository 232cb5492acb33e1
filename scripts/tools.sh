#!/usr/bin/env bash
# Installs the programs named as arguments into .tools/bin, which git ignores.
# One that cannot be installed is named, and its tests skip; in CI it fails.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
mkdir -p "$tools/bin"

# debian PACKAGE PROGRAM unpacks a package without installing it, or links the
# machine's own copy of the program.
debian() {
  if command -v "$2" >/dev/null; then
    ln -sf "$(command -v "$2")" "$tools/bin/$2"
    return
  fi
  command -v apt-get >/dev/null || return 1
  local apt=(-qq -o "Dir::State::Lists=$tools/apt/lists" -o "Dir::Cache=$tools/apt/cache" -o "APT::Sandbox::User=$(id -un)")
  mkdir -p "$tools/apt/lists/partial" "$tools/apt/cache/archives/partial"
  (cd "$tools/apt" && apt-get "${apt[@]}" update && apt-get "${apt[@]}" download "$1" && dpkg -x "$1"_*.deb "$tools/debian") &&
    ln -sf "$tools/debian/usr/bin/$2" "$tools/bin/$2"
}

# node_package PACKAGE@VERSION PROGRAM installs a pinned copy, never the machine's own.
node_package() {
  npm install --silent --no-fund --no-audit --prefix "$tools/npm/$2" "$1" &&
    ln -sf "$tools/npm/$2/node_modules/.bin/$2" "$tools/bin/$2"
}

# conda PACKAGE PROGRAM installs conda-forge's build, for a program that needs libraries of its own.
conda() {
  micromamba create -q -y -p "$tools/conda/$2" -c conda-forge "$1" && ln -sf "$tools/conda/$2/bin/$2" "$tools/bin/$2"
}

# node22 provides the Node.js that qmd needs: the machine's if it is new enough.
node22() {
  node -e 'process.exit(parseInt(process.versions.node) >= 22 ? 0 : 1)' 2>/dev/null && return
  conda nodejs=22 node
}

install() {
  case $1 in
    golangci-lint) GOBIN=$tools/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0 ;;
    actionlint) GOBIN=$tools/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 ;;
    systemd-analyze) debian systemd systemd-analyze ;;
    syncthing) debian syncthing syncthing ;;
    claude) node_package @anthropic-ai/claude-code@2.1.358 claude ;;
    codex) node_package @openai/codex@0.177.4 codex ;;
    tmux) command -v tmux >/dev/null && debian tmux tmux || conda tmux tmux ;;
    rg) debian ripgrep rg ;;
    qmd) node22 && PATH=$tools/bin:$PATH node_package @tobilu/qmd@2.8.3 qmd ;;
    *) return 1 ;;
  esac
}

for name in "$@"; do
  [ -x "$tools/bin/$name" ] && continue
  echo "Installing $name into .tools" >&2
  install "$name" && continue
  echo "$name could not be installed. Install it with your package manager to run what needs it." >&2
  [ -z "${CI:-}" ] || exit 1
done
