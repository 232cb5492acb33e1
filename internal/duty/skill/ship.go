package skill

import (
	"embed"
	"fmt"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/vault"
)

//go:embed shipped
var shipped embed.FS

// versions holds the sum of each text that chief has ever shipped to this vault.
const versions vault.Records = "shipped"

type version struct {
	Name string `json:"skill"`
	Sum  string `json:"sum"`
}

func sum(text string) string {
	return vault.Sum(strings.TrimSpace(strings.ReplaceAll(strings.TrimPrefix(text, "\ufeff"), "\r\n", "\n")))
}

// Text is a skill's file.
type Text struct{ Name, Text string }

// Shipped lists the skills that come with chief.
func Shipped() []Text {
	var all []Text
	entries, _ := shipped.ReadDir("shipped")
	for _, e := range entries {
		text, _ := shipped.ReadFile(path.Join("shipped", e.Name()))
		all = append(all, Text{vault.Stem(e.Name()), string(text)})
	}
	return all
}

// Install adds the skills that this vault has never had. With refresh set, it also
// brings up to date those that are as an earlier release wrote them. A skill that
// the user edited or deleted stays so, and an older chief changes nothing back.
func (l Library) Install(texts []Text, refresh bool) (vault.Change, error) {
	known, err := vault.ReadSince[version](l.Vault, versions, "")
	texts = slices.DeleteFunc(slices.Clone(texts), func(t Text) bool {
		return slices.Contains(known, version{t.Name, sum(t.Text)})
	})
	if len(texts) == 0 || err != nil {
		return vault.Change{}, err
	}
	var seen []version
	change, err := l.Vault.Change(vault.Chief, func(tx *vault.Tx) error {
		tx.Summary, seen = "Install the skills that come with chief", nil
		for _, t := range texts {
			text, exists, err := tx.Read(l.path(t.Name))
			files, _ := l.Vault.Names(path.Dir(l.path(t.Name)))
			isNew := len(files) == 0 && !slices.ContainsFunc(known, func(v version) bool { return v.Name == t.Name })
			if err != nil || !isNew && !refresh {
				continue
			}
			seen = append(seen, version{t.Name, sum(t.Text)})
			if isNew || exists && slices.Contains(known, version{t.Name, sum(text)}) {
				if err := tx.Write(l.path(t.Name), t.Text); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return change, err
	}
	return change, vault.Append(l.Vault, versions, seen...)
}

const template = `---
name: %s
description: Say what this does and when to use it.
allowed-tools: mcp__chief__skill mcp__chief__search mcp__chief__read mcp__chief__note mcp__chief__task
metadata:
  facts: tasks search
---

%s

Write the steps here, as you would for a new colleague. The user's words are: $ARGUMENTS
`

// New writes a skill to fill in, and returns its path.
func (l Library) New(actor, name string) (string, vault.Change, error) {
	p := l.path(name)
	if !validName(name) {
		return "", vault.Change{}, fmt.Errorf("%q is not a skill's name; %s", name, nameRule)
	}
	if files, _ := l.Vault.Names(path.Dir(p)); len(files) > 0 {
		return "", vault.Change{}, fmt.Errorf("%s exists already; edit it, or choose another name", path.Dir(p))
	}
	change, err := l.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Summary = "New skill: " + name
		return tx.Create(p, fmt.Sprintf(template, name, fetchFacts(name)))
	})
	return p, change, err
}
