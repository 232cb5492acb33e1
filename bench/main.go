// Command bench measures the built binary on a generated vault. Run it with
// `make bench`. It exits 1 if a target is missed.
package main

import (
	"bytes"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"
)

const vaultNotes = 6500

func main() {
	log.SetFlags(0)
	parts := []struct {
		name string
		run  func(*bench) error
	}{
		{"desk", (*bench).desk},
		{"search", (*bench).search},
		{"fleet", (*bench).fleet},
		{"web", (*bench).web},
		{"calendar", (*bench).calendar},
		{"growth", (*bench).growth},
	}
	fmt.Printf("%s/%s, %d cores, %s\n", runtime.GOOS, runtime.GOARCH, runtime.NumCPU(), runtime.Version())
	missed := false
	for _, part := range parts {
		if len(os.Args) > 1 && !slices.Contains(os.Args[1:], part.name) {
			continue
		}
		fmt.Printf("\n%s\n", part.name)
		b, err := newBench()
		if err == nil {
			err = part.run(b)
			missed = missed || b.missed
			for _, cleanup := range slices.Backward(b.cleanups) {
				cleanup()
			}
			_ = os.RemoveAll(b.home)
		}
		if err != nil {
			log.Fatal(err)
		}
	}
	if missed {
		os.Exit(1)
	}
}

// bench is a scratch HOME with a vault in it.
type bench struct {
	chief, tools, home, vault string
	missed                    bool
	env                       []string
	cleanups                  []func()
}

func newBench() (*bench, error) {
	chief, err := filepath.Abs("bin/chief")
	if err != nil {
		return nil, err
	}
	home, err := os.MkdirTemp("", "chief-bench-")
	return &bench{
		chief: chief,
		tools: filepath.Join(chief, "../../.tools/bin"),
		home:  home,
		vault: filepath.Join(home, "brain"),
	}, err
}

func (b *bench) setUp(notes int) error {
	size, err := generate(b.vault, notes)
	if err == nil {
		fmt.Printf("  %d generated notes, %.0f MB\n", notes, float64(size)/1e6)
		_, err = b.run(b.chief, "init", b.vault, "--yes")
	}
	return err
}

func (b *bench) command(program string, args ...string) *exec.Cmd {
	cmd := exec.Command(program, args...)
	cmd.Dir = b.home
	cmd.Env = []string{
		"HOME=" + b.home, "TMUX_TMPDIR=" + b.home, "PATH=" + b.tools + ":" + os.Getenv("PATH"), "LANG=C.UTF-8",
	}
	cmd.Env = append(cmd.Env, b.env...)
	return cmd
}

func (b *bench) run(program string, args ...string) ([]byte, error) {
	var stderr bytes.Buffer
	cmd := b.command(program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s: %w\n%s", cmd, err, &stderr)
	}
	return out, nil
}

func (b *bench) figure(what string, value float64, unit string) {
	fmt.Printf("  %-52s %9.2f %s\n", what, value, unit)
}

// target prints a figure beside the limit that it must not pass.
func (b *bench) target(what string, value float64, unit string, limit float64) {
	verdict := "met"
	if value > limit {
		verdict, b.missed = "MISSED", true
	}
	b.figure(what, value, fmt.Sprintf("%-3s at most %.4g: %s", unit, limit, verdict))
}

func percentile(times []time.Duration, p int) time.Duration {
	return slices.Sorted(slices.Values(times))[(len(times)*p+99)/100-1]
}
