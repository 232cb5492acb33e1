package git

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// Stage is the folder in which new versions wait. Git must be told to ignore it.
const Stage = ".chief-stage"

// Advance moves the branch and the files on to a later commit, unless that would overwrite an edit.
// Git's own checkout writes in place, so a kill or a full disk would leave half a file, which
// the next commit would take for an edit. Here each file is whole, as it was or as it will be.
func (r Repo) Advance(ctx context.Context, commit string) error {
	head := r.Resolve(ctx, "HEAD")
	before, err := r.Tree(ctx, head)
	after, afterErr := r.Tree(ctx, commit)
	root, rootErr := os.OpenRoot(r.Dir)
	if err := cmp.Or(err, afterErr, rootErr); err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is buffered
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(after)), func(p string) bool { return after[p] == before[p] || after[p].Mode == "160000" })
	defer root.RemoveAll(Stage) //nolint:errcheck // the next time clears it
	err = errors.Join(root.RemoveAll(Stage), root.MkdirAll(Stage, 0o755))
	staging := r
	if staging.index = filepath.Join(r.Dir, Stage, "index"); err == nil {
		err = staging.do(ctx, "read-tree", commit)
	}
	if err == nil {
		_, err = staging.run(ctx, strings.Join(changed, "\x00"), "checkout-index", "--prefix="+Stage+"/files/", "-z", "--stdin")
	}
	if err == nil {
		err = r.checkUnedited(ctx, root, before, changed, head, commit)
	}
	if err == nil {
		err = swap(root, before, after, changed)
	}
	if err == nil {
		err = r.do(ctx, "update-ref", "-m", "chief sync", "HEAD", commit, head)
	}
	if err != nil {
		return err
	}
	return r.do(ctx, "reset", "--quiet")
}

func (r Repo) checkUnedited(ctx context.Context, root *os.Root, before Tree, changed []string, head, commit string) error {
	for _, p := range changed {
		if info, err := root.Lstat(p); err == nil && !info.IsDir() && before[p] == (File{}) {
			return fmt.Errorf("%s is not synced from here, and another machine has added a file of that name; rename it", p)
		}
	}
	_ = r.do(ctx, "update-index", "-q", "--refresh") // an edited file fails the next step
	return r.do(ctx, slices.DeleteFunc([]string{"read-tree", "--dry-run", "-m", "-u", head, commit}, func(arg string) bool { return arg == "" })...)
}

// swap puts the new files in place before it removes the old, so that a moved note is never nowhere.
func swap(root *os.Root, before, after Tree, changed []string) error {
	place := func(p string) error {
		if err := root.MkdirAll(path.Dir(p), 0o755); err != nil {
			return err
		}
		return root.Rename(path.Join(Stage, "files", p), p)
	}
	// A file can stand where a folder must go, or the other way round.
	blocked := slices.DeleteFunc(slices.Clone(changed), func(p string) bool { return place(p) == nil })
	for p := range before {
		if after[p] != (File{}) {
			continue
		} else if err := root.Remove(p); err != nil && !errors.Is(err, fs.ErrNotExist) && before[p].Mode != "160000" {
			return err
		}
		for dir := path.Dir(p); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	for _, p := range blocked {
		if err := place(p); err != nil {
			return err
		}
	}
	return nil
}
