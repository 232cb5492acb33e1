package vault

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/spool"
)

// machine is what sets this machine apart from another of the same name.
type machine struct {
	ID    string    `json:"id"`
	Since time.Time `json:"since"`
	// Inherited is the last change that had been made under its name by then.
	Inherited string `json:"inherited,omitempty"`
}

func (v *Vault) machines() spool.Dir[machine] { return spool.Dir[machine](v.StateDir) }

// machine is made with the first change, under the vault's lock.
func (v *Vault) machine() machine {
	m, found, _ := v.machines().Get("machine")
	if found || v.Stateless {
		return m
	}
	m = machine{ID: NewID(6), Since: v.Now().Truncate(time.Second)}
	changes, _ := v.Log(namesakeHorizon)
	if i := slices.IndexFunc(changes, func(c Change) bool { return c.Host == v.Host }); i >= 0 {
		m.Inherited = changes[i].ID
	}
	if err := v.machines().Put("machine", m); err != nil {
		return machine{} // the change fails for the same cause
	}
	return m
}

// ForgetMachine has a state folder count all earlier changes under its name as its own.
func ForgetMachine(stateDir string) error { return spool.Dir[machine](stateDir).Remove("machine") }

// namesakeHorizon is how many of the latest changes are looked at.
const namesakeHorizon = 200

// Namesake returns the latest change that another machine made under this one's name while this one
// was in use. A machine that this one has replaced made none.
func (v *Vault) Namesake() (Change, error) {
	const recent = 3 * 24 * time.Hour
	own, found, err := v.machines().Get("machine")
	if !found {
		return Change{}, err
	}
	changes, err := v.Log(namesakeHorizon)
	renamed := map[string]bool{}
	for _, c := range changes {
		if c.ID == own.Inherited {
			break
		}
		if c.Host != v.Host {
			renamed[c.Machine] = true
		}
		isOthers := c.Host == v.Host && c.Machine != "" && c.Machine != own.ID && !renamed[c.Machine]
		if isOthers && !c.Time.Before(own.Since) && v.Now().Sub(c.Time).Abs() < recent {
			return c, err
		}
	}
	return Change{}, err
}

// HostsWithRecords lists the machines whose records of changes are here.
func (v *Vault) HostsWithRecords() []string {
	names, _ := v.Names(changes.Folder()) // none is here, then
	var hosts []string
	for _, name := range names {
		_, host, _ := strings.Cut(Stem(name), "--")
		hosts = append(hosts, host)
	}
	return hosts
}

// Origin is a vault's first change, which it keeps wherever its folder is moved.
type Origin struct {
	File   string `json:"file"`
	Change string `json:"change"`
}

// Origin is the zero value while the vault has no records.
func (v *Vault) Origin() Origin {
	months, _ := changes.Months(v)
	for _, files := range slices.Backward(months) {
		for _, file := range files {
			if id := v.firstChangeIn(file); id != "" {
				return Origin{file, id}
			}
		}
	}
	return Origin{}
}

// Has reports whether the vault is the one with that origin, or a copy of it.
func (v *Vault) Has(o Origin) bool {
	if o.Change == "" {
		return false
	}
	found, _ := ReadRecords[Change](v, o.File, `"id":"`+o.Change+`"`)
	return len(found) > 0
}

func (v *Vault) firstChangeIn(file string) string {
	f, err := v.open(file)
	if err != nil {
		return ""
	}
	defer f.Close()
	var first Change
	_ = json.NewDecoder(f).Decode(&first) // it has no id then
	return first.ID
}

// CurrentDir returns where the open folder is now. That is not Dir once the folder has been moved,
// and "" if it cannot be found.
func (v *Vault) CurrentDir() string {
	opened, err := v.root.Stat(".")
	if err != nil {
		return ""
	}
	isOpened := func(dir string) bool {
		info, err := os.Stat(dir)
		return err == nil && os.SameFile(info, opened)
	}
	if isOpened(v.Dir) {
		return v.Dir
	}
	folder, err := v.root.Open(".")
	if err != nil {
		return ""
	}
	defer folder.Close()
	if dir := pathOf(folder); isOpened(dir) {
		return dir
	}
	return ""
}
