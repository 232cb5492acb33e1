package main

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"
)

// queries go from one rare word to a question of common ones. Each number is a
// word's rank by frequency.
func queries() []string {
	var all []string
	for _, ranks := range [][]uint64{
		{5000}, {900}, {150}, {2000, 300}, {700, 90}, {12000, 450, 60}, {250, 1300, 8000}, {120, 640, 3100, 45},
		{35, 52, 80}, {400, 75, 2200, 9000, 180},
	} {
		var words []string
		for _, rank := range ranks {
			words = append(words, word(rank))
		}
		if len(words) > 2 {
			words = append([]string{"what was the"}, words...)
		}
		all = append(all, strings.Join(words, " "))
	}
	return all
}

// timed runs a whole process, and returns its time and peak memory in MB.
func timed(cmd *exec.Cmd) (ms, megabytes float64, err error) {
	began := time.Now()
	out, err := cmd.CombinedOutput()
	ms = float64(time.Since(began)) / 1e6
	if err != nil {
		return 0, 0, fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	peak := float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss)
	if runtime.GOOS == "linux" {
		peak *= 1024
	}
	return ms, peak / 1e6, nil
}

// race times several commands on each query in turn, so that all meet the same
// machine, and returns each one's median.
func race(rounds int, commands ...func(query string) *exec.Cmd) ([]float64, error) {
	times := make([][]time.Duration, len(commands))
	for round := range rounds + 1 {
		for _, query := range queries() {
			for i, command := range commands {
				ms, _, err := timed(command(query))
				if err != nil {
					return nil, err
				}
				if round > 0 { // the first warms the caches
					times[i] = append(times[i], time.Duration(ms*1e6))
				}
			}
		}
	}
	medians := make([]float64, len(commands))
	for i := range times {
		medians[i] = float64(percentile(times[i], 50)) / 1e6
	}
	return medians, nil
}

func (b *bench) peer(name string, args ...string) *exec.Cmd {
	return b.command(filepath.Join(b.tools, name), args...)
}

func (b *bench) chiefSearch(query string) *exec.Cmd { return b.command(b.chief, "search", query) }

// coldIndex returns the median of three builds from nothing, and their peak memory.
func (b *bench) coldIndex(cache string, command func() *exec.Cmd) (ms, megabytes float64, err error) {
	var times []time.Duration
	for range 3 {
		err = errors.Join(err, os.RemoveAll(filepath.Join(b.home, ".cache", cache)),
			os.RemoveAll(filepath.Join(b.home, ".config", "qmd")))
		took, peak, runErr := timed(command())
		times = append(times, time.Duration(took*1e6))
		megabytes = max(megabytes, peak)
		err = errors.Join(err, runErr)
	}
	return float64(percentile(times, 50)) / 1e6, megabytes, err
}

func (b *bench) search() error {
	if err := b.setUp(vaultNotes); err != nil {
		return err
	}
	build := func() *exec.Cmd { return b.chiefSearch(word(5000)) }
	cold, memory, err := b.coldIndex("chief", build)
	if err != nil {
		return err
	}
	qmdCold, qmdMemory, err := b.coldIndex("qmd", func() *exec.Cmd {
		return b.peer("qmd", "collection", "add", b.vault, "--name", "brain")
	})
	if err != nil {
		return err
	}
	hook := func(event string) func(string) *exec.Cmd {
		return func(string) *exec.Cmd {
			cmd := b.command(b.chief, "hook", "claude")
			cmd.Env = append(cmd.Env, "TMUX_PANE=%0") // so that it has the fleet to tell
			cmd.Stdin = strings.NewReader(fmt.Sprintf(`{"hook_event_name":%q,"session_id":"s","cwd":%q}`, event,
				b.vault))
			return cmd
		}
	}
	ms, err := race(5,
		b.chiefSearch,
		// The cheapest scan: one word, and only the names of the files.
		func(query string) *exec.Cmd {
			return b.peer("rg", "-ilF", query[strings.LastIndex(query, " ")+1:], b.vault)
		},
		func(query string) *exec.Cmd { return b.peer("qmd", "search", query, "-n", "10") },
		func(string) *exec.Cmd { return b.command(b.chief, "context") },
		hook("SessionStart"), hook("Stop"),
		func(string) *exec.Cmd { return b.command(b.chief, "--version") },
	)
	if err != nil {
		return err
	}
	b.figure("ripgrep scan", ms[1], "ms")
	b.figure("qmd search", ms[2], "ms")
	b.target("chief search, against ripgrep", ms[0], "ms", ms[1])
	b.target("chief search, against a seventh of qmd", ms[0], "ms", ms[2]/7)
	b.target("chief context, against ripgrep", ms[3], "ms", ms[1])
	b.figure("the session-start hook", ms[4], "ms")
	b.figure("chief --version", ms[6], "ms")
	b.target("the hook of each prompt and reply", ms[5], "ms", 15)
	b.figure("qmd cold index", qmdCold/1000, "s")
	b.figure("qmd cold index, peak memory", qmdMemory, "MB")
	b.target("chief cold index, against a fifth of qmd", cold/1000, "s", qmdCold/5000)
	b.target("chief cold index, peak memory", memory, "MB", 100)
	return b.tenTimes(ms[0], cold, build)
}

func (b *bench) tenTimes(query, cold float64, build func() *exec.Cmd) error {
	if err := errors.Join(os.RemoveAll(b.vault), b.setUp(10*vaultNotes)); err != nil {
		return err
	}
	bigCold, memory, err := b.coldIndex("chief", build)
	if err != nil {
		return err
	}
	ms, err := race(3, b.chiefSearch)
	if err != nil {
		return err
	}
	_, queryMemory, err := timed(b.chiefSearch(queries()[8]))
	b.target("chief search, against ten times the above", ms[0], "ms", 10*query)
	b.target("chief cold index, against twenty times the above", bigCold/1000, "s", 20*cold/1000)
	b.target("peak memory, indexing or searching", max(memory, queryMemory), "MB", 150)
	return err
}
