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
	"chief/internal/brain/task"
	"chief/internal/brain/vault"
)

// What the boxes send.
const (
	done          = "done"
	drop          = "drop it"
	makeTask      = "make it a task"
	ready         = "ready"
	snooze        = "ask tomorrow"
	snoozeBriefly = "ask in 20 minutes"
	dismiss       = "dismiss"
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
	answerOffer := func(_ context.Context, note desk.Note, answer desk.Answer) (string, error) {
		if !slices.Contains(note.Chosen(answer), turnOff) {
			return "it stays on", nil
		}
		return "turned off in " + vault.ConfigFile, n.TurnOff(Kind(note.Subject))
	}
	handlers := map[string]desk.Handler{offAsk: {Deliver: answerOffer}}
	for _, rule := range allRules() {
		deliver := func(ctx context.Context, note desk.Note, answer desk.Answer) (string, error) {
			return answering{n, ctx, rule, note, answer}.deliver()
		}
		// Completing a recurring task twice would skip an occurrence.
		handlers[rule.kind.Type()] = desk.Handler{Once: true, Deliver: deliver}
	}
	return handlers
}

func (n Noticer) offerOff(k Kind) error {
	past, err := n.history()
	past = slices.DeleteFunc(past, func(e entry) bool { return e.Kind != k || e.Answer == "" })
	if err != nil || len(past) < tiresome || slices.ContainsFunc(past[len(past)-tiresome:], func(e entry) bool {
		return !e.Dismissed
	}) {
		return err
	}
	_, err = n.Desk.FileOnce(desk.Ask{
		Type: offAsk, From: vault.Chief, Subject: string(k), Key: desk.Occurrence(offAsk, string(k)),
		Options:  options(turnOff, "keep it on"),
		Question: fmt.Sprintf("You dismissed the last %d notices of the kind %s. Turn it off?", tiresome, k),
	}, 90)
	return err
}

// Operations are those that the boxes of a notice carry.
type Operations interface {
	AddTask(ctx context.Context, by memory.Author, text, due string) (task.Task, vault.Change, error)
	CompleteTask(ctx context.Context, by memory.Author, id string) (vault.Change, error)
	DropTask(ctx context.Context, by memory.Author, id string) (vault.Change, error)
	MoveTask(ctx context.Context, by memory.Author, id, bucket string) (vault.Change, error)
	RescheduleTask(ctx context.Context, by memory.Author, id, due string) (vault.Change, error)
	SetThread(ctx context.Context, by memory.Author, t memory.Thread) (vault.Change, error)
	CloseThread(ctx context.Context, by memory.Author, name string) (vault.Change, error)
	ReachGoal(ctx context.Context, by memory.Author, words string) (vault.Change, error)
	DropGoal(ctx context.Context, by memory.Author, words string) (vault.Change, error)
	Journal(ctx context.Context, by memory.Author, text string) (vault.Change, error)
	ArchiveMail(ctx context.Context, by memory.Author, id string) (vault.Change, error)
	Accept(ctx context.Context, by memory.Author, ref string) (vault.Change, error)
}

// answering is the work on one answer.
type answering struct {
	Noticer
	ctx    context.Context
	rule   rules
	note   desk.Note
	answer desk.Answer
}

func (a answering) user() memory.Author { return memory.Author{Actor: vault.User} }

// userQuotingAsk is the user, for a change that copies the ask's words to another note.
func (a answering) userQuotingAsk() memory.Author {
	return memory.Author{Actor: vault.User, Quotes: []string{a.note.Path}}
}

func (a answering) deliver() (string, error) {
	v := a.Memory.Vault
	isTyped := func(o desk.Option) bool { return markdown.Words(o.Sends) == markdown.Words(a.answer.Reply) }
	if typed := slices.IndexFunc(a.note.Options, isTyped); typed >= 0 && a.answer.Option == 0 {
		a.answer = desk.Answer{Option: typed + 1}
	}
	e := entry{Key: a.note.Key, Kind: a.rule.kind, Time: v.Now(), Answer: a.note.ID}
	var receipts []string
	for _, chosen := range a.note.Chosen(a.answer) {
		receipt, err := a.tick(chosen, &e)
		if err != nil {
			return "", desk.Refusal(err.Error())
		}
		receipts = append(receipts, receipt)
	}
	if a.answer.Reply != "" {
		actOnWords := a.rule.actOnWords
		if actOnWords == nil {
			actOnWords = journal
		}
		change, err := actOnWords(a, markdown.OneLine(a.answer.Reply))
		if err != nil {
			return "", desk.Refusal(err.Error())
		}
		receipts = append(receipts, cmp.Or(change.Summary, "noted"))
	}
	receipt := markdown.Clip(strings.Join(receipts, "; "), 300)
	return receipt, errors.Join(vault.Append(v, entries, e), a.offerOff(a.rule.kind))
}

// tick carries out one box, and notes in the entry whether the notice is to come back.
func (a answering) tick(chosen string, e *entry) (receipt string, err error) {
	var change vault.Change
	switch {
	case chosen == dismiss:
		e.Dismissed = true
		return "dismissed", nil
	case chosen == snooze:
		e.Until, err = dates.ParseTime("tomorrow", e.Time)
		return "it comes back tomorrow if it still applies", err
	case chosen == snoozeBriefly:
		e.Until = e.Time.Add(20 * time.Minute)
		return "it comes back in 20 minutes", nil
	case chosen == makeTask:
		_, change, err = a.Operations.AddTask(a.ctx, a.userQuotingAsk(), a.note.Subject, "")
	case chosen == ready || a.rule.act == nil:
		return "noted", nil
	default:
		change, err = a.rule.act(a, chosen)
	}
	return cmp.Or(change.Summary, "done"), err
}

// journal keeps words that have no better place, so that none is lost.
func journal(a answering, words string) (vault.Change, error) {
	return a.Operations.Journal(a.ctx, a.userQuotingAsk(), words)
}
