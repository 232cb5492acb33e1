package service

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestALaunchdJobMayFetchEvictedFiles(t *testing.T) {
	s := Service{Name: "chief", GOOS: "darwin", Home: t.TempDir(), Argv: []string{"chief", "daemon"}}
	if err := s.CheckDefinition(); err != nil {
		t.Errorf("with nothing installed it gave %v", err)
	}
	text, err := s.Text()
	if err != nil {
		t.Fatal(err)
	}
	if err := os.MkdirAll(filepath.Dir(s.File()), 0o700); err != nil {
		t.Fatal(err)
	}
	check := func(definition string) error {
		if err := os.WriteFile(s.File(), []byte(definition), 0o600); err != nil {
			t.Fatal(err)
		}
		return s.CheckDefinition()
	}
	if err := check(text); err != nil {
		t.Errorf("today's definition gave %v", err)
	}
	const earlier = `<plist version="1.0"><dict><key>Label</key><string>chief</string></dict></plist>`
	if err := check(earlier); err == nil || !strings.Contains(err.Error(), "lacks MaterializeDatalessFiles") {
		t.Errorf("an earlier definition gave %v", err)
	}
	if err := check(text[:len(text)/2]); err == nil {
		t.Error("half a definition passed")
	}
}
