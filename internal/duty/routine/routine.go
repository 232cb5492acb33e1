// Package routine runs work on a schedule, and checks that each part of it landed.
package routine

import (
	"cmp"
	"embed"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	cron "github.com/netresearch/go-cron"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Routine is a note in the routines folder.
type Routine struct {
	Name     string   `json:"name"`
	Path     string   `json:"path"`
	Schedule string   `json:"schedule,omitempty"`
	At       string   `json:"at,omitempty"`
	On       string   `json:"on,omitempty"`
	Host     string   `json:"host"`
	Off      bool     `json:"off,omitempty"`
	Step     string   `json:"step,omitempty"`
	Skill    string   `json:"skill,omitempty"`
	Model    string   `json:"model,omitempty"`
	Output   string   `json:"output,omitempty"`
	Expects  []string `json:"expects,omitempty"`
	Deliver  []string `json:"deliver,omitempty"`
	Prompt   string   `json:"-"`

	source string
	cron   cron.Schedule
	at     time.Time
}

// Remind is the step that puts a routine's text in the inbox.
const Remind = "remind"

var keys = strings.Fields("schedule at on host enabled step skill model output expects deliver")

//go:embed shipped
var shipped embed.FS

// Shipped returns the text of each routine that a new vault gets, by file name.
func Shipped() map[string]string {
	texts := map[string]string{}
	entries, _ := shipped.ReadDir("shipped")
	for _, e := range entries {
		text, _ := shipped.ReadFile("shipped/" + e.Name())
		texts[e.Name()] = string(text)
	}
	return texts
}

// List returns the routines that work, and what is wrong with the others.
func (r *Runner) List() (routines []Routine, problems []*vault.Problem) {
	dir := r.Vault.Layout.Folders.Routines
	names, err := r.Vault.Names(dir)
	if err != nil {
		return nil, []*vault.Problem{vault.AsProblem(dir, err)}
	}
	for _, name := range names {
		if !vault.IsNote(name) || vault.IsConflictCopy(name) || strings.EqualFold(name, "README.md") {
			continue
		}
		p := path.Join(dir, name)
		text, err := r.Vault.ReadUpTo(p, 100<<10)
		var one Routine
		if err == nil {
			one, err = r.parse(p, text)
		}
		if err == nil {
			routines = append(routines, one)
		} else {
			problems = append(problems, vault.AsProblem(p, err))
		}
	}
	return routines, problems
}

// Find returns one routine.
func (r *Runner) Find(name string) (Routine, error) {
	routines, problems := r.List()
	i := slices.IndexFunc(routines, func(one Routine) bool { return strings.EqualFold(one.Name, name) })
	if i >= 0 {
		return routines[i], nil
	}
	if i := slices.IndexFunc(problems, func(p *vault.Problem) bool {
		return strings.EqualFold(vault.Stem(p.Path), name)
	}); i >= 0 {
		return Routine{}, problems[i]
	}
	return Routine{}, fmt.Errorf("no routine is named %q; `chief routine list` lists them", name)
}

func (r *Runner) parse(p, text string) (Routine, error) {
	// YAML reads a schedule that starts with * or @ as something else, so it is quoted first.
	doc := markdown.Parse(text)
	if line := doc.PropertyLine("schedule") - 1; line > 0 {
		if key, value, _ := strings.Cut(doc.Lines[line].Text, ":"); strings.IndexAny(strings.TrimSpace(value),
			"*@") == 0 {
			value, _, _ = strings.Cut(value, " #")
			doc = markdown.Parse(doc.Splice(line, line+1, fmt.Sprintf("%s: %q", key, strings.TrimSpace(value))))
		}
	}
	props, err := doc.Properties()
	if err != nil {
		return Routine{}, err
	}
	word := func(key string) string { return strings.ToLower(strings.TrimSpace(props.Get(key))) }
	one := Routine{
		Name: vault.Stem(p), Path: p, Schedule: strings.Trim(props.Get("schedule"), " “”"), At: props.Get("at"),
		On:   strings.TrimSpace(props.Get("on")),
		Host: cmp.Or(word("host"), r.Home), Off: slices.Contains([]string{"false", "no", "off"}, word("enabled")),
		Step: word("step"), Skill: word("skill"),
		Model: props.Get("model"), Output: props.Get("output"), Expects: props["expects"], Prompt: doc.BodyText(),
		Deliver: strings.Fields(strings.ToLower(strings.ReplaceAll(strings.Join(props["deliver"], " "), ",", " "))),
		source:  strings.Join(doc.Texts(0, len(doc.Lines)), "\n") + "\n",
	}
	if one.At != "" && one.Step+one.Skill+one.Output == "" && len(one.Expects) == 0 {
		one.Step = Remind
	}
	key, what, fix := one.readTime(r.Vault.Now().Location())
	if what == "" {
		key, what, fix = r.check(one, props)
	}
	if what != "" {
		return Routine{}, &vault.Problem{Path: p, Line: doc.PropertyLine(key), What: what, Fix: fix}
	}
	return one, nil
}

func (one *Routine) readTime(zone *time.Location) (key, what, fix string) {
	var err error
	switch given := len(slices.DeleteFunc([]string{one.Schedule, one.At, one.On},
		func(s string) bool { return s == "" })); {
	case given != 1:
		return "schedule", "it must have one of schedule, at and on", `write, for example, schedule: "0 7 * * 1-5"`
	case one.At != "":
		var exact bool
		one.at, exact = dates.ParseStamp(one.At, zone)
		if len(one.At) == len(time.DateOnly) {
			one.at = dates.Of(one.at).At(9, 0, zone)
		}
		if !exact {
			return "at", fmt.Sprintf("%q is not a date and time", one.At), "write it as 2027-01-08 14:00"
		}
	case one.Schedule != "":
		const fields = cron.Minute | cron.Hour | cron.Dom | cron.Month | cron.Dow | cron.Descriptor | cron.DowOrDom
		one.cron, err = cron.MustNewParser(fields).Parse("TZ=UTC " + one.Schedule)
		if _, onTheClock := one.cron.(*cron.SpecSchedule); err != nil || !onTheClock ||
			one.cron.Next(time.Now().UTC()).IsZero() {
			return "schedule", fmt.Sprintf("%q is not a schedule that ever comes round",
				one.Schedule), `give minute, hour, day, month and weekday, as in "0 7 * * 1-5"`
		}
	}
	return "", "", ""
}

func (r *Runner) check(one Routine, props markdown.Properties) (key, what, fix string) {
	for key := range props {
		for _, known := range keys {
			// A slip such as `expect` would silently drop a check. Other properties are the user's own.
			if key != known && len(key) > 3 && (key == known+"s" || key+"s" == known || key == known+"y") {
				return key, fmt.Sprintf("%q is not a key", key), "write " + known
			}
		}
	}
	for _, p := range append([]string{one.Output}, one.Expects...) {
		if l := r.Vault.Layout; p != "" && (!filepath.IsLocal(p) || !vault.IsNote(path.Base(p)) || p == one.Output &&
			(l.Instructs(p) || vault.Within(p, l.Folders.Desk) || vault.Within(p, l.Folders.Compass))) {
			return "output", fmt.Sprintf("%q is not a note that a routine can write",
				p), "give a path in the vault that ends in .md"
		}
	}
	switch _, known := r.Steps[one.Step]; {
	case one.Step != "" && one.Step != Remind && !known:
		return "step", fmt.Sprintf("%q is not a step", one.Step), "use brief, goals, recap, month or remind"
	case one.Prompt == "" && one.Skill == "" && one.Step == "":
		return "", "it has nothing to do", "write its prompt below the frontmatter, or name a skill"
	case len(props["on"]) > 1:
		return "on", "it names more than one event", "write a routine for each"
	case one.On != "" && !r.isEvent(one):
		return "on", fmt.Sprintf("%q is not an event", one.On), "docs/noticing.md lists them"
	}
	for _, channel := range one.Deliver {
		if channel != Inbox && !slices.Contains(r.KindsOfChat, channel) {
			places := append([]string{Inbox}, r.KindsOfChat...)
			return "deliver", fmt.Sprintf("%q is not a place to deliver to", channel), "use " +
				strings.Join(places, " or ")
		}
	}
	return "", "", ""
}

// fill puts a slot's date into a path.
func fill(p string, slot time.Time) string {
	day := dates.Of(slot)
	return path.Clean(strings.NewReplacer("{date}", string(day), "{week}", day.Week(), "{month}",
		slot.Format("2006-01"), "{time}", slot.Format("1504")).Replace(p))
}
