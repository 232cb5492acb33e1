package desk

import (
	"context"
	"errors"
	"fmt"
	"path"
	"strings"

	"chief/internal/brain/vault"
)

// Handler gives effect to one type of ask. Any function may be nil.
type Handler struct {
	// Deliver carries out an answer. Unless Once is set it must be safe to repeat,
	// as a crash can come before the ask is closed.
	Deliver func(context.Context, Note, Answer) (receipt string, err error)
	// Once means that after such a crash the ask returns to the user instead.
	Once bool
	// Progress, if set, says how far a delivery had come when it was cut short.
	Progress func(Note) string
	// WhyObsolete says why an ask no longer applies, or "" if it does. It must be quick.
	WhyObsolete func(Note) string
}

// Refusal is why an answer or a message cannot be carried out as it is. Nothing
// was done, and the user is told.
type Refusal string

func (r Refusal) Error() string { return string(r) }

// File puts an ask in the inbox as a Change of its own.
func (d *Desk) File(actor string, a Ask) (filed Ask, change vault.Change, err error) {
	change, err = d.v.Change(actor, func(tx *vault.Tx) error {
		filed, err = d.Put(tx, a)
		return err
	})
	return filed, change, err
}

// WasFiled searches the log for an ask, back at least as many days as given. It also looks in the
// archive, since some sync services leave out the records of other machines.
func (d *Desk) WasFiled(a Ask, days int) (bool, error) {
	earlier, err := d.v.PastChangeByKey(askKey(a), d.v.Now().AddDate(0, 0, -days))
	if err != nil || earlier.Made() {
		return earlier.Made(), err
	}
	return d.WasArchived(a, days)
}

// WasArchived reports whether an ask was closed within some days on a machine whose records are not here.
func (d *Desk) WasArchived(a Ask, days int) (bool, error) {
	listing, err := d.listArchive()
	first := string(d.v.Today().Add(-days))
	for _, name := range listing.names {
		if name < first || idInName(name) == "" {
			continue
		}
		p := path.Join(d.v.Layout.Archive(), name)
		if text, _ := d.v.ReadUpTo(p, MaxMessage); !strings.Contains(text, a.Key) {
			continue
		}
		n, _ := d.Read(p) // one that cannot be read has no key
		if n.Key != a.Key || d.v.InFuture(n.Created) {
			continue
		}
		if closing, _ := d.v.ChangeByKey(closeKey(n.ID), n.Created); !closing.Made() {
			return true, nil
		}
	}
	return false, err
}

// FileOnce is File for an ask that must not come again once it has been closed.
func (d *Desk) FileOnce(a Ask, days int) (vault.Change, error) {
	return d.v.Change(vault.Chief, func(tx *vault.Tx) error {
		if filed, err := d.WasFiled(a, days); filed || err != nil {
			return err
		}
		_, err := d.Put(tx, a)
		return err
	})
}

// Untouched reports whether an ask is in the inbox with nothing ticked or typed.
func (d *Desk) Untouched(n Note) bool {
	answer, err := n.Given()
	return answer.Empty() && errors.Is(err, ErrNoAnswer) && !d.Submitted(n)
}

// Amend gives an untouched ask new facts and options.
func (d *Desk) Amend(tx *vault.Tx, n Note, a Ask) error {
	if _, err := d.rewrite(tx, n, "", n.Src); err != nil {
		return err
	}
	n.Facts = a.Facts
	n.Options = a.Options
	n.Quote = a.Quote
	if err := n.tidy(); err != nil {
		return err
	}
	return tx.Write(n.Path, n.render())
}

// Withdraw archives an ask that no longer applies.
func (d *Desk) Withdraw(n Note, reason string) (vault.Change, error) {
	return d.v.Change(vault.Chief, func(tx *vault.Tx) error {
		tx.Summary = fmt.Sprintf("Withdraw %s, as %s: %s", n.ID, reason, n.Question)
		_, err := d.Close(tx, n, Outcome{Status: Withdrawn, Receipt: "withdrawn, as " + reason})
		return err
	})
}
