// Package gitsync keeps a vault in step with a git remote. It commits, then merges in
// its own code, so that no marker ever reaches a note.
package gitsync

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// Syncer syncs one vault.
type Syncer struct {
	Vault *vault.Vault
	Desk  *desk.Desk
	// Link is where it syncs to unattended. With no remote it is off.
	Link Link
	// Overdue is how long it may fail before the user is asked.
	Overdue time.Duration
}

// Link is a remote's name and one of its branches; "" is the one checked out.
type Link struct {
	Remote string `toml:"remote"`
	Branch string `toml:"branch"`
	// Local is the vault's own branch, if it has another name.
	Local string `toml:"local,omitempty"`
}

// On reports whether the user has turned sync on.
func (s Syncer) On() bool { return s.Link.Remote != "" }

// State is how sync last went.
type State struct {
	Tried   time.Time `json:"tried,omitzero"`
	Fetched time.Time `json:"fetched,omitzero"`
	Pushed  time.Time `json:"pushed,omitzero"`
	Commit  string    `json:"commit,omitempty"` // that the remote was seen to hold
	Failing time.Time `json:"failing_since,omitzero"`
	Error   string    `json:"error,omitempty"`
	// Held are the files that are not being synced, and Desk is a digest of the desk.
	Held []string `json:"held,omitempty"`
	Desk string   `json:"desk,omitempty"`
	// Gaps are the parts of the vault that a push cannot carry.
	Gaps []*vault.Problem `json:"gaps,omitempty"`
	// Settings is chief.toml as it was at the last commit. A restore rewrites it.
	Settings vault.Stamp `json:"settings,omitzero"`
	// Checked means that every commit that waits to be pushed was checked for private words.
	Checked bool `json:"checked,omitempty"`
	// LFSPushed means that the Git LFS content of the whole history has been uploaded once.
	LFSPushed bool `json:"lfs_pushed,omitempty"`
}

func (s Syncer) states() spool.Dir[State] {
	return spool.Dir[State](filepath.Join(s.Vault.StateDir, "sync"))
}

// State returns how the last sync went.
func (s Syncer) State() State {
	state, _, _ := s.states().Get("state") // the next sync replaces a damaged one
	return state
}

func (s Syncer) repo() git.Repo {
	return git.Repo{Dir: s.Vault.Dir, Author: "chief on " + s.Vault.Host}
}

// notSyncedRule has git ignore what the vault names as private.
const notSyncedRule = "*" + vault.NotSynced + "*"

// excluded is what differs by machine, is only ever half there, or can be fetched again.
var excluded = []string{
	"# chief", ".DS_Store", ".trash/", ".stfolder/", ".stversions/", ".syncthing.*", ".*.icloud", "*.swp",
	"/.obsidian/workspace*", "/.claude/settings.local.json", "/.*.md[0-9]*", "/.*.jsonl[0-9]*", "/.chief-probe-*",
	"/" + git.Stage + "/", "node_modules/", notSyncedRule,
}

// SetUp makes the vault a repository if it is none, and returns its link to an address.
func (s Syncer) SetUp(ctx context.Context, url string) (Link, error) {
	repo := s.repo()
	top, _ := repo.Top(ctx)
	if top != "" && vault.RealPath(top) != s.Vault.Dir {
		return Link{}, fmt.Errorf("the vault is inside the repository at %s; sync needs one of its own", top)
	}
	branch, err := repo.DefaultBranch(ctx, url)
	if branch == "" && err == nil {
		branch, err = repo.UnbornBranch(ctx, url, cmp.Or(repo.Branch(ctx), "main"))
	}
	if err != nil {
		return Link{}, fmt.Errorf("%s; check that `git ls-remote` works on that address with no prompt",
			redact.All(err.Error()))
	}
	if top == "" {
		if err := repo.Init(ctx, branch); err != nil {
			return Link{}, err
		}
	}
	link := Link{Remote: "origin", Branch: branch}
	if local := repo.Branch(ctx); local != branch {
		link.Local = local
	}
	if other := repo.Config(ctx, "remote.origin.url"); other != "" && other != url {
		link.Remote = "chief"
	}
	return link, repo.SetRemote(ctx, link.Remote, url)
}

// Cloned returns the link of a vault that was cloned from a vault's repository.
func (s Syncer) Cloned(ctx context.Context) (Link, bool) {
	link := Link{Remote: "origin", Branch: s.repo().Branch(ctx)}
	return link, s.repo().Resolve(ctx, git.Tracking(link.Remote, link.Branch)+":"+vault.ConfigFile) != ""
}

// Reach checks that the remote answers.
func (s Syncer) Reach(ctx context.Context) error {
	if _, err := s.repo().DefaultBranch(ctx, s.Link.Remote); err != nil {
		return errors.New(redact.All(err.Error()))
	}
	return nil
}

// The daemon's pace.
const (
	usualPace   = 5 * time.Minute
	waitingPace = 10 * time.Second // while a terminal here waits for an answer
)

func (s Syncer) deskDigest() string {
	l := s.Vault.Layout
	text := fmt.Sprint(s.Vault.Stamp(l.Inbox()), s.Vault.Stamp(l.Archive()))
	files, _ := s.Desk.List(l.Outbox()) // the clerk reports it
	for _, f := range files {
		text += fmt.Sprint(f.Path, f.Stamp)
	}
	return vault.Sum(text)
}

// Due reports whether the daemon should sync now.
func (s Syncer) Due() bool {
	if !s.On() {
		return false
	}
	state := s.State()
	since := s.Vault.Now().Sub(state.Tried).Abs()
	if since >= usualPace || state.Desk != s.deskDigest() && (state.Error == "" || since >= 3*waitingPace) {
		return true
	}
	open, _ := s.Desk.Open()
	return since >= waitingPace && slices.ContainsFunc(open, func(n desk.Note) bool {
		return n.Type == desk.Pulse && n.Host == s.Vault.Host
	})
}

// OverdueAsk is the type of the ask that says sync does not work.
const OverdueAsk = "sync-overdue"

// Sync commits, merges and pushes. With no problem reported, the remote has been seen
// to hold all that is not held back.
func (s Syncer) Sync(ctx context.Context) (State, vault.Report) {
	var r vault.Report
	unlock, err := s.states().Lock(ctx, "sync")
	defer unlock()
	state := s.State()
	r.Fail(err)
	if err != nil {
		return state, r
	}
	state.Tried = s.Vault.Now()
	state.Desk = s.deskDigest()
	if err := s.exchange(ctx, &state, &r); err == nil {
		state.Pushed = state.Tried
		state.Failing = time.Time{}
		state.Error = ""
	} else {
		state.Error = redact.All(err.Error())
		state.Desk = ""
		if state.Failing.IsZero() {
			state.Failing = state.Tried
		}
		// A try that lost its folder is not recorded, so that the next, in the new place, need not wait.
		if dir := s.Vault.CurrentDir(); dir != "" && dir != s.Vault.Dir {
			state.Error = "the vault has moved to " + dir
			r.Fail(errors.New("sync: " + state.Error))
			return state, r
		}
	}
	r.Fail(s.states().Put("state", state))
	if state.Error == "" {
		return state, r
	}
	r.Fail(errors.New("sync: " + state.Error))
	open, _ := s.Desk.Open()
	told := slices.ContainsFunc(open, func(n desk.Note) bool { // by a routine that could not push
		return slices.Contains(n.Data.FailedLegs, desk.PushLeg)
	})
	if state.Tried.Sub(state.Failing) >= s.Overdue && !told {
		r.Add(s.Desk.FileOnce(desk.Ask{
			Type: OverdueAsk, From: vault.Chief,
			Key: desk.Occurrence(OverdueAsk, s.Vault.Host, state.Failing.Format(time.RFC3339)),
			Question: fmt.Sprintf("%s has not synced since %s. Can you fix it?", s.Vault.Host,
				state.Failing.Format("Mon 2 Jan 15:04")),
			Facts: []desk.Fact{
				{Label: "Why", Text: markdown.Clip(state.Error, 500)},
				{Label: "Meanwhile", Text: "Nothing is lost. Run `chief sync` there to try at once."},
			},
			Options: []desk.Option{{Label: "I know", Sends: "ok"}},
		}, 90))
	}
	return state, r
}

// OverdueHandler withdraws that ask once sync works.
func (s Syncer) OverdueHandler() desk.Handler {
	return desk.Handler{WhyObsolete: func(desk.Note) string {
		if s.State().Error == "" {
			return "sync works again"
		}
		return ""
	}}
}

// ready keeps out of the way of whatever the user is doing with git.
func (s Syncer) ready(ctx context.Context) (branch string, err error) {
	repo := s.repo()
	top, gitDir := repo.Top(ctx)
	local := repo.Branch(ctx)
	branch = cmp.Or(s.Link.Branch, local)
	switch own := cmp.Or(s.Link.Local, branch); {
	case vault.RealPath(top) != s.Vault.Dir:
		return "",
			errors.New("the vault is not a git repository, or git is not installed; run `chief sync --setup URL`")
	case git.Busy(gitDir) != "":
		return "", fmt.Errorf("a %s is under way in the vault; finish or abort it, and sync goes on", git.Busy(gitDir))
	case local == "" || local != own && repo.Resolve(ctx, "refs/heads/"+own) != "":
		return "", fmt.Errorf("the branch %s is not checked out; switch back to it, and sync goes on", own)
	}
	repo.ClearStaleLocks(ctx, gitDir)
	return branch, git.Exclude(gitDir, excluded...)
}

// exchange goes round again when another machine, or an editor, got in between.
func (s Syncer) exchange(ctx context.Context, state *State, r *vault.Report) error {
	const rounds = 5
	branch, err := s.ready(ctx)
	if err != nil {
		return err
	}
	earlier := s.State()
	state.Checked = state.Checked || earlier.Tried.IsZero()
	repo := s.repo()
	var refused error
	last := "none"
	for round := 0; ; round++ {
		state.Held, err = s.commit(ctx, r)
		if err != nil {
			return err
		}
		state.Settings = s.Vault.Stamp(vault.ConfigFile)
		theirs, err := repo.Fetch(ctx, s.Link.Remote, branch)
		ours := repo.Resolve(ctx, "HEAD")
		if err == nil {
			err = ctx.Err() // a lookup that is cut short reads as "no commit"
		}
		if err != nil {
			return fmt.Errorf("%w; your changes are committed, and will be pushed later", err)
		}
		if refused != nil && (round == rounds || theirs+ours == last) {
			return refused
		}
		if round == rounds {
			return errors.New("the vault kept changing; it will be tried again")
		}
		state.Fetched = s.Vault.Now()
		if round == 0 {
			tookBack, err := s.takeBackUnpushed(ctx, earlier)
			if err != nil {
				return err
			}
			state.Checked = true
			if tookBack {
				continue
			}
		}
		last = theirs + ours
		if theirs != "" && repo.Base(ctx, ours, theirs) != theirs {
			var asked bool
			asked, refused = s.merge(ctx, r, ours, theirs, state.Held)
			if refused != nil || asked || len(state.Held) > 0 {
				continue
			}
			ours = repo.Resolve(ctx, "HEAD")
		}
		if ours != "" && (ours != theirs || !state.LFSPushed) {
			if err := s.pushLFS(ctx, state, ours); err != nil {
				return err
			}
		}
		if ours != theirs {
			refused = repo.Push(ctx, s.Link.Remote, ours, branch)
			if refused != nil {
				continue
			}
			// A push that says it worked is not yet a receipt.
			theirs, err = repo.Fetch(ctx, s.Link.Remote, branch)
			if err != nil {
				return err
			}
			if repo.Base(ctx, ours, theirs) != ours {
				return errors.New("the remote took the push, but does not hold it")
			}
		}
		state.Commit = ours
		state.Gaps, err = s.gaps(ctx, ours)
		return err
	}
}

// Holds reports whether the commit that the remote has includes a file.
func (s Syncer) Holds(ctx context.Context, state State, path string) bool {
	ignored, _ := s.repo().Ignored(ctx, []string{path}) // the sync has just run git
	if vault.HasPrivateName(path) || len(ignored) > 0 {
		return true // it is meant to stay here
	}
	_, err := os.Lstat(s.Vault.Abs(path))
	return err != nil || !slices.Contains(state.Held, path) && s.repo().Resolve(ctx, state.Commit+":"+path) != ""
}
