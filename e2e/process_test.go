package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestTwentyProcessesAddingTasksLoseNone(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	var running []*exec.Cmd
	for i := range 20 {
		cmd := u.start(binary, "task", "add", fmt.Sprint("Task ", i))
		running = append(running, cmd)
	}
	for _, cmd := range running {
		check(t, cmd.Wait())
	}
	if tasks, logged := strings.Count(u.chief("task", "list"), "Task "),
		strings.Count(u.chief("log"), "Add task"); tasks != 20 || logged != 20 {
		t.Errorf("%d tasks and %d log lines", tasks, logged)
	}
}

func TestRacingTicksActOnAnAnswerOnce(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.submit(chiefJSON[ask](u, "ask", "Ship it?", "--option", "Yes"))
	var running []*exec.Cmd
	for range 5 {
		cmd := u.start(binary, "tick")
		running = append(running, cmd)
	}
	for _, cmd := range running {
		check(t, cmd.Wait())
	}
	if log := u.chief("log"); strings.Count(log, "Ship it?") != 2 || strings.Count(log, "Answer ") != 1 {
		t.Errorf("the log is\n%s", log)
	}
}

func TestAKilledWriterLeavesEveryTaskLogged(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	began := time.Now()
	u.chief("task", "add", "Task to time")
	took := time.Since(began)
	const kills = 30
	for i := range kills {
		cmd := u.start(binary, "task", "add", fmt.Sprint("Task ", i))
		time.Sleep(took * time.Duration(kills+i) / (2 * kills))
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	}
	if logged, tasks := strings.Count(u.chief("log"), "Add task"),
		strings.Count(u.read("todos.md"), "Task "); tasks != logged {
		t.Errorf("%d tasks, but %d log lines", tasks, logged)
	}
}

type status struct {
	Daemon, Paused bool
	DaemonLog      string `json:"daemon_log"`
}

func TestTheDaemon(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	daemon := u.start(binary, "daemon")
	eventually(t, "it runs", func() bool { return chiefJSON[status](u, "status").Daemon })
	if out, err := u.command(binary, "daemon").CombinedOutput(); err == nil ||
		!strings.Contains(string(out), fmt.Sprint("process ", daemon.Process.Pid)) {
		t.Errorf("a second daemon gave %v: %s", err, out)
	}

	u.chief("pause")
	u.submit(chiefJSON[[]ask](u, "inbox")[0])
	eventually(t, "the Resume ask is acted on", func() bool { return !chiefJSON[status](u, "status").Paused })

	u.write("a.md", "- [ ] Pay\n")
	tied := chiefJSON[ask](u, "ask", "Paid?", "--task", "a.md:1")
	u.write("a.md", "- [x] Pay\n")
	eventually(t, "the tied ask is withdrawn", func() bool { return !u.has(tied.Path) })

	u.write("chief.toml", u.read("chief.toml")+"[folders]\ndesk = 'Post'\n")
	eventually(t, "it follows the config", func() bool { return u.has("Post/create/pulse.md") })

	check(t, daemon.Process.Signal(syscall.SIGTERM))
	check(t, daemon.Wait())
	if chiefJSON[status](u, "status").Daemon {
		t.Error("it still counts as running")
	}
}

func TestManyProcessesShareAColdIndexWhileNotesChange(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	check(t, os.RemoveAll(u.home+"/.cache"))
	var running []*exec.Cmd
	for i := range 10 {
		u.write(fmt.Sprintf("notes/%d.md", i), fmt.Sprint("quince", i))
		running = append(running, u.start(binary, "search", fmt.Sprint("quince", i)))
	}
	for i, cmd := range running {
		check(t, cmd.Wait())
		wantIn(t, fmt.Sprint(cmd.Stdout), fmt.Sprintf("notes/%d.md", i))
	}
}
