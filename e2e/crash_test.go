package e2e

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func TestSoakOfKillsTearsNothing(t *testing.T) {
	t.Parallel()
	p := withPhone(withVault(t), "telegram")
	p.write("chief.toml", strings.Replace(p.read("chief.toml"), "100ms", "1ms", 1))
	var asks []ask
	var tasks []string
	dice, busy := rand.New(rand.NewPCG(9, 9)), 0
	for round := range soak("KILLS", 20) {
		// Each of these also shows that the last kill left no lock behind.
		for i := range max(1, 6-len(p.list("desk/outbox"))) {
			a := chiefJSON[ask](p.user, "ask", fmt.Sprintf("Question %d of %d?", i, round), "--option", "Yes")
			asks = append(asks, a)
			p.submit(a)
		}
		tasks = append(tasks, fmt.Sprintf("Task of round %d.", round))
		p.Send(said{Text: "task " + tasks[round]})
		waiting := len(p.list("desk/outbox"))
		daemon := p.start(binary, "daemon")
		// Half of the kills fall at any moment, and half just as it starts on the outbox.
		wait := time.Duration(dice.IntN(400_000)) * time.Microsecond
		if round%2 == 1 {
			for deadline := time.Now().Add(time.Minute); len(p.list("desk/outbox")) >= waiting &&
				time.Now().Before(deadline); {
				time.Sleep(200 * time.Microsecond)
			}
			wait /= 100
		}
		time.Sleep(wait)
		check(t, daemon.Process.Kill())
		_ = daemon.Wait()
		if len(must(filepath.Glob(p.home+"/.local/state/chief/*/intent*.json"))) > 0 {
			busy++
		}
	}
	p.start(binary, "daemon")
	eventually(t, "all is handled", func() bool {
		return len(p.list("desk/outbox")) == 0 && strings.Contains(p.read("todos.md"), tasks[len(tasks)-1])
	})
	log, todos := p.chief("log"), p.read("todos.md")
	archived := map[string]string{}
	for path, text := range p.notes() {
		archived[property(text, "id")] += text
		if strings.HasPrefix(path, ".") && !strings.Contains(path, "/") {
			t.Errorf("%s was left behind", path)
		}
		for line := range strings.Lines(text) {
			if strings.HasSuffix(path, ".jsonl") && !json.Valid([]byte(line)) {
				t.Errorf("%s has a torn line: %s", path, line)
			}
		}
	}
	for _, a := range asks {
		if note := archived[a.ID]; strings.Count(log, "Answer "+a.ID) != 1 || strings.Count(note, "\nstatus: ") != 1 ||
			property(note, "answer") != "Yes" || !strings.HasSuffix(note, "**Reply:**\n") {
			t.Errorf("%s is lost, doubled or torn:\n%s", a.ID, note)
		}
	}
	for _, task := range tasks {
		if strings.Count(todos, task) != 1 {
			t.Errorf("%q is there %d times", task, strings.Count(todos, task))
		}
	}
	t.Logf("%d kills, %d in the middle of a change; %d answers", len(tasks), busy, len(asks))
}
