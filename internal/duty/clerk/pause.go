package clerk

import (
	"cmp"
	"errors"
	"slices"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

const resumeAsk = "resume"

// The pause is a note, so it reaches every machine by any kind of sync.
func (c *Clerk) pausePath() string { return c.Vault.Layout.Folders.Desk + "/paused.md" }

// Paused reports whether unattended work is stopped.
func (c *Clerk) Paused() bool { return c.Vault.Exists(c.pausePath()) }

// Pause stops everything unattended but the outbox, and leaves a Resume ask.
func (c *Clerk) Pause(actor, reason string) (vault.Change, error) {
	return c.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Summary = "Pause the chief"
		facts := []desk.Fact{{Label: "While paused", Text: "Nothing runs unattended. The outbox is still read."}}
		reason = excerpt(reason)
		if reason != "" {
			facts = append(facts, desk.Fact{Label: "You wrote", Text: reason})
		}
		if !c.Paused() {
			text := "Paused on " + c.Vault.Now().Format("2006-01-02 at 15:04") +
				". To resume, answer the ask in the inbox or delete this note.\n"
			if err := tx.Create(c.pausePath(), text); err != nil {
				return err
			}
		}
		_, err := c.Desk.Put(tx, desk.Ask{
			Type: resumeAsk, From: vault.Chief, Host: cmp.Or(c.Home, c.Vault.Host), Key: desk.Occurrence(resumeAsk),
			Question: "The chief is paused. Resume?", Facts: facts,
			Options: []desk.Option{{Label: "Resume", Sends: "resume"}},
		})
		return err
	})
}

// Resume ends a pause and withdraws its ask.
func (c *Clerk) Resume(actor string) (vault.Change, error) {
	return c.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Summary = "Resume the chief"
		open, err := c.Desk.Open()
		for _, n := range open {
			if n.Type == resumeAsk && !c.Desk.Submitted(n) {
				_, err = c.Desk.Close(tx, n, desk.Outcome{
					Status:  desk.Withdrawn,
					Receipt: "withdrawn, as the chief is running again",
				})
				break
			}
		}
		return errors.Join(err, tx.Remove(c.pausePath()))
	})
}

func (c *Clerk) answerResume(tx *vault.Tx, answer desk.Answer) (string, error) {
	if answer.Option == 0 && !slices.Contains([]string{"resume", "yes", "y", "ok", "go"},
		markdown.Words(answer.Reply)) {
		return "", desk.Refusal("the chief is still paused; tick Resume when you want it back")
	}
	return "resumed", tx.Remove(c.pausePath())
}
