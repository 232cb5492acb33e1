package operation_test

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"

	"chief/internal/brain/vault/vaulttest"
	"chief/internal/operation"
)

func TestEveryToolHasANameOfItsOwnAndAValidSchema(t *testing.T) {
	validName := regexp.MustCompile(`^[a-z_]{1,64}$`)
	seen := map[string]bool{}
	for _, tool := range operation.Tools() {
		if seen[tool.Name] || !validName.MatchString(tool.Name) || tool.Description == "" {
			t.Errorf("%q needs a plain name of its own, and a description", tool.Name)
		}
		seen[tool.Name] = true
		var schema jsonschema.Schema
		vaulttest.Check(t, json.Unmarshal(tool.Schema, &schema))
		if _, err := schema.Resolve(nil); err != nil || schema.Type != "object" || schema.Properties == nil {
			t.Errorf("%s has the schema %s (%v)", tool.Name, tool.Schema, err)
		}
		for name, property := range schema.Properties {
			if !validName.MatchString(name) || property.Type == "" {
				t.Errorf("%s.%s needs a plain name and a single type", tool.Name, name)
			}
		}
	}
}

func TestEveryToolRefusesAnUnknownArgumentByName(t *testing.T) {
	o := newOffice(t)
	for _, name := range operation.ToolNames() {
		_, err := o.try(o.NewSession("agent"), name+` {"colour":"red"}`)
		if err == nil || !strings.Contains(err.Error(), `"colour"`) || !strings.Contains(err.Error(), "schema") {
			t.Errorf("%s gives %v", name, err)
		}
	}
}

func TestAnInvalidCallSaysWhatToDoAndFilesNoApproval(t *testing.T) {
	o := newOffice(t)
	for call, want := range map[string]string{
		`shell {}`:                 `no tool named "shell"`,
		`journal {"text":7}`:       "do not fit the tool's schema",
		`journal {"text":`:         "nothing was done",
		`journal {"text":""}`:      "empty",
		`task {"action":"remove"}`: `"remove" is not an action; use list, add`,

		`task {"action":"done","id":"zzzz"}`:                     "zzzz",
		`task {"action":"move","id":"TASK","bucket":"someday"}`:  "parked",
		`task {"action":"add","text":"Rest","due":"whenever"}`:   "whenever",
		`thread {"name":"Lease","status":"x","state":"asleep"}`:  "blocked",
		`thread {"name":"Mortgage","state":"closed"}`:            "Mortgage",
		`goal {"text":"Rest","horizon":"decade"}`:                "quarter",
		`goal {"text":"Climb Everest","done":true}`:              "Everest",
		`decision {"title":"","why":"It is cheap"}`:              "needs a title",
		`decision {"title":"Use gas"}`:                           "reason",
		`decision {"title":"Use gas","why":" "}`:                 "reason",
		`preference {"text":"Be brief","replaces":"sonnets"}`:    "sonnets",
		`page {"page":"month","heading":"Plan","text":"Rest"}`:   "use today or week",
		`answer {"id":"ASK","option":3}`:                         "no option 3",
		`propose {"path":"notes/Plan.md","new":"Rest"}`:          "only a skill, a routine or AGENTS.md",
		`propose {"path":"chief.toml","new":"x"}`:                "only a skill, a routine or AGENTS.md",
		`propose {"path":"AGENTS.md","old":"sonnets","new":"x"}`: "copy it exactly",
		`archive {"id":"m1"}`:                                    "mail",
		`person {"name":"Nobody"}`:                               "try search",
	} {
		for _, s := range []*operation.Session{o.NewSession("agent"), o.afterMail()} {
			reply, err := o.try(s, call)
			if err == nil || !strings.Contains(strings.ToLower(err.Error()), strings.ToLower(want)) {
				t.Errorf("%s gives %s %q and %v, want an error with %q", call, s.Actor, reply, err, want)
			}
			if changes := o.finish(s); len(changes) > 0 {
				t.Errorf("%s leaves the change: %s", call, changes[0].Summary)
			}
		}
	}
}

func TestReadingNeverWaitsAndChangesNothing(t *testing.T) {
	o := newOffice(t)
	do(o, operation.AddNote, operation.NewNote{Title: "Ovens", Text: "Gas is cheap. See [[Mixers]]."})
	run := o.afterMail()
	for call, want := range map[string]string{
		`context`:                            "Hire a baker",
		`search {"query":"cheap gas"}`:       "Ovens.md",
		`search {"query":"zeppelin"}`:        "Nothing found.",
		`read {"path":"Ovens"}`:              "Gas is cheap.",
		`read {"path":"Ovens","links":true}`: "Mixers (no such note)",
		`task {"action":"list"}`:             "Send the deck",
		`answer {"id":"ASK"}`:                "Which oven?",
		`project {}`:                         "None yet.",
		`skill {}`:                           "meeting-prep",
	} {
		if reply := o.call(run, call); !strings.Contains(reply, want) {
			t.Errorf("%s gives %q, want %q in it", call, reply, want)
		}
	}
	if changes := o.finish(run); len(changes) > 0 {
		t.Errorf("reading leaves the change: %s", changes[0].Summary)
	}
}

func TestAToolWithNothingToWorkOnIsNotOffered(t *testing.T) {
	o := newOffice(t)
	var offered []string
	for _, tool := range o.NewSession("agent").Offer(t.Context(), []string{"search", "mail", "agenda", "task"}) {
		offered = append(offered, tool.Name)
	}
	if !slices.Equal(offered, []string{"search", "task"}) {
		t.Errorf("%q are offered", offered)
	}
}
