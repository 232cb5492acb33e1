package setup

import (
	"strings"
	"testing"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

func TestNoAnswerIsDroppedBecauseItsNoteIsThere(t *testing.T) {
	v := vaulttest.New(t)
	m, files := memory.Memory{Vault: v.Vault}, v.Layout.Files
	v.Put(files.Self, "- Lives in Bonn\n")
	v.Put(files.Goals, "## North star\n\n## This quarter\n- Hire\n")
	v.Put(m.WeekGoalsPath(), "\x00 not text")
	answers := Answers{About: "Baker", NorthStar: "Bread for all", Quarter: "Open", Week: []string{"Fix the oven"}}
	change, err := Create(v.Vault, vault.User, Files(m, answers))
	vaulttest.Check(t, err)
	addedTo, unsaved := AddAnswers(m, answers, change.Paths())
	v.Want(files.Self, "- Lives in Bonn\n- Baker\n")
	v.Want(files.Goals, "## North star\n\n- Bread for all\n\n## This quarter\n- Hire\n- Open\n")
	if len(addedTo) != 2 || len(unsaved) != 1 || !strings.Contains(unsaved[0], "Fix the oven") {
		t.Errorf("added to %q; unsaved: %q", addedTo, unsaved)
	}
}
