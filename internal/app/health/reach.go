package health

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"

	"chief/internal/app/install"
	"chief/internal/brain/vault"
	"chief/internal/duty/setup"
	"chief/internal/duty/source"
)

func (h Checker) chatChecks(ctx context.Context) (checks []Check) {
	for _, name := range slices.Sorted(maps.Keys(h.app.Chats)) {
		bot, err := h.app.Chats[name].Transport.Name(ctx)
		if one := h.app.Chats[name].Health(); err == nil && one.Error != "" {
			err = errors.New(one.Error)
		}
		checks = append(checks, checked(name, bot+" answers", err,
			"an outage passes by itself; otherwise check its token, and that no other program uses the same bot"))
	}
	return checks
}

func (h Checker) sourceChecks(ctx context.Context) (checks []Check) {
	h.app.Operations.Sources.Refresh(ctx, source.All, 0, source.UsualWait)
	const remedy = "check its address and secret in the machine's config, or run `chief connect` for it again"
	for _, one := range h.app.Operations.Sources.Health(source.All) {
		checks = append(checks, checked(one.Name, "it answers", one.Fault(h.app.Vault.Now()), remedy))
	}
	ctx, cancel := context.WithTimeout(ctx, source.DaemonWait)
	defer cancel()
	for _, name := range slices.Sorted(maps.Keys(h.app.Operations.Meetings.Sources)) {
		_, err := h.app.Operations.Meetings.Sources[name].List(ctx, h.app.Vault.Now(), h.app.Vault.Now())
		checks = append(checks, checked("meetings "+name, "it answers", err, remedy))
	}
	for _, name := range slices.Sorted(maps.Keys(h.app.Machine.MCP)) {
		listed, err := h.app.Operations.Own.List(ctx, name, 0)
		checks = append(checks, checked("mcp "+name, fmt.Sprint(len(listed), " tools"), err, remedy))
	}
	return checks
}

// reachChecks are what can work at a terminal and still fail inside a service.
func (h Checker) reachChecks(ctx context.Context) []Check {
	_, err := h.app.Vault.Names(".")
	remedy := h.vaultRemedy()
	unwritable, isUnwritable := errors.AsType[*vault.Problem](h.app.Vault.CheckWritable())
	if err == nil && isUnwritable {
		err = errors.New(unwritable.Path + " " + unwritable.What + ", so no model is called")
		remedy = unwritable.Fix
	}
	checks := []Check{checked("vault", h.app.Vault.Dir+" can be read and written", err, remedy)}
	if h.app.Syncer.On() {
		checks = append(checks, checked("git", "the remote answers", h.app.Syncer.Reach(ctx),
			"git must reach it with no prompt: use a credential helper, or an SSH key that needs no agent"))
	}
	for _, name := range slices.Sorted(maps.Keys(h.app.Machine.Models)) {
		if isUnwritable {
			break
		}
		engine, err := h.app.Engine(name)
		if err == nil {
			err = h.app.TryModel(ctx, engine)
		}
		checks = append(checks, checked("model "+name, "it answers", err,
			"check its login, or its key and address; "+
				"a service has none of your shell's variables, so give the key as file:, cmd: or keyring:"))
	}
	return slices.Concat(checks, h.sourceChecks(ctx), h.chatChecks(ctx))
}

func (h Checker) vaultRemedy() string {
	if folder := setup.ProtectedFolder(runtime.GOOS, h.app.Options.Dirs.Home, h.app.Vault.Dir); folder != "" {
		program, _ := install.Program()
		return fmt.Sprintf("macOS keeps background programs out of %s: add %s under System Settings, Privacy & "+
			"Security, Full Disk Access, or move the vault to ~/brain", folder, program)
	}
	return "check the folder's owner and permissions"
}
