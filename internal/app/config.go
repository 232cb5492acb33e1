package app

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
	"chief/internal/connector/conffile"
	"chief/internal/connector/mail"
	"chief/internal/connector/model"
	"chief/internal/connector/owntool"
	"chief/internal/connector/slack"
	"chief/internal/connector/telegram"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/meeting"
	"chief/internal/duty/notice"
)

// Machine is this machine's config.toml: whatever runs a program, holds a
// credential or grants access.
type Machine struct {
	Vault string `toml:"vault,omitempty"`
	Host  string `toml:"host"`
	// Projects are the folders whose agent sessions belong to the vault.
	Projects map[string]ProjectFolder `toml:"projects,omitempty"`
	Agents   Agents                   `toml:"agents,omitempty"`
	Models   map[string]model.Config  `toml:"models,omitempty"`
	Grants   Grants                   `toml:"grants,omitempty"`
	Fleet    FleetConfig              `toml:"fleet,omitempty"`

	Calendars map[string]calendar.Account `toml:"calendars,omitempty"`
	Mail      map[string]mail.Account     `toml:"mail,omitempty"`
	Meetings  map[string]meeting.Source   `toml:"meetings,omitempty"`
	Tools     map[string]owntool.Command  `toml:"tools,omitempty"`
	MCP       map[string]owntool.Server   `toml:"mcp,omitempty"`
	Tasks     owntool.Manager             `toml:"tasks,omitempty"`

	Telegram telegram.Config `toml:"telegram,omitempty"`
	Slack    slack.Config    `toml:"slack,omitempty"`

	Web WebConfig `toml:"web,omitempty"`

	// Sync has the link of each vault that syncs, by its folder.
	Sync map[string]gitsync.Link `toml:"sync,omitempty"`
}

// ProjectFolder is a registered folder.
type ProjectFolder struct {
	Name  string `toml:"name"`
	Vault string `toml:"vault,omitempty"` // if not the machine's usual one
}

// Agents says which coding sessions chief takes part in.
type Agents struct {
	Everywhere bool `toml:"everywhere"`
	NoCapture  bool `toml:"no_capture,omitempty"`
}

// Grants are standing approvals.
type Grants struct {
	Tools  []string `toml:"tools"`
	Skills []string `toml:"skills"`
}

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
		OutboxSettle: Duration{2 * time.Second}, OutboxQuiet: Duration{30 * time.Second}, OutboxGrace: Duration{2 * time.Minute},
		ThreadStaleDays: Count{7}, MaxActive: Count{7},
		DailyTokens: Count{1_000_000}, RunTurns: Count{20}, RunDeadline: Duration{10 * time.Minute}, TerminalWait: Duration{time.Minute},
		SyncOverdue: Duration{6 * time.Hour}, MeetingLead: Duration{time.Hour}, ClashDays: Count{2}, DeadlineDays: Count{2}, BlockedDays: Count{3},
		GoalDays: Count{3}, MailDays: Count{2}, DailyNotices: Count{6}, QuietHours: Hours{22 * 60, 7 * 60},
	}}
}

func loadMachine(d Dirs) (Machine, []*vault.Problem, error) {
	var m Machine
	data, err := os.ReadFile(d.ConfigFile)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return m, nil, vault.AsProblem(d.ConfigFile, err)
	}
	text := cmp.Or(os.Getenv("CHIEF_CONFIG_TOML"), string(data))
	problems, err := decode(d.ConfigFile, text, &m, agentCommandKeys()...)
	problems = append(problems, m.Fleet.readCommands(d.ConfigFile, text)...)
	if m.Host = cmp.Or(os.Getenv("CHIEF_HOST"), m.Host); m.Host == "" {
		name, _ := os.Hostname()
		m.Host, _, _ = strings.Cut(name, ".")
	}
	m.Host = cmp.Or(hostName(m.Host), "machine")
	return m, problems, err
}

// hostName spells a machine's name one way, and so that a file name can hold it.
func hostName(name string) string {
	return strings.Join(strings.FieldsFunc(strings.ToLower(name), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	}), "-")
}

func parseSettings(text string) (Settings, []*vault.Problem, error) {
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
	s.Layout, s.Home = s.WithDefaults(), hostName(s.Home)
	if s.Timezone.Location == nil {
		s.Timezone = localZone()
	}
	return s, problems, nil
}

// localZone returns the machine's zone under its IANA name, if it has one.
func localZone() Zone {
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

func setConfig[T any](d Dirs, values T, table ...string) error {
	return conffile.Update(d.ConfigFile, func(text string) (string, error) { return conffile.SetTable(text, table, values) })
}

func dropConfig(d Dirs, table ...string) error {
	return conffile.Update(d.ConfigFile, func(text string) (string, error) { return conffile.RemoveTable(text, table) })
}
