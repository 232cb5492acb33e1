package app

import (
	"cmp"
	"slices"

	"chief/internal/brain/vault"
)

// Scope says whether an agent session in a folder belongs to the vault, and to
// which project. The innermost registered folder decides.
func (a *App) Scope(dir string) (project string, belongs bool) {
	dir = vault.RealPath(dir)
	longest := ""
	for folder, p := range a.Machine.Projects {
		folder, _ = a.Options.Dirs.Expand(folder)
		folder = vault.RealPath(folder)
		if vault.Within(dir, folder) && len(folder) > len(longest) &&
			a.isVault(cmp.Or(p.Vault, a.Machine.Vault, a.Vault.Dir)) {
			project, longest = p.Name, folder
		}
	}
	// A session that waits for capture may have run in the vault before that was moved.
	wasInVault := func(former string) bool {
		return vault.Within(dir, former) && vault.StampOf(former) == vault.Stamp{}
	}
	inVault := vault.Within(dir, a.Vault.Dir) || slices.ContainsFunc(a.identity.Former, wasInVault)
	return project, longest != "" || inVault || a.Machine.Agents.Everywhere
}

// IsDefaultVault reports whether the machine's config names this vault.
func (a *App) IsDefaultVault() bool { return a.isVault(a.Machine.Vault) }

func (a *App) isVault(named string) bool {
	dir, _ := a.Options.Dirs.Expand(named)
	return named != "" && vault.RealPath(dir) == a.Vault.Dir
}
