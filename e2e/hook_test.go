package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gofrs/flock"
)

// hook sends an event as an agent does. It must succeed in silence.
func (u *user) hook(event string, args ...string) string {
	u.t.Helper()
	var stderr strings.Builder
	cmd := u.command(binary, append([]string{"hook"}, args...)...)
	cmd.Stdin, cmd.Stderr = strings.NewReader(event), &stderr
	out, err := cmd.Output()
	if err != nil || stderr.Len() > 0 {
		u.t.Fatalf("the hook gave %v: %s", err, &stderr)
	}
	return string(out)
}

func startIn(dir string) string {
	return fmt.Sprintf(`{"hook_event_name":"SessionStart","session_id":"s","cwd":%q}`, dir)
}

func TestOnlyChosenFoldersGetTheContext(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	code, clone := u.folder("code"), u.folder("clone")
	check(t, os.WriteFile(filepath.Join(clone, "chief.toml"), nil, 0o600))
	check(t, os.Symlink(code, filepath.Join(u.home, "link")))
	gets := func(want bool, dir string) {
		t.Helper()
		if out := u.hook(startIn(dir), "claude"); strings.Contains(out, u.vault) != want || !want && out != "" {
			t.Errorf("a session in %s got %q", dir, out)
		}
	}
	gets(true, u.path("notes"))
	gets(false, code)
	gets(false, clone)
	u.chief("project", "api", "--dir", "code")
	gets(true, filepath.Join(u.home, "link"))
	u.chief("project", "--forget-dir", "link")
	gets(false, code)
	u.chief("connect", "claude", "--everywhere")
	gets(true, clone)
}

func TestAProjectsBriefKeepsTheContextWithinItsLimit(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.chief("project", "api", "--dir", u.folder("code"), "--status", "In beta")
	for _, file := range []string{"compass/preferences.md", "references/projects/api.md"} {
		u.write(file, u.read(file)+strings.Repeat("- "+strings.Repeat("words ", 60)+"\n", 100))
	}
	if out := u.hook(startIn(u.folder("code")), "codex"); len(out) > 9500 || !strings.Contains(out, "In beta") {
		t.Errorf("%d bytes:\n%s", len(out), out)
	}
}

func TestAHookNeverFailsAndStatusHasTheCause(t *testing.T) {
	t.Parallel()
	newUser(t).hook(startIn("/"), "claude")
	u := withVault(t)
	u.hook(startIn(u.vault), "claude", "--no-such-flag")
	u.hook("not JSON", "claude")
	wantIn(t, u.chief("status"), "hook claude: failed", "not readable JSON")

	settings := u.read("chief.toml")
	u.write("chief.toml", "broken = [")
	u.hook(startIn(u.vault), "claude")
	u.write("chief.toml", settings)
	wantIn(t, u.chief("status"), "hook claude SessionStart: failed", "chief.toml")
	u.hook(startIn(u.vault), "claude")
	wantIn(t, u.chief("status"), "Problems: 0")

	silent := u.command(binary, "hook", "codex")
	_ = must(silent.StdinPipe())
	check(t, silent.Run())
	wantIn(t, u.chief("status"), "hook codex: failed", "took over")
}

func TestAHookDoesNotWaitForTheIndex(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.chief("prefer", "Rye before wheat")
	lock := flock.New(must(filepath.Glob(u.home + "/.cache/chief/*/lock"))[0])
	check(t, lock.Lock())
	wantIn(t, u.hook(startIn(u.vault), "claude"), "Rye before wheat", "index is being built")
	check(t, lock.Close())
	u.chief("status")
}

func TestInitOffersTheAgentsAndTheirFolders(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	u.folder(".claude")
	check(t, os.WriteFile(u.home+"/.claude.json",
		fmt.Appendf(nil, `{"projects":{%q:{},%q:{},"/gone":{}}}`, u.folder("api"), u.home), 0o600))
	u.chief("init", "--yes")
	wantIn(t, u.chief("status"), "none connected")
	term := u.atTerminal("init")
	term.answer("Connect Claude Code", "")
	term.answer("sessions in ~/api", "y")
	term.answer("in the background", "n")
	check(t, term.cmd.Wait())
	wantIn(t, u.chief("status"), "Agents:   claude, in the vault\n          and in ~/api, for api\nModels:")
}
