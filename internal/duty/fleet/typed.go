package fleet

import (
	"slices"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
)

// typed is the record of all that chief has typed.
const typed vault.Records = "typed"

type typing struct {
	Time time.Time `json:"time"`
	By   string    `json:"by"`
	To   string    `json:"to"`
	Text string    `json:"text"`
	Sum  string    `json:"sum"`
}

func (t typist) record(words string) error {
	v := t.Memory.Vault
	return vault.Append(v, typed, typing{
		Time: v.Now().Truncate(time.Second),
		By:   t.by,
		To:   t.seen.Name,
		Text: markdown.Clip(redact.All(words), 500),
		Sum:  vault.Sum(agentcli.Squash(words)),
	})
}

// Typed returns a test for the words that chief has lately typed into a terminal.
func (f *Fleet) Typed() (func(words string) bool, error) {
	records, err := vault.ReadSince[typing](f.Memory.Vault, typed, f.Memory.Vault.Today().Add(-31))
	return func(words string) bool {
		sum := vault.Sum(agentcli.Squash(words))
		return slices.ContainsFunc(records, func(t typing) bool { return t.Sum == sum })
	}, err
}
