package notice

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// What the boxes send.
const (
	done          = "done"
	drop          = "drop it"
	makeTask      = "make it a task"
	archive       = "archive it"
	accept        = "accept it"
	ready         = "ready"
	snooze        = "ask tomorrow"
	snoozeBriefly = "ask in 20 minutes"
	dismiss       = "dismiss"
	moveTo        = "move it to "
	toSoon        = "move to Soon: "
	turnOff       = "turn it off"
)

func options(sends ...string) (all []desk.Option) {
	for _, s := range sends {
		all = append(all, desk.Option{Label: strings.ToUpper(s[:1]) + s[1:], Sends: s})
	}
	return all
}

const (
	offAsk = "notice-off"
	// After this many dismissals in a row, a kind offers to turn itself off.
	tiresome = 3
)

// Handlers give effect to the answers, by type of ask.
func (n Noticer) Handlers() map[string]desk.Handler {
	handlers := map[string]desk.Handler{offAsk: {Deliver: func(_ context.Context, note desk.Note, answer desk.Answer) (string, error) {
		if !slices.Contains(note.Chosen(answer), turnOff) {
			return "it stays on", nil
		}
		return "turned off in " + vault.ConfigFile, n.TurnOff(Kind(note.Subject))
	}}}
	for _, k := range Kinds() {
		// Completing a recurring task twice would skip an occurrence.
		handlers[k.Type()] = desk.Handler{Once: true, Deliver: func(_ context.Context, note desk.Note, answer desk.Answer) (string, error) {
			return n.deliver(k, note, answer)
		}}
	}
	return handlers
}

func (n Noticer) deliver(k Kind, note desk.Note, answer desk.Answer) (string, error) {
	v := n.Memory.Vault
	e := entry{Key: note.Key, Kind: k, Time: v.Now(), Answer: note.ID}
	var receipts []string
	if typed := slices.IndexFunc(note.Options, func(o desk.Option) bool { return markdown.Words(o.Sends) == markdown.Words(answer.Reply) }); typed >= 0 && answer.Option == 0 {
		answer = desk.Answer{Option: typed + 1}
	}
	for _, chosen := range note.Chosen(answer) {
		receipt := "noted"
		switch chosen {
		case dismiss:
			e.Dismissed, receipt = true, "dismissed"
		case snooze:
			e.Until, receipt = v.Today().Add(1).At(9, 0, v.Now().Location()), "it comes back tomorrow if it still applies"
		case snoozeBriefly:
			e.Until, receipt = v.Now().Add(20*time.Minute), "it comes back in 20 minutes"
		case ready:
		default:
			change, err := n.act(k, note, chosen)
			if receipt = cmp.Or(change.Summary, "done"); err != nil {
				return "", desk.Refusal(err.Error())
			}
		}
		receipts = append(receipts, receipt)
	}
	if answer.Reply != "" {
		change, err := n.actOnWords(k, note, answer)
		if receipts = append(receipts, cmp.Or(change.Summary, "noted")); err != nil {
			return "", desk.Refusal(err.Error())
		}
	}
	return markdown.Clip(strings.Join(receipts, "; "), 300), errors.Join(vault.Append(v, entries, e), n.offerOff(k))
}

func (n Noticer) act(k Kind, note desk.Note, chosen string) (change vault.Change, err error) {
	m, id := n.Memory, cmp.Or(note.Task, note.Subject)
	switch {
	case chosen == makeTask:
		_, change, err = m.Quoting(note.Path).AddTask(vault.User, note.Subject, "", memory.Inbox)
	case chosen == archive:
		_, mailID, _ := strings.Cut(strings.TrimSuffix(note.Subject, ")"), "(mail ")
		change.Summary, err = "archived", n.Archive(mailID)
	case chosen == accept:
		change, err = m.Accept(vault.User, note.Subject)
	case k == Thread && chosen == done:
		_, change, err = m.CloseThread(vault.User, note.Thread)
	case k == Goal && (chosen == done || chosen == drop):
		_, change, err = m.FinishGoal(vault.User, note.Subject, chosen == drop)
	case chosen == done:
		_, change, err = m.CompleteTask(vault.User, id)
	case chosen == drop:
		_, change, err = m.DropTask(vault.User, id)
	case strings.HasPrefix(chosen, toSoon):
		_, change, err = m.MoveTask(vault.User, strings.TrimPrefix(chosen, toSoon), memory.Soon)
	default:
		var day dates.Day
		if day, err = dates.ParseDay(strings.TrimPrefix(chosen, moveTo), m.Vault.Today()); err == nil {
			_, change, err = m.SetTaskDue(vault.User, id, day)
		}
	}
	return change, err
}

// actOnWords takes a date as a task's new one, and anything
// about a thread as its status. Other words go to the journal, so that none is lost.
func (n Noticer) actOnWords(k Kind, note desk.Note, answer desk.Answer) (change vault.Change, err error) {
	m, words := n.Memory, markdown.OneLine(answer.Reply)
	day, notDate := dates.ParseDay(words, m.Vault.Today())
	switch isNewDate := answer.Option == 0 && k == Deadline; {
	case isNewDate && notDate == nil && day < m.Vault.Today():
		return change, fmt.Errorf("%s has passed; give a later date", day)
	case isNewDate && notDate == nil:
		return n.act(k, note, moveTo+words)
	case isNewDate && looksLikeDate(words):
		return change, notDate
	case answer.Option == 0 && k == Thread:
		t, err := m.FindThread(note.Thread)
		if err == nil {
			_, change, err = m.SetThread(vault.User, t.Name, words, t.State)
		}
		return change, err
	case k == Goal || k == Deadline && note.Source == "":
		words = cmp.Or(note.TaskText, note.Subject) + ": " + words
	}
	_, change, err = m.Quoting(note.Path).AddEntry(vault.User, words)
	return change, err
}

func (n Noticer) offerOff(k Kind) error {
	past, err := n.history()
	past = slices.DeleteFunc(past, func(e entry) bool { return e.Kind != k || e.Answer == "" })
	if err != nil || len(past) < tiresome || slices.ContainsFunc(past[len(past)-tiresome:], func(e entry) bool { return !e.Dismissed }) {
		return err
	}
	_, err = n.Desk.FileOnce(desk.Ask{
		Type: offAsk, From: vault.Chief, Subject: string(k), Key: desk.Occurrence(offAsk, string(k)), Options: options(turnOff, "keep it on"),
		Question: fmt.Sprintf("You dismissed the last %d notices of the kind %s. Turn it off?", tiresome, k),
	}, 90)
	return err
}

func looksLikeDate(text string) bool {
	words := strings.Fields(strings.ToLower(text))
	return len(words) <= 3 && slices.ContainsFunc(words, func(word string) bool {
		_, isMonth := dates.Month(word)
		_, isWeekday := dates.Weekday(word)
		return isMonth || isWeekday || word == "next" || strings.ContainsAny(word, "0123456789")
	})
}
