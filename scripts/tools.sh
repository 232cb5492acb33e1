#!/usr/bin/env bash
# Installs the programs named as arguments into .tools/bin, which git ignores.
# One that cannot be installed is named, and its tests skip; in CI it fails.
set -euo pipefail
cd "$(dirname "$0")/.."
tools=$PWD/.tools
mkdir -p "$tools/bin"

# unpack FOLDER PACKAGE... unpacks Debian's packages, with what they need and the machine
# lacks. Nothing is installed, so no service starts.
unpack() {
  command -v apt-get >/dev/null || return 1
  local into=$tools/$1 deb
  shift
  local apt=(-qq -y -o "Dir::State::Lists=$tools/apt/lists" -o "Dir::Cache=$tools/apt/cache" -o "APT::Sandbox::User=$(id -un)" -o Debug::NoLocking=1)
  mkdir -p "$tools/apt/lists/partial" "$tools/apt/cache/archives/partial"
  apt-get "${apt[@]}" update && apt-get "${apt[@]}" install --download-only --reinstall --no-install-recommends "$@" >/dev/null || return 1
  for deb in "$tools"/apt/cache/archives/*.deb; do
    dpkg -x "$deb" "$into" && rm "$deb" || return 1
  done
}

# own PROGRAM links the machine's own copy.
own() { command -v "$1" >/dev/null && ln -sf "$(command -v "$1")" "$tools/bin/$1"; }

# debian PACKAGE PROGRAM takes the machine's copy, or else Debian's.
debian() { own "$2" || { unpack debian "$1" && ln -sf "$tools/debian/usr/bin/$2" "$tools/bin/$2"; }; }

radicale() {
  unpack radicale python3-radicale || return 1
  printf '#!/bin/sh\nPYTHONPATH="%s" exec /usr/bin/python3 -m radicale "$@"\n' "$tools/radicale/usr/lib/python3/dist-packages" >"$tools/bin/radicale"
  chmod +x "$tools/bin/radicale"
}

# keyring provides GNOME's keyring, with its client and a bus.
keyring() {
  unpack keyring gnome-keyring libsecret-tools dbus-daemon || return 1
  local program libraries
  libraries=$(printf '%s:' "$tools"/keyring/usr/lib/*-linux-gnu "$tools"/keyring/lib/*-linux-gnu)
  for program in dbus-daemon gnome-keyring-daemon secret-tool; do
    printf '#!/bin/sh\nLD_LIBRARY_PATH="%s" exec "%s" "$@"\n' "${libraries%:}" "$tools/keyring/usr/bin/$program" >"$tools/bin/$program"
    chmod +x "$tools/bin/$program"
  done
}

# Chromium runs only where it is installed, which is done on a CI machine alone.
chromium() {
  type -P chromium >/dev/null || { [ -n "${CI:-}" ] && apt-get -qq update && DEBIAN_FRONTEND=noninteractive apt-get -qq -y install chromium >/dev/null; } || return 1
  ln -sf "$(type -P chromium)" "$tools/bin/chromium"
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

# released COMMIT builds an earlier chief from this repository's history.
released() {
  local source=$tools/released/$1
  mkdir -p "$source" && git archive "$1" | tar -x -C "$source" &&
    CGO_ENABLED=0 go build -C "$source" -buildvcs=false -o "$tools/bin/chief-$1" ./cmd/chief && rm -r "$source"
}

install() {
  case $1 in
    golangci-lint) GOBIN=$tools/bin go install github.com/golangci/golangci-lint/v2/cmd/golangci-lint@v2.15.0 ;;
    actionlint) GOBIN=$tools/bin go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12 ;;
    systemd-analyze) debian systemd systemd-analyze ;;
    syncthing) debian syncthing syncthing ;;
    claude) node_package @anthropic-ai/claude-code@2.1.358 claude ;;
    codex) node_package @openai/codex@0.177.4 codex ;;
    tmux) own tmux || conda tmux tmux ;;
    dovecot) unpack dovecot dovecot-core dovecot-imapd && ln -sf "$tools/dovecot/usr/sbin/dovecot" "$tools/bin/dovecot" ;;
    radicale) radicale ;;
    task) debian taskwarrior task ;;
    chromium) chromium ;;
    secret-tool) keyring ;;
    mcp-server-memory) node_package @modelcontextprotocol/server-memory@2026.8.31 mcp-server-memory ;;
    telegram-test-api) npm install --silent --no-fund --no-audit --prefix "$tools/npm/telegram" telegram-test-api@4.2.1 &&
      ln -sf "$tools/npm/telegram/node_modules/telegram-test-api" "$tools/bin/telegram-test-api" ;;
    git-lfs) debian git-lfs git-lfs ;;
    chief-*) released "${1#chief-}" ;;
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
