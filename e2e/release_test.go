package e2e

import (
	"crypto/sha256"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
)

func TestAReleaseFromACloneRunsTheMainJob(t *testing.T) {
	t.Parallel()
	if exec.Command("git", "rev-parse", "HEAD").Run() != nil {
		t.Skip("this copy of the source is not a git clone")
	}
	u := newUser(t)
	clone, installed := u.home+"/clone", u.folder("installed")
	build := exec.Command("sh", "-ec",
		`git clone --quiet "file://$1" "$2"; VERSION=v9.9.9 "$2/scripts/release.sh" "$3" "$4"; cd "$3"; tar -xzf *.tar.gz; rm -rf "$2"`,
		"sh", must(filepath.Abs("..")), clone, installed, runtime.GOOS+"/"+runtime.GOARCH)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	name := fmt.Sprintf("chief_v9.9.9_%s_%s.tar.gz", runtime.GOOS, runtime.GOARCH)
	read := func(file string) []byte { return must(os.ReadFile(filepath.Join(installed, file))) }
	wantIn(t, string(read("checksums.txt")), fmt.Sprintf("%x  %s", sha256.Sum256(read(name)), name))
	wantIn(t, string(read("completions/chief.zsh")), "#compdef chief")
	chief := func(args ...string) string { return string(must(u.command(installed+"/chief", args...).Output())) }
	wantIn(t, chief("--version"), "v9.9.9")
	chief("init", u.vault, "--yes", in2099(5, "09:00"))
	chief("ask", "Ship it?", "--option", "Yes", in2099(5, "09:00"))
	u.submit(ask{Path: "desk/inbox/Ship it.md"})
	chief("tick", in2099(5, "09:05"))
	wantIn(t, chief("brief", in2099(6, "06:00")), "Answered: Ship it → Yes")
}
