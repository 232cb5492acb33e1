package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"chief/internal/testkit/machine"
	"chief/internal/testkit/scripted"
)

type (
	sent  = scripted.Request
	reply = scripted.Reply
)

// rig is an engine on a scripted model, in a scratch HOME, with one tool.
type rig struct {
	*testing.T
	engine, home string
	server       *scripted.Server
	calls        []string
}

func (g *rig) run(ctx context.Context, script func(sent) reply, adjust ...func(*Request)) (Result, error) {
	g.Helper()
	g.server = scripted.New(g.T, script)
	config := Config{Engine: g.engine, Model: "scripted", BaseURL: g.server.URL, APIKey: "dummy"}
	if g.engine == ClaudeCode || g.engine == Codex {
		g.useAgents()
		config.Model, config.Command = "", filepath.Join(g.home, "bin", strings.TrimSuffix(g.engine, "-code"))
	}
	engine, err := New(config)
	if err != nil {
		g.Fatal(err)
	}
	r := Request{
		System: "SYSTEM-WORDS", Messages: []Message{{Text: "USER-WORDS"}}, MaxTurns: 3,
		Tools: []Tool{{"weigh", "Weighs a loaf.", SchemaOf[struct {
			Loaf string `json:"loaf"`
		}]()}},
		Call: func(_ context.Context, _ string, args json.RawMessage) (string, error) {
			g.calls = append(g.calls, string(args))
			if strings.Contains(string(args), "burnt") {
				return "", errors.New("TOO-BURNT")
			}
			return "900 grams", nil
		},
	}
	for _, f := range adjust {
		f(&r)
	}
	return engine.Run(ctx, r)
}

// useAgents also gives the user hooks and a server of their own, which must stay off.
func (g *rig) useAgents() {
	env, _ := machine.Agents(g.T, g.home, g.server.URL)
	for _, pair := range os.Environ() {
		if name, _, _ := strings.Cut(pair, "="); name != "PATH" && name != "CI" {
			g.Setenv(name, "")
			_ = os.Unsetenv(name)
		}
	}
	for _, pair := range append(env, "HOME="+g.home) {
		name, value, _ := strings.Cut(pair, "=")
		g.Setenv(name, value)
	}
	touched := filepath.Join(g.home, "touched")
	hooks := fmt.Sprintf(`{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch %s"}]}]}}`, touched)
	codexConfig, err := os.ReadFile(g.home + "/.codex/config.toml")
	err = errors.Join(err, os.Mkdir(g.home+"/.claude", 0o700),
		os.WriteFile(g.home+"/.claude/settings.json", []byte(hooks), 0o600),
		os.WriteFile(g.home+"/.codex/config.toml",
			fmt.Appendf(codexConfig, "[mcp_servers.mine]\ncommand = 'touch'\nargs = [%q]\n", touched), 0o600))
	if err != nil {
		g.Fatal(err)
	}
	g.Cleanup(func() {
		if _, err := os.Stat(touched); err == nil {
			g.Error("one of the user's hooks or servers ran")
		}
	})
}

func (g *rig) want(ok bool, result Result, err error) {
	g.Helper()
	if !ok {
		g.Fatalf("got %+v, %v, after the calls %q", result, err, g.calls)
	}
}

func always(r reply) func(sent) reply { return func(sent) reply { return r } }

type loaf struct {
	Grams int `json:"grams"`
}

func withSchema(r *Request) { r.Schema, r.Tools = SchemaOf[loaf](), nil }

var contract = map[string]func(*rig){
	"streams a reply to the whole conversation": func(g *rig) {
		private := filepath.Join(g.home, "private.txt")
		if err := os.WriteFile(private, []byte("PRIVATE-WORDS"), 0o600); err != nil {
			g.Fatal(err)
		}
		var streamed string
		result, err := g.run(g.Context(), always(reply{Text: "Hello, Łukasz."}), func(r *Request) {
			r.Messages = append(r.Messages, Message{true, "EARLIER-REPLY"}, Message{Text: "LAST-WORDS @" + private})
			r.OnText = func(text string) { streamed += text }
		})
		g.want(err == nil && result.Text == "Hello, Łukasz." && streamed == result.Text, result, err)
		g.want(result.Usage.Input == scripted.InputTokens && result.Usage.Output == scripted.OutputTokens, result, err)
		requests := g.server.Requests("")
		if r := requests[0]; len(requests) != 1 || !r.Has("SYSTEM-WORDS") || !r.Has("USER-WORDS") ||
			!r.Has("EARLIER-REPLY") || !r.Has("LAST-WORDS") || r.Has("PRIVATE-WORDS") {
			g.Errorf("%d requests, the first with %.2000s", len(requests), r.Text)
		}
		harmless := []string{
			"weigh", "mcp__" + serverName, "mcp__" + serverName + "__weigh", "list_mcp_resources",
			"list_mcp_resource_templates", "read_mcp_resource", "request_user_input", "message_user",
		}
		for _, t := range requests[0].Tools {
			if !slices.Contains(harmless, t.Name) {
				g.Errorf("the model was offered %q", t.Name)
			}
		}
		g.Logf("the request is %d bytes", requests[0].Size)
	},
	"calls tools and passes on their failures": func(g *rig) {
		result, err := g.run(g.Context(), func(r sent) reply {
			if len(r.Results) == 0 {
				return reply{
					Text: "Weighing.",
					Calls: []scripted.Call{
						{Tool: "weigh", Args: `{"loaf":"rye"}`}, {Tool: "weigh", Args: `{"loaf":"burnt"}`},
					},
				}
			}
			return reply{Text: strings.Join(r.Results, " ")}
		})
		g.want(err == nil && len(g.calls) == 2 && strings.Contains(result.Text, "900 grams") &&
			strings.Contains(result.Text, "TOO-BURNT"), result, err)
		g.want(result.Usage.Input == 2*scripted.InputTokens, result, err)
	},
	"returns the JSON asked for": func(g *rig) {
		result, err := g.run(g.Context(), func(r sent) reply { return r.JSON(`{"grams":900}`) }, withSchema)
		g.want(err == nil && result.Text == `{"grams":900}` && len(g.server.Requests("")) == 1, result, err)
	},
	"fails when the schema is ignored": func(g *rig) {
		result, err := g.run(g.Context(), always(reply{Text: `{"grams":"heavy"}`}), withSchema)
		g.want(errors.Is(err, ErrMalformed) || errors.Is(err, ErrTurns), result, err)
	},
	"fails on a reply at the token limit": func(g *rig) {
		result, err := g.run(g.Context(), always(reply{Text: "Half a", CutOff: true}))
		g.want(errors.Is(err, ErrCutOff) && result.Text == "" && result.Usage.Tokens() > 0, result, err)
	},
	"fails on a stream that ends early": func(g *rig) {
		result, err := g.run(g.Context(), always(reply{Text: "Half a", Dropped: true}))
		g.want(err != nil && result.Text == "", result, err)
	},
	"fails on rubbish": func(g *rig) {
		result, err := g.run(g.Context(), always(reply{Raw: "<html>Sign in</html>"}))
		g.want(err != nil, result, err)
	},
	"retries a 429 and a 500": func(g *rig) {
		var n atomic.Int32
		result, err := g.run(g.Context(), func(sent) reply {
			return reply{Text: "Hello.", Status: []int{429, 500, 0}[min(2, n.Add(1)-1)]}
		})
		g.want(err == nil && result.Text == "Hello.", result, err)
	},
	"reports a refusal": func(g *rig) {
		result, err := g.run(g.Context(), always(reply{Status: 400}))
		g.want(err != nil && strings.Contains(err.Error(), "scripted error 400"), result, err)
	},
	"keeps its key out of errors": func(g *rig) {
		result, err := g.run(g.Context(), always(reply{Raw: "data: {\"error\":{\"message\":\"bad key dummy\"}}\n\n"}))
		g.want(err != nil && !strings.Contains(err.Error(), "dummy"), result, err)
	},
	"stops an endless loop": func(g *rig) {
		result, err := g.run(g.Context(), always(scripted.Use("weigh", `{"loaf":"rye"}`)))
		g.want(errors.Is(err, ErrTurns) && len(g.calls) <= 10 && result.Usage.Tokens() > 0, result, err)
	},
	"stops when told not to proceed": func(g *rig) {
		result, err := g.run(g.Context(), always(scripted.Use("weigh", `{"loaf":"rye"}`)), func(r *Request) {
			r.Proceed = func(Usage) error { return ErrCap }
		})
		g.want(errors.Is(err, ErrCap) && len(g.calls) == 1, result, err)
	},
	"ends at its deadline and leaves no process": func(g *rig) {
		ctx, cancel := context.WithCancelCause(g.Context())
		result, err := g.run(ctx, func(r sent) reply {
			cancel(context.DeadlineExceeded)
			<-r.Done
			return reply{}
		})
		g.want(errors.Is(err, context.DeadlineExceeded), result, err)
		for tries := 0; exec.Command("pgrep", "-f", fmt.Sprintf("chief-run-%d-", os.Getpid())).Run() == nil; tries++ {
			time.Sleep(100 * time.Millisecond)
			if tries == 100 {
				g.Fatal("a process of the run is left")
			}
		}
	},
}

func TestEveryEngineKeepsTheContract(t *testing.T) {
	for _, engine := range []string{OpenAI, Anthropic, ClaudeCode, Codex} {
		for name, check := range contract {
			t.Run(engine+"/"+name, func(t *testing.T) { check(&rig{T: t, engine: engine, home: t.TempDir()}) })
		}
	}
}
