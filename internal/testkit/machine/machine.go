// Package machine finds the real programs that tests drive, and sets up the
// coding agents to work offline.
package machine

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
)

// Tester is the part of a test that these need, which a benchmark can supply too.
type Tester interface {
	Helper()
	Fatalf(format string, args ...any)
	Skipf(format string, args ...any)
}

// Tool finds a program that `make tools` installs. Only CI insists on it.
func Tool(t Tester, name string) string {
	t.Helper()
	path := filepath.Join(projectRoot(), ".tools/bin", name)
	if _, err := os.Stat(path); err != nil && os.Getenv("CI") != "" {
		t.Fatalf("%s is missing: %v", name, err)
	} else if err != nil {
		t.Skipf("%s is not installed; `make tools` says why", name)
	}
	return path
}

const dummyKey = "dummy-key-for-the-scripted-model"

// Agents points Claude Code and Codex in a scratch home at a scripted model, and
// has them trust some folders. It returns their variables, and a folder for PATH
// that holds only the pinned programs.
func Agents(t Tester, home, modelURL string, trusted ...string) (env []string, bin string) {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
	}
	bin = filepath.Join(home, "bin")
	check(os.MkdirAll(bin, 0o700))
	check(os.MkdirAll(filepath.Join(home, ".codex"), 0o700))
	for _, name := range []string{"claude", "codex"} {
		check(os.Symlink(Tool(t, name), filepath.Join(bin, name)))
	}
	node, err := exec.LookPath("node")
	check(err)
	check(os.Symlink(node, filepath.Join(bin, "node")))

	claude := fmt.Sprintf(`{"hasCompletedOnboarding":true,"customApiKeyResponses":{"approved":[%q]},"projects":{`,
		dummyKey[len(dummyKey)-20:])
	codex := fmt.Sprintf(`model = "scripted"
model_provider = "mock"
check_for_update_on_startup = false

[analytics]
enabled = false

[features]
daemon_auto_start = false
daemon_updates = false
plugins = false
apps = false

[model_providers.mock]
name = "mock"
base_url = "%s/v1"
env_key = "MOCK_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
`, modelURL)
	for i, dir := range trusted {
		if i > 0 {
			claude += ","
		}
		claude += fmt.Sprintf(`%q:{"hasTrustDialogAccepted":true}`, dir)
		codex += fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", dir)
	}
	check(os.WriteFile(filepath.Join(home, ".claude.json"), []byte(claude+"}}"), 0o600))
	check(os.WriteFile(filepath.Join(home, ".codex/config.toml"), []byte(codex), 0o600))
	return []string{
		"ANTHROPIC_API_KEY=" + dummyKey, "ANTHROPIC_BASE_URL=" + modelURL, "MOCK_KEY=" + dummyKey,
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_AUTOUPDATER=1", "DISABLE_TELEMETRY=1",
	}, bin
}

// projectRoot is the folder with go.mod, above the one that a test runs in.
func projectRoot() string {
	dir, _ := os.Getwd()
	for dir != filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
		dir = filepath.Dir(dir)
	}
	return dir
}
