// Package e2e drives the built binary, as users and their tools do.
package e2e

import (
	"bytes"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

var binary string

func TestMain(m *testing.M) {
	dir, err := os.MkdirTemp("", "chief-e2e-")
	if err == nil {
		binary = filepath.Join(dir, "chief")
		err = build()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	defer os.RemoveAll(dir)
	m.Run()
}

// build gives the binary the race detector if the tests have it.
func build() error {
	args := []string{"build", "-o", binary}
	if raceDetector() {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "../cmd/chief")...).CombinedOutput(); err != nil {
		return fmt.Errorf("build chief: %w\n%s", err, out)
	}
	return nil
}

// fastBinary is built without the race detector, for the simulations, which run it thousands of times.
var fastBinary = sync.OnceValues(func() (string, error) {
	if !raceDetector() {
		return binary, nil
	}
	path := filepath.Join(filepath.Dir(binary), "fast", "chief")
	build := exec.Command("go", "build", "-trimpath", "-o", path, "../cmd/chief")
	build.Env = append(os.Environ(), "CGO_ENABLED=0") // as a release is, so that they share the build cache
	if out, err := build.CombinedOutput(); err != nil {
		return "", fmt.Errorf("build chief: %w\n%s", err, out)
	}
	return path, nil
})

func raceDetector() bool {
	info, ok := debug.ReadBuildInfo()
	return ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"})
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func scratchEnv(home string) []string {
	return []string{
		"HOME=" + home, "PATH=" + filepath.Dir(binary) + ":/usr/bin:/bin", "TZ=UTC", "TMPDIR=" + home,
		"TMUX_TMPDIR=" + home,
		"GORACE=atexit_sleep_ms=0 halt_on_error=1",
	}
}

// user is someone at a machine of their own, with a scratch HOME.
type user struct {
	t           *testing.T
	home, vault string
	env         []string
}

func newUser(t *testing.T) *user {
	home, err := filepath.EvalSymlinks(t.TempDir())
	check(t, err)
	return &user{t, home, filepath.Join(home, "brain"), append(scratchEnv(home), "CHIEF_HOST=laptop")}
}

// withVault returns a user whose outbox settles fast.
func withVault(t *testing.T) *user {
	u := newUser(t)
	u.chief("init", u.vault, "--yes")
	check(t, os.RemoveAll(u.path("routines"))) // they would run at some hours of the real clock
	u.write("chief.toml", u.read("chief.toml")+"[thresholds]\noutbox_settle = '100ms'\noutbox_quiet = '500ms'\n")
	return u
}

func (u *user) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Env, cmd.Dir = u.env, u.home
	return cmd
}

// chief runs a command that must succeed, and returns its stdout.
func (u *user) chief(args ...string) string {
	u.t.Helper()
	var stderr bytes.Buffer
	cmd := u.command(binary, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		u.t.Fatalf("chief %q: %v\n%s", args, err, &stderr)
	}
	return string(out)
}

func chiefJSON[T any](u *user, args ...string) (data T) {
	u.t.Helper()
	check(u.t, json.Unmarshal([]byte(u.chief(append([]string{"--json"}, args...)...)), &data))
	return data
}

type ask struct{ ID, Path, Status, Question, Answer string }

func (u *user) path(rel string) string { return filepath.Join(u.vault, rel) }

func (u *user) read(rel string) string {
	u.t.Helper()
	data, err := os.ReadFile(u.path(rel))
	check(u.t, err)
	return string(data)
}

func (u *user) write(rel, text string) {
	u.t.Helper()
	check(u.t, os.MkdirAll(filepath.Dir(u.path(rel)), 0o755))
	check(u.t, os.WriteFile(u.path(rel), []byte(text), 0o644))
}

func (u *user) has(rel string) bool {
	_, err := os.Stat(u.path(rel))
	return err == nil
}

// submit ticks an ask's first box and moves it to the outbox.
func (u *user) submit(a ask) {
	u.t.Helper()
	u.write(a.Path, strings.Replace(u.read(a.Path), "- [ ]", "- [x]", 1))
	check(u.t, os.Rename(u.path(a.Path), u.path(strings.Replace(a.Path, "/inbox/", "/outbox/", 1))))
}

// output collects what a running process prints.
type output struct {
	mu  sync.Mutex
	buf bytes.Buffer
}

func (o *output) Write(p []byte) (int, error) {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buf.Write(p)
}

func (o *output) String() string {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.buf.String()
}

// start runs a process in a group of its own, which ends with the test.
func (u *user) start(program string, args ...string) *exec.Cmd {
	u.t.Helper()
	cmd, out := u.command(program, args...), &output{}
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = out, out, &syscall.SysProcAttr{Setpgid: true}
	check(u.t, cmd.Start())
	u.t.Cleanup(func() {
		if cmd.ProcessState == nil {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			_ = cmd.Wait()
		}
		if u.t.Failed() {
			u.t.Logf("%s printed:\n%s", filepath.Base(program), out)
		}
	})
	return cmd
}

// eventually waits far longer than anything should take; it does not time it.
func eventually(t *testing.T, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(90 * time.Second); !done(); time.Sleep(30 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
