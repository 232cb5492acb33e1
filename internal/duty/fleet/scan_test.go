package fleet

import (
	"errors"
	"strings"
	"testing"
	"time"

	"chief/internal/brain/vault/vaulttest"
	"chief/internal/connector/agentcli"
)

func TestATerminalIsFollowedFromWorkToExit(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		pane := r.showing("API", "codex-working")
		for _, step := range []struct {
			screen string
			want   State
		}{
			{recording(t, "codex-working"), Working},
			{recording(t, "codex-permission"), Waiting},
			{recording(t, "codex-rate-limit"), Stalled},
			{"a settings page", Unknown},
			{recording(t, "codex-idle"), Idle},
		} {
			pane.screen = step.screen
			began := r.v.Now()
			r.terminal("API")
			r.v.Pass(time.Minute)
			if got := r.terminal("API"); got.State != step.want || got.Agent != "codex" || !got.Since.Equal(began) {
				t.Errorf("got %+v, want %s since %s", got, step.want, began)
			}
		}
		pane.command = []string{"-bash"}
		if got := r.terminal("API").State; got != Gone {
			t.Errorf("after its exit it is %q", got)
		}
		r.v.Pass(goneFor)
		if got := r.terminal("API").State; got != "" {
			t.Errorf("an hour after its exit it is %q", got)
		}
	})
}

func TestAnAgentIsKnownByItsProcessAndElseByItsScreen(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		r.open("remote", recording(t, "codex-permission"), "ssh", "box")
		r.open("editor", "some text", "vim")
		r.open("shell", recording(t, "claude-permission-bash"), "zsh")
		r.open("imitator", recording(t, "claude-permission-bash"), "codex")
		for name, want := range map[string]string{
			"remote": "codex waiting", "editor": " ", "shell": " ", "imitator": "codex unknown",
		} {
			if got := r.terminal(name); got.Agent+" "+string(got.State) != want {
				t.Errorf("%s is %+v", name, got)
			}
		}
	})
}

func TestAMultiplexerThatFailsLeavesItsTerminalsAsLastSeen(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		r.showing("API", "claude-permission-bash")
		r.terminal("API")
		r.down = errors.New("no socket")
		all, err := r.List(t.Context())
		wantError(t, err, "no socket")
		if len(all) != 1 || all[0].State != Waiting {
			t.Errorf("got %+v", all)
		}
	})
}

func TestWhatTheFirstReleaseStoredStillReads(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		r.v.PutState("fleet/terminals.json", `[{"name":"API","agent":"claude","state":"waiting",
			"screen":{"agent":"claude","said":"Ship it?"},"status":{"status":"waiting","statusUpdatedAt":5},
			"keyed":true,"blind":"no socket","placed":true,"occurrence":"abc"}]`)
		s := r.last()[0]
		if s.lastMessage() != "Ship it?" || s.Status.Activity != agentcli.Waiting || s.ScanError != "no socket" ||
			!s.HasPrivateKey || !s.ClassifiedByModel {
			t.Errorf("got %+v", s)
		}
	})
}

func TestRolesComeFromTheConfigThenFromNames(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		r.Directors = map[string][]string{"Platform lead": {"API billing"}}
		want := map[string]string{
			"API DIRECTOR": "director ", "API docs": "worker API DIRECTOR", "Platform lead": "director ",
			"API billing": "worker Platform lead", "APIary": "standalone ",
		}
		for name := range want {
			r.showing(name, "claude-idle")
		}
		for name, role := range want {
			if got := r.terminal(name); got.Role+" "+got.Director != role {
				t.Errorf("%s is %+v", name, got)
			}
		}
	})
}

func TestTheUserIsAskedOnceAfterAWaitAndNotWhileTyping(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		pane := r.open("API", prompt("The tests pass. Should I deploy?", ""), "claude")
		r.showing("Web", "claude-done")
		r.watch()
		if len(r.inbox()) > 0 {
			t.Fatal("it asked at once")
		}
		r.v.Pass(2 * time.Minute)
		pane.Attended = true
		r.watch()
		if len(r.inbox()) > 0 {
			t.Fatal("it asked a user who is at the keyboard")
		}
		pane.Attended = false
		r.watch()
		ask := r.onlyAsk()
		if ask.Question != "Should I deploy?" || ask.From != "API" || len(ask.Options) != 2 {
			t.Errorf("got %+v", ask.Ask)
		}
		r.v.Delete(ask.Path)
		r.watch()
		if len(r.inbox()) > 0 {
			t.Error("it asked again")
		}
	})
}

func TestAnAskIsWithdrawnOnceItsTerminalMovesOn(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		pane := r.showing("API", "claude-permission-bash")
		ask := r.pulse()
		if why := r.Handler().WhyObsolete(ask); why != "" {
			t.Errorf("it is withdrawn at once: %s", why)
		}
		pane.screen = recording(t, "claude-working")
		r.watch()
		if why := r.Handler().WhyObsolete(ask); !strings.Contains(why, "moved on") {
			t.Errorf("got %q", why)
		}
	})
}

func TestACommandThatIsPartlyOffScreenCanOnlyBeDenied(t *testing.T) {
	withFleet(t, func(t *testing.T, r rig) {
		screen := recording(t, "claude-permission-bash")
		cutOff := screen[strings.LastIndex(screen, " touch made-by-agent.txt && "):]
		r.open("API", cutOff, "claude")
		if ask := r.pulse(); len(ask.Options) != 1 || ask.Options[0].Label != "No" {
			t.Errorf("got %+v", ask.Options)
		}
	})
}

func TestAHooksWholeMessageIsUsedOnlyForItsOwnTerminal(t *testing.T) {
	const whole = "This has scrolled away.\n\nWant me to also update the docs, or leave that for later?"
	for dir, want := range map[string]bool{"/code": true, "/elsewhere": false} {
		withFleet(t, func(t *testing.T, r rig) {
			pane := r.showing("API", "codex-question-text")
			_, err := r.Signals.Note("codex", pane.ID, agentcli.Event{
				Name: agentcli.Stop, Session: "s", Dir: dir, LastMessage: whole,
			})
			vaulttest.Check(t, err)
			if ask := r.pulse(); strings.Contains(ask.Src, "scrolled away") != want {
				t.Errorf("with a hook in %s the ask is\n%s", dir, ask.Src)
			}
		})
	}
}
