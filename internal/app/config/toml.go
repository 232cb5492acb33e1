package config

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"chief/internal/brain/vault"
)

const seeConfigDocs = "docs/configuration.md lists the keys"

// decode reads a config file over the defaults in into. A bad key is reported
// and skipped, so that the rest still works. Broken syntax is an error, because
// what the file meant is then unknown. The caller reads otherKeys itself.
func decode[T any](path, text string, into *T, otherKeys ...string) (problems []*vault.Problem, err error) {
	text = strings.TrimPrefix(text, "\ufeff")
	var syntaxOnly map[string]any
	if err := toml.Unmarshal([]byte(text), &syntaxOnly); err != nil {
		return nil, tomlProblem(path, err, "correct that line")
	}
	lines := strings.Split(text, "\n")
	for {
		config := *into
		err := toml.NewDecoder(strings.NewReader(strings.Join(lines, "\n"))).DisallowUnknownFields().Decode(&config)
		unknown, onlyUnknown := errors.AsType[*toml.StrictMissingError](err)
		if onlyUnknown {
			for _, e := range unknown.Errors {
				if slices.Contains(otherKeys, strings.ToLower(strings.Join(e.Key(), "."))) {
					continue
				}
				line, _ := e.Position()
				problems = append(problems, &vault.Problem{
					Path: path, Line: line, What: fmt.Sprintf("%q is not a known key, and was ignored",
						strings.Join(e.Key(), ".")), Fix: seeConfigDocs,
				})
			}
		}
		if err == nil || onlyUnknown {
			*into = config
			return problems, nil
		}
		problem := tomlProblem(path, err, "it was ignored, and "+seeConfigDocs)
		if problem.Line == 0 {
			problem.Line = firstRefused[T](lines, err)
		}
		if problem.Line == 0 || lines[problem.Line-1] == "" {
			return problems, problem
		}
		if strings.Contains(problem.What, "cannot decode") || strings.Contains(problem.What, "cannot store") {
			problem.What = fmt.Sprintf("`%s` is the wrong kind of value", strings.TrimSpace(lines[problem.Line-1]))
		}
		problems = append(problems, problem)
		lines[problem.Line-1] = ""
	}
}

// firstRefused places an error that has no position, as a refused number has none.
func firstRefused[T any](lines []string, fault error) int {
	for n := range lines {
		if err := toml.Unmarshal([]byte(strings.Join(lines[:n+1], "\n")+"\n"), new(T)); err != nil &&
			err.Error() == fault.Error() {
			return n + 1
		}
	}
	return 0
}

func tomlProblem(path string, err error, fix string) *vault.Problem {
	problem := &vault.Problem{Path: path, What: strings.TrimPrefix(err.Error(), "toml: "), Fix: fix}
	if fault, ok := errors.AsType[*toml.DecodeError](err); ok {
		problem.Line, _ = fault.Position()
	}
	return problem
}

// lineOf finds the line that sets a key such as folders.daily, or 0.
func lineOf(text, key string) int {
	table := ""
	for i, line := range strings.Split(text, "\n") {
		line = strings.TrimSpace(line)
		if header, ok := strings.CutPrefix(line, "["); ok {
			table, _, _ = strings.Cut(header, "]")
			table = strings.TrimSpace(table) + "."
		} else if name, _, ok := strings.Cut(line, "="); ok &&
			strings.EqualFold(table+strings.Trim(name, " \t\"\ufeff"), key) {
			return i + 1
		}
	}
	return 0
}
