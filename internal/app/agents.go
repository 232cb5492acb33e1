package app

import (
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/conffile"
)

// Program returns this binary's path. The one on PATH is preferred, since a
// package manager keeps that working through an upgrade.
func Program() (string, error) {
	self, err := os.Executable()
	onPath, lookErr := exec.LookPath("chief")
	if lookErr == nil && vault.RealPath(onPath) == vault.RealPath(self) {
		return onPath, nil
	}
	return self, err
}

// Reach says how an agent is to run chief on this vault.
func (a *App) Reach() (agentcli.Chief, error) {
	program, err := Program()
	if strings.Contains(program, "/go-build") {
		err = errors.New("`go run` deletes its binary, so an agent could not start it; " +
			"run `go install ./cmd/chief` and use that")
	}
	v, folders := a.Vault, a.Vault.Layout.Folders
	c := agentcli.Chief{
		Program: program, Vault: v.Dir, Skills: v.Abs(folders.Skills), Env: map[string]string{},
		Private: []string{v.Abs(folders.Desk), v.Abs(folders.Log), v.Abs(".chief")},
	}
	if !a.isDefaultVault() {
		c.Flags = []string{"--vault", v.Dir}
	}
	// Agents start their servers with few variables.
	for _, name := range []string{"CHIEF_CONFIG", "CHIEF_HOST", "XDG_CONFIG_HOME", "XDG_STATE_HOME", "XDG_CACHE_HOME"} {
		if value := os.Getenv(name); value != "" {
			c.Env[name] = value
		}
	}
	return c, err
}

func (a *App) isDefaultVault() bool { return a.isVault(a.Machine.Vault) }

func (a *App) isVault(named string) bool {
	dir, _ := a.Options.Dirs.Expand(named)
	return named != "" && vault.RealPath(dir) == a.Vault.Dir
}

func (d Dirs) receiptFile(agent agentcli.Agent) string {
	name := agent.Profile().Name + "-" + vault.Sum(agent.Dir(d.Home))[:8]
	return filepath.Join(d.State, "connected", name+".json")
}

// Connected reports whether Connect has been run for an agent.
func (d Dirs) Connected(agent agentcli.Agent) bool {
	_, err := os.Stat(d.receiptFile(agent))
	return err == nil
}

// Connect wires an agent to the vault, and returns what that changes.
func (a *App) Connect(agent agentcli.Agent, dryRun bool) ([]agentcli.Step, error) {
	c, err := a.Reach()
	if err != nil {
		return nil, err
	}
	return a.Options.Dirs.install(agent, agent.Wiring(a.Options.Dirs.Home, c), dryRun)
}

// Disconnect takes out what Connect added. It needs no vault.
func (d Dirs) Disconnect(agent agentcli.Agent, dryRun bool) ([]agentcli.Step, error) {
	return d.install(agent, nil, dryRun)
}

func (d Dirs) install(agent agentcli.Agent, wanted []agentcli.Addition, dryRun bool) ([]agentcli.Step, error) {
	var old agentcli.Receipt
	text, err := conffile.Read(d.receiptFile(agent))
	if err != nil {
		return nil, err
	}
	_ = json.Unmarshal([]byte(text), &old) // with no receipt, only what is plainly chief's is removed
	if wanted == nil {
		usual := agent.Wiring(d.Home, agentcli.Chief{Program: "chief"})
		old.Added = append(old.Added, agentcli.Recognisable(usual)...)
	}
	receipt, steps, apply, err := agentcli.Install(old, wanted)
	if err != nil || dryRun {
		return steps, err
	}
	saveReceipt := func(text string) error {
		return conffile.Update(d.receiptFile(agent), func(string) (string, error) { return text, nil })
	}
	if wanted == nil {
		if err := apply(); err != nil {
			return nil, err
		}
		return steps, saveReceipt("")
	}
	// The receipt goes first, so that a crash leaves nothing that cannot be removed.
	data, _ := json.Marshal(receipt)
	if err := saveReceipt(string(data)); err != nil {
		return nil, err
	}
	return steps, apply()
}

// SetEverywhere chooses whether sessions in every folder belong to the vault.
func (a *App) SetEverywhere(on bool) error {
	a.Machine.Agents.Everywhere = on
	return setConfig(a.Options.Dirs, a.Machine.Agents, "agents")
}
