package fleet

import (
	"errors"
	"strings"
	"testing"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault/vaulttest"
)

func TestAnAnswerIsTypedAsItsAgentTakesIt(t *testing.T) {
	for name, c := range map[string]struct {
		recording, label, words string
		want                    []string
	}{
		"words":              {"claude-question-text", "", "Later", []string{"Later", "enter"}},
		"a shell command":    {"claude-question-text", "", "!ls", []string{" !ls", "enter"}},
		"a slash command":    {"claude-question-text", "", "/clear it", []string{"Reply: /clear it", "enter"}},
		"after an error":     {"claude-api-error", "Go on", "", []string{"Continue", "enter"}},
		"nothing":            {"claude-api-error", "Leave it", "", nil},
		"yes":                {"claude-permission-bash", "Yes", "", []string{"1"}},
		"no as the fourth":   {"claude-permission-bash", "No", "", []string{"4"}},
		"no as the third":    {"claude-permission-write", "No", "", []string{"3"}},
		"another agent's no": {"codex-permission", "No", "", []string{"3"}},
		"a choice":           {"codex-question-choice", "SQLite", "", []string{"2"}},
		"with no numbers":    {"claude-trust-dialog", "No, exit", "", []string{"enter"}},
	} {
		t.Run(name, func(t *testing.T) {
			withFleet(t, func(t *testing.T, r rig) {
				pane := r.showing("API", c.recording)
				vaulttest.Check(t, r.reply(r.pulse(), c.label, c.words))
				wantTyped(t, pane, c.want...)
			})
		})
	}
}

func TestTheCursorIsMovedWhereADigitIsNotEnough(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		pane := r.showing("API", "codex-hook-trust-dialog")
		pane.react = func(key string) {
			pane.screen = strings.NewReplacer("› 1.", "  1.", "  2.", "› 2.").Replace(pane.screen)
			if key == "enter" {
				pane.screen = recording(t, "codex-idle")
			}
		}
		vaulttest.Check(t, r.reply(r.pulse(), "Trust all", ""))
		wantTyped(t, pane, "down", "enter")
	})
}

func TestWordsWithANoAreSentAfterItAndAreNotTheUsersToCapture(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		pane := r.showing("API", "claude-permission-bash")
		pane.react = func(string) {
			pane.screen = prompt("Stopped.", "")
			pane.react = nil
		}
		vaulttest.Check(t, r.reply(r.pulse(), "No", "Use staging"))
		wantTyped(t, pane, "4", "Use staging", "enter")
		wasTyped, err := r.Typed()
		if err != nil || !wasTyped("Use staging") || wasTyped("Use production") {
			t.Errorf("the record of typing is wrong: %v", err)
		}
	})
}

func TestAnAnswerThatIsNotSafeTypesNothing(t *testing.T) {
	const permission = "claude-permission-bash"
	muxFails := func(r rig, _ *fakePane) { r.down = errors.New("down") }
	otherCommand := func(_ rig, p *fakePane) { p.screen = strings.ReplaceAll(p.screen, "touch", "rm -r") }
	for name, c := range map[string]struct {
		recording, label, words string
		meanwhile               func(rig, *fakePane)
		why                     string
	}{
		"words at a permission": {"codex-permission", "", "no, do not", nil, "words cannot answer"},
		"yes with words":        {permission, "Yes", "but not now", nil, "cannot come with words"},
		"words at a checklist":  {"claude-question-multi", "", "both", nil, "takes only boxes"},
		"a draft":               {"claude-permission-with-draft", "Yes", "", nil, "half typed"},
		"too many words":        {"claude-question-text", "", strings.Repeat("a", MaxWords+1), nil, "from 1 to"},
		"another command":       {permission, "Yes", "", otherCommand, "moved on"},
		"a restart":             {permission, "Yes", "", func(_ rig, p *fakePane) { p.pid++ }, "moved on"},
		"an exit":               {permission, "Yes", "", func(_ rig, p *fakePane) { p.command[0] = "sh" }, "exited"},
		"no multiplexer":        {permission, "Yes", "", muxFails, "down"},
	} {
		t.Run(name, func(t *testing.T) {
			withFleet(t, func(t *testing.T, r rig) {
				pane := r.showing("API", c.recording)
				ask := r.pulse()
				if c.meanwhile != nil {
					c.meanwhile(r, pane)
				}
				err := r.reply(ask, c.label, c.words)
				if _, refused := errors.AsType[desk.Refusal](err); !refused {
					t.Errorf("%v is no refusal, so the ask would not come back", err)
				}
				wantError(t, err, c.why)
				wantTyped(t, pane)
			})
		})
	}
}

func TestEnterIsHeldBackIfTheTerminalChangesUnderAPaste(t *testing.T) {
	for name, change := range map[string]func(*testing.T, *fakePane){
		"a dialog opens":  func(t *testing.T, p *fakePane) { p.screen = recording(t, "claude-permission-bash") },
		"the user types":  func(_ *testing.T, p *fakePane) { p.screen = prompt("Done.", "Later, and mine") },
		"the agent exits": func(_ *testing.T, p *fakePane) { p.screen, p.command[0] = prompt("Done.", "Later"), "sh" },
	} {
		t.Run(name, func(t *testing.T) {
			withFleet(t, func(t *testing.T, r rig) {
				pane := r.showing("API", "claude-question-text")
				pane.react = func(string) { change(t, pane) }
				wantError(t, r.reply(r.pulse(), "", "Later"), "changed while chief was typing")
				wantTyped(t, pane, "Later")
			})
		})
	}
}

func TestAKeyThatIsIgnoredIsReportedAndNotRepeated(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		pane := r.showing("API", "codex-permission")
		pane.react = func(string) {}
		wantError(t, r.reply(r.pulse(), "Yes, proceed", ""), "still open")
		wantTyped(t, pane, "1")
	})
}

func TestAMessageWaitsForAWorkingAgentAndItsAnswerComesBack(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		pane := r.showing("API", "claude-working")
		for range 2 {
			_, err := r.Send(t.Context(), Caller{}, "m1", "api", "Run it")
			vaulttest.Check(t, err)
		}
		r.watch()
		wantTyped(t, pane)
		pane.screen = prompt("Done.", "")
		r.watch()
		pane.screen = prompt("It ran in 3 s.", "")
		r.watch()
		wantTyped(t, pane, "Run it", "enter")
		if ask := r.onlyAsk(); !strings.Contains(ask.Src, "It ran in 3 s.") {
			t.Errorf("got\n%s", ask.Src)
		}
	})
}

func TestAMessageToNoTerminalComesBackWithTheChoices(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		pane := r.showing("API", "claude-done")
		_, err := r.Message("m1", "dm-message", desk.Note{Ask: desk.Ask{To: "Billing"}, Body: "Run it"})
		vaulttest.Check(t, err)
		wantTyped(t, pane)
		_, err = r.RouteHandler().Deliver(t.Context(), r.onlyAsk(), desk.Answer{Option: 1})
		vaulttest.Check(t, err)
		wantTyped(t, pane, "Run it", "enter")
	})
}

func TestWhoMayMessageWhom(t *testing.T) {
	for _, c := range []struct{ from, to, refusal string }{
		{"user", "API docs", ""},
		{"chief", "API DIRECTOR", ""},
		{"chief", "API docs", "go through API DIRECTOR"},
		{"API DIRECTOR", "API docs", ""},
		{"API DIRECTOR", "Web", "not a Worker of"},
		{"API docs", "API DIRECTOR", ""},
		{"API docs", "Web", "not a Worker of"},
	} {
		t.Run(c.from+" to "+c.to, func(t *testing.T) {
			withFleet(t, func(t *testing.T, r rig) {
				panes := map[string]*fakePane{}
				for _, name := range []string{"API DIRECTOR", "API docs", "Web"} {
					panes[name] = r.showing(name, "claude-done")
				}
				from := Caller{Terminal: r.terminal(c.from), Chief: c.from == "chief"}
				_, err := r.Send(t.Context(), from, "m1", c.to, "Hello")
				if c.refusal != "" {
					wantError(t, err, c.refusal)
					wantTyped(t, panes[c.to])
					return
				}
				vaulttest.Check(t, err)
				wantTyped(t, panes[c.to], "Hello", "enter")
			})
		})
	}
}

func TestAWorkersQuestionComesAsAnAskAboutItsIdleDirector(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		director := r.showing("API DIRECTOR", "claude-done")
		worker := r.showing("API docs", "claude-question-text")
		ask := r.pulse()
		if !strings.Contains(ask.Question, "API DIRECTOR is idle") {
			t.Errorf("it asks %q", ask.Question)
		}
		vaulttest.Check(t, r.reply(ask, "Reach API docs", "Later"))
		wantTyped(t, worker, "Later", "enter")
		wantTyped(t, director)
	})
}

func TestSpawnRunsTheConfiguredCommandAndElseTheAgentsOwn(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		r.Commands = map[string][]string{"claude": {"claude", "--model", "opus"}}
		r.showing("API DIRECTOR", "codex-idle")
		director := Caller{Terminal: r.terminal("API DIRECTOR")}
		_, _, err := r.Fleet.Spawn(t.Context(), Caller{}, Order{Name: "Web", Dir: r.Home, Prompt: "Begin"})
		vaulttest.Check(t, err)
		worker, _, err := r.Fleet.Spawn(t.Context(), director, Order{Name: "Docs", Dir: r.Home})
		vaulttest.Check(t, err)
		started := strings.Join(r.panes[1].command, " ") + ", " + strings.Join(r.panes[2].command, " ")
		if started != "claude --model opus, codex --no-daemon" || worker.Director != "API DIRECTOR" {
			t.Errorf("it started %s, the second as %+v", started, worker)
		}
		wantTyped(t, r.panes[1], "Begin", "enter")

		_, _, err = r.Fleet.Spawn(t.Context(), Caller{}, Order{Name: "Other", Dir: r.Home, Agent: "claude-desktop"})
		wantError(t, err, "is not an agent")
		_, _, err = r.Fleet.Spawn(t.Context(), Caller{Terminal: worker}, Order{Name: "Other", Dir: r.Home})
		wantError(t, err, "only a Director")
	})
}
