package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/pelletier/go-toml/v2"

	"chief/internal/connector/agentcli"
)

const testdata = "../testdata"

// expected is testdata/NAME.toml: what an agent's recordings hold.
type expected struct {
	Processes   [][]string
	Transcripts map[string][]string
	Screens     map[string]expectedScreen
}

// expectedScreen has a part of the error and of the last message, and the start of each option.
type expectedScreen struct {
	Working           bool
	Draft, Error      string
	LastMessage       string `toml:"last_message"`
	Kind              agentcli.DialogKind
	Question, Command string
	Options           []string
	NeedsEnter        bool `toml:"needs_enter"`
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func read(t testing.TB, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	check(t, err)
	return string(data)
}

func expectedOf(t *testing.T, agent agentcli.Agent) (e expected) {
	t.Helper()
	text := read(t, filepath.Join(testdata, agent.Profile().Name+".toml"))
	check(t, toml.NewDecoder(strings.NewReader(text)).DisallowUnknownFields().Decode(&e))
	return e
}

// recordings gives the path of each file testdata/KIND/AGENT-NAME.EXT by its NAME. An
// agent must have some of each kind that applies to it.
func recordings(t testing.TB, kind string, agent agentcli.Agent) map[string]string {
	t.Helper()
	prefix := filepath.Join(testdata, kind, agent.Profile().Name+"-")
	files, _ := filepath.Glob(prefix + "*")
	if len(files) == 0 {
		t.Fatalf("no recording is named %s*", prefix)
	}
	byName := map[string]string{}
	for _, file := range files {
		byName[strings.TrimSuffix(strings.TrimPrefix(file, prefix), filepath.Ext(file))] = file
	}
	return byName
}

// forEach runs a test for each agent, with no variable that points to real settings.
func forEach(t *testing.T, list agentcli.List, test func(*testing.T, agentcli.Agent)) {
	for _, name := range slices.Concat(All.SettingsVariables(), All.MarkerVariables(), []string{"XDG_CONFIG_HOME"}) {
		t.Setenv(name, "")
	}
	for _, agent := range list {
		t.Run(agent.Profile().Name, func(t *testing.T) { test(t, agent) })
	}
}
