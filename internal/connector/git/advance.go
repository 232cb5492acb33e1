package git

import (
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
	if err != nil {
		return err
	}
	after, err := r.Tree(ctx, commit)
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(r.Dir)
	if err != nil {
		return err
	}
	defer root.Close() //nolint:errcheck // nothing is buffered
	changed := slices.DeleteFunc(slices.Sorted(maps.Keys(after)), func(p string) bool {
		return after[p] == before[p] || after[p].IsSubmodule()
	})
	defer root.RemoveAll(Stage) //nolint:errcheck // the next time clears it
	if err := r.stage(ctx, root, commit, changed); err != nil {
		return err
	}
	if err := r.checkUnedited(ctx, head, commit); err != nil {
		return err
	}
	if err := swap(root, before, after, changed); err != nil {
		return err
	}
	if err := r.do(ctx, "update-ref", "-m", "chief sync", "HEAD", commit, head); err != nil {
		return err
	}
	return r.do(ctx, "reset", "--quiet")
}

// stage writes a commit's versions of some files into the Stage folder.
func (r Repo) stage(ctx context.Context, root *os.Root, commit string, paths []string) error {
	if err := root.RemoveAll(Stage); err != nil {
		return err
	}
	if err := root.MkdirAll(Stage, 0o755); err != nil {
		return err
	}
	r.index = filepath.Join(r.Dir, Stage, "index")
	if err := r.do(ctx, "read-tree", commit); err != nil {
		return err
	}
	_, err := r.run(ctx, strings.Join(paths, "\x00"), "checkout-index", "--prefix="+Stage+"/files/", "-z", "--stdin")
	return err
}

func (r Repo) checkUnedited(ctx context.Context, head, commit string) error {
	_ = r.do(ctx, "update-index", "-q", "--refresh") // an edited file fails the next step
	return r.do(ctx, slices.DeleteFunc([]string{"read-tree", "--dry-run", "-m", "-u", head, commit},
		func(arg string) bool { return arg == "" })...)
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
		if err := root.MkdirAll(path.Dir(p), 0o755); err != nil {
			return err
		}
		if err := root.Rename(path.Join(Stage, "files", p), p); err != nil {
			return err
		}
	}
	return nil
}
