package operation

import (
	"cmp"

	"chief/internal/brain/dates"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/duty/approval"
	"chief/internal/duty/brief"
	"chief/internal/duty/clerk"
	"chief/internal/duty/dossier"
	"chief/internal/duty/fleet"
	"chief/internal/duty/meeting"
	"chief/internal/duty/primer"
	"chief/internal/duty/routine"
	"chief/internal/duty/skill"
	"chief/internal/duty/source"
)

// Services are the parts of chief that operations work on.
type Services struct {
	Vault     *vault.Vault
	Memory    memory.Memory
	Clerk     *clerk.Clerk
	Dossiers  dossier.Compiler
	Briefer   brief.Briefer
	Primer    primer.Primer
	Skills    skill.Library
	Approvals approval.Keeper
	Fleet     *fleet.Fleet
	Sources   source.Sources
	Own       source.Own
	Meetings  meeting.Processor
	Routines  *routine.Runner
	Folders   Folders
	// GrantedTools are those that the machine's config approves for good.
	GrantedTools []string
}

// Folders says whether an agent session in a folder belongs to the vault, and to which project.
type Folders interface {
	Scope(dir string) (project string, belongs bool)
}

// Caller is someone who calls operations.
type Caller struct {
	*Services
	// Actor is their name in the log.
	Actor string
	// Memory is the vault as they may change it. Its Source is the outside text that they have read.
	Memory memory.Memory
	// Dir is the folder that they work in, and Terminal tells apart two sessions that ask the same thing.
	Dir, Terminal string
	// InAgentShell means that a coding agent runs the command.
	InAgentShell bool

	isModel bool
	quotes  []string
}

// For returns the caller that an author is.
func (s *Services) For(by memory.Author) *Caller {
	return &Caller{
		Services: s, Actor: by.Actor, Memory: s.Memory.For(by), Dir: s.Vault.Dir, isModel: by.IsModel,
		quotes: by.Quotes,
	}
}

// Distrust notes that the caller has read outside text. From then on their notes and tasks
// are marked, and a model's other changes wait for approval.
func (c *Caller) Distrust(source string) { c.Memory.Source = cmp.Or(c.Memory.Source, source) }

// Source names the first outside text that the caller has read, if any.
func (c *Caller) Source() string { return c.Memory.Source }

// dossiers keeps outside text that is not yet accepted from a model.
func (c *Caller) dossiers() dossier.Compiler {
	compiler := c.Dossiers
	compiler.Guard = c.isModel
	return compiler
}

// day reads a date as users and models write it. "" stays "".
func (c *Caller) day(text string) (dates.Day, error) {
	if text == "" {
		return "", nil
	}
	day, err := dates.ParseDay(text, c.Vault.Today())
	if err != nil {
		return "", BadInput{err}
	}
	return day, nil
}

// dryRun returns the caller with a memory that writes nothing.
func (c *Caller) dryRun() *Caller {
	trial := *c
	trial.Memory.Vault = c.Memory.Vault.DryRun()
	return &trial
}
