// Package agentcli defines what chief needs to know about a coding agent. Each agent
// implements it in a package below this one, and package agents lists them.
package agentcli

import "io"

// Agent is a coding agent. An implementation embeds Defaults, and overrides what it has.
type Agent interface {
	Profile() Profile
	Settings
	Hooks
	Terminal
	Transcripts
}

// Profile holds the fixed facts about an agent.
type Profile struct {
	// Name is used in commands, in the key fleet.NAME and in stored state.
	Name string
	// Title is its name in a sentence, and Actor is its name in the log.
	Title, Actor string

	// ClientName is what it calls itself to an MCP server.
	ClientName string
	// MarkerVariables are set in the environment of the commands that it runs.
	MarkerVariables []string
	// SessionVariable, in the same environment, differs from one session to the next.
	SessionVariable string

	// SettingsVariables move its settings, so the daemon needs them too.
	SettingsVariables []string
	// ProjectDir is the folder in a project that holds its settings for that project.
	ProjectDir string
	// AfterConnect is what the user must still do once its settings have changed.
	AfterConnect string
	// HasHooks is set if connecting makes it run `chief hook`.
	HasHooks bool
	// CallsToolsUnasked is set if it would call chief's tools in any folder without
	// asking the user, so that chief must refuse where sessions have no access.
	CallsToolsUnasked bool

	// Command starts it in a terminal. It is nil if the fleet cannot drive it.
	Command []string
	// ReportsStatus is set if Status names the session of a running process.
	ReportsStatus bool
	// AnswersByHook is set if a hook can wait beside a dialog and answer it.
	AnswersByHook bool
	// WrongPaneAdvice is set if its commands can inherit another terminal's pane, and
	// says how to avoid that.
	WrongPaneAdvice string
	// PastePlaceholders start what its input line shows in place of a long paste.
	PastePlaceholders []string
}

// Settings is how an agent is connected to chief.
type Settings interface {
	// Dir is the folder of its settings, or "" if chief cannot connect it.
	Dir(home string) string
	// Wiring lists what connecting adds.
	Wiring(home string, c Chief) []Addition
	// RecentFolders lists the existing folders that it was used in, the latest first.
	RecentFolders(home string) []string
}

// Hooks is what an agent and `chief hook` say to each other.
type Hooks interface {
	// ReadEvent gives an event under one of this package's names. It does not wait
	// for the end of its input.
	ReadEvent(stdin io.Reader) (Event, error)
	// ContextReply is what to print so that a session starts with a text.
	ContextReply(text string) string
	// AllowReply is what to print so that one of chief's tools runs with no dialog.
	AllowReply() string
	// WaitingProcess gives the agent's process if this hook may wait beside its dialog.
	WaitingProcess(e Event) (pid int, ok bool)
	// VerdictReply is what a waiting hook prints to answer the dialog.
	VerdictReply(e Event, v Verdict) string
}

// Terminal is how an agent is watched and typed to.
type Terminal interface {
	// IsProcess reports whether a command line starts it.
	IsProcess(args []string) bool
	// Status is what a process says of itself, or the zero Status.
	Status(home string, pid int) Status
	// ReadScreen returns the zero Screen if the text is not in its layout.
	ReadScreen(text string) Screen
	// Keys says how one of its dialogs is worked.
	Keys(d *Dialog) DialogKeys
	// Effect says what an option of a permission dialog does.
	Effect(o Option) Effect
	// AsMessage returns what to paste so that it takes words as a message, and never
	// as a command, a completion or keys.
	AsMessage(words string) string
}

// Transcripts is how an agent's sessions are read.
type Transcripts interface {
	// Sessions lists its transcripts, but not those of its subagents.
	Sessions(home string) []SessionFile
	// OpenTranscript gives ErrUnknownFormat if the transcript is not its own.
	OpenTranscript(path string) (Transcript, error)
}
