// Package notice finds, in plain code, what the user is about to drop, and asks about
// each thing once.
package notice

import (
	"cmp"
	"context"
	"fmt"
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

// Kind is a sort of thing to notice. Its name is also an event that a routine can start on.
type Kind string

// The kinds, the most pressing first.
const (
	MeetingSoon Kind = "meeting-soon"
	Clash       Kind = "clash"
	Deadline    Kind = "deadline"
	Unanswered  Kind = "mail-unanswered"
	Transcript  Kind = "transcript"
	Thread      Kind = "thread-stuck"
	Goal        Kind = "goal-idle"
	TooActive   Kind = "too-many-active"
)

// Kinds lists them in that order.
func Kinds() []Kind {
	return []Kind{MeetingSoon, Clash, Deadline, Unanswered, Transcript, Thread, Goal, TooActive}
}

// UnmarshalText reads a kind's name in a config.
func (k *Kind) UnmarshalText(text []byte) error {
	if *k = Kind(strings.ToLower(string(text))); !slices.Contains(Kinds(), *k) {
		return fmt.Errorf("%q is not one of %v", text, Kinds())
	}
	return nil
}

// Type is that of the kind's asks.
func (k Kind) Type() string { return "notice-" + string(k) }

// Limits are the thresholds.
type Limits struct {
	MeetingLead                                                         time.Duration
	DeadlineDays, BlockedDays, StaleDays, GoalDays, MailDays, ClashDays int
	MaxActive, PerDay                                                   int
	Off                                                                 []Kind
}

// Mail is one that awaits the user's reply.
type Mail struct {
	ID, Person, Subject string
	Date                time.Time
}

// Meeting is a transcript that was filed lately.
type Meeting struct {
	ID, Title, Path string
	Summarised      bool
	FollowUps       int
}

// Noticer looks and asks. Its functions read copies, never the network.
type Noticer struct {
	Memory   memory.Memory
	Desk     *desk.Desk
	Searcher search.Searcher
	Limits
	Quiet func() bool
	// Events and Awaiting also say whether their list is whole.
	Events   func(from, to time.Time, withPeople bool) ([]calendar.Event, bool)
	Awaiting func() ([]Mail, bool)
	Meetings func() ([]Meeting, error)
	Briefing func(person string) (path string, facts []desk.Fact, change vault.Change, err error)
	Archive  func(mailID string) error
	TurnOff  func(Kind) error
}

// cause is a reason to ask.
type cause struct {
	desk.Ask
	// finish, if set, does the work that is only worth doing once the ask will be filed.
	finish func(*desk.Ask, *vault.Report)
}

// Standing is a cause as it was last seen.
type Standing struct {
	Key    string `json:"key"`
	Text   string `json:"text"`
	Detail string `json:"detail,omitempty"`
	Asked  bool   `json:"asked"`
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

// look returns a kind's causes. If they are not whole, no ask is withdrawn.
func (n Noticer) look(k Kind) (causes []cause, whole bool, err error) {
	switch k {
	case MeetingSoon:
		return n.meetingsSoon()
	case Clash:
		return n.clashes()
	case Unanswered:
		return n.unanswered()
	case Transcript:
		causes, err = n.transcripts()
	case Deadline:
		causes, err = n.deadlines()
	case Thread:
		causes, err = n.threads()
	case Goal:
		causes, err = n.goals()
	case TooActive:
		causes, err = n.tooActive()
	}
	return causes, err == nil, err
}

// Pass looks for some kinds, withdraws the asks whose cause has gone and files new ones.
func (n Noticer) Pass(kinds ...Kind) (r vault.Report) {
	unlock, err := n.store().Lock(context.Background(), "pass")
	defer unlock()
	open, openErr := n.Desk.Open()
	if err == nil && slices.ContainsFunc(kinds, func(k Kind) bool { return k == Deadline || k == Goal || k == TooActive }) {
		err = n.Memory.Index.Refresh() // once, for all that read the notes
	}
	if r.Fail(cmp.Or(err, openErr)); len(r.Problems) > 0 {
		return r
	}
	p := pass{Noticer: n, report: &r}
	for _, k := range kinds {
		causes, whole, err := n.look(k)
		r.Fail(err)
		for _, note := range open {
			// With a source missing, an ask stays only for as long as it could still matter.
			lapsed := n.Memory.Vault.Now().Sub(note.Created) > n.lifetime(k)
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
				Key: c.Key, Text: c.Question, Detail: detail,
				Asked:   slices.Contains(n.Off, k) || p.ask(k, c),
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

func (n Noticer) lifetime(k Kind) time.Duration {
	switch k {
	case MeetingSoon:
		return n.MeetingLead
	case Clash:
		return time.Duration(n.ClashDays) * 24 * time.Hour
	}
	return 7 * 24 * time.Hour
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
func (p *pass) ask(k Kind, c cause) bool {
	v := p.Memory.Vault
	if !p.loaded {
		var err error
		if p.past, err = p.history(); err != nil {
			p.report.Fail(err)
			return false
		}
		p.loaded = true
	}
	today, last := 0, entry{}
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
	} else if p.Quiet() || !p.hasRoom(k, today) {
		return false
	}
	if closed, _ := p.Desk.WasArchived(c.Ask, answeredElsewhereDays); closed && last.Key == "" {
		return true
	}
	c.Type, c.From = k.Type(), vault.Chief
	if c.finish != nil {
		c.finish(&c.Ask, p.report)
	}
	_, change, err := p.Desk.File(vault.Chief, c.Ask)
	if p.report.Add(change, err); err == nil {
		p.past = append(p.past, entry{Key: c.Key, Kind: k, Time: v.Now()})
		p.report.Fail(vault.Append(v, entries, p.past[len(p.past)-1]))
	}
	return err == nil
}

// hasRoom keeps some of the day's limit for meetings, which cannot wait for tomorrow, and
// lets no pile grow while the user is away.
func (p *pass) hasRoom(k Kind, today int) bool {
	if k == MeetingSoon || today >= p.PerDay-p.PerDay/3 {
		return k == MeetingSoon && today < p.PerDay
	}
	open, err := p.Desk.Open()
	return err == nil && len(slices.DeleteFunc(open, func(n desk.Note) bool { return !strings.HasPrefix(n.Type, Kind("").Type()) })) < p.PerDay
}

// Waiting lists what was noticed and not asked about, of the kinds that a brief does not show anyway.
func (n Noticer) Waiting() (lines []string) {
	for _, s := range append(n.Standing(Goal), n.Standing(Transcript)...) {
		if s.Asked {
			continue
		}
		statement := s.Text[:strings.LastIndex(s.Text, ". ")+1]
		if s.Private {
			statement = "A goal or meeting that is not synced needs a look"
		}
		lines = append(lines, markdown.EscapeAll(strings.TrimSuffix(statement, ".")))
	}
	return lines
}
