package config

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/duty/notice"
)

// Settings is the vault's chief.toml.
type Settings struct {
	Name     string `toml:"name"`
	Timezone Zone   `toml:"timezone"`
	Home     string `toml:"home"`
	vault.Layout
	Thresholds Thresholds `toml:"thresholds"`
	Notice     Notice     `toml:"notice"`
}

// Notice lists the kinds of notice that are turned off.
type Notice struct {
	Off []notice.Kind `toml:"off"`
}

// Thresholds tune the duties.
type Thresholds struct {
	OutboxSettle    Duration `toml:"outbox_settle"`
	OutboxQuiet     Duration `toml:"outbox_quiet"`
	OutboxGrace     Duration `toml:"outbox_grace"`
	ThreadStaleDays Count    `toml:"thread_stale_days"`
	MaxActive       Count    `toml:"max_active"`
	DailyTokens     Count    `toml:"daily_tokens"`
	RunTurns        Count    `toml:"run_turns"`
	RunDeadline     Duration `toml:"run_deadline"`
	TerminalWait    Duration `toml:"terminal_wait"`
	SyncOverdue     Duration `toml:"sync_overdue"`
	MeetingLead     Duration `toml:"meeting_lead"`
	ClashDays       Count    `toml:"clash_days"`
	DeadlineDays    Count    `toml:"deadline_days"`
	BlockedDays     Count    `toml:"thread_blocked_days"`
	GoalDays        Count    `toml:"goal_idle_days"`
	MailDays        Count    `toml:"mail_days"`
	DailyNotices    Count    `toml:"daily_notices"`
	QuietHours      Hours    `toml:"quiet_hours"`
}

func defaultSettings() Settings {
	return Settings{Thresholds: Thresholds{
		OutboxSettle: Duration{2 * time.Second}, OutboxQuiet: Duration{30 * time.Second},
		OutboxGrace:     Duration{2 * time.Minute},
		ThreadStaleDays: Count{7}, MaxActive: Count{7},
		DailyTokens: Count{1_000_000}, RunTurns: Count{20}, RunDeadline: Duration{10 * time.Minute},
		TerminalWait: Duration{time.Minute},
		SyncOverdue:  Duration{6 * time.Hour}, MeetingLead: Duration{time.Hour}, ClashDays: Count{2},
		DeadlineDays: Count{2}, BlockedDays: Count{3},
		GoalDays: Count{3}, MailDays: Count{2}, DailyNotices: Count{6}, QuietHours: Hours{22 * 60, 7 * 60},
	}}
}

// ParseSettings reads the text of a chief.toml, and lists the keys that it ignored.
func ParseSettings(text string) (Settings, []*vault.Problem, error) {
	s := defaultSettings()
	problems, err := decode(vault.ConfigFile, text, &s)
	if err != nil {
		return s, problems, err
	}
	for _, p := range s.Places() {
		if *p.Path == "" {
			continue
		}
		clean := path.Clean(strings.ReplaceAll(strings.TrimSpace(*p.Path), `\`, "/"))
		if !filepath.IsLocal(clean) || clean[0] == '~' || strings.Contains("/"+clean, "/.") {
			// Falling back to the default would scatter notes over two places.
			return s, problems, &vault.Problem{
				Path: vault.ConfigFile, Line: lineOf(text, p.Key),
				What: fmt.Sprintf("%s = %q is not a visible place inside the vault", p.Key, *p.Path),
				Fix:  "give a path relative to the vault, or delete the line",
			}
		}
		*p.Path = clean
	}
	s.Layout = s.WithDefaults()
	s.Home = HostName(s.Home)
	if s.Timezone.Location == nil {
		s.Timezone = LocalZone()
	}
	return s, problems, nil
}

// LocalZone returns the machine's zone under its IANA name, if it has one.
func LocalZone() Zone {
	name, set := os.LookupEnv("TZ")
	if !set {
		name, _ = os.Readlink("/etc/localtime")
	}
	if _, rest, ok := strings.Cut(name, "zoneinfo/"); ok {
		name = rest
	}
	z := Zone{time.Local}
	_ = z.UnmarshalText([]byte(strings.TrimPrefix(name, ":")))
	return z
}

// ReadSettings returns the text of a vault's chief.toml.
func ReadSettings(dir string) (string, error) {
	v, err := vault.Open(vault.Options{Dir: dir})
	if err != nil {
		return "", err
	}
	defer v.Close()
	return v.Read(vault.ConfigFile)
}
