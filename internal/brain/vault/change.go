package vault

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"chief/internal/brain/markdown"
)

// Actors with a meaning of their own. Any other actor is an agent's name.
const (
	User  = "user"
	Chief = "chief"
)

// formatVersion is the version of the records under .chief.
const formatVersion = 1

// Change is one logged write to the vault. The zero Change means that there was
// nothing to write.
type Change struct {
	Version int       `json:"v"`
	ID      string    `json:"id"`
	Time    time.Time `json:"time"`
	Host    string    `json:"host"`
	// Machine tells apart two machines that have been given one name.
	Machine string `json:"machine,omitempty"`
	Actor   string `json:"actor"`
	Kind    Kind   `json:"kind,omitempty"`
	Summary string `json:"summary"`
	// Item is the task, thread or goal that it is about, or the summary of what it undoes.
	Item   string `json:"item,omitempty"`
	Key    string `json:"key,omitempty"`
	Undoes string `json:"undoes,omitempty"`
	// Source names the outside text that the summary may quote.
	Source string `json:"source,omitempty"`
	// Private means that it touches or quotes a file that is kept off the remote.
	Private bool `json:"private,omitempty"`
	// HasKey means that one of its files holds a credential.
	HasKey bool `json:"has_key,omitempty"`
	// Masked means that this record lacks the lines. Kept names the whole one, on its host.
	Masked bool       `json:"masked,omitempty"`
	Kept   string     `json:"kept,omitempty"`
	Files  []FileEdit `json:"files"`
}

// Made reports whether anything was written.
func (c Change) Made() bool { return c.ID != "" }

// Paths lists the files that the change touched.
func (c Change) Paths() []string {
	paths := make([]string, len(c.Files))
	for i, f := range c.Files {
		paths[i] = f.Path
	}
	return paths
}

// FileEdit is what a Change did to one file. Frame adds what the edit needed
// around it, such as a new file's heading; Hunks are the edit itself.
type FileEdit struct {
	Path    string `json:"path"`
	Created bool   `json:"created,omitempty"`
	Removed bool   `json:"removed,omitempty"`
	Frame   []Hunk `json:"frame,omitempty"`
	Hunks   []Hunk `json:"hunks,omitempty"`
	// Sums of the file before, with the frame, and after.
	Before string `json:"before"`
	Framed string `json:"framed"`
	After  string `json:"after"`
}

// Sum is a short digest of a text.
func Sum(text string) string {
	sum := sha256.Sum256([]byte(text))
	return hex.EncodeToString(sum[:8])
}

// NewID returns n random characters that are easy to type and never read as a
// number or a word in YAML.
func NewID(n int) string {
	const letters, all = "abcdefghjkmnpqrstuvwxyz", "abcdefghjkmnpqrstuvwxyz23456789"
	id := make([]byte, n)
	_, _ = rand.Read(id) // never fails
	id[0] = letters[int(id[0])%len(letters)]
	for i := 1; i < n; i++ {
		id[i] = all[int(id[i])%len(all)]
	}
	return string(id)
}

// Tx collects the edits of a Change.
type Tx struct {
	// Kind is Edited unless it is set.
	Kind Kind
	// Item is what the change is about, if it is about one thing.
	Item string
	// Summary says what is done and why, for the log.
	Summary string
	// Key names the occurrence that the change acts on, for Vault.Did.
	Key string
	// Source names the outside text that the summary may quote.
	Source string

	v             *Vault
	undoes        string
	undoesPrivate bool
	quotes        []string
	files         []*file
}

// file is a note as a Tx read it and as it will leave it.
type file struct {
	path                  string
	held                  *os.File // stays on the old content after a rename
	before, framed, after string
	existed, exists       bool
}

func (f *file) changed() bool { return f.existed != f.exists || f.before != f.after }

// errStale means that a file changed between being read and being written.
var errStale = errors.New("changed while it was being edited")

// Change runs edit under the vault's lock, then writes and logs its edits as one
// step. If an editor saves one of the files meanwhile, edit runs again on the
// new text. It also does if a run under way has changed one, so it must have no other effects.
func (v *Vault) Change(actor string, edit func(*Tx) error) (change Change, err error) {
	if v.dryRun {
		return Change{}, v.dryRunChange(edit)
	}
	err = v.Locked(func() error {
		change, err = v.changeAmongRuns(actor, edit)
		return err
	})
	return change, err
}

// DryRun returns the vault for trying an operation out. Its changes fail as real ones would, and write nothing.
func (v *Vault) DryRun() *Vault {
	dry := *v
	dry.dryRun = true
	return &dry
}

func (v *Vault) dryRunChange(edit func(*Tx) error) error {
	tx := &Tx{v: v}
	defer tx.release()
	if err := edit(tx); err != nil {
		return err
	}
	_, _, err := v.prepare("", tx)
	return err
}

func (v *Vault) change(actor string, edit func(*Tx) error) (Change, error) {
	const tries = 50
	for try := 1; ; try++ {
		tx := &Tx{v: v}
		var change Change
		err := edit(tx)
		if err == nil {
			change, err = v.commit(actor, tx)
		}
		tx.release()
		if change.Made() || !errors.Is(err, errStale) || try == tries {
			return change, err
		}
		time.Sleep(time.Duration(try) * time.Millisecond)
	}
}

func (tx *Tx) release() {
	for _, f := range tx.files {
		if f.held != nil {
			_ = f.held.Close()
		}
	}
}

func (tx *Tx) load(p string) (*file, error) {
	p, err := tx.v.resolve(p)
	if err != nil {
		return nil, err
	}
	for _, f := range tx.files {
		if f.path == p {
			return f, nil
		}
	}
	f := &file{path: p}
	f.held, err = tx.v.open(p)
	if err == nil {
		f.before, err = readText(f.held, p, MaxNote)
		if err != nil {
			_ = f.held.Close()
			return nil, err
		}
		f.framed = f.before
		f.after = f.before
		f.existed = true
		f.exists = true
	} else if !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	tx.files = append(tx.files, f)
	return f, nil
}

// resolve follows a symlink to a note in the vault, so that a write changes the
// note and keeps the link.
func (v *Vault) resolve(p string) (string, error) {
	if !fs.ValidPath(p) || p == "." {
		return "", &Problem{
			Path: p,
			What: "is not a path inside the vault",
			Fix:  "give it relative to the vault, without ..",
		}
	}
	if v.IsLink(p) {
		target, err := filepath.EvalSymlinks(v.Abs(p))
		if err == nil {
			target, err = filepath.Rel(v.Dir, target)
		}
		if err != nil || !filepath.IsLocal(target) {
			return "", &Problem{
				Path: p,
				What: "is a link that does not lead to a note in the vault",
				Fix:  "put the note itself there",
			}
		}
		return filepath.ToSlash(target), nil
	}
	return p, nil
}

// Read returns a note as the Tx has left it so far.
func (tx *Tx) Read(p string) (text string, exists bool, err error) {
	f, err := tx.load(p)
	if err != nil {
		return "", false, err
	}
	return f.after, f.exists, nil
}

// Doc parses a note. An absent note is an empty one.
func (tx *Tx) Doc(p string) (*markdown.Doc, error) {
	text, _, err := tx.Read(p)
	if err != nil {
		return nil, err
	}
	return markdown.Parse(text), nil
}

// Write sets a note's text.
func (tx *Tx) Write(p, text string) error {
	f, err := tx.load(p)
	if err != nil {
		return err
	}
	if len(text) > MaxNote {
		return &Problem{
			Path: p,
			What: fmt.Sprintf("would grow past the limit of %d MB, so nothing was written", MaxNote>>20),
			Fix:  "move some of it to another note",
		}
	}
	if err := checkText(p, text, MaxNote); err != nil {
		return err
	}
	f.after, f.exists = text, true
	return nil
}

// Frame is Write for what an edit needs around it, such as a missing heading.
// Undo leaves a frame in place once later edits rely on it.
func (tx *Tx) Frame(p, text string) error {
	f, err := tx.load(p)
	if err != nil {
		return err
	}
	if f.after == f.framed {
		f.framed = text
	}
	return tx.Write(p, text)
}

// Create writes a note that must not exist yet.
func (tx *Tx) Create(p, text string) error {
	_, exists, err := tx.Read(p)
	if err != nil {
		return err
	}
	if exists {
		return fmt.Errorf("%s %w", p, errStale)
	}
	return tx.Write(p, text)
}

// Remove deletes a note. Its text stays in the change's record.
func (tx *Tx) Remove(p string) error {
	f, err := tx.load(p)
	if err == nil {
		f.after, f.exists = "", false
	}
	return err
}
