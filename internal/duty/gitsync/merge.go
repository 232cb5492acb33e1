package gitsync

import (
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
	"chief/internal/connector/git"
)

// merger works out what to change in our tree so that it holds theirs too.
type merger struct {
	Syncer
	ctx                context.Context
	base, ours, theirs git.Tree
	changes            git.Tree
	asks               []desk.Ask
	err                error
	// theirCommits names, for git log, the commits that only they have.
	theirCommits string
	own          []vault.Change
}

// merge brings in the remote's commit, and reports whether it filed asks.
func (s Syncer) merge(
	ctx context.Context,
	r *vault.Report,
	ours, theirs string,
	held []string,
) (asked bool, err error) {
	repo := s.repo()
	m := &merger{Syncer: s, ctx: ctx, changes: git.Tree{}, theirCommits: ours + ".." + theirs}
	if base := repo.Base(ctx, ours, theirs); base != ours {
		for tree, commit := range map[*git.Tree]string{&m.base: base, &m.ours: ours, &m.theirs: theirs} {
			*tree, err = repo.Tree(ctx, commit)
			m.err = errors.Join(m.err, err)
		}
		for _, p := range slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Collect(maps.Keys(m.base)),
			maps.Keys(m.theirs))))) {
			m.file(p)
		}
		m.untangle()
		if m.err != nil {
			return false, m.err
		}
		theirs, err = repo.Join(ctx, "Merge on "+s.Vault.Host, ours, theirs, m.changes)
		if err != nil {
			return false, err
		}
	}
	err = s.Vault.Locked(func() error {
		ctx := context.WithoutCancel(ctx)
		if err := s.setAside(ctx, held, theirs); err != nil {
			return err
		}
		return repo.Advance(ctx, theirs)
	})
	if err != nil {
		return false, err
	}
	// Git removes a folder with its last file, and a phone needs somewhere to move notes to.
	r.Fail(errors.Join(s.Vault.MakeFolder(s.Vault.Layout.Inbox()), s.Vault.MakeFolder(s.Vault.Layout.Outbox())))
	for _, a := range m.asks {
		_, change, err := s.Desk.File(vault.Chief, a)
		r.Add(change, err)
	}
	return len(m.asks) > 0, nil
}

func (m *merger) read(f git.File) string {
	text, err := m.repo().Read(m.ctx, f)
	m.err = errors.Join(m.err, err)
	return text
}

func (m *merger) store(text string) git.File {
	f, err := m.repo().Store(m.ctx, text)
	m.err = errors.Join(m.err, err)
	return f
}

func (m *merger) file(p string) {
	var absent git.File
	switch base, ours, theirs := m.base[p], m.ours[p], m.theirs[p]; {
	case theirs == base || theirs == ours:
	case ours == base:
		m.changes[p] = theirs
	case vault.Within(p, m.Vault.Layout.Folders.Desk) && !vault.Within(p, m.Vault.Layout.Create()):
		m.deskFile(p)
	case theirs == absent: // an edit outlives a deletion
	case ours == absent:
		m.changes[p] = theirs
	case vault.Within(p, ".obsidian"): // the app's own settings; git's history has the other
	default:
		m.text(p, m.baseText(p), m.read(ours), m.read(theirs))
	}
}

func (m *merger) text(p, base, ours, theirs string) {
	// A machine that joins takes the vault's settings as they are.
	if len(m.base) == 0 && p == vault.ConfigFile {
		m.changes[p] = m.theirs[p]
		return
	}
	if all := base + ours + theirs; utf8.ValidString(all) && !strings.Contains(all, "\x00") &&
		m.ours[p].Mode != "120000" && m.theirs[p].Mode != "120000" {
		if vault.IsNote(path.Base(p)) {
			ours, theirs = withoutTwinTasks(base, ours, theirs, m.Vault.Layout.IsTodos(p))
		}
		withOurs, withTheirs := mergeLines(base, ours, theirs, vault.IsNote(path.Base(p)) || path.Ext(p) == ".jsonl" ||
			path.Ext(p) == ".txt")
		m.changes[p] = m.store(withOurs)
		if withOurs == withTheirs {
			return
		}
		ours, theirs = withOurs, withTheirs
	}
	m.keepBoth(p, m.store(theirs), ours, theirs)
}

// deskFile never merges lines. The copy of an ask that holds an answer stays, and two
// notes that only share a name both do.
func (m *merger) deskFile(p string) {
	note := func(f git.File) (n desk.Note, untouched bool) {
		n, _ = desk.ParseNote(p, m.read(f), m.Vault.Now().Location()) // one that does not parse is kept
		_, err := n.Given()
		return n, n.IsAsk() && errors.Is(err, desk.ErrNoAnswer)
	}
	base, _ := note(m.base[p])
	ours, oursUntouched := note(m.ours[p])
	theirs, theirsUntouched := note(m.theirs[p])
	switch {
	case m.theirs[p] == git.File{}:
		if oursUntouched && ours.ID == base.ID {
			m.changes[p] = git.File{}
		}
	case m.ours[p] == git.File{}:
		if !theirsUntouched || theirs.ID != base.ID {
			m.changes[p] = m.theirs[p]
		}
	case ours.ID == theirs.ID && theirsUntouched:
	case ours.ID == theirs.ID && oursUntouched:
		m.changes[p] = m.theirs[p]
	default:
		m.changes[strings.TrimSuffix(p, path.Ext(p))+" "+m.theirs[p].ID[:6]+path.Ext(p)] = m.theirs[p]
	}
}

// untangle moves aside a file that has the name of the other side's folder.
func (m *merger) untangle() {
	result := maps.Clone(m.ours)
	maps.Copy(result, m.changes)
	maps.DeleteFunc(result, func(_ string, f git.File) bool { return f == git.File{} })
	for p := range result {
		for dir := path.Dir(p); dir != "."; dir = path.Dir(dir) {
			if f, clash := result[dir]; clash {
				m.changes[dir] = git.File{}
				delete(result, dir)
				m.keepBoth(dir, f, "", "")
			}
		}
	}
}
