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
	if head != "" && r.Base(ctx, head, commit) != head {
		return errors.New("the commit to move on to lacks some of this machine's; it will be tried again")
	}
	before, err := r.Tree(ctx, head)
	after, afterErr := r.Tree(ctx, commit)
	root, rootErr := os.OpenRoot(r.Dir)
	if err := cmp.Or(err, afterErr, rootErr); err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is buffered
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(after)), func(p string) bool { return after[p] == before[p] || after[p].IsSubmodule() })
	defer root.RemoveAll(Stage) //nolint:errcheck // the next time clears it
	err = errors.Join(root.RemoveAll(Stage), root.MkdirAll(Stage, 0o755))
	staging := r
	staging.index = filepath.Join(r.Dir, Stage, "index")
	if err == nil {
		err = staging.do(ctx, "read-tree", commit)
	}
	if err == nil {
		_, err = staging.run(ctx, strings.Join(changed, "\x00"), "checkout-index", "--prefix="+Stage+"/files/", "-z", "--stdin")
	}
	if err == nil {
		err = r.checkUnedited(ctx, head, commit)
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

func (r Repo) checkUnedited(ctx context.Context, head, commit string) error {
	_ = r.do(ctx, "update-index", "-q", "--refresh") // an edited file fails the next step
	return r.do(ctx, slices.DeleteFunc([]string{"read-tree", "--dry-run", "-m", "-u", head, commit}, func(arg string) bool { return arg == "" })...)
}

// inTheWay reports whether a new path must wait for an old one to go: a file where its folder
// will be, a folder where it will be, or itself in another letter case. What git does not track never goes.
func inTheWay(root *os.Root, before, after Tree, p string) (bool, error) {
	for at, parts := "", strings.Split(p, "/"); len(parts) > 0; parts = parts[1:] {
		at = path.Join(at, parts[0])
		info, err := root.Lstat(at)
		switch {
		case err != nil:
			return false, nil
		case info.IsDir() && at != p:
			continue
		case before[at] != File{} || info.IsDir():
			return at != p || info.IsDir(), nil
		}
		for old := range before {
			if after[old] == (File{}) && strings.EqualFold(old, at) {
				return true, nil
			}
		}
		return false, fmt.Errorf("%s is not synced from here, and another machine has used that name; rename it", at)
	}
	return false, nil
}

// swap puts the new files in place before it removes the old, so that a moved note is never nowhere.
func swap(root *os.Root, before, after Tree, changed []string) error {
	var free, blocked []string
	for _, p := range changed {
		waits, err := inTheWay(root, before, after, p)
		if err != nil {
			return err
		}
		if waits {
			blocked = append(blocked, p)
		} else {
			free = append(free, p)
		}
	}
	if err := place(root, free); err != nil {
		return err
	}
	for p := range before {
		if after[p] != (File{}) {
			continue
		}
		if err := root.Remove(p); err != nil && !errors.Is(err, fs.ErrNotExist) && !before[p].IsSubmodule() {
			return err
		}
		for dir := path.Dir(p); dir != "." && root.Remove(dir) == nil; {
			dir = path.Dir(dir)
		}
	}
	return place(root, blocked)
}

func place(root *os.Root, paths []string) error {
	for _, p := range paths {
		if err := cmp.Or(root.MkdirAll(path.Dir(p), 0o755), root.Rename(path.Join(Stage, "files", p), p)); err != nil {
			return err
		}
	}
	return nil
}
