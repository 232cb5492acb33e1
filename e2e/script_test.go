package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// A script runs in $WORK with the vault at v. `chief` runs as of $NOW.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			home := filepath.Join(env.WorkDir, "home")
			env.Vars = append(append(env.Vars, scratchEnv(home)...), "CHIEF_HOST=laptop", "NOW=2027-01-04T09:00:00Z")
			env.Values[sumsKey{}] = map[string][32]byte{}
			return os.Mkdir(home, 0o700)
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"chief": func(ts *testscript.TestScript, _ bool, args []string) {
				exits(ts, false, append([]string{"0"}, args...))
			},
			"exits": exits, "capture": capture, "edit": edit, "grow": grow, "remember": remember,
			"unchanged": unchanged,
		},
	})
}

// exits CODE ARGS... runs chief and checks its exit code.
func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	err := ts.Exec(binary, append([]string{"--now", ts.Getenv("NOW")}, args[1:]...)...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code = exit.ExitCode()
	} else {
		ts.Check(err)
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit %d, want %s", code, args[0])
	}
}

// capture NAME KEY sets $NAME from the last JSON output, or from its first item.
func capture(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile("stdout")
	if !strings.HasPrefix(text, "[") {
		text = "[" + text + "]"
	}
	var items []map[string]json.RawMessage
	var value string
	ts.Check(json.Unmarshal([]byte(text), &items))
	ts.Check(json.Unmarshal(items[0][args[1]], &value))
	ts.Setenv(args[0], value)
}

// edit FILE OLD NEW replaces text by hand. NEW may hold \n.
func edit(ts *testscript.TestScript, _ bool, args []string) {
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, args[1]) {
		ts.Fatalf("%s does not hold %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]),
		[]byte(strings.Replace(text, args[1], strings.ReplaceAll(args[2], `\n`, "\n"), 1)), 0o644))
}

// grow FILE COUNT TEXT writes a quoted Go string many times.
func grow(ts *testscript.TestScript, _ bool, args []string) {
	n, err := strconv.Atoi(args[1])
	ts.Check(err)
	text, err := strconv.Unquote(args[2])
	ts.Check(err)
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.Repeat(text, n)), 0o644))
}

type sumsKey struct{}

func sumFiles(dir string) (map[string][32]byte, error) {
	sums := map[string][32]byte{}
	return sums, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil || !d.Type().IsRegular() {
			return err
		}
		data, err := os.ReadFile(path)
		sums[path] = sha256.Sum256(data)
		return err
	})
}

// remember DIR notes the content of every file there, for unchanged.
func remember(ts *testscript.TestScript, _ bool, args []string) {
	sums, err := sumFiles(ts.MkAbs(args[0]))
	ts.Check(err)
	kept := ts.Value(sumsKey{}).(map[string][32]byte)
	clear(kept)
	for path, sum := range sums {
		kept[path] = sum
	}
}

// unchanged DIR [only] checks the remembered files, and with only, that there are no others.
func unchanged(ts *testscript.TestScript, _ bool, args []string) {
	sums, err := sumFiles(ts.MkAbs(args[0]))
	ts.Check(err)
	kept := ts.Value(sumsKey{}).(map[string][32]byte)
	for path, sum := range kept {
		if sums[path] != sum {
			ts.Fatalf("%s has changed", path)
		}
	}
	if len(args) > 1 && len(sums) != len(kept) {
		ts.Fatalf("%d files became %d", len(kept), len(sums))
	}
}
