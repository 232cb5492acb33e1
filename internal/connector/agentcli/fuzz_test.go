package agentcli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func FuzzScreen(f *testing.F) {
	files, _ := filepath.Glob("testdata/screens/*.txt")
	for _, file := range files {
		text, _ := os.ReadFile(file)
		f.Add(string(text))
	}
	f.Fuzz(func(t *testing.T, text string) {
		if s := ReadScreen(text); s.Agent == "" && s.Dialog != nil {
			t.Errorf("a dialog with no agent: %+v", s.Dialog)
		}
	})
}

func FuzzSession(f *testing.F) {
	f.Add(`{"type":"user","uuid":"1","message":{"role":"user","content":"Hi"}}` + "\n" + `{"type":"event_msg","payload":{"type":"user_message","message":"Hi"}}` + "\n")
	f.Fuzz(func(t *testing.T, text string) {
		session := ReadTranscript(strings.NewReader(text), 0)
		for range strings.Count(text, "\n") + 2 {
			if _, err := session.Next(); err != nil {
				return
			}
		}
		t.Error("it read more rows than there are")
	})
}
