package git

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// What a push of the repository alone does not carry: the content of Git LFS, and other repositories.

// InLFS returns the paths whose content Git LFS keeps, with only a pointer in the commit.
func (r Repo) InLFS(ctx context.Context, paths []string) ([]string, error) {
	if filter, _ := r.line(ctx, "config", "--get-regexp", `^filter\.lfs\.(clean|process)$`); filter == "" {
		return nil, nil // the content itself is committed
	}
	out, err := r.run(ctx, strings.Join(paths, "\x00"), "check-attr", "-z", "--stdin", "filter")
	var found []string
	for entry := range slices.Chunk(fields(out), 3) {
		if len(entry) == 3 && entry[2] == "lfs" {
			found = append(found, entry[0])
		}
	}
	return found, err
}

// PushLFS uploads the content behind a commit's pointers, which git's own hook would do.
// With all set it includes the commits that the remote has already.
func (r Repo) PushLFS(ctx context.Context, remote, commit string, all bool) error {
	if all {
		return r.do(ctx, "lfs", "push", "--all", remote, commit)
	}
	return r.do(ctx, "lfs", "push", remote, commit)
}

// Nested lists the other repositories in the working tree that git does not track or ignore.
func (r Repo) Nested(ctx context.Context) ([]string, error) {
	out, err := r.run(ctx, "", "ls-files", "--others", "--exclude-standard", "-z")
	var nested []string
	for _, entry := range fields(out) {
		if dir, isRepo := strings.CutSuffix(entry, "/"); isRepo {
			nested = append(nested, dir)
		}
	}
	return nested, err
}

// IsSubmodule reports whether the entry points to a commit of another repository.
func (f File) IsSubmodule() bool { return f.Mode == "160000" }

// SubmoduleFault says why a clone would not get a submodule as it is here, or is "" if it would.
func (r Repo) SubmoduleFault(ctx context.Context, path string, pinned File) string {
	listed, _ := r.run(ctx, "", "config", "-z", "--file", ".gitmodules", "--get-regexp", `\.path$`)
	if !strings.Contains(listed, "\n"+path+"\x00") {
		return "no address in .gitmodules"
	}
	inner := Repo{Dir: filepath.Join(r.Dir, path)}
	if _, err := os.Lstat(filepath.Join(inner.Dir, ".git")); err != nil {
		return "" // not checked out here
	}
	edits, err := inner.line(ctx, "status", "--porcelain")
	if edits != "" || err != nil {
		return "edits that are not committed"
	}
	unpushed, err := inner.line(ctx, "rev-list", "-n1", "HEAD", pinned.ID, "--not", "--remotes")
	if unpushed != "" || err != nil {
		return "commits that are not pushed"
	}
	if inner.Resolve(ctx, "HEAD") != pinned.ID {
		return "another commit checked out than the vault records"
	}
	return ""
}
