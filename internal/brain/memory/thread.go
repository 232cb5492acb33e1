package memory

import (
	"fmt"
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// State says which section of the context note holds a thread.
type State string

// The states of a thread.
const (
	InFlight  State = "in-flight"
	Blocked   State = "blocked"
	Attention State = "attention"
)

// ParseState reads a state's name. "" stays "".
func ParseState(name string) (State, error) {
	if state := stateOf(name); state != "" || name == "" {
		return state, nil
	}
	return "", fmt.Errorf("%q is not a state; use in-flight, blocked or attention", name)
}

func stateOf(heading string) State {
	switch {
	case markdown.HasWords(heading, "in flight", "inflight"):
		return InFlight
	case markdown.HasWords(heading, "blocked", "waiting"):
		return Blocked
	case markdown.HasWords(heading, "attention"):
		return Attention
	}
	return ""
}

// Heading returns the state's section title.
func (s State) Heading() string {
	switch s {
	case Blocked:
		return "Blocked / Waiting"
	case Attention:
		return "Needs Attention"
	default:
		return "In Flight"
	}
}

// Thread is something under way.
type Thread struct {
	Name   string `json:"name"`
	Status string `json:"status"`
	State  State  `json:"state"`
	// Under holds the headings and lead-in above it, but for those that only give its state.
	Under string `json:"under,omitempty"`

	item markdown.Item
	lead string // the name and its separator, as written
}

// String returns the thread as one line of text.
func (t Thread) String() string {
	return Labelled(t.Under, strings.TrimSuffix(t.Name+threadDash+t.Status, threadDash))
}

func threadsTopic() topic {
	return topicOf("context threads current open in flight inflight blocked waiting on for and or needs attention")
}

// Is reports whether the thread has this name, with or without link brackets.
func (t Thread) Is(name string) bool { return threadKey(t.Name) == threadKey(name) }

func threadKey(name string) string { return markdown.Key(strings.Trim(name, "[]*_ ")) }

const threadDash = " — "

func readThreads(doc *markdown.Doc) []Thread {
	threads := []Thread{}
	labels := threadsTopic().labelsByLine(doc)
	end := 0
	for _, s := range doc.Sections() {
		state := stateOf(s.Title)
		if state == "" || s.Line < end {
			continue
		}
		end = s.To
		for _, it := range doc.Items(s.From, s.To) {
			if it.Text == "" || it.Ticked() || it.Box == '-' || strings.HasPrefix(it.Text, "~~") {
				continue
			}
			t := Thread{Name: it.Text, State: state, Under: labels[it.Line], item: it, lead: it.Text + threadDash}
			for _, sep := range []string{threadDash, " – ", " -- ", " - ", "—", ":** ", ": "} {
				if name, status, ok := strings.Cut(it.Text, sep); ok {
					t.Name = strings.TrimSpace(name)
					t.Status = markdown.Unescape(strings.TrimSpace(status))
					t.lead = name + sep
					break
				}
			}
			if bold, ok := strings.CutPrefix(t.Name, "**"); ok {
				t.Name = strings.TrimSuffix(bold, "**")
			}
			t.Name = markdown.Unescape(t.Name)
			threads = append(threads, t)
		}
	}
	return threads
}

// Threads lists the open threads.
func (m Memory) Threads() ([]Thread, error) {
	doc, err := m.Vault.Doc(m.Vault.Layout.Files.Context)
	if err != nil {
		return nil, err
	}
	return readThreads(doc), nil
}

// FindThread returns the open thread with this name.
func (m Memory) FindThread(name string) (Thread, error) {
	threads, err := m.Threads()
	if err != nil {
		return Thread{}, err
	}
	return findThread(threads, name)
}

func findThread(threads []Thread, name string) (Thread, error) {
	if i := slices.IndexFunc(threads, func(t Thread) bool { return t.Is(name) }); i >= 0 {
		return threads[i], nil
	}
	return Thread{}, fmt.Errorf("no open thread is named %q; `chief thread list` lists them", name)
}

// SetThread opens or updates a thread. With no state it keeps the one it has.
func (m Memory) SetThread(actor, name, status string, state State) (Thread, vault.Change, error) {
	if err := tidy("thread's name", &name); err != nil {
		return Thread{}, vault.Change{}, err
	}
	if err := tidy("status", &status); err != nil {
		return Thread{}, vault.Change{}, err
	}
	if strings.Contains(" "+name+" ", threadDash) {
		return Thread{}, vault.Change{}, fmt.Errorf("a thread's name cannot hold %q, which sets off its status",
			threadDash)
	}
	path := m.Vault.Layout.Files.Context
	var t Thread
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, err := tx.Doc(path)
		if err != nil {
			return err
		}
		old, notFound := findThread(readThreads(doc), name)
		t = old
		if notFound != nil {
			t = Thread{Name: name, State: InFlight, lead: markdown.EscapeAll(name) + threadDash}
		}
		t.Status = status
		if state != "" {
			t.State = state
		}
		if t == old {
			return nil
		}
		if !strings.HasSuffix(t.lead, threadDash) {
			t.lead = markdown.EscapeAll(t.Name) + threadDash
		}
		tx.Describe(vault.ThreadSet, fmt.Sprintf("Set thread (%s)", t.State), t.String())
		line := t.lead + markdown.Escape(status)
		at := old.item.Line
		var children []string
		if notFound == nil {
			if t.State == old.State {
				return tx.Write(path, doc.Splice(at, at+1, doc.Lines[at].Text[:old.item.TextAt]+line))
			}
			children = doc.Children(old.item)
			t.Under = ""
			if err := tx.Write(path, doc.Splice(at, doc.ItemEnd(old.item))); err != nil {
				return err
			}
		}
		to := list{path: path, seed: SeedContext, heading: t.State.Heading(), find: t.State.section}
		return to.addAboveLeadIns(tx, threadsTopic(), line, children...)
	})
	return t, change, err
}

func (s State) section(doc *markdown.Doc) (markdown.Section, bool) {
	for _, section := range doc.Sections() {
		if stateOf(section.Title) == s {
			return section, true
		}
	}
	return markdown.Section{}, false
}

// CloseThread takes a thread off the context note.
func (m Memory) CloseThread(actor, name string) (Thread, vault.Change, error) {
	path := m.Vault.Layout.Files.Context
	var closed Thread
	change, err := m.Vault.Change(actor, func(tx *vault.Tx) error {
		doc, err := tx.Doc(path)
		if err != nil {
			return err
		}
		closed, err = findThread(readThreads(doc), name)
		if err != nil {
			return err
		}
		tx.Describe(vault.ThreadClosed, "Close thread", closed.String())
		// A thread listed twice by hand is closed in both places.
		for t, absent := closed, error(nil); absent == nil; t, absent = findThread(readThreads(doc), name) {
			if err := m.remove(tx, path, doc, t.item.Line, doc.ItemEnd(t.item)); err != nil {
				return err
			}
			doc, err = tx.Doc(path)
			if err != nil {
				return err
			}
		}
		return nil
	})
	return closed, change, err
}
