package clerk

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// unsentAsk tells the user that words of theirs went nowhere.
const unsentAsk = "reply"

const keepAsTask = "keep as a task"

// deliver carries out an answer and archives the ask. With write set, the answer
// was given outside the note and is written into it.
func (c *Clerk) deliver(
	ctx context.Context,
	actor string,
	n desk.Note,
	answer desk.Answer,
	write bool,
) (desk.Note, vault.Change, error) {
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
		return desk.Note{}, vault.Change{},
			desk.Refusal("only an ask that a pulse filed can be answered into a terminal; send a dm-message instead")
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
	done, err := c.Desk.WasClosed(n)
	if err != nil {
		return err
	}
	if done {
		return fmt.Errorf("ask %s %w", n.ID, vault.ErrMoved)
	}
	return nil
}

func (c *Clerk) close(
	actor string,
	n desk.Note,
	answer desk.Answer,
	outcome desk.Outcome,
) (desk.Note, vault.Change, error) {
	var closed desk.Note
	change, err := c.Vault.Change(actor, func(tx *vault.Tx) (err error) {
		if err := c.stillOpen(n); err != nil {
			return err
		}
		if n.Type == resumeAsk {
			outcome.Receipt, err = c.answerResume(tx, answer)
			if err != nil {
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
	ask := desk.Ask{
		Type:     unsentAsk,
		From:     vault.Chief,
		Question: question,
		Facts:    facts,
		Subject:  path,
		Quotes:   []string{path},
		Key:      desk.Occurrence(unsentAsk, question, idOf(path), fmt.Sprint(facts), words),
	}
	if text := excerpt(words); text != "" {
		ask.Facts = append(ask.Facts, desk.Fact{Label: "You wrote", Text: text})
		ask.Data.Words = text
		ask.Options = []desk.Option{{Label: "Keep it as a task", Sends: keepAsTask}}
	}
	ask.Facts = append(ask.Facts, desk.Fact{Label: "Kept in", Text: markdown.Link(path, "")})
	ask.Options = append(ask.Options, desk.Option{Label: "Leave it", Sends: "leave it"})
	return ask
}

func (c *Clerk) keepAsTask(actor string, n desk.Note) (string, error) {
	t, _, err := c.Memory.Quoting(n.Path).AddTask(actor, n.Data.Words+" "+markdown.Link(n.Subject, "(note)"), "",
		memory.Inbox)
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
