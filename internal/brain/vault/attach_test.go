package vault_test

import (
	"strings"
	"testing"

	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

func TestAnAttachmentGoesToTheTrashWithItsLastEmbed(t *testing.T) {
	v := vaulttest.New(t)
	photo, err := v.Attach("a.jpg", []byte("picture"))
	vaulttest.Check(t, err)
	v.Put("notes/attachments/mine.jpg", "the user's own")
	embed := func(p string) string {
		change, err := v.Change("user", func(tx *vault.Tx) error {
			return tx.Write(p, "![["+photo+"]]\n![[notes/attachments/mine.jpg]]\n")
		})
		vaulttest.Check(t, err)
		return change.ID
	}
	first, second := embed("one.md"), embed("two.md")
	undo := func(id string, stays bool) string {
		change, err := v.Undo("user", id)
		vaulttest.Check(t, err)
		if v.Exists(photo) != stays || !v.Exists("notes/attachments/mine.jpg") {
			t.Fatalf("after %s, the photo is there: %v", change.Summary, v.Exists(photo))
		}
		return change.ID
	}
	undo(first, true)
	undo(undo(second, false), true)
	for _, p := range []string{"Plan.md", "Plan.canvas"} {
		v.Put(p, "![]("+strings.ReplaceAll(photo, " ", "%20")+")")
		undo(undo(second, true), true)
		v.Put(p, "")
	}
}
