package clerk

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
)

// unsentAsk tells the user that words of theirs went nowhere.
const unsentAsk = "reply"

const keepAsTask = "keep as a task"

// deliver carries out an answer and archives the ask. With write set, the answer
// was given outside the note and is written into it.
func (c *Clerk) deliver(ctx context.Context, actor string, n desk.Note, answer desk.Answer, write bool) (desk.Note, vault.Change, error) {
	outcome := desk.Outcome{Status: desk.Delivered, Receipt: "recorded"}
	if !slices.Contains([]string{"", vault.User, vault.Chief}, n.From) {
		outcome.Receipt += " for " + n.From
	}
	if write {
		outcome.Answer = &answer
	}
	switch handler, handled := c.Handlers[n.Type]; {
	case handled && handler.Deliver != nil:
		return c.deliverBy(ctx, handler, actor, n, answer, outcome)
	case n.To != "" && n.To != n.From:
		return desk.Note{}, vault.Change{}, desk.Refusal("only an ask that a pulse filed can be answered into a terminal; send a dm-message instead")
	case n.Type == unsentAsk && answer.Option > 0 && n.Options[answer.Option-1].Sends == keepAsTask:
		// Adding a task twice adds it once, so a crash before the close is harmless.
		id, err := c.keepAsTask(actor, n)
		if err != nil {
			return desk.Note{}, vault.Change{}, err
		}
		outcome.Receipt = "saved as task " + id
	}
	if err := c.Desk.KeepForAsker(n.ID, answer); err != nil {
		return desk.Note{}, vault.Change{}, err
	}
	return c.close(actor, n, answer, outcome)
}

func (c *Clerk) stillOpen(n desk.Note) error {
	if done, err := c.Desk.WasClosed(n); done || err != nil {
		return cmp.Or(err, fmt.Errorf("ask %s %w", n.ID, vault.ErrMoved))
	}
	return nil
}

// intent marks an answer whose delivery has begun, and has its receipt once it has ended.
type intent struct{ Answer, Receipt string }

func (c *Clerk) intents() spool.Dir[intent] {
	return spool.Dir[intent](filepath.Join(c.Vault.StateDir, "sending"))
}

const mayHaveBeenSent = desk.Refusal("chief stopped while carrying out your answer, so it may have been sent. Check, and answer again only if it was not")

// deliverBy lets one process at a time act on an ask, and records its intent first.
func (c *Clerk) deliverBy(ctx context.Context, h desk.Handler, actor string, n desk.Note, answer desk.Answer, outcome desk.Outcome) (closed desk.Note, change vault.Change, err error) {
	intents := c.intents()
	unlock, err := intents.Lock(ctx, "deliver")
	defer unlock()
	if err = cmp.Or(err, c.stillOpen(n)); err != nil {
		return closed, change, err
	} else if now, err := c.Desk.Read(n.Path); err != nil || now.Src != n.Src { // another process has returned it
		return closed, change, fmt.Errorf("%s %w", n.Path, vault.ErrMoved)
	}
	earlier, begun, err := intents.Get(n.ID)
	switch now := (intent{Answer: vault.Sum(n.Text(answer))}); {
	case err != nil:
	case begun && earlier.Receipt != "" && earlier.Answer == now.Answer:
		outcome.Receipt = earlier.Receipt
	case begun && c.Desk.Submitted(n):
		err = mayHaveBeenSent // the intent stays until the note has left the outbox
	case begun:
		err = cmp.Or[error](intents.Remove(n.ID), mayHaveBeenSent)
	case !h.Once:
		outcome.Receipt, err = h.Deliver(ctx, n, answer)
	default:
		if err := intents.Put(n.ID, now); err != nil {
			return closed, change, err
		}
		if now.Receipt, err = h.Deliver(ctx, n, answer); err == nil {
			outcome.Receipt, err = now.Receipt, intents.Put(n.ID, now)
		} else if _, refused := errors.AsType[desk.Refusal](err); refused {
			err = cmp.Or(intents.Remove(n.ID), err)
		}
	}
	if err == nil {
		closed, change, err = c.close(actor, n, answer, outcome)
	}
	if err == nil {
		err = intents.Remove(n.ID)
	}
	return closed, change, err
}

func (c *Clerk) close(actor string, n desk.Note, answer desk.Answer, outcome desk.Outcome) (desk.Note, vault.Change, error) {
	var closed desk.Note
	change, err := c.Vault.Change(actor, func(tx *vault.Tx) (err error) {
		if err := c.stillOpen(n); err != nil {
			return err
		}
		if n.Type == resumeAsk {
			if outcome.Receipt, err = c.answerResume(tx, answer); err != nil {
				return err
			}
		}
		tx.Summary = fmt.Sprintf("Answer %s: %s → %s", n.ID, markdown.Clip(n.Question, 90), n.Text(answer))
		closed, err = c.Desk.Close(tx, n, outcome)
		return err
	})
	return closed, change, err
}

// unsent builds the ask about words that are kept at path but were not acted on.
func unsent(question, path, words string, facts ...desk.Fact) desk.Ask {
	ask := desk.Ask{Type: unsentAsk, From: vault.Chief, Question: question, Facts: facts, Subject: path, Quotes: []string{path}, Key: desk.Occurrence(unsentAsk, question, idOf(path), fmt.Sprint(facts), words)}
	if text := excerpt(words); text != "" {
		ask.Facts = append(ask.Facts, desk.Fact{Label: "You wrote", Text: text})
		ask.Options = []desk.Option{{Label: "Keep it as a task", Sends: keepAsTask}}
	}
	ask.Facts = append(ask.Facts, desk.Fact{Label: "Kept in", Text: markdown.Link(path, "")})
	ask.Options = append(ask.Options, desk.Option{Label: "Leave it", Sends: "leave it"})
	return ask
}

func (c *Clerk) keepAsTask(actor string, n desk.Note) (string, error) {
	var words string
	for _, f := range n.Facts {
		if f.Label == "You wrote" {
			words = f.Text
		}
	}
	t, _, err := c.Memory.Quoting(n.Path).AddTask(actor, words+" "+markdown.Link(n.Subject, "(note)"), "", memory.Inbox)
	if _, fileFault := errors.AsType[*vault.Problem](err); err != nil && !fileFault {
		return "", desk.Refusal(err.Error())
	}
	return t.ID, err
}

// idOf is the ask's id in an archived note's name, if it has one.
func idOf(p string) string {
	_, rest, _ := strings.Cut(p, "(")
	id, _, _ := strings.Cut(rest, ")")
	return id
}
