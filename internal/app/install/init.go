package install

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"chief/internal/app"
	"chief/internal/app/config"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/connector/automation"
	"chief/internal/duty/brief"
	"chief/internal/duty/doctor"
	"chief/internal/duty/machines"
	"chief/internal/duty/routine"
	"chief/internal/duty/setup"
	"chief/internal/duty/skill"
)

// Plan is what Init will meet, for a caller that asks questions first.
type Plan struct {
	Dir       string
	SetUp     bool   // the folder is a vault already
	Protected string // the macOS folder around it that background programs cannot read
	Zone      string // this machine's, or "" if it has no name
	// Known says which answers have a note of their own already.
	Known struct{ About, Goals bool }
}

// PlanInit looks at the folder that opts names. With none named it is the vault
// that other commands would use, else the working folder.
func PlanInit(opts app.Options) (Plan, error) {
	machine, _, err := config.LoadMachine(opts.Dirs)
	if err != nil {
		return Plan{}, err
	}
	cwd, _ := os.Getwd()
	var p Plan
	p.Dir, err = opts.Dirs.Expand(cmp.Or(opts.Vault, config.VaultAround(cwd), cwd))
	if err != nil {
		return Plan{}, err
	}
	if opts.Vault == "" && p.Dir == opts.Dirs.Home {
		// The home folder is where a shell starts, not a choice.
		p.Dir, err = opts.Dirs.Expand(cmp.Or(machine.Vault, "~/brain"))
		if err != nil {
			return Plan{}, err
		}
	}
	_, err = config.ReadSettings(p.Dir)
	p.SetUp = !errors.Is(err, fs.ErrNotExist)
	if outer := config.VaultAround(p.Dir); outer != "" && !p.SetUp {
		return Plan{}, fmt.Errorf("%s is inside the vault at %s; choose a folder outside it", p.Dir, outer)
	}
	p.Protected = setup.ProtectedFolder(runtime.GOOS, opts.Dirs.Home, p.Dir)
	if zone := config.LocalZone().String(); zone != "Local" {
		p.Zone = zone
	}
	files := setup.Detect(p.Dir).WithDefaults().Files
	there := func(path string) bool {
		return path != "" && vault.StampOf(filepath.Join(p.Dir, path)) != vault.Stamp{}
	}
	p.Known.About = there(files.Self)
	p.Known.Goals = there(files.Goals) || there(files.NorthStar)
	return p, nil
}

// Answers are what the user said at set-up. Any may be empty.
type Answers struct {
	Name string
	Zone config.Zone
	setup.Answers
}

// Initialised is what Init did.
type Initialised struct {
	Vault   string   `json:"vault"`
	Created []string `json:"created"`
	// AddedTo are the notes that were there already, and that an answer was added to.
	AddedTo []string `json:"added_to,omitempty"`
	// Notes are what the user should know about files that were left as they are.
	Notes []string `json:"notes"`
}

// Init makes a folder a vault. It adds files, and alters one only to add an answer to it.
func Init(opts app.Options, p Plan, answers Answers) (*app.App, Initialised, error) {
	done := Initialised{Created: []string{}, Notes: []string{}}
	machine, warnings, err := config.LoadMachine(opts.Dirs)
	if err != nil {
		return nil, done, err
	}
	if err := os.MkdirAll(p.Dir, 0o755); err != nil {
		return nil, done, fmt.Errorf("make the vault's folder: %w", err)
	}
	knownHome := homeInLog(p.Dir)
	text, err := config.ReadSettings(p.Dir)
	if errors.Is(err, fs.ErrNotExist) {
		text, err = newSettings(p, answers, cmp.Or(knownHome, machine.Host))
		err = errors.Join(err, opts.Dirs.LeaveState(vault.RealPath(p.Dir)))
	}
	if err != nil {
		return nil, done, err
	}
	if err := opts.Dirs.AdoptState(vault.RealPath(p.Dir)); err != nil {
		return nil, done, err
	}
	a, err := app.Wire(opts, p.Dir, machine, text, warnings)
	if err != nil {
		return nil, done, err
	}
	done.Vault = a.Vault.Dir
	if err := os.MkdirAll(a.Vault.StateDir, 0o700); err != nil {
		return a, done, err
	}
	files := append(setup.Files(a.Memory, answers.Answers),
		setup.File{Path: a.Vault.Layout.Files.BriefTemplate, Text: brief.DefaultTemplate},
		setup.File{Path: vault.ConfigFile, Text: text})
	for name, text := range routine.Shipped() {
		if !p.SetUp && knownHome == "" { // one that the user deleted stays so
			files = append(files, setup.File{Path: path.Join(a.Vault.Layout.Folders.Routines, name), Text: text})
		}
	}
	change, err := setup.Create(a.Vault, vault.User, files)
	if err != nil {
		return a, done, err
	}
	addedTo, unsaved := setup.AddAnswers(a.Memory, answers.Answers, change.Paths())
	done.AddedTo = addedTo
	done.Notes = append(done.Notes, unsaved...)
	skills, err := a.Operations.Skills.Install(skill.Shipped(), false)
	if err != nil {
		return a, done, err
	}
	var audit vault.Change
	if !setup.Taken(a.Vault, a.Auditor().Path()) {
		_, audit, err = For(a).Audit(context.Background(), vault.Chief)
	}
	if err != nil {
		return a, done, err
	}
	if err := a.Routines.Notice(); err != nil {
		return a, done, err
	}
	done.Created = slices.Concat(change.Paths(), skills.Paths(), audit.Paths())
	if zone := answers.Zone; zone.Location != nil && zone.String() != a.Settings.Timezone.String() {
		done.Notes = append(done.Notes,
			fmt.Sprintf("The time zone stays %s; change it in %s.", a.Settings.Timezone, vault.ConfigFile))
	}
	if guide, _ := a.Vault.Read("AGENTS.md"); !strings.Contains(guide, "chief context") {
		done.Notes = append(done.Notes,
			"AGENTS.md is yours and was left as it is. Add a line that tells agents to run `chief context` first.")
	}
	note, err := For(a).rememberVault()
	if note != "" {
		done.Notes = append(done.Notes, note)
	}
	return a, done, err
}

// homeInLog returns the home machine that a folder's log shows, if it has one. Some sync services bring
// the log and leave out chief.toml.
func homeInLog(dir string) string {
	v, err := vault.Open(vault.Options{Dir: dir, Layout: setup.Detect(dir).WithDefaults(), Now: time.Now})
	if err != nil {
		return ""
	}
	defer v.Close()
	return machines.Keeper{Vault: v}.HomeFromLog()
}

const settingsHelp = `
# [thresholds]
# outbox_settle = "2s"    # a file in the outbox must hold still this long
# outbox_quiet = "30s"    # and one seen changing there, this long
# outbox_grace = "2m"     # an ask moved with no answer comes back after this long
# thread_stale_days = 7   # a thread with no news for longer is drifting
# max_active = 7          # more Active tasks than this is drift
# daily_tokens = 1000000  # models stop for the day at this many
`

func newSettings(p Plan, answers Answers, host string) (string, error) {
	layout := setup.Detect(p.Dir)
	zone := p.Zone
	if answers.Zone.Location != nil {
		zone = answers.Zone.String()
	}
	text, err := toml.Marshal(struct {
		Name     string        `toml:"name"`
		Timezone string        `toml:"timezone,omitempty"`
		Home     string        `toml:"home" comment:"The machine in charge of messages."`
		Folders  vault.Folders `toml:"folders,omitempty"`
		Files    vault.Files   `toml:"files,omitempty"`
	}{markdown.OneLine(answers.Name), zone, host, layout.Folders, layout.Files})
	return string(text) + settingsHelp, err
}

// rememberVault writes the machine's config if there is none. It fixes the host
// too, since a Mac's hostname changes with the network.
func (in Installer) rememberVault() (note string, err error) {
	d := in.app.Options.Dirs
	if _, err := os.Lstat(d.ConfigFile); err == nil {
		if in.app.IsDefaultVault() {
			return "", nil
		}
		return fmt.Sprintf("%s was left as it is. To use this vault from any folder, set vault = %q there.",
			d.Short(d.ConfigFile), d.Short(in.app.Vault.Dir)), nil
	}
	in.app.Machine.Vault = d.Short(in.app.Vault.Dir)
	text, err := toml.Marshal(in.app.Machine)
	if err == nil {
		err = os.MkdirAll(filepath.Dir(d.ConfigFile), 0o700)
	}
	if err == nil {
		err = os.WriteFile(d.ConfigFile, text, 0o600)
	}
	if err != nil {
		return "", fmt.Errorf("the vault is ready, but its place could not be saved: %w; name it with --vault", err)
	}
	return "", nil
}

// Audit lists what runs by itself for the user on this machine.
func (in Installer) Audit(ctx context.Context, actor string) (doctor.Audit, vault.Change, error) {
	var jobs []automation.Job
	if d := in.app.Options.Dirs; !d.Scratch {
		var folders []string
		for _, folder := range slices.Sorted(maps.Keys(in.app.Machine.Projects)) {
			folder, _ = d.Expand(folder)
			folders = append(folders, folder)
		}
		jobs = automation.Find(ctx, d.Home, in.app.Vault.Dir, folders)
	}
	return in.app.Auditor().Record(actor, jobs)
}
