package machines

import (
	"context"
	"path"
	"slices"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// claim is a machine's own note in the log folder. It says which machine it takes for home.
type claim struct {
	host, home string
	seen       dates.Day
	// chosen is when the user ran `chief home --here` on it.
	chosen time.Time
}

func (c claim) exists() bool { return c.home != "" }

func (k Keeper) notePath(host string) string { return path.Join(k.Vault.Layout.Machines(), host+".md") }

func (k Keeper) claimOf(host string) claim {
	c := claim{host: host}
	doc, err := k.Vault.Doc(k.notePath(host))
	if err != nil {
		return c
	}
	props, _ := doc.Properties() // its machine writes it anew
	c.home = props.Get("home")
	c.seen = dates.Day(props.Get("seen"))
	if c.home == host {
		c.chosen, _ = time.Parse(time.RFC3339, props.Get("chosen"))
	}
	return c
}

func (c claim) note() string {
	var chosen string
	if !c.chosen.IsZero() && c.home == c.host {
		chosen = c.chosen.UTC().Format(time.RFC3339Nano)
	}
	return markdown.Frontmatter(
		markdown.Prop("home", c.home), markdown.Prop("chosen", chosen), markdown.Prop("seen", string(c.seen)),
	) + "\nWritten by chief, so that your other machines know of this one.\n"
}

// ShowLife keeps this machine's note current, where the vault is on several. The home machine writes it daily.
func (k Keeper) ShowLife(context.Context) (r vault.Report) {
	own := k.Vault.Host
	today := k.Vault.Today()
	c := k.claimOf(own)
	const forgottenAfter = 60 // days
	hasCompany := slices.ContainsFunc(k.All(), func(m Machine) bool {
		return m.Host != own && today.Since(m.Last) < forgottenAfter
	})
	isCurrent := c.home == k.Configured && (c.seen == today || k.Configured != own)
	if isCurrent || !hasCompany && !c.exists() && k.Configured == own {
		return r
	}
	c.home, c.seen = k.Configured, today
	r.Add(k.Vault.Change(vault.Chief, func(tx *vault.Tx) error {
		tx.Kind = vault.Tidied
		tx.Summary = "Show that " + own + " is running"
		return tx.Write(k.notePath(own), c.note())
	}))
	return r
}

// Claim makes this machine home for those that do not get its chief.toml, as part of a Change.
func (k Keeper) Claim(tx *vault.Tx) error {
	own := k.Vault.Host
	c := claim{host: own, home: own, seen: k.Vault.Today(), chosen: k.Vault.Now()}
	return tx.Write(k.notePath(own), c.note())
}
