package main

import (
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chief/internal/testkit/machine"
	"chief/internal/testkit/scripted"
)

const (
	panes   = 50
	replies = 100
)

// The test kit's helpers fail and clean up through these.
func (*bench) Helper()                           {}
func (*bench) Fatalf(format string, args ...any) { log.Fatalf(format, args...) }
func (*bench) Skipf(format string, args ...any)  { log.Fatalf(format, args...) }
func (b *bench) Cleanup(f func())                { b.cleanups = append(b.cleanups, f) }

func (b *bench) tmux(args ...string) error {
	_, err := b.run(filepath.Join(b.tools, "tmux"), append([]string{"-u", "-f", "/dev/null"}, args...)...)
	return err
}

func until(what string, done func() bool) error {
	for began := time.Now(); !done(); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 30*time.Second {
			return fmt.Errorf("gave up waiting until %s", what)
		}
	}
	return nil
}

func (b *bench) fleet() error {
	b.Cleanup(func() { _ = b.tmux("kill-server") })
	if err := b.setUp(vaultNotes); err != nil {
		return err
	}
	if err := b.pulse(); err != nil {
		return err
	}
	return b.replies()
}

// pulse times the first pulse over panes that show the recorded screens in turn.
func (b *bench) pulse() error {
	screens, _ := filepath.Glob(filepath.Join(b.chief, "../../internal/connector/agentcli/testdata/screens/*.txt"))
	var times []time.Duration
	var p struct{ Terminals, Asks []struct{ Path string } }
	for range 5 {
		var err error
		for i := range panes {
			err = errors.Join(err, b.tmux("new-session", "-d", "-s", fmt.Sprint("agent", i), "-x", "100", "-y", "40",
				"cat "+screens[i%len(screens)]+"; exec sleep 600"))
		}
		time.Sleep(time.Second)
		began := time.Now()
		err = errors.Join(err, chiefJSON(b, &p, "pulse"))
		if err != nil || len(p.Terminals) != panes {
			return errors.Join(err, fmt.Errorf("the pulse saw %d terminals", len(p.Terminals)))
		}
		times = append(times, time.Since(began))
		state, _ := filepath.Glob(filepath.Join(b.home, ".local/state/chief/*/fleet"))
		if err := errors.Join(b.tmux("kill-server"), os.RemoveAll(filepath.Join(b.vault, "desk/inbox")),
			os.RemoveAll(state[0])); err != nil {
			return err
		}
		time.Sleep(time.Second)
	}
	b.target(fmt.Sprintf("pulse over %d panes, filing %d asks, slowest of 5", panes, len(p.Asks)),
		slices.Max(times).Seconds(), "s", 1)
	return nil
}

var awkward = []string{
	"!ls", "/help", "a;", `b\`, "@AGENTS", `c\n`, "Żółć 烤箱 🥖", "one\ntwo\nthree\nfour\nfive", "`d` \"e\" $HOME",
}

// replies times answers from landing in the outbox until a real agent's model has them.
func (b *bench) replies() error {
	model := scripted.New(b, func(scripted.Request) scripted.Reply { return scripted.Reply{Text: "Noted. What next?"} })
	b.env, _ = machine.Agents(b, b.home, model.URL, b.vault)
	agents := []string{"claude", "codex"}
	for _, agent := range agents {
		if _, err := b.run(b.chief, "fleet", "spawn", agent, "Begin", "--agent", agent, "--dir", b.vault); err != nil {
			return err
		}
	}
	b.startDaemon()
	var times []time.Duration
	for i := range replies {
		var a struct{ Path, From string }
		err := until("the agent asks", func() bool {
			time.Sleep(300*time.Millisecond + rand.N(250*time.Millisecond))
			var p struct{ Asks []struct{ Path, From string } }
			_ = chiefJSON(b, &p, "pulse")
			at := slices.IndexFunc(p.Asks, func(a struct{ Path, From string }) bool { return a.From == agents[i%2] })
			if at >= 0 {
				a = p.Asks[at]
			}
			return at >= 0
		})
		odd := awkward[i%len(awkward)]
		words := fmt.Sprintf("%s reply %d %[1]s", odd, i)
		from := filepath.Join(b.vault, a.Path)
		note, readErr := os.ReadFile(from)
		if err := errors.Join(err, readErr, os.WriteFile(from, append(note, words...), 0o644),
			os.Rename(from, strings.Replace(from, "/inbox/", "/outbox/", 1))); err != nil {
			return err
		}
		landed := time.Now()
		if until("it arrives", func() bool { return len(model.Requests(words)) > 0 }) == nil {
			times = append(times, time.Since(landed))
		}
		model.Forget()
	}
	b.target(fmt.Sprintf("of %d replies, lost or altered", replies), float64(replies-len(times)), "", 0)
	b.figure("reply reaches the agent's model, median", percentile(times, 50).Seconds(), "s")
	b.target("reply reaches the agent's model, p95", percentile(times, 95).Seconds(), "s", 3)
	return nil
}
