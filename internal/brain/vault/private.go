package vault

import (
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"fmt"
	"path/filepath"
)

// A change's record is synced, so a credential in the lines that it touched is masked
// there. The whole record stays on this machine, for undo.
func (v *Vault) private() spool.Dir[Change] {
	return spool.Dir[Change](filepath.Join(v.StateDir, "unmasked"))
}

func (v *Vault) shareable(c Change) (Change, error) {
	masked := false
	mask := func(text string) string {
		safe := redact.Keys(text)
		masked = masked || safe != text
		return safe
	}
	maskLines := func(lines []string) (safe []string) {
		for _, line := range lines {
			safe = append(safe, mask(line))
		}
		return safe
	}
	maskHunks := func(hunks []Hunk) (safe []Hunk) {
		for _, h := range hunks {
			h.Old, h.New, h.Above, h.Below = mask(h.Old), mask(h.New), maskLines(h.Above), maskLines(h.Below)
			safe = append(safe, h)
		}
		return safe
	}
	shared := c
	shared.Files = nil
	for _, f := range c.Files {
		f.Frame, f.Hunks = maskHunks(f.Frame), maskHunks(f.Hunks)
		shared.Files = append(shared.Files, f)
	}
	if shared.Masked = masked; !masked {
		return c, nil
	}
	return shared, v.private().Put(c.ID, c)
}

func (v *Vault) unmasked(c Change) (Change, error) {
	if !c.Masked {
		return c, nil
	}
	whole, found, err := v.private().Get(c.ID)
	if !found && err == nil {
		err = fmt.Errorf("change %s touched a credential, so only %s can undo it", c.ID, c.Host)
	}
	return whole, err
}
