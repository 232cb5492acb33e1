// Command eval scores a configured model on capture. Run it with `make eval`.
package main

import (
	"bytes"
	"context"
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"chief/internal/app"
	"chief/internal/app/config"
	"chief/internal/app/install"
	"chief/internal/brain/memory"
	"chief/internal/brain/vault"
	"chief/internal/connector/conffile"
	"chief/internal/connector/model"
)

//go:embed cases
var cases embed.FS

// example is a session with its labels.
type example struct {
	Turns []struct{ User, Agent, Tool string }
	// Known is what the vault holds beforehand.
	Known struct{ Preferences, Decisions, Threads, People []string }
	// Save has the start of each change's summary, then words that it must hold.
	Save [][]string
}

type score struct{ wanted, found, extra, tokens int }

func main() {
	log.SetFlags(0)
	name := flag.String("model", app.DefaultModel, "the model's name in the machine's config")
	flag.Parse()
	dirs, err := config.UserDirs()
	text, readErr := conffile.Read(dirs.ConfigFile)
	machine, decodeErr := conffile.Decode[config.Machine](text)
	config, found := machine.Models[*name]
	err = errors.Join(err, readErr, decodeErr)
	if err != nil || !found {
		log.Fatalf("%s has no readable [models.%s] (%v); see `chief connect model --help`", dirs.ConfigFile, *name, err)
	}
	if _, err := evaluate(config, os.Stdout); err != nil {
		log.Fatal(err)
	}
}

func evaluate(config model.Config, out io.Writer) (total score, err error) {
	files, _ := cases.ReadDir("cases")
	for _, f := range files {
		var e example
		data, _ := cases.ReadFile("cases/" + f.Name())
		if err := toml.NewDecoder(bytes.NewReader(data)).DisallowUnknownFields().Decode(&e); err != nil {
			return total, fmt.Errorf("%s: %w", f.Name(), err)
		}
		saved, tokens, err := e.run(config)
		if err != nil {
			return total, fmt.Errorf("%s: %w", f.Name(), err)
		}
		_, _ = fmt.Fprintln(out, vault.Stem(f.Name()))
		for _, want := range e.Save {
			verdict := "missed"
			if i := slices.IndexFunc(saved, func(summary string) bool { return fits(summary, want) }); i >= 0 {
				verdict = "saved "
				saved = slices.Delete(saved, i, i+1)
				total.found++
			}
			_, _ = fmt.Fprintln(out, " ", verdict, want)
		}
		for _, summary := range saved {
			_, _ = fmt.Fprintln(out, "  extra ", summary)
		}
		total.wanted += len(e.Save)
		total.extra += len(saved)
		total.tokens += tokens
	}
	_, err = fmt.Fprintf(out, "\n%s %s: saved %d of %d, with %d extra, in %d tokens\n", config.Engine, config.Model,
		total.found, total.wanted, total.extra, total.tokens)
	return total, err
}

func fits(summary string, want []string) bool {
	return strings.HasPrefix(summary, want[0]) && !slices.ContainsFunc(want[1:], func(word string) bool {
		return !strings.Contains(strings.ToLower(summary), word)
	})
}

// run captures the session into a scratch vault, and returns what that saved.
func (e example) run(chosen model.Config) (saved []string, tokens int, err error) {
	dir, err := os.MkdirTemp("", "chief-eval-")
	if err != nil {
		return nil, 0, err
	}
	defer os.RemoveAll(dir)
	a, _, err := install.Init(app.Options{Dirs: config.ScratchDirs(dir)},
		install.Plan{Dir: filepath.Join(dir, "vault")}, install.Answers{})
	if err != nil {
		return nil, 0, err
	}
	defer a.Close()
	a.Machine.Models = map[string]model.Config{app.DefaultModel: chosen}
	file := filepath.Join(dir, "session.jsonl")
	if err := errors.Join(e.teach(a.Memory), os.WriteFile(file, e.transcript(), 0o600),
		a.CaptureFile(file)); err != nil {
		return nil, 0, err
	}
	r := a.Capturer.Work(context.Background())
	for _, c := range r.Changes {
		if !strings.HasSuffix(c.Summary, "for review") {
			saved = append(saved, c.Summary)
		}
	}
	tokens, _, err = a.Meter.Today()
	return saved, tokens, errors.Join(append(r.Problems, err)...)
}

func (e example) teach(m memory.Memory) error {
	var r vault.Report
	for _, text := range e.Known.Preferences {
		_, change, err := m.Prefer(vault.User, text, "")
		r.Add(change, err)
	}
	for _, title := range e.Known.Decisions {
		_, change, err := m.Decide(vault.User, memory.Decision{Title: title})
		r.Add(change, err)
	}
	for _, name := range e.Known.Threads {
		_, change, err := m.SetThread(vault.User, name, "Under way", "")
		r.Add(change, err)
	}
	for _, name := range e.Known.People {
		_, change, err := m.SaveSubject(vault.User, memory.Person, name, memory.SubjectEdit{New: true})
		r.Add(change, err)
	}
	return errors.Join(r.Problems...)
}

// transcript writes the turns as Claude Code does.
func (e example) transcript() (rows []byte) {
	for _, t := range e.Turns {
		text, _ := json.Marshal(t.User + t.Agent + t.Tool)
		format := `{"type":"user","origin":{"kind":"human"},"message":{"content":%s}}`
		if t.Agent != "" {
			format = `{"type":"assistant","message":{"content":%s}}`
		} else if t.Tool != "" {
			format = `{"type":"user","message":{"content":[{"type":"tool_result","content":%s}]}}`
		}
		rows = fmt.Appendf(rows, format+"\n", text)
	}
	return rows
}
