package vault

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"syscall"
	"unicode/utf8"

	"chief/internal/brain/markdown"
)

// MaxNote is the size of the largest note that is read or written.
const MaxNote = 10 << 20

// ErrUnavailable marks a file that exists but that a sync service has evicted
// from this machine. It is never treated as absent or empty.
var ErrUnavailable = errors.New("not downloaded")

func unavailable(p string) *Problem {
	const fix = "try again shortly, open it once, or have the sync service keep the vault downloaded"
	return &Problem{p, 0, "is not downloaded to this machine", fix, ErrUnavailable}
}

// stubOf returns the placeholder that iCloud leaves for an evicted file before macOS 14.
// No read fetches such a file; Finder and `brctl download` do.
func stubOf(p string) string { return path.Join(path.Dir(p), "."+path.Base(p)+".icloud") }

// evictedName returns the file that a placeholder stands for.
func evictedName(name string) (string, bool) {
	name, stub := strings.CutSuffix(name, ".icloud")
	name, hidden := strings.CutPrefix(name, ".")
	return name, stub && hidden && name != ""
}

// Read returns a note's text. An absent note gives fs.ErrNotExist; any other
// failure is a *Problem.
func (v *Vault) Read(p string) (string, error) { return v.ReadUpTo(p, MaxNote) }

// ReadUpTo is Read with its own size limit.
func (v *Vault) ReadUpTo(p string, limit int64) (string, error) {
	f, err := v.open(p)
	if err != nil {
		return "", err
	}
	defer f.Close()
	return readText(f, p, limit)
}

// Doc parses a note. An absent note is an empty one.
func (v *Vault) Doc(p string) (*markdown.Doc, error) {
	text, err := v.Read(p)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	return markdown.Parse(text), nil
}

// Exists reports whether anything holds the path, even an evicted file or a
// broken link.
func (v *Vault) Exists(p string) bool {
	for _, name := range []string{p, stubOf(p)} {
		if _, err := v.root.Lstat(name); !errors.Is(err, fs.ErrNotExist) {
			return true
		}
	}
	return false
}

// IsLink reports whether a path is a symlink.
func (v *Vault) IsLink(p string) bool {
	info, err := v.root.Lstat(p)
	return err == nil && info.Mode()&fs.ModeSymlink != 0
}

// open opens a file or folder, and first fetches it if it is evicted.
func (v *Vault) open(p string) (*os.File, error) {
	f, err := v.openAsItIs(p)
	if err != nil || !downloads.isEvicted(f) {
		return f, err
	}
	f.Close()
	downloads.fetch(v.Abs(p))
	f, err = v.openAsItIs(p)
	if err != nil || !downloads.isEvicted(f) {
		return f, err
	}
	f.Close()
	return nil, unavailable(p)
}

func (v *Vault) openAsItIs(p string) (*os.File, error) {
	// Without O_NONBLOCK a named pipe would hang the open.
	f, err := v.root.OpenFile(p, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	switch {
	case err == nil:
		return f, nil
	case errors.Is(err, syscall.EDEADLK):
		return nil, unavailable(p)
	case !errors.Is(err, fs.ErrNotExist):
		return nil, AsProblem(p, err)
	}
	if _, stubErr := v.root.Lstat(stubOf(p)); stubErr == nil {
		return nil, unavailable(p)
	}
	return nil, &Problem{p, 0, "does not exist", "check the path", fs.ErrNotExist}
}

func readText(f *os.File, p string, limit int64) (string, error) {
	info, err := f.Stat()
	switch {
	case err != nil:
		return "", AsProblem(p, err)
	case !info.Mode().IsRegular():
		return "", &Problem{Path: p, What: "is not a plain file", Fix: "move it away"}
	case isDataless(info):
		return "", unavailable(p)
	case info.Size() > limit:
		return "", tooLarge(p, limit)
	}
	var b strings.Builder
	b.Grow(int(info.Size()))
	buf := make([]byte, min(info.Size()+1, 64<<10))
	if _, err := io.CopyBuffer(&b, io.NewSectionReader(f, 0, limit+1), buf); errors.Is(err, syscall.EDEADLK) {
		return "", unavailable(p)
	} else if err != nil {
		return "", AsProblem(p, err)
	}
	return b.String(), checkText(p, b.String(), limit)
}

func tooLarge(p string, limit int64) *Problem {
	size := fmt.Sprint(limit>>20, " MB")
	if limit < 1<<20 {
		size = fmt.Sprint(limit>>10, " KB")
	}
	return &Problem{
		Path: p,
		What: "is over the limit of " + size + " and was left as it is",
		Fix:  "split it into smaller notes",
	}
}

func checkText(p, text string, limit int64) error {
	if int64(len(text)) > limit {
		return tooLarge(p, limit)
	}
	if utf8.ValidString(text) && strings.IndexByte(text, 0) < 0 {
		return nil
	}
	at := 0
	for at < len(text) {
		r, size := utf8.DecodeRuneInString(text[at:])
		if r == 0 || r == utf8.RuneError && size == 1 {
			break
		}
		at += size
	}
	return &Problem{
		Path: p,
		Line: strings.Count(text[:at], "\n") + 1,
		What: "is binary, or text that is not UTF-8",
		Fix:  "save it as UTF-8, or give it another extension",
	}
}

// Names lists a folder, sorted, without hidden files. An evicted file is listed
// under its own name. An absent folder is an empty one.
func (v *Vault) Names(dir string) ([]string, error) {
	f, err := v.open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, AsProblem(dir, err)
	}
	defer f.Close()
	all, err := f.Readdirnames(-1)
	if errors.Is(err, syscall.EDEADLK) {
		return nil, unavailable(dir)
	}
	if err != nil {
		return nil, AsProblem(dir, err)
	}
	names := all[:0]
	for _, name := range all {
		if original, ok := evictedName(name); ok {
			names = append(names, original)
		} else if name[0] != '.' {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return slices.Compact(names), nil
}

// FreePath returns dir/stem.md, or a numbered name if that is taken in any
// letter case, since the vault may be synced to a system that ignores case.
func (v *Vault) FreePath(dir, stem string) (string, error) {
	names, err := v.Names(dir)
	name := stem + ".md"
	for n := 2; slices.ContainsFunc(names, func(taken string) bool { return strings.EqualFold(taken, name) }); n++ {
		name = fmt.Sprintf("%s %d.md", stem, n)
	}
	return path.Join(dir, name), err
}
