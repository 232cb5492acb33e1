package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"time"

	"chief/internal/testkit/chats"
)

const (
	answers = 40
	idleFor = time.Minute
	// idleMegabytes bounds the memory that is the daemon's own, and not pages of the binary.
	idleMegabytes = 20
)

// desk times answers from landing to archive, then watches the same daemon idle
// with an open ask that is tied to a task.
func (b *bench) desk() error {
	if err := b.setUp(vaultNotes); err != nil {
		return err
	}
	var task struct{ ID string }
	if err := chiefJSON(b, &task, "task", "add", "Stay open"); err != nil {
		return err
	}
	if _, err := b.run(b.chief, "ask", "Is it done?", "--task", task.ID); err != nil {
		return err
	}
	daemon := b.startDaemon()
	times := make([]time.Duration, answers)
	for i := range times {
		var err error
		times[i], err = b.answer(i)
		if err != nil {
			return err
		}
	}
	b.figure("answer acted on, median", percentile(times, 50).Seconds(), "s")
	b.target("answer acted on, p95", percentile(times, 95).Seconds(), "s", 3)
	if err := b.idle("idle daemon", daemon); err != nil {
		return err
	}
	_ = daemon.Process.Signal(syscall.SIGTERM)
	_ = daemon.Wait()
	telegram := chats.New(b, "telegram")
	slack := chats.New(b, "slack")
	if err := b.configure(telegram.Config() + slack.Config()); err != nil {
		return err
	}
	daemon = b.startDaemon()
	time.Sleep(2 * time.Second)
	for _, s := range []*chats.Service{telegram, slack} {
		s.Send(chats.Said{Text: "inbox"})
	}
	time.Sleep(5 * time.Second)
	if len(telegram.Sent("Is it done?")) == 0 || len(slack.Sent("Is it done?")) == 0 {
		return errors.New("a chat did not answer")
	}
	return b.idle("idle daemon with both chats", daemon)
}

func (b *bench) configure(toml string) error {
	file := filepath.Join(b.home, ".config/chief/config.toml")
	text, err := os.ReadFile(file)
	return errors.Join(err, os.WriteFile(file, append(text, "\n"+toml...), 0o600))
}

func (b *bench) idle(what string, daemon *exec.Cmd) error {
	before, _, err := b.usage(daemon.Process.Pid)
	time.Sleep(idleFor)
	after, resident, errAfter := b.usage(daemon.Process.Pid)
	if err := errors.Join(err, errAfter); err != nil {
		return err
	}
	if runtime.GOOS == "linux" { // no other system tells the two apart
		own, err := anonymousMemory(daemon.Process.Pid)
		if err != nil {
			return err
		}
		b.target(what+", own memory", own/1e6, "MB", idleMegabytes)
	}
	b.figure("  with the pages of the binary", resident/1e6, "MB")
	b.target(what+", share of a core", 100*(after-before).Seconds()/idleFor.Seconds(), "%", 0.5)
	return nil
}

// anonymousMemory returns a process's RssAnon, in bytes.
func anonymousMemory(pid int) (float64, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	if err != nil {
		return 0, err
	}
	var kilobytes float64
	_, rest, _ := strings.Cut(string(status), "RssAnon:")
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		return 0, fmt.Errorf("read RssAnon: %w", err)
	}
	return kilobytes * 1024, nil
}

func (b *bench) startDaemon() *exec.Cmd {
	daemon := b.command(b.chief, "daemon")
	if err := daemon.Start(); err != nil {
		b.Fatalf("%v", err)
	}
	b.Cleanup(func() {
		_ = daemon.Process.Signal(syscall.SIGTERM)
		_ = daemon.Wait()
	})
	return daemon
}

func chiefJSON[T any](b *bench, into *T, args ...string) error {
	out, err := b.run(b.chief, append(args, "--json")...)
	if err != nil {
		return err
	}
	return json.Unmarshal(out, into)
}

func (b *bench) answer(i int) (time.Duration, error) {
	var ask struct{ Path, ID, Answer string }
	if err := chiefJSON(b, &ask, "ask", fmt.Sprintf("Question %d?", i), "--option", "Yes"); err != nil {
		return 0, err
	}
	from := filepath.Join(b.vault, ask.Path)
	to := filepath.Join(b.vault, "desk/outbox", filepath.Base(from))
	note, err := os.ReadFile(from)
	time.Sleep(rand.N(500 * time.Millisecond)) // anywhere between two polls
	if err := errors.Join(err, os.WriteFile(from, bytes.Replace(note, []byte("[ ]"), []byte("[x]"), 1), 0o644),
		os.Rename(from, to)); err != nil {
		return 0, err
	}
	landed := time.Now()
	for ; err == nil && time.Since(landed) < time.Minute; _, err = os.Stat(to) {
		time.Sleep(5 * time.Millisecond)
	}
	took := time.Since(landed)
	if err := chiefJSON(b, &ask, "show", ask.ID); err != nil || ask.Answer != "Yes" {
		return 0, errors.Join(fmt.Errorf("ask %s was not answered", ask.ID), err)
	}
	return took, nil
}

// usage returns a process's processor time so far, and its resident bytes.
func (b *bench) usage(pid int) (cpu time.Duration, resident float64, err error) {
	out, err := b.run("ps", "-o", "rss=,time=", "-p", strconv.Itoa(pid))
	if err != nil {
		return 0, 0, err
	}
	var clock string
	if _, err := fmt.Sscan(string(out), &resident, &clock); err != nil {
		return 0, 0, err
	}
	if runtime.GOOS != "linux" {
		cpu, err = time.ParseDuration(strings.Replace(clock, ":", "m", 1) + "s")
		return cpu, resident * 1024, err
	}
	// Linux's ps counts whole seconds; the process's own file has hundredths.
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, 0, err
	}
	var user, system time.Duration
	_, err = fmt.Sscan(strings.Join(strings.Fields(string(stat))[13:15], " "), &user, &system)
	return (user + system) * 10 * time.Millisecond, resident * 1024, err
}
