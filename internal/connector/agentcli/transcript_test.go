package agentcli

import (
	"bytes"
	"os"
	"strings"
	"testing"
)

func TestRecordedSessionsGiveOnlyWhatWasSaid(t *testing.T) {
	for file, want := range map[string]string{
		"claude-session": "DO_Q add the migration|DO_BASH|DO_ASK|SQLite|DO_400", "claude-compacted": "hi", "codex-session": "DO_SLOW|DO_Q|DO_BASH|DO_BASH|DO_BASH|DO_400|DO_429|DO_ASK|DO_SLOW",
	} {
		data, err := os.ReadFile("testdata/" + file + ".jsonl")
		if err != nil {
			t.Fatal(err)
		}
		var user, agent []string
		transcript := ReadTranscript(bytes.NewReader(data), 0)
		for turns, err := transcript.Next(); err == nil; turns, err = transcript.Next() {
			for _, turn := range turns {
				if text := strings.TrimSpace(turn.Text); turn.Human {
					user = append(user, text)
				} else {
					agent = append(agent, text)
				}
			}
		}
		got, said := strings.Join(user, "|"), strings.Join(agent, "|")
		if got != want || !strings.Contains(said, "Done.") || strings.Contains(said, "API Error") || transcript.Dir != "/home/user/vault" || transcript.Offset != int64(len(data)) {
			t.Errorf("%s in %s: the user said %q, and the agent %q", file, transcript.Dir, got, said)
		}
	}
}
