package e2e

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"chief/internal/testkit/chats"
	"chief/internal/testkit/scripted"
)

// month is 30 days of two machines, a user, and things going wrong. It holds only what the
// user and the far ends know; every check is against the files and those.
type month struct {
	t       *testing.T
	program string
	dice    *rand.Rand
	// accidents has dice of its own, so that the rest of a seed stays as it is.
	accidents *rand.Rand
	now       time.Time

	machines []*user
	desktop  desktop // the laptop's
	remote   string
	phone    *chats.Service
	serial   int
	faults   []string

	// What the user did.
	asks    []*monthAsk
	lines   []string
	touched map[string]bool
	said    map[string]bool
	// unlogged has the notes that changed during a command, until a change in the log names them.
	unlogged, logged [2]map[string]bool

	mu       sync.Mutex
	mood     string // the model's
	diskFull bool
	cutShort bool
	calls    map[string]int  // by cause
	served   map[string]bool // the causes that got a good reply
	received map[string]int  // by the far end of approvals
}

type monthAsk struct {
	id, token                    string
	approval, terminal, answered bool
}

// words is the Reply that the user gives.
func (a *monthAsk) words() string {
	if a.approval {
		return ""
	}
	return "Reply " + a.token
}

func (m *month) fault(format string, args ...any) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.faults = append(m.faults, m.now.Format("2 Jan 15:04: ")+fmt.Sprintf(format, args...))
}

func (m *month) chance(percent int) bool { return m.dice.IntN(100) < percent }

func (m *month) token() string {
	m.serial++
	return fmt.Sprintf("w%dw", m.serial)
}

func (m *month) set(change func()) {
	m.mu.Lock()
	defer m.mu.Unlock()
	change()
}

// The clocks go forward on the 28th.
var (
	berlin     = must(time.LoadLocation("Europe/Berlin"))
	monthStart = time.Date(2027, 3, 10, 0, 0, 0, 0, berlin)
)

func newMonth(t *testing.T, program string, seed uint64) *month {
	laptop, server, remote := twoMachines(t)
	m := &month{
		t: t, program: program, dice: rand.New(rand.NewPCG(seed, 10)), accidents: rand.New(rand.NewPCG(seed, 11)),
		now: monthStart, machines: []*user{laptop, server}, remote: remote,
		phone:   chats.New(t, []string{"slack", "telegram"}[seed%2]),
		touched: map[string]bool{}, said: map[string]bool{}, calls: map[string]int{}, served: map[string]bool{},
		received: map[string]int{},
		unlogged: [2]map[string]bool{{}, {}}, logged: [2]map[string]bool{{}, {}},
	}
	far := payee(t, func(text string) error {
		m.set(func() { m.received[text]++ })
		return nil
	})
	model := scripted.New(t, m.think)
	laptop.write("chief.toml",
		strings.NewReplacer("UTC", "Europe/Berlin", "100ms", "5ms", "500ms", "20ms").Replace(laptop.read("chief.toml")))
	m.write(0, "routines/report.md", "---\n"+daily+"\noutput: reports/{date}.md\ndeliver: ["+m.phone.Name+
		"]\n---\nWrite the report.")
	m.write(0, "routines/plan.md",
		"---\nschedule: 30 2 * * *\nhost: server\nexpects: ['notes/Plan {date}.md']\n---\nWrite the plan.")
	m.write(0, "routines/brief.md", "---\nschedule: 0 8 * * 1-5\nstep: brief\n---\n")
	laptop.configure(m.phone.Config())
	server.configure("[fleet]\noff = true")
	m.desktop = laptop.atDesktop()
	check(t, os.WriteFile(laptop.folder("heard")+"/../agent.sh", []byte(monthAgent), 0o600))
	for i, u := range m.machines {
		u.useModel("default", model)
		u.configure(far + "[web]\nlisten = '127.0.0.1:0'")
		must(m.run(i, "tick"))
	}
	return m
}

var causeOf = regexp.MustCompile(`reports/[\d-]+\.md|notes/(Plan [\d-]+)\.md|(?:Tell|What about) w\d+w`)

// think is the model, in its mood of the moment.
func (m *month) think(r sent) reply {
	var cause []string
	if all := causeOf.FindAllStringSubmatch(r.Said, -1); len(all) > 0 {
		cause = all[len(all)-1]
	} else {
		m.fault("a model call with no cause: %.200s", r.Said)
		return reply{Status: 400}
	}
	var mood string
	var again bool
	m.set(func() {
		mood = m.mood
		if len(r.Results) == 0 {
			m.calls[cause[0]]++
			again = m.served[cause[0]] || m.calls[cause[0]] > 3
		}
		// On a full disk a reply may not be saved, so it can be asked for again.
		m.served[cause[0]] = m.served[cause[0]] || mood == "" && !m.diskFull && !m.cutShort &&
			(cause[1] == "" || len(r.Results) > 0)
	})
	if again {
		m.fault("a needless model call for %s", cause[0])
	}
	switch {
	case mood == "down":
		return reply{Status: 401}
	case mood == "rubbish":
		return reply{Raw: "\x00{{ not a reply"}
	case strings.HasPrefix(cause[0], "What about"):
		return r.JSON(`{"recommendation":"Go ahead."}`)
	case cause[1] != "" && mood == "" && len(r.Results) == 0:
		return scripted.Use("note", `{"title":"`+cause[1]+`","text":"The plan."}`)
	}
	return reply{Text: "Done: " + cause[0] + "."}
}

func (m *month) command(machine int, args ...string) *exec.Cmd {
	args = append([]string{m.program, "--now", m.now.Format(time.RFC3339)}, args...)
	if m.diskFull { // as far as a process can tell: no file can grow past a limit
		args = append([]string{
			"sh", "-c", fmt.Sprintf(`trap "" XFSZ; ulimit -f %d; exec "$@"`, []int{0, 1, 4, 16, 64}[m.dice.IntN(5)]),
			"sh",
		}, args...)
	}
	return m.machines[machine].command(args[0], args[1:]...)
}

func (m *month) run(machine int, args ...string) (out []byte, err error) {
	m.watch(machine, func() { out, err = m.command(machine, args...).Output() })
	if exit, failed := errors.AsType[*exec.ExitError](err); failed &&
		(exit.ExitCode() == 2 || exit.ExitCode() > 3 || exit.ExitCode() < 0) {
		m.fault("chief %v crashed: %v %.600s", args, err, exit.Stderr)
	}
	if os.Getenv("MONTH_TRACE") != "" {
		exit, _ := errors.AsType[*exec.ExitError](err)
		m.t.Logf("%s m%d full=%v %v\n%s%s", m.now.Format("2 Jan 15:04"), machine, m.diskFull, args, out,
			cmp.Or(exit, &exec.ExitError{}).Stderr)
	}
	return out, err
}

// stamps lists the notes outside the logs.
func (u *user) stamps() map[string]string {
	all := map[string]string{}
	check(u.t, fs.WalkDir(os.DirFS(u.vault), ".", func(p string, d fs.DirEntry, err error) error {
		if err == nil && d.IsDir() && (p == "log" || p == "skills" || p != "." && p[0] == '.') {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(p, ".md") {
			all[p] = u.read(p)
		}
		return err
	}))
	return all
}

type loggedChange struct {
	ID, Key string
	Time    time.Time
	Files   []struct{ Path string }
}

func records[T any](u *user, kind string) (all []T) {
	for _, file := range must(filepath.Glob(u.path(".chief/" + kind + "/*.jsonl"))) {
		for line := range bytes.Lines(must(os.ReadFile(file))) {
			var record T
			if json.Unmarshal(line, &record) == nil {
				all = append(all, record)
			}
		}
	}
	return all
}

// watch notes what chief writes during some work, and what its log then owns up to.
func (m *month) watch(machine int, work func()) {
	u := m.machines[machine]
	before := u.stamps()
	work()
	after := u.stamps()
	for _, notes := range []map[string]string{before, after} {
		for p := range notes {
			// Sync also brings the user's edits from the other machine, and keeps both sides of a conflict.
			if before[p] != after[p] && !m.touched[p] &&
				!regexp.MustCompile(`conflicted copy| [0-9a-f]{6}\.md$`).MatchString(p) {
				m.unlogged[machine][p] = true
			}
		}
	}
	for _, c := range records[loggedChange](u, "changes") {
		if !m.logged[machine][c.ID] {
			m.logged[machine][c.ID] = true
			for _, f := range c.Files {
				delete(m.unlogged[machine], f.Path)
			}
		}
	}
	// Only a full disk may put the log off until later.
	for p := range m.unlogged[machine] {
		if !m.diskFull && before[p] != after[p] {
			m.fault("machine %d wrote %s, and the log does not say so", machine, p)
			delete(m.unlogged[machine], p)
		}
	}
	// Once both machines have the user's edit of a shared note, a change to it is chief's again.
	maps.DeleteFunc(m.touched, func(p string, _ bool) bool {
		other, _ := os.ReadFile(m.machines[1-machine].path(p))
		return !strings.HasPrefix(p, "desk/") && string(other) == after[p]
	})
}

// ageLocks has time pass for the locks of a git that died on the full disk. The remote's disk is
// not meant to be full, so its locks go.
func (m *month) ageLocks() {
	for _, dir := range []string{m.machines[0].path(".git"), m.machines[1].path(".git"), m.remote} {
		for _, pattern := range []string{"/*.lock", "/refs/*/*.lock", "/refs/*/*/*.lock"} {
			for _, lock := range must(filepath.Glob(dir + pattern)) {
				check(m.t, os.Chtimes(lock, time.Time{}, time.Now().Add(-time.Hour)))
				if dir == m.remote {
					check(m.t, os.Remove(lock))
				}
			}
		}
	}
}

func (m *month) live() {
	for day := range 30 {
		asleep := m.chance(15)
		for _, hour := range []int{7, 13, 19} {
			m.set(func() {
				m.now = time.Date(2027, 3, monthStart.Day()+day, hour, 1+m.dice.IntN(20), 0, 0, berlin)
				if m.chance(4) { // the machine's own clock is put back
					m.now = m.now.Add(-8 * time.Hour)
				}
				m.mood = []string{"down", "rubbish", "lying", "", "", "", "", "", "", ""}[m.dice.IntN(10)]
			})
			reject(m.t, m.remote, m.chance(15))
			m.ageLocks()
			for machine := range m.machines {
				if machine == 0 && asleep {
					continue
				}
				full := m.chance(8)
				m.set(func() { m.diskFull = full })
				if !full {
					m.accident(machine)
				}
				m.act(machine)
				_, _ = m.run(machine, "tick")
			}
		}
	}
	reject(m.t, m.remote, false)
	for range 4 {
		m.set(func() { m.now, m.mood, m.diskFull = m.now.Add(15*time.Minute), "", false })
		m.ageLocks()
		for machine := range m.machines {
			_, _ = m.run(machine, "tick")
		}
	}
}

func TestAMonthOfFaultsDropsNothing(t *testing.T) {
	t.Parallel()
	first := soak("MONTH_FIRST_SEED", 1)
	for seed := range soak("MONTH_SEEDS", 1) {
		t.Run(strconv.Itoa(first+seed), func(t *testing.T) {
			t.Parallel()
			m := newMonth(t, must(fastBinary()), uint64(first+seed))
			m.live()
			for _, fault := range m.audit() {
				t.Error(fault)
			}
		})
	}
}

func TestTheMonthCatchesABrokenSafeguard(t *testing.T) {
	if os.Getenv("MONTH_SEEDS") == "" {
		t.Skip("`make soak` runs this")
	}
	t.Parallel()
	for _, c := range []struct{ file, sound, broken, caught string }{
		{
			"brain/desk/archive.go", "WasClosed(n Note) (bool, error) {",
			"WasClosed(n Note) (bool, error) {\nif true { return false, nil }", "closed twice",
		},
		{"duty/routine/legs.go", "a.do(expectsLeg, a.leg", "a.do(expectsLeg, false && a.leg", "is ok, but"},
		{"duty/gitsync/merge.go", "m.text(p, m.baseText(p), m.read(ours), m.read(theirs))", "", "is lost"},
		{
			"duty/fleet/typist.go", "if err := t.paste(text); err != nil {",
			"if true { return nil }\nif err := t.paste(text); err != nil {", "the answer to",
		},
	} {
		t.Run(filepath.Base(c.file), func(t *testing.T) {
			t.Parallel()
			dir, file := t.TempDir(), must(filepath.Abs("../internal/"+c.file))
			source := string(must(os.ReadFile(file)))
			wantIn(t, source, c.sound)
			check(t, os.WriteFile(dir+"/broken.go", []byte(strings.Replace(source, c.sound, c.broken, 1)), 0o600))
			check(t, os.WriteFile(dir+"/overlay.json", fmt.Appendf(nil, `{"Replace":{%q:%q}}`, file, dir+"/broken.go"),
				0o600))
			if out, err := exec.Command("go", "build", "-overlay", dir+"/overlay.json", "-o", dir+"/chief",
				"../cmd/chief").CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, out)
			}
			m := newMonth(t, dir+"/chief", 1)
			m.live()
			wantIn(t, strings.Join(m.audit(), "\n"), c.caught)
		})
	}
}
