package capture

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// captured is the ledger of what was saved.
const captured vault.Records = "captured"

// entry is an item that was saved, or a mark that a review has listed one.
type entry struct {
	Change  string    `json:"change"`
	Time    time.Time `json:"time,omitzero"`
	Host    string    `json:"host,omitempty"`
	Kind    string    `json:"kind,omitempty"`
	Gist    string    `json:"gist,omitempty"`
	Summary string    `json:"summary,omitempty"`
	Quote   string    `json:"quote,omitempty"`
	Listed  bool      `json:"listed,omitempty"`
	// Private means that the item went to a note that is kept off the remote.
	Private bool `json:"private,omitempty"`

	paths []string
}

// Quotes names the notes that the item went to.
func (e entry) Quotes() []string { return e.paths }

// shown is the item as the day's review, which is synced, lists it.
func (e entry) shown() string {
	if e.Private {
		return "In a note that is not synced; `chief show " + e.Change + "` has it"
	}
	return e.Summary + " · “" + e.Quote + "”"
}

func (it item) gist() string {
	if it.Kind == decision {
		it.Text = ""
	}
	return vault.Sum(markdown.Words(it.Name + " " + it.Text))
}

func (c Capturer) entry(it item, change vault.Change) entry {
	asked := vault.Within(change.Paths()[0], c.Vault.Layout.Folders.Desk)
	return entry{
		change.ID, change.Time, change.Host, it.Kind, it.gist(), change.Summary, markdown.Clip(it.Quote, maxField),
		asked, change.Private, change.Paths(),
	}
}

// ledger returns the items saved since a day, oldest first.
func (c Capturer) ledger(since dates.Day) ([]entry, error) {
	records, err := vault.ReadSince[entry](c.Vault, captured, since)
	listed := map[string]bool{}
	for _, e := range records {
		listed[e.Change] = listed[e.Change] || e.Listed
	}
	records = slices.DeleteFunc(records, func(e entry) bool { return e.Kind == "" })
	for i := range records {
		records[i].Listed = listed[records[i].Change]
	}
	return records, err
}

// undone returns the entries that the user has undone, newest first.
func (c Capturer) undone(ledger []entry) []entry {
	ids, _ := c.Vault.Undone() // repeats holds back most of them without it
	undone := slices.DeleteFunc(slices.Clone(ledger), func(e entry) bool { return !ids[e.Change] })
	slices.Reverse(undone)
	return undone
}

// repeats refuses what was saved before: it is still there, or the user took it out.
// Only a status can truly be the same again, on new evidence.
func (c Capturer) repeats(it item, ledger []entry) error {
	quote := markdown.Words(markdown.Clip(it.Quote, maxField))
	sameQuote := func(e entry) bool { return markdown.Words(e.Quote) == quote }
	if slices.ContainsFunc(c.undone(ledger), func(e entry) bool {
		return e.Gist == it.gist() || sameQuote(e) && sharesWord(e.Summary, it.Name+" "+it.Text)
	}) {
		return errors.New("the user undid it before")
	}
	if slices.ContainsFunc(ledger, func(e entry) bool {
		return e.Kind == it.Kind && e.Gist == it.gist() && (it.Kind != status || sameQuote(e))
	}) {
		return errors.New("it was saved before")
	}
	return nil
}

// ReviewAsk is the type of the ask that lists what was saved.
const ReviewAsk = "review"

const (
	keepAll     = "keep all"
	undoPrefix  = "undo "
	reviewItems = desk.MaxOptions - 1
	reviewKept  = 7 * 24 * time.Hour
)

// Review lists what is new in the day's one review ask. What does not fit, or comes
// after the user has begun to answer, waits for tomorrow's.
func (c Capturer) Review() (vault.Change, error) {
	var listed []entry
	today := desk.Ask{
		Type: ReviewAsk,
		From: Actor,
		Many: true,
		Key:  desk.Occurrence(ReviewAsk, c.Vault.Host, string(c.Vault.Today())),
	}
	waiting := func() ([]entry, error) {
		ledger, err := c.ledger(c.Vault.Today().Add(-31))
		return slices.DeleteFunc(ledger, func(e entry) bool { return e.Listed || e.Host != c.Vault.Host }), err
	}
	if fresh, err := waiting(); len(fresh) == 0 {
		return vault.Change{}, err
	}
	change, err := c.Vault.Change(Actor, func(tx *vault.Tx) error {
		listed = nil
		fresh, err := waiting()
		open, openErr := c.Desk.Open()
		filed, logErr := c.Desk.WasFiled(today, 1)
		i := slices.IndexFunc(open, func(n desk.Note) bool { return n.Key == today.Key })
		err = errors.Join(err, openErr, logErr)
		if err != nil || filed && (i < 0 || !c.Desk.Untouched(open[i])) {
			return err
		}
		ask := today
		ask.Question = "Keep what was saved from your sessions on " + c.Vault.Now().Format("2 Jan") + "?"
		ask.Options = []desk.Option{{Label: "Keep all", Sends: keepAll}}
		if i >= 0 {
			ask.Facts = slices.Clone(open[i].Facts)
			ask.Options = slices.Clone(open[i].Options)
		}
		listed = fresh[:min(len(fresh), max(0, reviewItems-len(ask.Facts)))]
		for _, e := range listed {
			if n := len(ask.Facts) + 1; !slices.ContainsFunc(ask.Options, func(o desk.Option) bool {
				return o.Sends == undoPrefix+e.Change
			}) {
				ask.Facts = append(ask.Facts, desk.Fact{Label: fmt.Sprint("Item ", n), Text: e.shown()})
				ask.Options = append(ask.Options, desk.Option{
					Label: fmt.Sprint("Undo item ", n),
					Sends: undoPrefix + e.Change,
				})
			}
		}
		tx.Summary = "List what capture saved, for review"
		if i >= 0 {
			return c.Desk.Amend(tx, open[i], ask)
		}
		_, err = c.Desk.Put(tx, ask)
		return err
	})
	for i, e := range listed {
		listed[i] = entry{Change: e.Change, Listed: true}
	}
	if err != nil {
		return change, err
	}
	return change, vault.Append(c.Vault, captured, listed...)
}

// ReviewHandler undoes the items that the user ticks.
func (c Capturer) ReviewHandler() desk.Handler {
	return desk.Handler{Deliver: c.undo, WhyObsolete: func(n desk.Note) string {
		if c.Vault.Now().Sub(n.Created) > reviewKept && c.Desk.Untouched(n) {
			return "a week has passed; `chief undo` still works"
		}
		return ""
	}}
}

func (c Capturer) undo(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
	if answer.Reply != "" {
		return "", desk.Refusal("a reply does nothing here; clear it, and tick Keep all or the items to undo")
	}
	ledger, err := c.ledger("")
	if err != nil {
		return "", err
	}
	undone, err := c.Vault.Undone()
	if err != nil {
		return "", err
	}
	var ids []string
	for _, e := range slices.Backward(ledger) { // a later item may lie on an earlier one
		if !slices.Contains(n.Chosen(answer), undoPrefix+e.Change) {
			continue
		}
		ids = append(ids, e.Change)
		if undone[e.Change] {
			continue
		}
		if _, err := c.Vault.Undo(vault.User, e.Change); err != nil {
			return "", desk.Refusal(err.Error())
		}
	}
	if len(ids) == 0 {
		return "kept all", nil
	}
	return "undid " + strings.Join(ids, ", "), nil
}
