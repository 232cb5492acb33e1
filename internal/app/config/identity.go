package config

import (
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/conffile"
)

// A vault is known by its first change, not by its path, so that its state follows it when its folder
// is renamed or moved. A copy beside the original is another vault.

// Identity ties a folder of state to a vault.
type Identity struct {
	// Dir is where the vault was last seen, and Former lists where it was before.
	Dir    string       `json:"dir"`
	Former []string     `json:"former,omitempty"`
	Origin vault.Origin `json:"origin"`
	Inode  uint64       `json:"inode"`

	folder string // its name under the state and the cache
}

const identityFile = "vault"

func (d Dirs) identityIn(folder string) spool.Dir[Identity] {
	return spool.Dir[Identity](filepath.Join(d.State, folder))
}

func (d Dirs) readIdentity(folder string) (Identity, bool) {
	id, found, _ := d.identityIn(folder).Get(identityFile) // a damaged one is written anew
	id.folder = folder
	return id, found
}

func (d Dirs) identities() []Identity {
	entries, _ := os.ReadDir(d.State)
	var all []Identity
	for _, e := range entries {
		if id, found := d.readIdentity(e.Name()); found {
			all = append(all, id)
		}
	}
	return all
}

func exists(path string) bool { return vault.StampOf(path) != vault.Stamp{} }

// IsVault reports whether a folder has a chief.toml.
func IsVault(dir string) bool { return dir != "" && exists(filepath.Join(dir, vault.ConfigFile)) }

// isAt reports whether a folder holds the vault.
func (id Identity) isAt(dir string) bool {
	v, err := vault.Open(vault.Options{Dir: dir})
	if err != nil {
		return false
	}
	defer v.Close()
	if origin := v.Origin(); origin != (vault.Origin{}) && id.Origin != (vault.Origin{}) {
		return v.Has(id.Origin)
	}
	return id.Inode == vault.StampOf(dir).Inode // it has no records to go by
}

// mayHaveMovedTo reports whether the vault is gone from its folder, and it or a copy is in another.
func (id Identity) mayHaveMovedTo(dir string) bool {
	return id.Dir != dir && (!IsVault(id.Dir) || !id.isAt(id.Dir)) && id.isAt(dir)
}

// StrandedState returns the state of a vault that is gone, of which the one in a folder is a copy.
func (d Dirs) StrandedState(dir string) (Identity, bool) {
	for _, id := range d.identities() {
		if !strings.HasSuffix(id.Dir, replaced) && id.mayHaveMovedTo(dir) {
			return id, true
		}
	}
	return Identity{}, false
}

// replaced ends the Dir of a state that no vault is to use again.
const replaced = " (replaced)"

// AdoptState gives such a copy the original's state, as after a move to another disk.
func (d Dirs) AdoptState(dir string) error {
	stranded, found := d.StrandedState(dir)
	if !found {
		return nil
	}
	for _, own := range d.identities() {
		if own.Dir != dir {
			continue
		}
		own.Dir = dir + replaced
		own.Inode = 0
		if err := d.identityIn(own.folder).Put(identityFile, own); err != nil {
			return err
		}
	}
	// What this machine did in the copy meanwhile is not another machine's work.
	if err := vault.ForgetMachine(d.StateOf(stranded)); err != nil {
		return err
	}
	stranded.Inode = vault.StampOf(dir).Inode
	return d.identityIn(stranded.folder).Put(identityFile, stranded)
}

// Identify returns the state of the vault in a folder. Its Dir is the old place if the vault has moved.
func (d Dirs) Identify(dir string, machine Machine) Identity {
	usual, recorded := d.readIdentity(folderFor(dir))
	if recorded && usual.Dir == dir {
		return usual
	}
	if !recorded && exists(filepath.Join(d.State, usual.folder)) {
		return Identity{Dir: dir, folder: usual.folder}
	}
	all := d.identities()
	if i := slices.IndexFunc(all, func(id Identity) bool { return id.Dir == dir }); i >= 0 {
		return all[i]
	}
	for _, id := range all {
		// Another inode may be a backup, opened while the vault's disk is away.
		if id.Inode == vault.StampOf(dir).Inode && id.mayHaveMovedTo(dir) {
			return id
		}
	}
	if id, found := d.movedUnderFormat1(dir, machine); found {
		return id
	}
	fresh := Identity{Dir: dir, folder: usual.folder}
	for n := 2; exists(filepath.Join(d.State, fresh.folder)); n++ {
		fresh.folder = fmt.Sprint(usual.folder, "-", n)
	}
	return fresh
}

// movedUnderFormat1 finds state that was named only by a path. It is this vault's if this machine
// has changed the vault before, and the config names just one vault that is gone.
func (d Dirs) movedUnderFormat1(dir string, machine Machine) (Identity, bool) {
	usedHere, _ := fs.Glob(os.DirFS(dir), ".chief/changes/*--"+machine.Host+".jsonl")
	if len(usedHere) == 0 {
		return Identity{}, false
	}
	var gone []Identity
	for _, named := range machine.vaults() {
		old, _ := d.Expand(named)
		old = vault.RealPath(old)
		_, recorded := d.readIdentity(folderFor(old))
		isNew := !slices.ContainsFunc(gone, func(id Identity) bool { return id.Dir == old })
		if !recorded && isNew && !IsVault(old) && exists(filepath.Join(d.State, folderFor(old))) {
			gone = append(gone, Identity{Dir: old, folder: folderFor(old)})
		}
	}
	if len(gone) != 1 {
		return Identity{}, false
	}
	return gone[0], true
}

// vaults lists the folders that the config names as vaults.
func (m Machine) vaults() []string {
	named := append(slices.Sorted(maps.Keys(m.Sync)), m.Vault)
	for _, p := range m.Projects {
		named = append(named, p.Vault)
	}
	return slices.DeleteFunc(named, func(dir string) bool { return dir == "" })
}

// MovedTo returns where the vault that was in a folder is now, or "".
func (d Dirs) MovedTo(old string) string {
	old = vault.RealPath(old)
	for _, id := range d.identities() {
		wasThere := slices.Contains(id.Former, old)
		if wasThere && IsVault(id.Dir) {
			return id.Dir
		}
		if id.Dir != old && !wasThere {
			continue
		}
		// A renamed folder keeps its inode, which a backup beside it does not share.
		siblings, _ := os.ReadDir(filepath.Dir(id.Dir))
		for _, e := range siblings {
			dir := filepath.Join(filepath.Dir(id.Dir), e.Name())
			if e.IsDir() && vault.StampOf(dir).Inode == id.Inode && IsVault(dir) && id.isAt(dir) {
				return dir
			}
		}
	}
	return ""
}

// FollowMove has the config and the state name a vault's new folder.
func (d Dirs) FollowMove(id *Identity, dir string, machine *Machine) error {
	old := id.Dir
	isOld := func(named string) bool {
		expanded, _ := d.Expand(named)
		return named != "" && vault.RealPath(expanded) == old
	}
	var edits []func(text string) (string, error)
	if isOld(machine.Vault) && !IsVault(old) {
		machine.Vault = d.Short(dir)
		edits = append(edits, func(text string) (string, error) {
			return WithTopKey(text, "vault", machine.Vault), nil
		})
	}
	for named, link := range maps.Clone(machine.Sync) {
		if !isOld(named) {
			continue
		}
		delete(machine.Sync, named)
		machine.Sync[d.Short(dir)] = link
		edits = append(edits,
			func(text string) (string, error) { return conffile.RemoveTable(text, []string{"sync", named}) },
			func(text string) (string, error) {
				return conffile.SetTable(text, []string{"sync", d.Short(dir)}, link)
			})
	}
	for folder, project := range machine.Projects {
		if !isOld(project.Vault) {
			continue
		}
		project.Vault = dir
		machine.Projects[folder] = project
		edits = append(edits, func(text string) (string, error) {
			return conffile.SetTable(text, []string{"projects", folder}, project)
		})
	}
	if err := d.editConfig(edits); err != nil {
		return fmt.Errorf("the vault has moved from %s, and %s could not be changed to say so: %w", old, d.ConfigFile,
			err)
	}
	id.Dir = dir
	id.Former = append(id.Former, old)
	return d.identityIn(id.folder).Put(identityFile, *id)
}

// LeaveState frees the path of a vault that has gone from it, for a new vault that is made there.
func (d Dirs) LeaveState(dir string) error {
	for _, id := range d.identities() {
		if id.Dir != dir || id.Origin.Change != "" && exists(filepath.Join(dir, id.Origin.File)) {
			continue
		}
		id.Dir = dir + " (moved away)"
		if err := d.identityIn(id.folder).Put(identityFile, id); err != nil {
			return err
		}
	}
	return nil
}

// Record notes what the vault can be known by, once it has state worth following it.
func (d Dirs) Record(id Identity, v *vault.Vault) Identity {
	if !exists(v.StateDir) || v.CurrentDir() != v.Dir {
		return id
	}
	inode := vault.StampOf(v.Dir).Inode
	if id.Inode == inode && exists(v.Abs(id.Origin.File)) && id.Origin.Change != "" {
		return id
	}
	current := id
	current.Inode = inode
	current.Origin = v.Origin()
	// On a full disk the path still names the state, and the next command tries again.
	if d.identityIn(id.folder).Put(identityFile, current) != nil {
		return id
	}
	return current
}

// StateOf returns a vault's own folder in the state.
func (d Dirs) StateOf(id Identity) string { return filepath.Join(d.State, id.folder) }

// CacheOf returns a vault's own folder in the cache.
func (d Dirs) CacheOf(id Identity) string { return filepath.Join(d.Cache, id.folder) }

// WasUsedHere reports whether the vault in a folder has state on this machine.
func (d Dirs) WasUsedHere(dir string) bool { return exists(d.StateOf(d.Identify(dir, Machine{}))) }
