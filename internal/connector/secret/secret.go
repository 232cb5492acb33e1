// Package secret fetches the credentials that a config names.
package secret

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"sync"
	"time"
)

// Ref is "env:NAME", "file:PATH", "cmd:COMMAND", "keyring:NAME" or the secret itself.
type Ref string

// lookUp is the system's own command for reading its keyring.
func lookUp(name string) []string {
	if runtime.GOOS == "darwin" {
		return []string{"/usr/bin/security", "find-generic-password", "-s", "chief", "-a", name, "-w"}
	}
	return []string{"secret-tool", "lookup", "--", "service", "chief", "username", name}
}

func output(ctx context.Context, argv ...string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.WaitDelay = time.Second
	return cmd.Output()
}

// Get returns the secret, or "" for an empty Ref. No error holds any of it.
func (r Ref) Get(ctx context.Context) (value string, err error) {
	var data []byte
	switch kind, name, _ := strings.Cut(string(r), ":"); kind {
	case "env":
		value = os.Getenv(name)
	case "file":
		if home, _ := os.UserHomeDir(); strings.HasPrefix(name, "~/") {
			name = home + name[1:]
		}
		data, err = os.ReadFile(name)
	case "cmd":
		r = "cmd:…" // the command may hold it
		data, err = output(ctx, "sh", "-c", name)
	case "keyring":
		data, err = output(ctx, lookUp(name)...)
		if errors.Is(err, exec.ErrNotFound) {
			err = errors.New("secret-tool is not installed; " +
				"it is in your system's libsecret-tools or libsecret package")
		} else if err != nil {
			err = fmt.Errorf("the keyring is locked or lacks it (%w); docs/security.md says how to store it", err)
		}
	default:
		return string(r), nil
	}
	// Password stores keep other fields on later lines.
	value, _, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(value+string(data), "\ufeff")), "\n")
	value = strings.TrimSpace(value)
	if value == "" && err == nil {
		err = errors.New("it is empty or not set")
	}
	if err != nil {
		return "", fmt.Errorf("get the secret %q: %w; check it in the machine's config", r, err)
	}
	return value, nil
}

// Hide takes secrets out of an error's text, since servers quote them back.
func Hide(err error, secrets ...string) error {
	if err == nil {
		return nil
	}
	text := err.Error()
	for _, s := range secrets {
		if len(s) >= 4 {
			text = strings.ReplaceAll(text, s, "[secret]")
		}
	}
	return hidden{text, err}
}

type hidden struct {
	text  string
	cause error
}

func (h hidden) Error() string { return h.text }
func (h hidden) Unwrap() error { return h.cause }

// Kept fetches a secret once, for a caller that needs it often. A failure is not kept.
type Kept struct {
	mu    sync.Mutex
	value string
}

// Get returns the secret.
func (k *Kept) Get(ctx context.Context, r Ref) (_ string, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	if k.value == "" {
		k.value, err = r.Get(ctx)
	}
	return k.value, err
}
