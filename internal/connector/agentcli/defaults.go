package agentcli

import (
	"io"
	"strings"
	"unicode"

	"chief/internal/connector/terminal"
)

// Defaults is an agent with no settings, screen or transcripts. For hooks, dialogs and
// typing it follows the conventions that most agents share.
type Defaults struct{}

// Dir implements Settings.
func (Defaults) Dir(string) string { return "" }

// Wiring implements Settings.
func (Defaults) Wiring(string, Chief) []Addition { return nil }

// RecentFolders implements Settings.
func (Defaults) RecentFolders(string) []string { return nil }

// ReadEvent implements Hooks.
func (Defaults) ReadEvent(stdin io.Reader) (Event, error) { return DecodeEvent(stdin) }

// ContextReply implements Hooks.
func (Defaults) ContextReply(text string) string { return text }

// AllowReply implements Hooks.
func (Defaults) AllowReply() string { return "" }

// WaitingProcess implements Hooks.
func (Defaults) WaitingProcess(Event) (pid int, ok bool) { return 0, false }

// VerdictReply implements Hooks.
func (Defaults) VerdictReply(Event, Verdict) string { return "" }

// IsProcess implements Terminal.
func (Defaults) IsProcess([]string) bool { return false }

// Status implements Terminal.
func (Defaults) Status(string, int) Status { return Status{} }

// ReadScreen implements Terminal.
func (Defaults) ReadScreen(string) Screen { return Screen{} }

// Keys implements Terminal.
func (Defaults) Keys(*Dialog) DialogKeys {
	return DialogKeys{Next: terminal.Down, Previous: terminal.Up, NextPage: terminal.Right, DigitChooses: true}
}

// Effect implements Terminal.
func (Defaults) Effect(o Option) Effect {
	words := strings.FieldsFunc(o.Label, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsNumber(r) })
	switch {
	case o.Label == "Yes":
		return AllowsOnce
	case len(words) > 0 && strings.EqualFold(words[0], "no"):
		return Denies
	}
	return OtherEffect
}

// AsMessage implements Terminal.
func (Defaults) AsMessage(words string) string { return AsText(words) }

// Sessions implements Transcripts.
func (Defaults) Sessions(string) []SessionFile { return nil }

// OpenTranscript implements Transcripts.
func (Defaults) OpenTranscript(string) (Transcript, error) { return nil, ErrUnknownFormat }
