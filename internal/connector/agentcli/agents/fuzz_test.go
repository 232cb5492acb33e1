package agents

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzScreen(f *testing.F) {
	for _, agent := range All.InTerminals() {
		for _, file := range recordings(f, "screens", agent) {
			f.Add(read(f, file))
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, agent := range All {
			if s := agent.ReadScreen(text); s.Dialog != nil && (s.Agent == "" || len(s.Dialog.Options) < 2) {
				t.Errorf("a dialog with no agent or no choice: %+v", s.Dialog)
			}
		}
	})
}

func FuzzSession(f *testing.F) {
	f.Add(`{"type":"user","uuid":"1","message":{"role":"user","content":"Hi"}}` + "\n")
	f.Add(`{"type":"event_msg","payload":{"type":"user_message","message":"Hi"}}` + "\n")
	file := filepath.Join(f.TempDir(), "session.jsonl")
	f.Fuzz(func(t *testing.T, text string) {
		check(t, os.WriteFile(file, []byte(text), 0o600))
		session, err := All.OpenTranscript(file)
		if err != nil {
			return
		}
		defer func() { check(t, session.Close()) }()
		for range strings.Count(text, "\n") + 2 {
			if _, err := session.Next(); err != nil {
				return
			}
		}
		t.Error("it read more rows than there are")
	})
}
