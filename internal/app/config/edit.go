package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"chief/internal/brain/vault"
	"chief/internal/connector/conffile"
)

// SetTable writes a table of the machine's config, and leaves the rest of the file as it is.
func SetTable[T any](d Dirs, values T, table ...string) error {
	return conffile.Update(d.ConfigFile, func(text string) (string, error) {
		return conffile.SetTable(text, table, values)
	})
}

// RemoveTable takes a table out of the machine's config, if it is there.
func RemoveTable(d Dirs, table ...string) error {
	return conffile.Update(d.ConfigFile, func(text string) (string, error) { return conffile.RemoveTable(text, table) })
}

// Forget removes a table from the machine's config.
func (d Dirs) Forget(table ...string) error {
	before := vault.StampOf(d.ConfigFile)
	if err := RemoveTable(d, table...); err != nil || vault.StampOf(d.ConfigFile) != before {
		return err
	}
	return fmt.Errorf("%s has no [%s]", d.Short(d.ConfigFile), strings.Join(table, "."))
}

func (d Dirs) editConfig(edits []func(text string) (string, error)) error {
	if len(edits) == 0 || !exists(d.ConfigFile) {
		return nil
	}
	return conffile.Update(d.ConfigFile, func(text string) (_ string, err error) {
		for _, edit := range edits {
			text, err = edit(text)
			if err != nil {
				return "", err
			}
		}
		return text, nil
	})
}

// WithTopKey sets a key that stands above every table, and leaves the other lines as they are.
func WithTopKey(text, key, value string) string {
	setting, _ := toml.Marshal(map[string]string{key: value}) // a string always encodes
	text, hadMark := strings.CutPrefix(text, "\ufeff")
	lines := strings.SplitAfter(text, "\n")
	if at := lineOf(text, key); at > 0 {
		lines[at-1] = string(setting)
	} else {
		lines = slices.Insert(lines, 0, string(setting))
	}
	if hadMark {
		return "\ufeff" + strings.Join(lines, "")
	}
	return strings.Join(lines, "")
}
