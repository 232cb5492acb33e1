package install

import (
	"fmt"
	"os"
	"slices"

	"chief/internal/app/config"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
)

// Register makes a folder's agent sessions belong to a project, whose note is
// created if there is none.
func (in Installer) Register(actor, name, dir string, edit memory.SubjectEdit) (memory.Subject, vault.Change, error) {
	dir, err := in.app.Options.Dirs.Expand(dir)
	if info, missing := os.Stat(dir); err != nil || missing != nil || !info.IsDir() {
		return memory.Subject{}, vault.Change{}, fmt.Errorf("%s is not a folder", dir)
	}
	project, change, err := in.app.Memory.SaveSubject(actor, memory.Project, name, edit)
	folder := config.ProjectFolder{Name: vault.Stem(project.Path)}
	if !in.app.IsDefaultVault() {
		folder.Vault = in.app.Vault.Dir
	}
	if err == nil {
		err = config.SetTable(in.app.Options.Dirs, folder, "projects", in.folderKey(dir))
	}
	return project, change, err
}

// folderKey spells a folder as the config already does, if it does.
func (in Installer) folderKey(dir string) string {
	for key := range in.app.Machine.Projects {
		if known, _ := in.app.Options.Dirs.Expand(key); vault.RealPath(known) == vault.RealPath(dir) {
			return key
		}
	}
	return in.app.Options.Dirs.Short(dir)
}

// Unregister reverses Register for a folder. The project's note stays.
func (in Installer) Unregister(dir string) error {
	dir, err := in.app.Options.Dirs.Expand(dir)
	if _, known := in.app.Machine.Projects[in.folderKey(dir)]; !known || err != nil {
		return fmt.Errorf("%s is not registered; `chief status` lists the folders that are", dir)
	}
	return config.RemoveTable(in.app.Options.Dirs, "projects", in.folderKey(dir))
}

// Unregistered lists the folders that the agents were lately used in, and whose
// sessions do not belong to the vault.
func (in Installer) Unregistered(agents []agentcli.Agent) []string {
	const perAgent = 5
	var offer []string
	for _, agent := range agents {
		recent := slices.DeleteFunc(agent.RecentFolders(in.app.Options.Dirs.Home), func(dir string) bool {
			_, belongs := in.app.Scope(dir)
			// Registering the home folder would be everywhere by another name.
			return belongs || slices.Contains(offer, dir) || dir == "/" || vault.Within(in.app.Options.Dirs.Home, dir)
		})
		offer = append(offer, recent[:min(perAgent, len(recent))]...)
	}
	return offer
}
