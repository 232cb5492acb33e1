// Package git runs the user's git on a repository, with their credentials but with
// nothing that could prompt, sign, rewrite or hang.
package git

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// Repo is a working tree.
type Repo struct {
	Dir    string
	Author string

	index string // a scratch index, in place of the repository's own
	magic bool   // paths are patterns, for a command that refuses literal ones
}

var overrides = strings.Fields(`core.hooksPath=/dev/null core.fsmonitor=false core.autocrlf=false core.safecrlf=false core.askPass=
	core.attributesFile=/dev/null commit.gpgSign=false push.gpgSign=false push.followTags=false
	merge.verifySignatures=false merge.autoStash=false gc.autoDetach=false maintenance.autoDetach=false submodule.recurse=false`)

const authorEmail = "chief@localhost"

const patience = 2 * time.Minute

func (r Repo) run(ctx context.Context, stdin string, args ...string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	var flags []string
	for _, setting := range overrides {
		flags = append(flags, "-c", setting)
	}
	var stderr bytes.Buffer
	cmd := exec.CommandContext(ctx, "git", append(flags, args...)...)
	cmd.Dir = r.Dir
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stderr = &stderr
	cmd.WaitDelay = time.Second
	cmd.Env = slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE"}, name)
	})
	cmd.Env = append(cmd.Env, "LC_ALL=C", "GIT_TERMINAL_PROMPT=0", "GIT_ASKPASS=", "SSH_ASKPASS_REQUIRE=never",
		"GCM_INTERACTIVE=never", "GIT_LITERAL_PATHSPECS=1", "GIT_OPTIONAL_LOCKS=0",
		"GIT_AUTHOR_NAME="+r.Author, "GIT_COMMITTER_NAME="+r.Author, "GIT_AUTHOR_EMAIL="+authorEmail,
		"GIT_COMMITTER_EMAIL="+authorEmail)
	if r.magic {
		cmd.Env = append(cmd.Env, "GIT_LITERAL_PATHSPECS=0")
	}
	if r.index != "" {
		cmd.Env = append(cmd.Env, "GIT_INDEX_FILE="+r.index)
	}
	// With no terminal ssh cannot prompt. On SIGTERM git removes its own locks.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	out, err := cmd.Output()
	if said := strings.Join(strings.Fields(stderr.String()), " "); err != nil {
		return string(out), fmt.Errorf("git %s: %w: %.400s", args[0], err, said)
	}
	return string(out), nil
}

func (r Repo) line(ctx context.Context, args ...string) (string, error) {
	out, err := r.run(ctx, "", args...)
	return strings.TrimSpace(out), err
}

func (r Repo) do(ctx context.Context, args ...string) error {
	_, err := r.run(ctx, "", args...)
	return err
}

// Top returns the root of the repository around Dir, and its own folder; "" if there is none.
func (r Repo) Top(ctx context.Context) (top, gitDir string) {
	out, _ := r.line(ctx, "rev-parse", "--show-toplevel", "--absolute-git-dir")
	top, gitDir, _ = strings.Cut(out, "\n")
	return top, gitDir
}

// Init makes Dir a repository.
func (r Repo) Init(ctx context.Context, branch string) error {
	return r.do(ctx, "init", "--quiet", "--initial-branch", branch)
}

// Config returns one of the repository's own settings, or "".
func (r Repo) Config(ctx context.Context, key string) string {
	value, _ := r.line(ctx, "config", "--local", "--get", key)
	return value
}

// SetRemote points a remote at an address.
func (r Repo) SetRemote(ctx context.Context, name, url string) error {
	if r.Config(ctx, "remote."+name+".url") == "" {
		return r.do(ctx, "remote", "add", "--", name, url)
	}
	return r.do(ctx, "remote", "set-url", "--", name, url)
}

// Branch returns the branch that is checked out, or "".
func (r Repo) Branch(ctx context.Context) string {
	name, _ := r.line(ctx, "symbolic-ref", "--quiet", "--short", "HEAD")
	return name
}

// Resolve returns the id of a commit or file, or "" if there is none.
func (r Repo) Resolve(ctx context.Context, name string) string {
	id, _ := r.line(ctx, "rev-parse", "--quiet", "--verify", name)
	return id
}

// Base returns where two commits parted, or "" if they share no history.
func (r Repo) Base(ctx context.Context, a, b string) string {
	id, _ := r.line(ctx, "merge-base", a, b)
	return id
}

// Busy names what the user has begun in a repository's folder, if anything.
func Busy(gitDir string) string {
	for file, what := range map[string]string{
		"MERGE_HEAD": "merge", "rebase-merge": "rebase", "rebase-apply": "rebase", "CHERRY_PICK_HEAD": "cherry-pick",
		"REVERT_HEAD": "revert", "BISECT_LOG": "bisect",
	} {
		if _, err := os.Stat(filepath.Join(gitDir, file)); err == nil {
			return what
		}
	}
	return ""
}

// DefaultBranch asks a remote for its main branch; "" if it is empty.
func (r Repo) DefaultBranch(ctx context.Context, url string) (string, error) {
	out, err := r.line(ctx, "ls-remote", "--symref", "--", url, "HEAD", "refs/heads/*")
	if _, rest, found := strings.Cut(out, "refs/heads/"); found {
		return strings.Fields(rest)[0], err
	}
	return "", err
}

// UnbornBranch asks an empty remote which branch its clones will check out. Only a clone is told.
func (r Repo) UnbornBranch(ctx context.Context, url, otherwise string) (string, error) {
	dir, err := os.MkdirTemp("", "chief-clone-")
	if err != nil {
		return "", err
	}
	defer os.RemoveAll(dir)
	err = r.do(ctx, "-c", "init.defaultBranch="+otherwise, "clone", "--quiet", "--bare", "--", url, dir)
	return cmp.Or(Repo{Dir: dir}.Branch(ctx), otherwise), err
}

// Tracking is the local copy of a remote's branch.
func Tracking(remote, branch string) string { return "refs/remotes/" + remote + "/" + branch }

// Fetch returns the commit that a remote's branch is at, or "" if it has no such branch yet.
func (r Repo) Fetch(ctx context.Context, remote, branch string) (string, error) {
	err := r.do(ctx, "fetch", "--quiet", "--no-tags", "--", remote, "+refs/heads/"+branch+":"+Tracking(remote, branch))
	if err != nil && strings.Contains(err.Error(), "couldn't find remote ref") {
		return "", nil
	}
	if err != nil {
		return "", err
	}
	return r.Resolve(ctx, Tracking(remote, branch)), nil
}

// Push never forces.
func (r Repo) Push(ctx context.Context, remote, commit, branch string) error {
	return r.do(ctx, "push", "--quiet", "--no-verify", "--", remote, commit+":refs/heads/"+branch)
}
