package desk

import (
	"path/filepath"
	"slices"
	"time"

	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
)

// The archive never holds a key. But a plain question's asker reads the answer later, so an answer
// with a key waits for them on the asker's machine, outside the vault.

const keyedAnswerKept = 7 * 24 * time.Hour

func (d *Desk) keyedAnswers() spool.Dir[Answer] {
	return spool.Dir[Answer](filepath.Join(d.v.StateDir, "answers"))
}

// KeepForAsker saves an answer that the archive will mask.
func (d *Desk) KeepForAsker(id string, answer Answer) error {
	if answer.Masked().Reply == answer.Reply {
		return nil
	}
	return d.keyedAnswers().Put(id, answer)
}

// ForgetOldKeys deletes the saved answers that nobody can still be waiting for.
func (d *Desk) ForgetOldKeys() { d.keyedAnswers().Prune(time.Now().Add(-keyedAnswerKept)) }

// withKeys returns an archived ask with its answer as it was given, if this machine has that.
func (d *Desk) withKeys(n Note) Note {
	answer, found, _ := d.keyedAnswers().Get(n.ID) // the masked one stands otherwise
	if found && n.Status == Delivered && slices.Max(append(answer.Boxes(), 0)) <= len(n.Options) {
		n.Reply, n.Answer = answer.Reply, n.Text(answer)
	}
	return n
}

// Masked returns the note as the archive would hold it.
func (d *Desk) Masked(n Note) Note {
	masked, err := ParseNote(n.Path, redact.Keys(n.Src), d.v.Now().Location())
	if err != nil {
		return n
	}
	return masked
}
