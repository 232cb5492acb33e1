package app

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a server or CI runner may have no zone files

	"github.com/pelletier/go-toml/v2"

	"chief/internal/brain/vault"
)

const seeConfigDocs = "docs/configuration.md lists the keys"

// decode reads a config file over the defaults in into. A bad key is reported
// and skipped, so that the rest still works. Broken syntax is an error, because
// what the file meant is then unknown.
func decode[T any](path, text string, into *T) (problems []*vault.Problem, err error) {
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
				line, _ := e.Position()
				problems = append(problems, &vault.Problem{
					Path: path, Line: line, What: fmt.Sprintf("%q is not a known key, and was ignored", strings.Join(e.Key(), ".")), Fix: seeConfigDocs,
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
		problems, lines[problem.Line-1] = append(problems, problem), ""
	}
}

// firstRefused places an error that has no position, as a refused number has none.
func firstRefused[T any](lines []string, fault error) int {
	for n := range lines {
		if err := toml.Unmarshal([]byte(strings.Join(lines[:n+1], "\n")+"\n"), new(T)); err != nil && err.Error() == fault.Error() {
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
		} else if name, _, ok := strings.Cut(line, "="); ok && strings.EqualFold(table+strings.Trim(name, " \t\"\ufeff"), key) {
			return i + 1
		}
	}
	return 0
}

// Duration is a length of time written as "30s" or "2m".
type Duration struct{ time.Duration }

// UnmarshalText reads the value of a config key.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	if d.Duration, err = time.ParseDuration(string(text)); err != nil || d.Duration <= 0 {
		return fmt.Errorf(`%q is not a length of time such as "30s" or "2m"`, text)
	}
	return nil
}

// Count is a whole number above zero.
type Count struct{ N int }

// UnmarshalText reads the value of a config key.
func (c *Count) UnmarshalText(text []byte) (err error) {
	if c.N, err = strconv.Atoi(strings.ReplaceAll(string(text), "_", "")); err != nil || c.N <= 0 {
		return fmt.Errorf("%q is not a whole number above zero", text)
	}
	return nil
}

// Zone is an IANA time zone.
type Zone struct{ *time.Location }

// UnmarshalText reads the value of a config key.
func (z *Zone) UnmarshalText(text []byte) error {
	name := strings.ReplaceAll(strings.TrimSpace(string(text)), " ", "_")
	for _, spelling := range []string{name, titleCase(name), strings.ToUpper(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil && name != "" && spelling != "Local" {
			z.Location = zone
			return nil
		}
	}
	return fmt.Errorf(`%q is not a time zone such as "Europe/Berlin"`, text)
}

func titleCase(name string) string {
	b := []byte(strings.ToLower(name))
	for i, c := range b {
		if c >= 'a' && c <= 'z' && (i == 0 || strings.IndexByte("/_-", b[i-1]) >= 0) {
			b[i] = c - 'a' + 'A'
		}
	}
	return string(b)
}

// Hours is a part of each day, written as "22:00-07:00" or "off". It holds minutes from midnight.
type Hours struct{ From, To int }

// UnmarshalText reads the value of a config key.
func (h *Hours) UnmarshalText(text []byte) error {
	if *h = (Hours{}); strings.EqualFold(string(text), "off") {
		return nil
	}
	first, last, _ := strings.Cut(strings.NewReplacer(" ", "", "–", "-", "24:00", "0:00").Replace(string(text)), "-")
	from, fromErr := time.Parse("15:04", first)
	to, toErr := time.Parse("15:04", last)
	if fromErr != nil || toErr != nil {
		return fmt.Errorf(`%q is not a span such as "22:00-07:00", or "off"`, text)
	}
	*h = Hours{from.Hour()*60 + from.Minute(), to.Hour()*60 + to.Minute()}
	return nil
}

// Holds reports whether a time of day is in the span.
func (h Hours) Holds(t time.Time) bool {
	const day = 24 * 60
	return (t.Hour()*60+t.Minute()-h.From+day)%day < (h.To-h.From+day)%day
}
