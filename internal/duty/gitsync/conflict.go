package gitsync

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// ConflictAsk is the type of the ask about two versions of a file.
const ConflictAsk = "sync-conflict"

const (
	keepOurs   = "keep this version"
	keepTheirs = "use the other version"
)

func (m *merger) keepBoth(p string, other git.File, ours, theirs string) {
	beside := fmt.Sprintf("%s (conflicted copy %s)%s", strings.TrimSuffix(p, path.Ext(p)), other.ID[:6], path.Ext(p))
	m.changes[beside] = other
	a := desk.Ask{
		Type: ConflictAsk, From: vault.Chief, Subject: beside,
		Key:      desk.Occurrence(ConflictAsk, beside, vault.Sum(ours)),
		Question: "Two machines changed the same part of " + markdown.Clip(p, 200) + ". Which version stays?",
		Options:  []desk.Option{{Label: "I will sort it out", Sends: "keep both"}},
	}
	only := func(label, a, b string) desk.Fact {
		lines := without(slices.Collect(strings.Lines(a)), slices.Collect(strings.Lines(b)))
		return desk.Fact{Label: label, Text: markdown.Clip(markdown.OneLine(strings.Join(lines, " "))+" ·", 500)}
	}
	if vault.IsNote(path.Base(p)) && ours != "" {
		a.Facts = []desk.Fact{only("This version, from "+m.Vault.Host, ours, theirs), only("The other", theirs, ours)}
		a.Options = append([]desk.Option{
			{Label: "This version", Sends: keepOurs},
			{Label: "The other", Sends: keepTheirs},
		}, a.Options...)
	}
	a.Facts = append(a.Facts, desk.Fact{Label: "The other is kept in", Text: markdown.Link(beside, "")})
	m.asks = append(m.asks, a)
}

// ConflictHandler keeps the version that the user chooses.
func (s Syncer) ConflictHandler() desk.Handler {
	return desk.Handler{Deliver: s.choose, WhyObsolete: func(n desk.Note) string {
		if !s.Vault.Exists(n.Subject) {
			return "the other version is gone"
		}
		return ""
	}}
}

func (s Syncer) choose(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
	chosen := append(n.Chosen(answer), "")[0]
	stem, _, isCopy := strings.Cut(n.Subject, " (conflicted copy ")
	if chosen != keepOurs && chosen != keepTheirs || !isCopy {
		return "both versions stay", nil
	}
	p := stem + path.Ext(n.Subject)
	_, err := s.Vault.Change(vault.User, func(tx *vault.Tx) error {
		tx.Summary = "Settle the conflict in " + p
		ours, _, err := tx.Read(p)
		theirs, there, otherErr := tx.Read(n.Subject)
		err = errors.Join(err, otherErr)
		switch {
		case err != nil || !there:
			return err
		case chosen == keepTheirs && n.Key != desk.Occurrence(ConflictAsk, n.Subject, vault.Sum(ours)):
			return desk.Refusal(p +
				" has been edited since, so the other version would lose that. Copy over what you need")
		case chosen == keepTheirs:
			tx.Quote(n.Subject)
			err = tx.Write(p, theirs)
		}
		return errors.Join(err, tx.Remove(n.Subject))
	})
	return "settled", err
}
