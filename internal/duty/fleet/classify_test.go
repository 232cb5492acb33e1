package fleet

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
)

const recordings = "../../connector/agentcli/testdata/screens/"

func seeing(screen string) (s observation) {
	s.setScreen(agents.All, screen, time.Now())
	s.updateState(observation{}, time.Now())
	return s
}

func TestEveryRecordedScreenIsClassified(t *testing.T) {
	files, _ := filepath.Glob(recordings + "*.txt")
	if len(files) < 28 {
		t.Fatalf("only %d recordings", len(files))
	}
	for _, file := range files {
		name, want := vault.Stem(file), Idle
		for word, state := range map[string]State{
			"working": Working, "retrying": Working, "question": Waiting, "permission": Waiting,
			"dialog": Waiting, "error": Stalled, "limit": Stalled,
		} {
			if strings.Contains(name, word) && !strings.Contains(name, "rejected") && want != Working {
				want = state
			}
		}
		text, _ := os.ReadFile(file)
		if s := seeing(string(text)); s.State != want || s.Unsure || !strings.HasPrefix(name, s.Agent+"-") {
			t.Errorf("%s is %s in %s, unsure: %v; want %s", name, s.State, s.Agent, s.Unsure, want)
		}
		if s := seeing(strings.TrimSpace(string(text)) + "\n\nme@box:~$ ls\na b\nme@box:~$ "); s.Agent != "" {
			t.Errorf("%s above a shell's prompt counts as an agent", name)
		}
	}
}

func TestHowAMessageEnds(t *testing.T) {
	const prompt = "\n\n──────────\n❯ \n──────────\n  ? for shortcuts"
	for said, want := range map[string]State{
		"All 40 tests pass.": Idle, "Done. Let me know if you need more.": Idle, "It calls /x?a=1 twice.": Idle,
		"Which one?\n\n  1. Rye\n  2. Spelt": Waiting, "Please confirm the region.": Waiting, "**Ship it?**": Waiting,
		"The schema is in.\n\n  Next, I'll write the tests.": Stalled,
	} {
		if s := seeing("❯ go\n\n● " + said + prompt); s.State != want || s.Unsure {
			t.Errorf("%q is %s, unsure: %v", said, s.State, s.Unsure)
		}
	}
}

func TestADimSuggestionIsNoDraft(t *testing.T) {
	for input, want := range map[string]string{
		"\x1b[7mr\x1b[0m\x1b[2mun the tests\x1b[0m": "",
		"\x1b[2mrun\x1b[0m":                         "",
		"run\x1b[7m \x1b[0m":                        "run",
		"run \x1b[2m[file]":                         "run [file]",
	} {
		if got := seeing("──────────\n\x1b[39m❯\u00a0" + input + "\n──────────\n").Screen.Draft; got != want {
			t.Errorf("%q gave the draft %q", input, got)
		}
	}
}
