package capture

import (
	"testing"

	"chief/internal/connector/agentcli"
)

func TestANegationCountsOnlyInTheDecisionItself(t *testing.T) {
	for said, isKept := range map[string]bool{
		"We decided to keep the CSV export until June because Acme can't migrate sooner.": true,
		"We will not keep the CSV export, because Acme can migrate.":                      false,
		"Don't keep the CSV export.":                                                      false,
	} {
		p := part{turns: []agentcli.Turn{{Human: true, Text: said}}}
		_, err := p.verify(item{Kind: decision, Name: "Keep the CSV export", Quote: "keep the CSV export"})
		if (err == nil) != isKept {
			t.Errorf("%q gave %v", said, err)
		}
	}
}
