// Package memory holds the typed operations on what the chief knows: goals,
// threads, preferences, decisions, people, projects, tasks, journal and notes.
// Each is one Change, and repeating one changes nothing.
package memory

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"chief/internal/brain/dates"
	"chief/internal/brain/index"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/vault"
)

// MaxText is the length, in characters, of the longest one-line text.
const MaxText = 10_000

// Memory reads and edits a vault.
type Memory struct {
	Vault *vault.Vault
	Index *index.Index
	// Week is a day of the week whose goals are meant; "" for this week.
	Week dates.Day
	// Source names the outside text that the writer has read. New tasks and notes are marked with it.
	Source string
	// Manager, if set, holds the new tasks.
	Manager Manager
}

// tidy reduces a text to one line with no credential, and refuses an empty or an overlong one.
func tidy(what string, text *string) error {
	*text = markdown.OneLine(redact.Keys(*text))
	if *text == "" {
		return fmt.Errorf("the %s is empty", what)
	}
	if utf8.RuneCountInString(*text) > MaxText {
		return fmt.Errorf("the %s is over %d characters; save it with `chief note`", what, MaxText)
	}
	return nil
}

// pick finds the one candidate that the user means: the one with that very text,
// else the only one that contains it.
func pick[T any](what, query string, candidates []T, text func(T) string) (T, error) {
	var found []T
	var names []string
	for _, c := range candidates {
		if markdown.Key(text(c)) == markdown.Key(query) {
			return c, nil
		}
		if strings.Contains(markdown.Key(text(c)), markdown.Key(query)) {
			found = append(found, c)
			names = append(names, fmt.Sprintf("%q", markdown.Clip(text(c), 80)))
		}
	}
	var none T
	switch len(found) {
	case 0:
		return none, fmt.Errorf("no %s holds the words %q; give part of its text", what, query)
	case 1:
		return found[0], nil
	}
	return none, fmt.Errorf("%q matches %d: %s; give more of the text", query, len(found),
		strings.Join(names[:min(len(names), 8)], ", "))
}

// dated writes a line that starts with its date.
func dated(day dates.Day, text string) string { return string(day) + " — " + markdown.Escape(text) }

// Undate splits a date off the start or the end of a line.
func Undate(line string) (dates.Day, string) {
	const trim = " *_[]():—–-,"
	day, start, end := dates.Find(line)
	switch {
	case day == "":
	case strings.Trim(line[:start], trim) == "":
		if text, ok := strings.CutPrefix(line[end:], " — "); ok {
			return day, text
		}
		return day, strings.TrimLeft(strings.TrimLeft(line[end:], "*_])"), " :—–-,")
	case strings.Trim(line[end:], trim) == "" && strings.HasSuffix(strings.TrimRight(line[:start], "*_"), "("):
		return day, strings.TrimRight(line[:start], " *_(")
	}
	return "", line
}

// Quoting returns the memory for a writer that copies words from some notes. If one of those is
// kept off the remote, new tasks, notes and journal lines go to a note that is too.
func (m Memory) Quoting(paths ...string) Memory {
	m.Vault = m.Vault.Quoting(paths...)
	return m
}

// Author is who asks for a change, and where its words come from.
type Author struct {
	Actor string
	// Source names the outside text that they have read, if any.
	Source string
	// Quotes are the notes whose words they repeat.
	Quotes []string
	// IsModel confines them to the notes that a model may change.
	IsModel bool
}

// For returns the memory as an author writes to it.
func (m Memory) For(by Author) Memory {
	m.Source = by.Source
	if by.IsModel {
		m.Vault = m.Vault.Confined()
	}
	return m.Quoting(by.Quotes...)
}
