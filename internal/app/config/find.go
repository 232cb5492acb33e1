package config

import (
	"os"
	"path/filepath"

	"chief/internal/brain/vault"
)

// VaultAround returns the vault that a folder is in, or "".
func VaultAround(dir string) string {
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, vault.ConfigFile)); err == nil {
			return dir
		}
	}
	return ""
}
