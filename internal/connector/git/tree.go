package git

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Edit is a file that differs from the last commit.
type Edit struct {
	Path         string
	New, Deleted bool
}

// Edits lists what is not committed.
func (r Repo) Edits(ctx context.Context) ([]Edit, error) {
	out, err := r.run(ctx, "", "status", "--porcelain", "-z", "--no-renames", "--untracked-files=all",
		"--ignore-submodules")
	var edits []Edit
	for entry := range strings.SplitSeq(out, "\x00") {
		if len(entry) < 4 || strings.HasSuffix(entry, "/") { // another repository
			continue
		}
		if code := entry[:2]; strings.Contains(code, "U") || code == "AA" || code == "DD" {
			return nil, errors.New("git has an unresolved conflict in " + entry[3:] + "; resolve it, and sync goes on")
		}
		_, absent := os.Lstat(filepath.Join(r.Dir, entry[3:]))
		edits = append(edits, Edit{entry[3:], entry[0] == '?' || entry[0] == 'A', absent != nil})
	}
	return edits, err
}

// Commit commits these paths as they are on disk, and nothing else that is staged.
func (r Repo) Commit(ctx context.Context, message string, paths []string) error {
	list := strings.Join(paths, "\x00")
	head := r.Resolve(ctx, "HEAD")
	// The real index goes first, so that a lock on it stops everything.
	if _, err := r.run(ctx, list, "update-index", "--add", "--remove", "--replace", "-z", "--stdin"); err != nil {
		return err
	}
	commit, err := r.build(ctx, message, []string{head}, list, "--add", "--remove", "--replace", "-z", "--stdin")
	if err != nil {
		return err
	}
	return r.do(ctx, "update-ref", "-m", message, "HEAD", commit, head)
}

// build makes a commit from the first parent's tree, changed by update-index.
func (r Repo) build(
	ctx context.Context,
	message string,
	parents []string,
	stdin string,
	update ...string,
) (string, error) {
	dir, err := os.MkdirTemp("", "chief-index-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	r.index = filepath.Join(dir, "index")
	args := []string{"commit-tree", "-m", message}
	for i, parent := range slices.DeleteFunc(parents, func(p string) bool { return p == "" }) {
		args = append(args, "-p", parent)
		if i == 0 {
			err = r.do(ctx, "read-tree", parent)
		}
	}
	if err == nil {
		_, err = r.run(ctx, stdin, append([]string{"update-index"}, update...)...)
	}
	var tree string
	if err == nil {
		tree, err = r.line(ctx, "write-tree")
	}
	if err != nil {
		return "", err
	}
	return r.line(ctx, append(args, tree)...)
}

// File is a version of a file. The zero File is an absent one.
type File struct{ Mode, ID string }

// Tree is a commit's files, by path.
type Tree map[string]File

// Tree lists a commit's files. With no commit there are none.
func (r Repo) Tree(ctx context.Context, commit string) (Tree, error) {
	tree := Tree{}
	if commit == "" {
		return tree, nil
	}
	out, err := r.run(ctx, "", "ls-tree", "-r", "-z", commit)
	for entry := range strings.SplitSeq(out, "\x00") {
		if about, path, ok := strings.Cut(entry, "\t"); ok {
			f := strings.Fields(about)
			tree[path] = File{f[0], f[2]}
		}
	}
	return tree, err
}

// Read returns a version's content.
func (r Repo) Read(ctx context.Context, f File) (string, error) {
	if f == (File{}) {
		return "", nil
	}
	return r.run(ctx, "", "cat-file", "blob", f.ID)
}

// Store saves a content as a version.
func (r Repo) Store(ctx context.Context, content string) (File, error) {
	id, err := r.run(ctx, content, "hash-object", "-w", "--stdin")
	return File{"100644", strings.TrimSpace(id)}, err
}

// Join makes a merge commit: ours with these files set or removed. It touches no file.
func (r Repo) Join(ctx context.Context, message, ours, theirs string, changes Tree) (string, error) {
	var removed, set string
	for path, f := range changes {
		if f == (File{}) {
			removed += "0 " + strings.Repeat("0", len(ours)) + "\t" + path + "\x00"
		} else {
			set += f.Mode + " " + f.ID + "\t" + path + "\x00"
		}
	}
	return r.build(ctx, message, []string{ours, theirs}, removed+set, "-z", "--index-info")
}

// Restore brings back deleted files from the last commit.
func (r Repo) Restore(ctx context.Context, paths []string) error {
	_, err := r.run(ctx, strings.Join(paths, "\x00"), "checkout", "--quiet", "HEAD", "--pathspec-from-file=-",
		"--pathspec-file-nul")
	return err
}
