package app

import (
	"cmp"
	"maps"

	"chief/internal/brain/desk"
	"chief/internal/brain/index"
	"chief/internal/brain/memory"
	"chief/internal/brain/search"
	"chief/internal/duty/approval"
	"chief/internal/duty/brief"
	"chief/internal/duty/capture"
	"chief/internal/duty/chat"
	"chief/internal/duty/clerk"
	"chief/internal/duty/doctor"
	"chief/internal/duty/dossier"
	"chief/internal/duty/fleet"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/machines"
	"chief/internal/duty/meter"
	"chief/internal/duty/primer"
	"chief/internal/duty/rhythm"
	"chief/internal/duty/routine"
	"chief/internal/duty/source"
	"chief/internal/duty/talk"
	"chief/internal/operation"
)

// wireBrain sets up what every duty works on.
func (a *App) wireBrain() {
	a.Desk = desk.New(a.Vault)
	a.Memory = memory.Memory{Vault: a.Vault, Index: index.New(a.Vault, a.cacheDir())}
	a.Memory.Index.Progress = a.Options.Progress
	a.Machines = machines.Keeper{Vault: a.Vault, Configured: cmp.Or(a.Settings.Home, a.Machine.Host)}
	a.home = a.Machines.Home()
	a.Operations = &operation.Services{}
	if sources := a.newSources(); sources.HasManager() {
		a.Memory.Manager = source.Managed{Sources: sources}
	}
}

// wireDuties makes each duty whole from the brain and its arguments, so the compiler checks the order.
// Where two need each other, one is given a method of App, which finds the other when it is called.
// None of it costs anything until it is used.
func (a *App) wireDuties() {
	sources := a.newSources()
	clerk := a.newClerk()
	meter := a.newMeter(clerk)
	fleet := a.newFleet(meter)
	approvals := approval.Keeper{Vault: a.Vault, Desk: a.Desk, Do: a.Operations.DoApproved}
	dossiers := dossier.Compiler{Memory: a.Memory, Searcher: a.searcher(), Desk: a.Desk, Asks: clerk}
	talker := a.newTalker(meter)
	chats := a.newChats(clerk)
	syncer := a.newSyncer()

	a.Meter = meter
	a.Talker = talker
	a.Chats = chats
	a.Syncer = syncer
	a.Capturer = a.newCapturer(clerk, meter, approvals, fleet)
	a.Routines = a.newRoutines(syncer, chats)
	a.rhythm = a.newRhythm(clerk, meter)
	a.noticer = a.newNoticer(dossiers)
	*a.Operations = operation.Services{
		Vault:        a.Vault,
		Memory:       a.Memory,
		Clerk:        clerk,
		Dossiers:     dossiers,
		Briefer:      a.newBriefer(clerk),
		Primer:       primer.Primer{Memory: a.Memory, Asks: clerk, Name: a.Settings.Name},
		Skills:       a.newSkills(),
		Approvals:    approvals,
		Fleet:        fleet,
		Sources:      sources,
		Own:          source.Own{Dir: sources.Dir, Commands: a.Machine.Tools, Servers: a.Machine.MCP},
		Meetings:     a.newMeetingProcessor(meter, approvals),
		Routines:     a.Routines,
		Folders:      a,
		GrantedTools: a.Machine.Grants.Tools,
	}
	clerk.Handlers = a.askHandlers()
}

// askHandlers says who acts on the answer to each type of ask.
func (a *App) askHandlers() map[string]desk.Handler {
	handlers := map[string]desk.Handler{
		approval.Type:       a.Operations.Approvals.Handler(),
		capture.FailedAsk:   a.Capturer.FailedHandler(),
		capture.ReviewAsk:   a.Capturer.ReviewHandler(),
		desk.Pulse:          a.Operations.Fleet.Handler(),
		doctor.CloudAsk:     a.Auditor().CloudHandler(),
		fleet.RouteAsk:      a.Operations.Fleet.RouteHandler(),
		gitsync.ConflictAsk: a.Syncer.ConflictHandler(),
		gitsync.HoldAsk:     a.Syncer.HoldHandler(),
		gitsync.LeakAsk:     a.Syncer.LeakHandler(),
		gitsync.OverdueAsk:  a.Syncer.OverdueHandler(),
		meter.CapAsk:        a.Meter.Handler(),
		rhythm.GoalsAsk:     a.rhythm.GoalsHandler(),
		rhythm.RecapAsk:     a.rhythm.RecapHandler(),
		routine.BrokenAsk:   a.Routines.BrokenHandler(),
		routine.FailedAsk:   a.Routines.FailedHandler(),
		routine.SilentAsk:   a.Routines.SilentHandler(),
		talk.Type:           a.Talker.Handler(),
	}
	maps.Copy(handlers, a.noticer.Handlers())
	for name, c := range a.Chats {
		handlers[chat.DownAsk+name] = c.DownHandler()
	}
	return handlers
}

func (a *App) searcher() search.Searcher {
	return search.Searcher{Vault: a.Vault, Index: a.Memory.Index}
}

// Auditor lists what else runs by itself for the user.
func (a *App) Auditor() doctor.Auditor {
	return doctor.Auditor{Vault: a.Vault, Desk: a.Desk, Home: a.Options.Dirs.Home}
}

func (a *App) newClerk() *clerk.Clerk {
	t := a.Settings.Thresholds
	return &clerk.Clerk{
		Vault:  a.Vault,
		Desk:   a.Desk,
		Memory: a.Memory,
		Home:   a.home,
		Timing: clerk.Timing{
			Settle: t.OutboxSettle.Duration,
			Quiet:  t.OutboxQuiet.Duration,
			Grace:  t.OutboxGrace.Duration,
		},
		Converse:  a.queueMessage,
		Terminals: a.messageTerminal,
		HostOf:    a.hostOfTerminal,
	}
}

func (a *App) newBriefer(asks *clerk.Clerk) brief.Briefer {
	t := a.Settings.Thresholds
	return brief.Briefer{
		Memory:    a.Memory,
		Desk:      a.Desk,
		Asks:      asks,
		StaleDays: t.ThreadStaleDays.N,
		MaxActive: t.MaxActive.N,
		Outside:   a.outsideLines,
	}
}
