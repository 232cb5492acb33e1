// Package doctor lists what runs by itself for the user, so that none of it is forgotten.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strings"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/memory"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/automation"
)

// Auditor keeps the note of automations.
type Auditor struct {
	Vault *vault.Vault
	Desk  *desk.Desk
	Home  string
}

// Audit is what was found, a line each.
type Audit struct {
	Path  string   `json:"path"`
	Found []string `json:"found"`
	New   []string `json:"new"`
}

// Path is the note's.
func (a Auditor) Path() string { return path.Join(a.Vault.Layout.Folders.References, "automations.md") }

// Record writes this machine's part of the note.
func (a Auditor) Record(actor string, jobs []automation.Job) (Audit, vault.Change, error) {
	audit := Audit{Path: a.Path(), Found: []string{}}
	for _, j := range jobs {
		line := strings.ReplaceAll(fmt.Sprintf("%s, %s (%s): %s", j.Kind, j.Name, j.When, redact.Command(j.What)),
			a.Home+"/", "~/")
		audit.Found = append(audit.Found, markdown.Clip(markdown.OneLine(redact.All(line)), 500))
	}
	change, err := a.Vault.Change(actor, func(tx *vault.Tx) error {
		tx.Kind = vault.PageWritten
		tx.Summary = "List the automations on " + a.Vault.Host
		doc, err := tx.Doc(audit.Path)
		if err != nil {
			return err
		}
		if doc.Src == "" {
			doc = markdown.Parse("# Automations\n\n%% `chief doctor` lists what runs by itself on each machine. " +
				"It cannot see the cloud. %%\n")
		}
		audit.New = slices.DeleteFunc(slices.Clone(audit.Found), func(line string) bool {
			return strings.Contains(doc.Src, "- "+markdown.EscapeAll(line))
		})
		var list []string
		for _, line := range audit.Found {
			list = append(list, "- "+markdown.EscapeAll(line))
		}
		return tx.Write(audit.Path, memory.WithSection(doc, "On "+a.Vault.Host,
			cmp.Or(strings.Join(list, "\n"), "Nothing was found.")))
	})
	return audit, change, err
}

// CloudAsk is the type of the question about what cannot be seen from here.
const CloudAsk = desk.Question + "-cloud"

// AskAboutCloud asks once a quarter.
func (a Auditor) AskAboutCloud() (vault.Change, error) {
	today := a.Vault.Today()
	return a.Desk.FileOnce(desk.Ask{
		Type: CloudAsk, From: vault.Chief, Key: desk.Occurrence(CloudAsk, fmt.Sprint(today[:4], today.Quarter())),
		Question: "Does anything run for you in the cloud? Reply with one on each line.",
		Facts: []desk.Fact{
			{
				Label: "Such as",
				Text:  "a hosted agent's scheduled tasks, Zapier, Make, n8n, or workflows in other repositories",
			},
		},
		Options: []desk.Option{{Label: "Nothing does", Sends: "nothing"}},
	}, 100)
}

// CloudHandler adds the answer to the note.
func (a Auditor) CloudHandler() desk.Handler {
	return desk.Handler{Deliver: func(_ context.Context, n desk.Note, answer desk.Answer) (string, error) {
		_, err := memory.Memory{Vault: a.Vault}.SetSection(vault.User, a.Path(), "In the cloud",
			markdown.EscapeActiveMarkup(redact.All(n.Text(answer))))
		return "written in " + a.Path(), err
	}}
}
