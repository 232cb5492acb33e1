// Package notice finds, in plain code, what the user is about to drop, and asks about
// each thing once.
package notice

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/calendar"
)

// Limits are the thresholds.
type Limits struct {
	MeetingLead                                                         time.Duration
	DeadlineDays, BlockedDays, StaleDays, GoalDays, MailDays, ClashDays int
	MaxActive, PerDay                                                   int
	Off                                                                 []Kind
}

// Noticer looks and asks. Its functions read copies, never the network.
type Noticer struct {
	Memory   memory.Memory
	Desk     *desk.Desk
	Searcher search.Searcher
	Limits
	Quiet func() bool
	// Events and Awaiting also say whether their list is whole.
	Events     func(from, to time.Time, withPeople bool) ([]calendar.Event, bool)
	Awaiting   func() ([]Mail, bool)
	Meetings   func() ([]Meeting, error)
	Briefing   func(person string) (path string, facts []desk.Fact, change vault.Change, err error)
	Operations Operations
	TurnOff    func(Kind) error
}

// cause is a reason to ask.
type cause struct {
	desk.Ask
	// statement, if set, is a line for the brief while the ask is not filed.
	statement string
	// finish, if set, does the work that is only worth doing once the ask will be filed.
	finish func(*desk.Ask, *vault.Report)
}

// Standing is a cause as it was last seen.
type Standing struct {
	Key       string `json:"key"`
	Text      string `json:"text"`
	Detail    string `json:"detail,omitempty"`
	Statement string `json:"statement,omitempty"`
	Asked     bool   `json:"asked"`
	// Private means that it quotes a note that is kept off the remote.
	Private bool `json:"private,omitempty"`
}

func (n Noticer) store() spool.Dir[[]Standing] {
	return spool.Dir[[]Standing](filepath.Join(n.Memory.Vault.StateDir, "noticed"))
}

// Standing lists the causes of a kind that the last pass saw.
func (n Noticer) Standing(k Kind) []Standing {
	all, _, _ := n.store().Get(string(k)) // the next pass replaces a damaged one
	return all
}

const entries vault.Records = "notices"

// entry records that a cause was asked about, or how the user answered.
type entry struct {
	Key       string    `json:"key"`
	Kind      Kind      `json:"kind"`
	Time      time.Time `json:"time"`
	Answer    string    `json:"answer,omitempty"` // the ask's id
	Dismissed bool      `json:"dismissed,omitempty"`
	Until     time.Time `json:"until,omitzero"` // of a snooze
}

func (n Noticer) history() ([]entry, error) {
	v := n.Memory.Vault
	all, err := vault.ReadSince[entry](v, entries, v.Today().Add(-366))
	return slices.DeleteFunc(all, func(e entry) bool { return v.InFuture(e.Time) }), err
}

// Pass looks for some kinds, withdraws the asks whose cause has gone and files new ones.
func (n Noticer) Pass(kinds ...Kind) (r vault.Report) {
	unlock, err := n.store().Lock(context.Background(), "pass")
	defer unlock()
	if err != nil {
		r.Fail(err)
		return r
	}
	open, err := n.Desk.Open()
	chosen := slices.DeleteFunc(allRules(), func(r rules) bool { return !slices.Contains(kinds, r.kind) })
	if err == nil && slices.ContainsFunc(chosen, func(r rules) bool { return r.needsIndex }) {
		err = n.Memory.Index.Refresh() // once, for all that read the notes
	}
	if err != nil {
		r.Fail(err)
		return r
	}
	p := pass{Noticer: n, report: &r}
	for _, rule := range chosen {
		k := rule.kind
		lifetime := 7 * 24 * time.Hour
		if rule.lifetime != nil {
			lifetime = rule.lifetime(n.Limits)
		}
		causes, whole, err := rule.look(n)
		r.Fail(err)
		for _, note := range open {
			// With a source missing, an ask stays only for as long as it could still matter.
			lapsed := n.Memory.Vault.Now().Sub(note.Created) > lifetime
			gone := (whole || lapsed) && !slices.ContainsFunc(causes, func(c cause) bool { return c.Key == note.Key })
			if note.Type == k.Type() && (gone || slices.Contains(n.Off, k)) && n.Desk.Untouched(note) {
				r.Add(n.Desk.Withdraw(note, "it no longer applies"))
			}
		}
		private := n.privateAmong(causes)
		var standing []Standing
		for _, c := range causes {
			detail := ""
			for _, f := range c.Facts {
				detail += "\n" + f.Label + ": " + f.Text
			}
			standing = append(standing, Standing{
				Key: c.Key, Text: c.Question, Detail: detail, Statement: c.statement,
				Asked:   slices.Contains(n.Off, k) || p.ask(rule, c),
				Private: slices.ContainsFunc(c.Quotes, func(p string) bool { return private[p] }),
			})
		}
		if !slices.Equal(standing, n.Standing(k)) {
			r.Fail(n.store().Put(string(k), standing))
		}
	}
	return r
}

func (n Noticer) privateAmong(causes []cause) vault.PathSet {
	var quoted []string
	for _, c := range causes {
		quoted = append(quoted, c.Quotes...)
	}
	return n.Memory.Vault.Private(quoted...)
}

// answeredElsewhereDays is how long an answer counts that was given while another machine was home.
const answeredElsewhereDays = 30

type pass struct {
	Noticer
	report *vault.Report
	past   []entry
	loaded bool
}

// ask files a cause's ask if it may, and reports whether it has ever been filed.
func (p *pass) ask(rule rules, c cause) bool {
	v := p.Memory.Vault
	k := rule.kind
	if !p.loaded {
		var err error
		p.past, err = p.history()
		if err != nil {
			p.report.Fail(err)
			return false
		}
		p.loaded = true
	}
	today := 0
	last := entry{}
	for _, e := range p.past {
		if e.Key == c.Key {
			last = e
		}
		if e.Answer == "" && dates.Of(e.Time.In(v.Now().Location())) == v.Today() {
			today++
		}
	}
	if last.Key != "" && (last.Until.IsZero() || last.Until.After(v.Now())) {
		return true
	}
	if p.Quiet() || !p.hasRoom(rule, today) {
		return false
	}
	if closed, _ := p.Desk.WasArchived(c.Ask, answeredElsewhereDays); closed && last.Key == "" {
		return true
	}
	c.Type = k.Type()
	c.From = vault.Chief
	if c.finish != nil {
		c.finish(&c.Ask, p.report)
	}
	_, change, err := p.Desk.File(vault.Chief, c.Ask)
	p.report.Add(change, err)
	if err == nil {
		p.past = append(p.past, entry{Key: c.Key, Kind: k, Time: v.Now()})
		p.report.Fail(vault.Append(v, entries, p.past[len(p.past)-1]))
	}
	return err == nil
}

// hasRoom keeps some of the day's limit for meetings, which cannot wait for tomorrow, and
// lets no pile grow while the user is away.
func (p *pass) hasRoom(rule rules, today int) bool {
	if rule.cannotWait || today >= p.PerDay-p.PerDay/3 {
		return rule.cannotWait && today < p.PerDay
	}
	open, err := p.Desk.Open()
	return err == nil && len(slices.DeleteFunc(open, func(n desk.Note) bool {
		return !strings.HasPrefix(n.Type, Kind("").Type())
	})) < p.PerDay
}

// Waiting lists what was noticed and not asked about, of the kinds that a brief does not show anyway.
func (n Noticer) Waiting() (lines []string) {
	for _, k := range Kinds() {
		for _, s := range n.Standing(k) {
			switch {
			case s.Asked || s.Statement == "":
			case s.Private:
				lines = append(lines, "A goal or meeting that is not synced needs a look")
			default:
				lines = append(lines, markdown.EscapeAll(s.Statement))
			}
		}
	}
	return lines
}
