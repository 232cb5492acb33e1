package config

import (
	"os"
	"path/filepath"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
)

// ReceiptFile records what `chief connect` added to an agent's settings.
func (d Dirs) ReceiptFile(agent agentcli.Agent) string {
	name := agent.Profile().Name + "-" + vault.Sum(agent.Dir(d.Home))[:8]
	return filepath.Join(d.State, "connected", name+".json")
}

// Connected reports whether Connect has been run for an agent.
func (d Dirs) Connected(agent agentcli.Agent) bool {
	_, err := os.Stat(d.ReceiptFile(agent))
	return err == nil
}

// ConnectedSince returns when an agent was last connected.
func (d Dirs) ConnectedSince(agent agentcli.Agent) (time.Time, bool) {
	info, err := os.Stat(d.ReceiptFile(agent))
	if err != nil {
		return time.Time{}, false
	}
	return info.ModTime(), true
}
