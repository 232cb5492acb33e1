package owntool

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"

	"chief/internal/connector/secret"
)

// Manager is a task manager. Each operation is a command or, with Server set, a tool's
// name and its arguments as JSON. They can hold {id}, {text} and {due}.
type Manager struct {
	Name   string                `toml:"name"`
	Server string                `toml:"server,omitempty"`
	Env    map[string]secret.Ref `toml:"env,omitempty"`
	List   []string              `toml:"list"`
	Add    []string              `toml:"add"`
	Done   []string              `toml:"done,omitempty"`
	Move   []string              `toml:"set_due,omitempty"`
	Drop   []string              `toml:"drop,omitempty"`
	// Keys names the keys of a listed task's id, text and due date, if they are not the usual.
	Keys []string `toml:"keys,omitempty"`

	Via Server `toml:"-"`
	// Zone is the one that due dates are meant in.
	Zone *time.Location `toml:"-"`
}

// Taskwarrior is the manager of that name, at a path.
func Taskwarrior(program string) Manager {
	task := func(args ...string) []string {
		return append([]string{
			program, "rc.confirmation=off", "rc.recurrence.confirmation=no", "rc.verbose=nothing",
		}, args...)
	}
	return Manager{
		Name: "taskwarrior", List: task("rc.json.array=on", "( status:pending or status:waiting )", "export"),
		Add:  task("add", "due:{due}", "--", "{text}"),
		Done: task("uuid:{id}", "done"), Move: task("uuid:{id}", "modify", "due:{due}"),
		Drop: task("uuid:{id}", "delete"),
	}
}

// Task is one of a manager's. Due is a date, or "".
type Task struct {
	ID      string `json:"id"`
	Text    string `json:"text"`
	Due     string `json:"due,omitempty"`
	Started bool   `json:"started,omitempty"`
}

// Do runs an operation on a task.
func (m Manager) Do(ctx context.Context, operation []string, t Task) (string, error) {
	values := map[string]string{"id": t.ID, "text": t.Text, "due": t.Due}
	if len(operation) == 0 {
		return "", fmt.Errorf("[tasks] in the machine's config has no way to do that in %s; do it there", m.Name)
	}
	if m.Server == "" {
		env := map[string]secret.Ref{}
		if m.Zone != nil && m.Zone != time.Local {
			env["TZ"] = secret.Ref(m.Zone.String())
		}
		maps.Copy(env, m.Env)
		return Command{Command: operation, Env: env}.Run(ctx, values)
	}
	template := append(slices.Clone(operation), "{}")[1]
	if t.Due == "" { // a server would refuse an empty date
		template = regexp.MustCompile(`,\s*"\w+"\s*:\s*"\{due\}"|"\w+"\s*:\s*"\{due\}"\s*,?`).ReplaceAllString(template,
			"")
	}
	args := placeholder().ReplaceAllStringFunc(template, func(found string) string {
		quoted, _ := json.Marshal(values[strings.Trim(found, "{}")])
		return string(quoted[1 : len(quoted)-1])
	})
	return m.Via.Call(ctx, operation[0], json.RawMessage(args))
}

type object map[string]json.RawMessage

// first returns the first of some keys that holds a text or a number.
func (o object) first(keys ...string) string {
	for _, key := range keys {
		var text string
		var number json.Number
		var nested object
		if json.Unmarshal(o[key], &nested) == nil { // as in "due": {"date": …}
			text = nested.first("date")
		} else if json.Unmarshal(o[key], &text) != nil && json.Unmarshal(o[key], &number) == nil {
			text = number.String()
		}
		if text != "" {
			return text
		}
	}
	return ""
}

// Tasks lists the open tasks.
func (m Manager) Tasks(ctx context.Context) (tasks []Task, err error) {
	out, err := m.Do(ctx, m.List, Task{})
	if err != nil {
		return nil, err
	}
	var items []object
	if json.Unmarshal([]byte(out), &items) != nil {
		var wrapper object
		_ = json.Unmarshal([]byte(out), &wrapper)
		if !slices.ContainsFunc(strings.Fields("tasks items results issues todos nodes entities data"),
			func(key string) bool { return json.Unmarshal(wrapper[key], &items) == nil }) {
			return nil, errors.New("its `list` does not give a JSON array of tasks")
		}
	}
	keys := append(slices.Clone(m.Keys), "", "", "")
	for _, item := range items {
		t := Task{
			ID:      item.first(keys[0], "uuid", "id"),
			Text:    item.first(keys[1], "content", "title", "name", "text", "description"),
			Due:     item.first(keys[2], "due", "dueDate", "due_date", "deadline"),
			Started: item.first("start", "startedAt") != "",
		}
		for _, layout := range []string{"20060102T150405Z", time.RFC3339} {
			if at, err := time.Parse(layout, t.Due); err == nil {
				t.Due = at.In(cmp.Or(m.Zone, time.Local)).Format(time.DateOnly)
			}
		}
		t.Due = t.Due[:min(len(t.Due), len(time.DateOnly))]
		if _, err := time.Parse(time.DateOnly, cmp.Or(t.Due, time.DateOnly)); err != nil || t.ID == "" || t.Text == "" {
			return nil, errors.New("a task's id, text or due date cannot be read; name their keys with `keys`")
		}
		tasks = append(tasks, t)
	}
	return tasks, nil
}
