package daemon

import (
	"context"
	"io"
	"log"
	"os"
	"path/filepath"
	"testing"
	"time"

	"chief/internal/app"
	"chief/internal/app/config"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
	"chief/internal/duty/supervisor"
)

func TestAnEditMadeDuringAReloadIsSeen(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	save := func(name string) {
		vaulttest.Check(t, os.WriteFile(filepath.Join(dir, vault.ConfigFile), []byte("name = '"+name+"'\n"), 0o600))
	}
	save("Before")
	reloaded, err := app.Open(app.Options{Vault: dir, Dirs: config.Dirs{
		Home:       home,
		ConfigFile: filepath.Join(home, "config.toml"),
		State:      filepath.Join(home, "state"),
		Cache:      filepath.Join(home, "cache"),
	}})
	vaulttest.Check(t, err)
	defer reloaded.Close()
	// The config has been read, and the daemon is not yet watching it.
	save("Meanwhile")
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	discard := &daemonLog{Logger: log.New(io.Discard, "", 0), told: map[string]time.Time{}}
	next := watch(ctx, reloaded, discard, supervisor.New(reloaded.Vault))
	if next == nil {
		t.Fatal("the edit was missed")
	}
	defer next.Close()
	if next.Settings.Name != "Meanwhile" {
		t.Errorf("the name is %s", next.Settings.Name)
	}
}
