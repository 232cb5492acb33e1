package agents

import (
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"chief/internal/connector/agentcli"
)

func TestAnAgentIsRecognisedAndTakenForNoOther(t *testing.T) {
	forEach(t, All, func(t *testing.T, agent agentcli.Agent) {
		p := agent.Profile()
		if p.Title == "" || All.Named(p.Name) != agent || All.Named(p.Actor) != agent {
			t.Errorf("its names are missing or taken: %+v", p)
		}
		if p.ClientName != "" && All.ByClientName(p.ClientName) != agent {
			t.Errorf("the client %q is another agent", p.ClientName)
		}
		for _, variable := range p.MarkerVariables {
			t.Setenv(variable, "1")
			if All.ByEnvironment() != agent {
				t.Errorf("%s marks another agent", variable)
			}
			t.Setenv(variable, "")
		}
		for _, args := range [][]string{nil, {"bash"}, {"node"}, {"vim", p.Name}, {"node", "server.js", p.Name}} {
			if agent.IsProcess(args) {
				t.Errorf("%q counts as its process", args)
			}
		}
	})
}

func TestAnAgentsProcessIsRecognised(t *testing.T) {
	forEach(t, All.InTerminals(), func(t *testing.T, agent agentcli.Agent) {
		for _, args := range append(expectedOf(t, agent).Processes, agent.Profile().Command) {
			if All.ByProcess(args) != agent {
				t.Errorf("%q is not taken for it", args)
			}
		}
		if len(agent.Profile().MarkerVariables) == 0 {
			t.Error("its commands would be taken for the user's")
		}
	})
}

func TestConnectingCanBeRepeatedAndUndone(t *testing.T) {
	forEach(t, All.Connectable(), func(t *testing.T, agent agentcli.Agent) {
		home := t.TempDir()
		vault := filepath.Join(home, "vault")
		wiring := agent.Wiring(home, agentcli.Chief{Program: "/bin/chief", Vault: vault, Skills: vault + "/skills"})
		install := func(old agentcli.Receipt, wanted []agentcli.Addition) (agentcli.Receipt, int) {
			receipt, steps, apply, err := agentcli.Install(old, wanted)
			check(t, err)
			check(t, apply())
			return receipt, len(steps)
		}
		for _, a := range wiring {
			if !strings.HasPrefix(a.File, home+"/") {
				t.Fatalf("%s is outside the home folder", a.File)
			}
		}
		receipt, steps := install(agentcli.Receipt{}, wiring)
		settings := allText(t, home)
		if steps != len(wiring) || !strings.Contains(settings, "/bin/chief") || !agentcli.Installed(agent, home) {
			t.Fatalf("%d steps for %d additions gave %s", steps, len(wiring), settings)
		}
		if strings.Contains(settings, "hook "+agent.Profile().Name) != agent.Profile().HasHooks {
			t.Errorf("HasHooks is wrong for %s", settings)
		}
		receipt, steps = install(receipt, wiring)
		if steps != 0 {
			t.Errorf("connecting again took %d steps", steps)
		}
		install(receipt, nil)
		if left := allText(t, home); strings.TrimSpace(left) != "" {
			t.Errorf("disconnecting left %s", left)
		}
	})
}

// allText joins the text of every file in a folder, and the target of every link.
func allText(t *testing.T, dir string) (text string) {
	check(t, filepath.WalkDir(dir, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if d.Type().IsRegular() {
			text += read(t, path)
		}
		target, _ := os.Readlink(path)
		text += target
		return nil
	}))
	return text
}

// A recording is named after the event that chief is to read it as.
func TestRecordedHooksAreRead(t *testing.T) {
	forEach(t, All.WithHooks(), func(t *testing.T, agent agentcli.Agent) {
		for name, file := range recordings(t, "hooks", agent) {
			want, _, _ := strings.Cut(name, "-")
			e, err := agent.ReadEvent(strings.NewReader(read(t, file)))
			if err != nil || e.Name != want || e.Session == "" || e.Dir == "" || e.Transcript == "" || e.CallsChief {
				t.Errorf("%s gave %+v, %v", name, e, err)
			}
			hasSubject := want == agentcli.PermissionRequest || want == agentcli.Stop
			if hasSubject != (e.Subject() != "") {
				t.Errorf("%s has the subject %q", name, e.Subject())
			}
			if want != agentcli.PermissionRequest || !agent.Profile().AnswersByHook {
				continue
			}
			allow := agent.VerdictReply(e, agentcli.Verdict{Allow: true})
			deny := agent.VerdictReply(e, agentcli.Verdict{Words: "use staging"})
			if !json.Valid([]byte(allow)) || !json.Valid([]byte(deny)) || !strings.Contains(deny, "use staging") {
				t.Errorf("it allows with %s, and denies with %s", allow, deny)
			}
		}
		if _, err := agent.ReadEvent(strings.NewReader("not JSON")); err == nil {
			t.Error("it read an event from rubbish")
		}
		if reply := agent.ContextReply("the context"); !strings.Contains(reply, "the context") {
			t.Errorf("a session would start with %q", reply)
		}
	})
}

func TestRecordedScreensAreRead(t *testing.T) {
	forEach(t, All.InTerminals(), func(t *testing.T, agent agentcli.Agent) {
		screens := expectedOf(t, agent).Screens
		for name, file := range recordings(t, "screens", agent) {
			t.Run(name, func(t *testing.T) {
				want, listed := screens[name]
				if !listed {
					t.Fatal("nothing is expected of it")
				}
				s := agent.ReadScreen(read(t, file))
				if s.Agent != agent.Profile().Name || s.Working != want.Working || s.Draft != want.Draft {
					t.Errorf("got %+v", s)
				}
				if !strings.Contains(s.Error, want.Error) || want.Error == "" && s.Error != "" {
					t.Errorf("its error is %q", s.Error)
				}
				if !strings.Contains(s.LastMessage, want.LastMessage) {
					t.Errorf("its last message is %q", s.LastMessage)
				}
				checkDialog(t, agent, s.Dialog, want)
			})
		}
	})
}

func checkDialog(t *testing.T, agent agentcli.Agent, d *agentcli.Dialog, want expectedScreen) {
	if (d == nil) != (want.Kind == "") {
		t.Fatalf("its dialog is %+v", d)
	}
	if d == nil {
		return
	}
	startsWith := func(o agentcli.Option, start string) bool { return strings.HasPrefix(o.Label, start) }
	sameOptions := slices.EqualFunc(d.Options, want.Options, startsWith)
	if d.Kind != want.Kind || d.Question != want.Question || d.Command != want.Command || !sameOptions {
		t.Errorf("its dialog is %+v", d)
	}
	if keys := agent.Keys(d); keys.Next == "" || keys.Previous == "" || keys.DigitChooses == want.NeedsEnter {
		t.Errorf("its keys are %+v", keys)
	}
	denies := func(o agentcli.Option) bool { return agent.Effect(o) == agentcli.Denies }
	if d.Command != "" && (denies(d.Options[0]) || !slices.ContainsFunc(d.Options, denies)) {
		t.Errorf("the option that denies is not told apart in %+v", d.Options)
	}
}

// Keys sent to a shell, or in another agent's manner, could run a command.
func TestAScreenIsTakenForNoOtherAgentAndAShellForNone(t *testing.T) {
	forEach(t, All.InTerminals(), func(t *testing.T, agent agentcli.Agent) {
		for name, file := range recordings(t, "screens", agent) {
			text := read(t, file)
			for _, other := range All {
				if other != agent && other.ReadScreen(text).Agent != "" {
					t.Errorf("%s reads %s", other.Profile().Name, name)
				}
			}
			if s := All.ReadScreen(strings.TrimSpace(text) + "\n\nme@box:~$ ls\na b\nme@box:~$ "); s.Agent != "" {
				t.Errorf("%s above a shell's prompt counts as %s", name, s.Agent)
			}
		}
	})
}

func TestWordsAreTypedAsWordsAndNeverAsACommand(t *testing.T) {
	forEach(t, All.InTerminals(), func(t *testing.T, agent agentcli.Agent) {
		for _, words := range []string{"!ls", "/help", "#note", "see @AGENTS", `b\`, "Żółć 烤箱\nline two"} {
			got := agent.AsMessage(words)
			if !strings.Contains(got, words) || strings.ContainsAny(got[:1], "!/#") {
				t.Errorf("%q is typed as %q", words, got)
			}
			if strings.ContainsAny(words, `@\`) && !strings.HasSuffix(got, " ") {
				t.Errorf("Enter would not submit %q", got)
			}
		}
		if got := agent.AsMessage("a\x1b[201~\rb"); strings.ContainsAny(got, "\x1b\r") {
			t.Errorf("%q would end the paste", got)
		}
		if got := agent.AsMessage(" \n"); got != "" {
			t.Errorf("blank words are typed as %q", got)
		}
	})
}

func readTurns(t testing.TB, transcript agentcli.Transcript) (all []agentcli.Turn) {
	for {
		turns, err := transcript.Next()
		if errors.Is(err, io.EOF) {
			return all
		}
		check(t, err)
		all = append(all, turns...)
	}
}

func open(t testing.TB, file string) agentcli.Transcript {
	transcript, err := All.OpenTranscript(file)
	check(t, err)
	t.Cleanup(func() { check(t, transcript.Close()) })
	return transcript
}

func TestRecordedTranscriptsGiveOnlyWhatWasSaid(t *testing.T) {
	forEach(t, All.WithHooks(), func(t *testing.T, agent agentcli.Agent) {
		for name, file := range recordings(t, "transcripts", agent) {
			transcript := open(t, file)
			var byUser []string
			var byAgent string
			for _, turn := range readTurns(t, transcript) {
				if turn.Human {
					byUser = append(byUser, strings.TrimSpace(turn.Text))
				} else {
					byAgent += turn.Text
				}
			}
			if !slices.Equal(byUser, expectedOf(t, agent).Transcripts[name]) {
				t.Errorf("in %s the user said %q", name, byUser)
			}
			if !strings.Contains(byAgent, "Done.") || strings.Contains(byAgent, "API Error") {
				t.Errorf("in %s the agent said %q", name, byAgent)
			}
			if transcript.Dir() != "/home/user/vault" || transcript.Offset() != transcript.Size() {
				t.Errorf("%s ran in %q, and was read to %d", name, transcript.Dir(), transcript.Offset())
			}
			for _, other := range All {
				if _, err := other.OpenTranscript(file); other != agent && !errors.Is(err, agentcli.ErrUnknownFormat) {
					t.Errorf("%s opens %s with %v", other.Profile().Name, name, err)
				}
			}
		}
	})
}

func TestATranscriptCanBeResumedAfterAnyRow(t *testing.T) {
	forEach(t, All.WithHooks(), func(t *testing.T, agent agentcli.Agent) {
		for name, file := range recordings(t, "transcripts", agent) {
			first, second := open(t, file), open(t, file)
			rest := readTurns(t, second)
			for first.Offset() < first.Size() {
				turns, err := first.Next()
				check(t, err)
				rest = rest[len(turns):]
				second.Resume(first.Offset())
				if got := readTurns(t, second); !slices.Equal(got, rest) {
					t.Fatalf("%s from %d gave %+v", name, first.Offset(), got)
				}
			}
		}
	})
}
