package health

import (
	"context"
	"errors"
	"maps"
	"slices"

	"chief/internal/brain/desk"
	"chief/internal/brain/job"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/duty/chat"
	"chief/internal/duty/gitsync"
	"chief/internal/duty/source"
	"chief/internal/duty/supervisor"
)

// Status is how the chief is doing on this machine.
type Status struct {
	Vault     string           `json:"vault"`
	Host      string           `json:"host"`
	Home      string           `json:"home"`
	Timezone  string           `json:"timezone"`
	Paused    bool             `json:"paused"`
	Daemon    bool             `json:"daemon"`
	DaemonPID int              `json:"daemon_pid"`
	DaemonLog string           `json:"daemon_log"`
	Notes     int              `json:"notes"`
	OpenTasks int              `json:"open_tasks"`
	OpenAsks  int              `json:"open_asks"`
	Outbox    int              `json:"outbox"`
	Problems  []*vault.Problem `json:"problems"`
	// Agents are those connected. Their sessions belong to the vault in it and in Folders.
	Agents     []string `json:"agents"`
	Folders    []Folder `json:"folders"`
	Everywhere bool     `json:"everywhere"`
	// Models are those configured, and Queued is the work that waits for one.
	Models  []string        `json:"models"`
	Queued  int             `json:"queued"`
	Sync    *gitsync.State  `json:"sync"` // null while it is off
	Sources []source.Health `json:"sources"`
	Chats   []chat.Health   `json:"chats"`
	// FailedRoutines are those whose latest run failed.
	FailedRoutines []string `json:"failed_routines"`
	// Duties says when each last did its work. Overdue means that unattended work has run here, and is now late.
	Duties  []supervisor.Health `json:"duties"`
	Overdue bool                `json:"overdue"`
	// Queues are all the queues of jobs, empty ones included.
	Queues []job.Health `json:"queues"`
}

// Folder is a registered folder.
type Folder struct {
	Dir     string `json:"dir"`
	Project string `json:"project"`
}

// Status looks at the vault. It writes nothing to it.
func (h Checker) Status() (Status, error) {
	s := Status{
		Vault: h.app.Vault.Dir, Host: h.app.Machine.Host, Home: h.app.Home(),
		Timezone: h.app.Settings.Timezone.String(),
		Paused:   h.app.Operations.Clerk.Paused(), DaemonPID: h.app.DaemonPID(), DaemonLog: h.app.DaemonLog(),
	}
	s.Daemon = s.DaemonPID != 0
	s.Agents = []string{}
	s.Folders = []Folder{}
	s.Everywhere = h.app.Machine.Agents.Everywhere
	for _, agent := range agents.All.Connectable() {
		if h.app.Options.Dirs.Connected(agent) {
			s.Agents = append(s.Agents, agent.Profile().Name)
		}
	}
	for _, dir := range slices.Sorted(maps.Keys(h.app.Machine.Projects)) {
		s.Folders = append(s.Folders, Folder{dir, h.app.Machine.Projects[dir].Name})
	}
	tasks, err := h.app.Memory.Tasks(false)
	if err != nil {
		return s, err
	}
	notes, err := h.app.Memory.Index.Notes()
	if err != nil {
		return s, err
	}
	unreadable, err := h.app.Memory.Index.Problems()
	if err != nil {
		return s, err
	}
	asks, _ := h.app.Operations.Clerk.Pending() // DeskProblems has the cause
	outbox, _ := h.app.Desk.List(h.app.Vault.Layout.Outbox())
	s.Notes = len(notes)
	s.OpenTasks = len(tasks)
	s.OpenAsks = len(asks)
	s.Outbox = len(outbox)
	s.Sources = h.app.Operations.Sources.Health(source.All)
	s.Chats = []chat.Health{}
	for _, name := range slices.Sorted(maps.Keys(h.app.Chats)) {
		s.Chats = append(s.Chats, h.app.Chats[name].Health())
	}
	_, broken := h.app.Operations.Skills.List()
	_, unscheduled := h.app.Routines.List()
	s.FailedRoutines = h.failedRoutines()
	s.Duties = h.Duties()
	if h.app.Syncer.On() {
		s.Sync = new(h.app.Syncer.State())
	}
	s.Models = append([]string{}, slices.Sorted(maps.Keys(h.app.Machine.Models))...)
	s.Queued = h.app.Talker.Queued() + h.app.Capturer.Queued()
	s.Problems = append([]*vault.Problem{}, slices.Concat(h.app.Warnings, h.app.Options.Dirs.HookFaults(),
		h.DeskProblems(), broken, unscheduled, unreadable)...)
	s.Problems = append(s.Problems, h.hiddenTools()...)
	if err := h.app.Operations.Briefer.CheckTemplate(); err != nil {
		s.Problems = append(s.Problems, vault.AsProblem(h.app.Vault.Layout.Files.BriefTemplate, err))
	}
	if unwritable, isProblem := errors.AsType[*vault.Problem](h.app.Vault.CheckWritable()); isProblem {
		s.Problems = append(s.Problems, unwritable)
	}
	s.Queues = h.Queues()
	stuck := h.stuckJobs(s.Queues)
	overdue := append(h.overdueWork(s.Duties), stuck...)
	s.Overdue = len(stuck) > 0 || len(overdue) > 0 && len(s.Duties) > 0
	s.Problems = append(append(s.Problems, overdue...), h.failedWork(context.Background())...)
	s.Problems = append(s.Problems, h.outdatedSetUp()...)
	return s, nil
}

// DeskProblems lists the files in the inbox and outbox that cannot be used.
func (h Checker) DeskProblems() []*vault.Problem {
	var problems []*vault.Problem
	for _, dir := range []string{h.app.Vault.Layout.Outbox(), h.app.Vault.Layout.Inbox()} {
		files, err := h.app.Desk.List(dir)
		for _, f := range append(files, desk.File{Path: dir, Err: err}) {
			if f.Err != nil {
				problems = append(problems, vault.AsProblem(f.Path, f.Err))
			} else if vault.IsConflictCopy(f.Path) {
				problems = append(problems, desk.ConflictCopy(f.Path))
			}
		}
	}
	return problems
}
