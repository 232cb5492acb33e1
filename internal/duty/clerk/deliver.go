package clerk

import (
	"cmp"
	"errors"
	"fmt"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
)

// unsentAsk tells the user that words of theirs went nowhere.
const unsentAsk = "reply"

const keepAsTask = "keep as a task"

// refusal is a reason that an answer or message cannot be carried out as it is.
type refusal string

func (r refusal) Error() string { return string(r) }

const noTerminals = refusal("this version of chief cannot reach terminals")

// deliver carries out an answer and archives the ask. With write set, the answer
// was given outside the note and is written into it.
func (c *Clerk) deliver(actor string, n desk.Note, answer desk.Answer, write bool) (desk.Note, vault.Change, error) {
	outcome := desk.Outcome{Status: desk.Delivered, Receipt: "recorded for " + cmp.Or(n.From, vault.Chief)}
	if write {
		outcome.Answer = &answer
	}
	switch {
	case n.To != "" && n.To != n.From || n.To != "" && n.Type != desk.Question:
		return desk.Note{}, vault.Change{}, noTerminals
	case n.Type == unsentAsk && answer.Option > 0 && n.Options[answer.Option-1].Sends == keepAsTask:
		// Adding a task twice adds it once, so a crash before the close is harmless.
		id, err := c.keepAsTask(actor, n)
		if err != nil {
			return desk.Note{}, vault.Change{}, err
		}
		outcome.Receipt = "saved as task " + id
	}
	var closed desk.Note
	change, err := c.Vault.Change(actor, func(tx *vault.Tx) (err error) {
		if done, err := c.Desk.WasClosed(n); done || err != nil {
			return cmp.Or(err, fmt.Errorf("ask %s %w", n.ID, vault.ErrMoved))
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
	ask := desk.Ask{Type: unsentAsk, From: vault.Chief, Question: question, Facts: facts, Subject: path, Key: desk.Occurrence(unsentAsk, question, fmt.Sprint(facts), words)}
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
	t, _, err := c.Memory.AddTask(actor, words+" "+markdown.Link(n.Subject, "(note)"), "", memory.Inbox)
	if _, fileFault := errors.AsType[*vault.Problem](err); err != nil && !fileFault {
		return "", refusal(err.Error())
	}
	return t.ID, err
}
