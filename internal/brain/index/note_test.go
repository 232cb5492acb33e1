package index

import (
	"testing"
	"time"

	"chief/internal/brain/vault/vaulttest"
)

// Reading is what fetches an evicted note, so the index must not stop at the first failure.
func TestAnEvictedNoteIsReadAgainAtEachRefresh(t *testing.T) {
	v, ix := open(t)
	v.Put(".a.md.icloud", "stub")
	v.Put("b.md", "- [ ] b")
	for v.Stamp(".a.md.icloud").Fresh() || v.Stamp("b.md").Fresh() {
		time.Sleep(10 * time.Millisecond)
	}
	vaulttest.Check(t, ix.Refresh())
	reads := 0
	ix.Progress = func(int, int) { reads++ }
	vaulttest.Check(t, ix.Refresh())
	vaulttest.Check(t, ix.Refresh())
	if reads != 2 {
		t.Errorf("two refreshes made %d reads", reads)
	}
}
