package cmux

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"chief/internal/connector/terminal"
)

// Run with STAND_IN set, the test binary acts as cmux's documentation says that it does.
func TestMain(m *testing.M) {
	if log := os.Getenv("STAND_IN"); log != "" {
		out, err := standIn(log, os.Args[1:])
		if err != nil {
			fmt.Fprintln(os.Stderr, "Error:", err)
			os.Exit(1)
		}
		fmt.Print(out)
		return
	}
	m.Run()
}

func standIn(log string, args []string) (string, error) {
	has := func(words ...string) bool { return strings.Contains(strings.Join(args, " "), strings.Join(words, " ")) }
	switch mode := os.Getenv("MODE"); {
	case mode == "off":
		return "", errors.New("Socket not found at /tmp/cmux.sock")
	case mode == "cmuxOnly", mode == "password" && os.Getenv("CMUX_SOCKET_PASSWORD") != "rye":
		return "", errors.New("access denied")
	case os.Getenv("CMUX_SURFACE_ID") != "":
		return "", errors.New("the caller's own surface would be the default target")
	case has("--json") && !has("--id-format both"):
		return `{}`, nil
	case has("tree --all"):
		return `{"windows":[{"ref":"window:1","workspaces":[{"id":"W1","title":"API","panes":[{"surfaces":[{"id":"S1","type":"terminal","tty":"ttys001"},{"id":"B","type":"browser"}]}]}]},
			{"ref":"window:2","workspaces":[{"id":"W2","title":"New","panes":[{"surfaces":[{"id":"S2","type":"terminal","tty":null}]}]}]}]}`, nil
	case has("--window window:1 list-workspaces"):
		return `{"window_ref":"window:1","workspaces":[{"id":"W1","current_directory":"/code/api"}]}`, nil
	case has("list-workspaces"):
		return `{"workspaces":[]}`, nil
	case has("list-notifications"):
		return `[{"workspace_id":"W1","surface_id":"S1","is_read":true,"body":"Old"},{"workspace_id":"W1","surface_id":"S1","is_read":false,"body":"Needs your permission"}]`, nil
	case has("read-screen --workspace W1 --surface S1"):
		return "the screen", nil
	case has("read-screen"):
		return "", errors.New("the surface was never used")
	case args[0] == "new-workspace" && has("--focus false"):
		return "OK workspace:3", os.WriteFile(log, []byte(args[slices.Index(args, "--command")+1]), 0o600)
	}
	var params struct {
		Surface   string `json:"surface_id"`
		Text, Key string
	}
	if args[0] != "rpc" || json.Unmarshal([]byte(args[2]), &params) != nil || params.Surface != "S1" {
		return "", fmt.Errorf("%q is not a command, or has no target", args)
	}
	typed, _ := os.ReadFile(log)
	return "{}", os.WriteFile(log, append(typed, params.Text+params.Key...), 0o600)
}

func TestAgainstAStandIn(t *testing.T) {
	log := t.TempDir() + "/typed"
	t.Setenv("STAND_IN", log)
	t.Setenv("CMUX_SURFACE_ID", "mine")
	app, ctx := App{Command: os.Args[0], Password: "rye"}, t.Context()
	for mode, want := range map[string]error{"off": nil, "cmuxOnly": ErrRefused} {
		t.Setenv("MODE", mode)
		if panes, err := app.Panes(ctx); len(panes) > 0 || !errors.Is(err, want) {
			t.Errorf("%s gave %v, %v", mode, panes, err)
		}
	}
	t.Setenv("MODE", "password")
	panes, err := app.Panes(ctx)
	want := []terminal.Pane{
		{ID: "W1/S1", Name: "API", Dir: "/code/api", TTY: "ttys001", Notice: "Needs your permission"},
		{ID: "W2/S2", Name: "New"},
	}
	if !slices.Equal(panes, want) {
		t.Fatalf("got %+v, %v", panes, err)
	}
	if screens, err := app.Screens(ctx, panes); screens["W1/S1"] != "the screen" || screens["W2/S2"] != "" ||
		err != nil {
		t.Errorf("got %q, %v", screens, err)
	}
	err = errors.Join(app.Paste(ctx, panes[0], "a\\n\nb"), app.Press(ctx, panes[0], "1"),
		app.Press(ctx, panes[0], terminal.Enter))
	if typed, _ := os.ReadFile(log); string(typed) != "\x1b[200~a\\n\nb\x1b[201~1enter" || err != nil {
		t.Errorf("typed %q, %v", typed, err)
	}
	err = app.Spawn(ctx, "x", "/", []string{"claude", "a b; c"})
	if command, _ := os.ReadFile(log); string(command) != "claude 'a b; c'" || err != nil {
		t.Errorf("ran %q, %v", command, err)
	}
}
