package meter

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

const keepTraces = 30 * 24 * time.Hour

// trace is a run's readable record. It stays on this machine, since it can hold
// a transcript or mail.
type trace struct{ id, file string }

func (m Meter) traces() string { return filepath.Join(m.Vault.StateDir, "traces") }

func block(heading, text string) string {
	return "\n## " + heading + "\n\n" + strings.Join(markdown.Fence("text", strings.TrimSpace(text)), "\n") + "\n"
}

// Describe shows all that a request sends.
func Describe(r model.Request) string {
	text := block("System", r.System)
	for _, m := range r.Messages {
		if m.FromModel {
			text += block("Earlier reply", m.Text)
		} else {
			text += block("Prompt", m.Text)
		}
	}
	var tools string
	for _, t := range r.Tools {
		tools += fmt.Sprintf("%s: %s\n  %s\n", t.Name, t.Description, t.Schema)
	}
	if tools != "" {
		text += block("Tools", tools)
	}
	return text
}

// startTrace also makes the request's tool calls write to it, with secrets masked.
func (m Meter) startTrace(r *model.Request) (trace, error) {
	spool.Dir[trace](m.traces()).Prune(time.Now().Add(-keepTraces))
	t := trace{id: "r" + vault.NewID(6)}
	t.file = filepath.Join(m.traces(), fmt.Sprintf("%s-%s.md", time.Now().UTC().Format("20060102T150405.000"), t.id))
	if call := r.Call; call != nil {
		r.Call = func(ctx context.Context, tool string, args json.RawMessage) (string, error) {
			output, err := call(ctx, tool, args)
			output = redact.All(output)
			if err != nil {
				err = maskedError{err}
				output = "Error: " + err.Error()
			}
			t.add(block("Call: "+tool, redact.All(string(args))+"\n→ "+output))
			return output, err
		}
	}
	if err := os.MkdirAll(m.traces(), 0o700); err != nil {
		return t, err
	}
	return t, os.WriteFile(t.file,
		fmt.Appendf(nil, "# %s, %s\n%s", r.Purpose, m.Vault.Now().Format(time.DateTime), Describe(*r)), 0o600)
}

// add does not fail a run that is under way.
func (t trace) add(text string) {
	if f, err := os.OpenFile(t.file, os.O_APPEND|os.O_WRONLY, 0); err == nil {
		defer f.Close()
		_, _ = f.WriteString(text)
	}
}

func (t trace) finish(result model.Result, err error) {
	if err != nil {
		t.add(block("Failed", err.Error()))
	} else {
		t.add(block("Reply", redact.All(result.Text)))
	}
	t.add(block("Tokens", fmt.Sprintf("%d in, %d out", result.Usage.Input, result.Usage.Output)))
}

func (m Meter) find(id string) (trace, bool) {
	entries, _ := os.ReadDir(m.traces())
	for i := len(entries) - 1; i >= 0; i-- {
		if name := entries[i].Name(); id == "" || strings.HasSuffix(name, "-"+id+".md") {
			return trace{id, filepath.Join(m.traces(), name)}, true
		}
	}
	return trace{}, false
}

// Annotate adds to a trace what its run changed, and any remarks.
func (m Meter) Annotate(id string, changes []vault.Change, remarks ...string) {
	for _, c := range changes {
		remarks = append(remarks, fmt.Sprintf("%s  %s (%s)", c.ID, c.Summary, strings.Join(c.Paths(), ", ")))
	}
	if t, found := m.find(id); found && id != "" && len(remarks) > 0 {
		t.add(block("Changes", redact.All(strings.Join(remarks, "\n"))))
	}
}

// Trace returns a run's record, or with no id the latest.
func (m Meter) Trace(id string) (string, error) {
	t, found := m.find(id)
	if !found {
		return "", errors.New("this machine has no such trace; they are kept for 30 days, on the machine that ran them")
	}
	text, err := os.ReadFile(t.file)
	return string(text), err
}
