package config

import (
	"strings"
	"testing"
	"time"
)

func TestABadKeyIsNamedAndTheRestIsRead(t *testing.T) {
	for line, want := range map[string]string{
		`colour = "red"`:              `"colour" is not a known key`,
		`timezone = "Mars/Olympus"`:   `"Mars/Olympus" is not a time zone`,
		`home = 3`:                    "wrong kind of value",
		`thresholds.max_active = "x"`: "not a whole number",
		`thresholds.max_active = -1`:  "not a whole number",
		`thresholds.outbox_grace = 5`: "not a length of time",
	} {
		s, problems, err := ParseSettings("\ufeffname = \"Sam\"\r\n" + line + "\r\n[Folders]\r\nDaily = 'Days/'\r\n")
		if err != nil || len(problems) != 1 || !strings.HasPrefix(problems[0].Error(), "chief.toml:2: ") ||
			!strings.Contains(problems[0].Error(), want) {
			t.Errorf("%s: got %v, %v", line, problems, err)
		}
		if s.Name != "Sam" || s.Folders.Daily != "Days" || s.Thresholds.MaxActive.N != 7 ||
			s.Thresholds.OutboxGrace.Duration != 2*time.Minute {
			t.Errorf("%s: got %+v", line, s)
		}
	}
}

func TestAConfigThatCannotBeTrustedStopsWithItsLine(t *testing.T) {
	for _, line := range []string{`daily = "../out"`, `daily = "/tmp"`, `daily = ".git"`, `daily = "open`} {
		if _, _, err := ParseSettings("[folders]\n" + line + "\n"); err == nil ||
			!strings.HasPrefix(err.Error(), "chief.toml:2: ") {
			t.Errorf("%s: got %v", line, err)
		}
	}
}

func TestZonesAsPeopleTypeThem(t *testing.T) {
	for typed, want := range map[string]string{
		"america/new york": "America/New_York", "utc": "UTC", "Europe/Berlin": "Europe/Berlin",
	} {
		var z Zone
		if err := z.UnmarshalText([]byte(typed)); err != nil || z.String() != want {
			t.Errorf("%q: got %v, %v", typed, z, err)
		}
	}
}

func TestEachAgentHasAKeyInTheFleetTable(t *testing.T) {
	t.Setenv("CHIEF_CONFIG_TOML", "[fleet]\nclaude = ['claude', '-c']\ncodex = 'codex'\nnobody = ['x']\noff = true\n")
	m, problems, err := LoadMachine(Dirs{ConfigFile: t.TempDir() + "/config.toml"})
	if err != nil || !m.Fleet.Off || len(m.Fleet.Commands) != 1 || len(m.Fleet.Commands["claude"]) != 2 {
		t.Errorf("got %+v, %v", m.Fleet, err)
	}
	if len(problems) != 2 || problems[0].Line != 4 || problems[1].Line != 3 {
		t.Errorf("got the problems %v", problems)
	}
}
