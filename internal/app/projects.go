package app

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
)

// Register makes a folder's agent sessions belong to a project, whose note is
// created if there is none.
func (a *App) Register(actor, name, dir string, edit memory.SubjectEdit) (memory.Subject, vault.Change, error) {
	dir, err := a.Options.Dirs.Expand(dir)
	if info, missing := os.Stat(dir); err != nil || missing != nil || !info.IsDir() {
		return memory.Subject{}, vault.Change{}, fmt.Errorf("%s is not a folder", dir)
	}
	project, change, err := a.Memory.SaveSubject(actor, memory.Project, name, edit)
	folder := ProjectFolder{Name: vault.Stem(project.Path)}
	if !a.isDefaultVault() {
		folder.Vault = a.Vault.Dir
	}
	if err == nil {
		err = setConfig(a.Options.Dirs, folder, "projects", a.folderKey(dir))
	}
	return project, change, err
}

// folderKey spells a folder as the config already does, if it does.
func (a *App) folderKey(dir string) string {
	for key := range a.Machine.Projects {
		if known, _ := a.Options.Dirs.Expand(key); vault.RealPath(known) == vault.RealPath(dir) {
			return key
		}
	}
	return a.Options.Dirs.Short(dir)
}

// Unregister reverses Register for a folder. The project's note stays.
func (a *App) Unregister(dir string) error {
	dir, err := a.Options.Dirs.Expand(dir)
	if _, known := a.Machine.Projects[a.folderKey(dir)]; !known || err != nil {
		return fmt.Errorf("%s is not registered; `chief status` lists the folders that are", dir)
	}
	return dropConfig(a.Options.Dirs, "projects", a.folderKey(dir))
}

// Unregistered lists the folders that the agents were lately used in, and whose
// sessions do not belong to the vault.
func (a *App) Unregistered(agents []agentcli.Agent) []string {
	const perAgent = 5
	var offer []string
	for _, agent := range agents {
		recent := slices.DeleteFunc(agent.RecentFolders(a.Options.Dirs.Home), func(dir string) bool {
			_, belongs := a.Scope(dir)
			// Registering the home folder would be everywhere by another name.
			return belongs || slices.Contains(offer, dir) || dir == "/" || vault.Within(a.Options.Dirs.Home, dir)
		})
		offer = append(offer, recent[:min(perAgent, len(recent))]...)
	}
	return offer
}

// Scope says whether an agent session in a folder belongs to the vault, and to
// which project. The innermost registered folder decides.
func (a *App) Scope(dir string) (project string, belongs bool) {
	dir, longest := vault.RealPath(dir), ""
	for folder, p := range a.Machine.Projects {
		folder, _ = a.Options.Dirs.Expand(folder)
		if folder = vault.RealPath(folder); vault.Within(dir, folder) && len(folder) > len(longest) && a.isVault(cmp.Or(p.Vault, a.Machine.Vault, a.Vault.Dir)) {
			project, longest = p.Name, folder
		}
	}
	// A session that waits for capture may have run in the vault before that was moved.
	wasInVault := func(former string) bool { return vault.Within(dir, former) && !exists(former) }
	inVault := vault.Within(dir, a.Vault.Dir) || slices.ContainsFunc(a.identity.Former, wasInVault)
	return project, longest != "" || inVault || a.Machine.Agents.Everywhere
}
