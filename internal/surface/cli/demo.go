package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"chief/internal/app/config"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// The demo's people and company are fictional.
var demoHistory = []struct {
	daysAgo  int
	commands [][]string
}{
	{9, [][]string{
		{"init", "--yes"},
		{"note", "About this vault", "Everything here is fictional: Paper Kite, its people and its plans."},
		{"goal", "Paper Kite is how small bakeries plan their ovens", "--horizon", "north-star"},
		{
			"person", "Dana Example", "--group", "customers", "--role", "Owner of Crumb & Co", "--note",
			"Wants one invoice for her three shops",
		},
		{"project", "api", "--status", "Token migration under way"},
		{
			"decide", "Short-lived tokens", "--why", "A leaked token should expire within the hour", "--instead-of",
			"Revocation lists",
		},
		{"prefer", "Lead with the answer, then the reasons"},
		{"thread", "set", "Pricing page", "Draft is with the designer"},
		{"task", "add", "Send Dana Example the pilot contract", "--due", "7d"},
		{"routine", "run", "morning-brief"},
	}},
	{1, [][]string{
		{"thread", "set", "Bank account", "Waiting for the signed form", "--state", "blocked"},
		{"task", "add", "Book the demo kitchen", "--due", "tomorrow"},
		{"routine", "run", "morning-brief"},
	}},
	{0, [][]string{
		{"goal", "Ten paying bakeries", "--horizon", "quarter"},
		{"goal", "Ship the token migration"},
		{"thread", "set", "Token migration", "Written; the tests pass"},
		{"journal", "Call with Dana Example: she will start the pilot in one shop"},
		{
			"ask", "Should the API keep the old token format?", "--from", "api", "--project", "api", "--thread",
			"Token migration",
			"--fact", "Decided before=[[decisions#Short-lived tokens]]",
			"--option", "Drop it=Drop the old format", "--option", "Keep it=Keep both formats for now",
		},
		{
			"ask", "Can Dana Example have one invoice for three shops?", "--from", "billing",
			"--fact", "Where it stands=Billing can group shops, but tax is worked out for each.", "--fact",
			"She asked=[[Dana Example]], before the pilot",
			"--option", "Yes=Group her shops on one invoice", "--option",
			"Not yet=Keep one invoice a shop for the pilot",
		},
	}},
}

// demo runs real commands on a vault of its own.
type demo struct {
	*cli
	dirs config.Dirs
	dir  string
	now  time.Time
}

func (c *cli) demoCmd() *cobra.Command {
	return c.bare("demo", `Run a day on a small fictional vault

The vault is made in a temporary folder. Your own config and notes are not touched.
At a terminal it ends by serving the page for the phone.`,
		cobra.NoArgs, func([]string) error {
			opts, err := c.options()
			if err != nil {
				return err
			}
			dir, err := os.MkdirTemp("", "chief-demo-")
			if err != nil {
				return err
			}
			d := demo{c, config.ScratchDirs(dir), filepath.Join(dir, "vault"), time.Now().Add(opts.Shift)}
			if err := d.play(); err != nil || !c.interactive() {
				return err
			}
			return d.serve(opts.Shift)
		})
}

func (d demo) play() error {
	for _, day := range demoHistory {
		for _, args := range day.commands {
			if _, err := d.chief(-day.daysAgo, args...); err != nil {
				return err
			}
		}
	}
	if err := d.addSampleSetUp(); err != nil {
		return err
	}
	var story strings.Builder
	for _, scene := range []struct {
		caption string
		play    func() (string, error)
	}{
		{"This morning's page, for a fictional founder (chief brief)", func() (string, error) {
			return d.chief(0, "brief")
		}},
		{"On the phone, tick a box in a note and move it to the outbox", d.tickAndMove},
		{"The answer is acted on (chief tick)", func() (string, error) { return d.chief(0, "tick") }},
		{"Tomorrow's page knows, and does not ask again (chief brief)", func() (string, error) {
			return d.chief(1, "brief")
		}},
		{"What was decided is found again (chief search)", func() (string, error) {
			return d.chief(1, "search", "what did we decide about tokens?", "-n", "2")
		}},
		{"A note is corrected in place (chief project api --status …, chief show)", d.correct},
		{"Before a call (chief person Dana)", func() (string, error) { return d.chief(1, "person", "Dana") }},
		{"Every write is logged, and can be undone (chief log)", func() (string, error) {
			return d.chief(1, "log", "-n", "4")
		}},
	} {
		out, err := scene.play()
		if err != nil {
			return err
		}
		fmt.Fprintf(&story, "━━ %s\n\n%s\n", scene.caption, out)
	}
	fmt.Fprintf(&story, "The vault is still there. Open it in Obsidian, or try:\n  chief --vault %s inbox\n", d.dir)
	return d.show(struct {
		Vault string `json:"vault"`
		Text  string `json:"text"`
	}{d.dir, story.String()}, story.String())
}

// correct changes a project's status, and shows the difference.
func (d demo) correct() (string, error) {
	if _, err := d.chief(1, "project", "api", "--status", "The old token format is gone"); err != nil {
		return "", err
	}
	latest, err := d.chief(1, "log", "-n", "1")
	if err != nil {
		return "", err
	}
	id, _, _ := strings.Cut(latest, " ")
	return d.chief(1, "show", id)
}

// addSampleSetUp adds a calendar, and turns the routines off: the story writes its own briefs, whatever the hour.
func (d demo) addSampleSetUp() error {
	routines, err := filepath.Glob(filepath.Join(d.dir, "routines/*.md"))
	for _, file := range routines {
		text, readErr := os.ReadFile(file)
		err = errors.Join(err, readErr,
			os.WriteFile(file, bytes.Replace(text, []byte("---\n"), []byte("---\nenabled: false\n"), 1), 0o644))
	}
	feed := filepath.Join(filepath.Dir(d.dir), "calendar.ics")
	err = errors.Join(err, os.WriteFile(feed,
		[]byte(strings.ReplaceAll(demoCalendar, "TODAY", d.now.Format("20060102"))), 0o644))
	if err == nil {
		_, err = d.chief(0, "connect", "calendar", "work", feed)
	}
	return err
}

const demoCalendar = `BEGIN:VCALENDAR
BEGIN:VEVENT
SUMMARY:Stand-up
DTSTART:TODAYT093000
DURATION:PT15M
RRULE:FREQ=DAILY
END:VEVENT
BEGIN:VEVENT
SUMMARY:Pilot kick-off
DTSTART:TODAYT140000
DURATION:PT1H
ATTENDEE;CN=Dana Example:mailto:dana@example.com
END:VEVENT
END:VCALENDAR
`

// chief runs a command some days from now, and returns its output.
func (d demo) chief(days int, args ...string) (string, error) {
	var stdout, stderr strings.Builder
	c := &cli{
		stdin: io.MultiReader(), stdout: &stdout, stderr: &stderr, actor: vault.User, vault: d.dir,
		dirs: func() (config.Dirs, error) { return d.dirs, nil },
	}
	if c.run(append([]string{"--now", d.now.AddDate(0, 0, days).Format(time.RFC3339)}, args...)) != exitDone {
		return "", fmt.Errorf("the demo's `chief %s` failed: %s", args[0], stderr.String())
	}
	return stdout.String(), nil
}

// tickAndMove does by hand what a phone would.
func (d demo) tickAndMove() (string, error) {
	const name = "Should the API keep the old token format.md"
	from := path.Join("desk/inbox", name)
	to := path.Join("desk/outbox", name)
	note, err := os.ReadFile(filepath.Join(d.dir, from))
	if err != nil {
		return "", err
	}
	ticked := strings.Replace(string(note), "- [ ]", "- [x]", 1)
	if err := os.WriteFile(filepath.Join(d.dir, from), []byte(ticked), 0o644); err != nil {
		return "", err
	}
	return markdown.Parse(ticked).BodyText() + "\n\n→ " + to +
		"\n", os.Rename(filepath.Join(d.dir, from), filepath.Join(d.dir, to))
}
