package install

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"

	"chief/internal/app/config"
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
func (in Installer) Reach() (agentcli.Chief, error) {
	program, err := Program()
	if strings.Contains(program, "/go-build") {
		err = errors.New("`go run` deletes its binary, so an agent could not start it; " +
			"run `go install ./cmd/chief` and use that")
	}
	v := in.app.Vault
	folders := in.app.Vault.Layout.Folders
	c := agentcli.Chief{
		Program: program, Vault: v.Dir, Skills: v.Abs(folders.Skills), Env: map[string]string{},
		Private: []string{v.Abs(folders.Desk), v.Abs(folders.Log), v.Abs(".chief")},
	}
	if !in.app.IsDefaultVault() {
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

// Connect wires an agent to the vault, and returns what that changes.
func (in Installer) Connect(agent agentcli.Agent, dryRun bool) ([]agentcli.Step, error) {
	c, err := in.Reach()
	if err != nil {
		return nil, err
	}
	return install(in.app.Options.Dirs, agent, agent.Wiring(in.app.Options.Dirs.Home, c), dryRun)
}

// Disconnect takes out what Connect added. It needs no vault.
func Disconnect(d config.Dirs, agent agentcli.Agent, dryRun bool) ([]agentcli.Step, error) {
	return install(d, agent, nil, dryRun)
}

func install(d config.Dirs, agent agentcli.Agent, wanted []agentcli.Addition, dryRun bool) ([]agentcli.Step, error) {
	var old agentcli.Receipt
	text, err := conffile.Read(d.ReceiptFile(agent))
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
		return conffile.Update(d.ReceiptFile(agent), func(string) (string, error) { return text, nil })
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
func (in Installer) SetEverywhere(on bool) error {
	in.app.Machine.Agents.Everywhere = on
	return config.SetTable(in.app.Options.Dirs, in.app.Machine.Agents, "agents")
}

// WiringFault says what an agent's settings lack of chief's, or is nil.
func (in Installer) WiringFault(agent agentcli.Agent) error {
	steps, err := in.Connect(agent, true)
	if len(steps) > 0 {
		return fmt.Errorf("%s lacks its %s", in.app.Options.Dirs.Short(steps[0].File), steps[0].Kind)
	}
	return err
}
