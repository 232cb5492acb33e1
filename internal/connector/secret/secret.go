// Package secret fetches the credentials that a config names.
package secret

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"time"

	"github.com/zalando/go-keyring"
)

// Ref is "env:NAME", "file:PATH", "cmd:COMMAND", "keyring:NAME" or the secret itself.
type Ref string

// Service is the name that chief's secrets have in the system's keyring.
const Service = "chief"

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
		ctx, cancel := context.WithTimeout(ctx, 30*time.Second)
		defer cancel()
		cmd := exec.CommandContext(ctx, "sh", "-c", name)
		cmd.WaitDelay, r = time.Second, "cmd:…" // the command may hold it
		data, err = cmd.Output()
	case "keyring":
		value, err = keyring.Get(Service, name)
	default:
		return string(r), nil
	}
	// Password stores keep other fields on later lines.
	value, _, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(value+string(data), "\ufeff")), "\n")
	if value = strings.TrimSpace(value); value == "" && err == nil {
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
