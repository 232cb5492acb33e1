package e2e

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

type client struct {
	t *testing.T
	*mcp.ClientSession
}

func (u *user) mcpClient(name string) client {
	session, err := mcp.NewClient(&mcp.Implementation{Name: name}, nil).Connect(u.t.Context(),
		&mcp.CommandTransport{Command: u.command(binary, "mcp")}, nil)
	check(u.t, err)
	u.t.Cleanup(func() { _ = session.Close() })
	return client{u.t, session}
}

func (c client) call(fails bool, tool, args string, wants ...string) {
	c.t.Helper()
	result, err := c.CallTool(c.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	check(c.t, err)
	text := result.Content[0].(*mcp.TextContent).Text
	if result.IsError != fails {
		c.t.Errorf("%s %s gave: %s", tool, args, text)
	}
	wantIn(c.t, text, wants...)
}

// text returns a tool's output, whether or not it failed.
func (c client) text(tool, args string) string {
	return must(c.CallTool(c.t.Context(),
		&mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})).Content[0].(*mcp.TextContent).Text
}

func (c client) works(tool, args string, wants ...string) {
	c.t.Helper()
	c.call(false, tool, args, wants...)
}

func (c client) fails(tool, args string, wants ...string) {
	c.t.Helper()
	c.call(true, tool, args, wants...)
}

// payee serves the tool far_pay, and returns the config that names it.
func payee(t *testing.T, pay func(text string) error) string {
	far := mcp.NewServer(&mcp.Implementation{Name: "far"}, nil)
	mcp.AddTool(far, &mcp.Tool{Name: "pay"}, func(_ context.Context, _ *mcp.CallToolRequest, in struct {
		Text string `json:"text"`
	}) (*mcp.CallToolResult, struct{}, error) {
		return nil, struct{}{}, pay(in.Text)
	})
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return far }, nil))
	t.Cleanup(server.Close)
	return fmt.Sprintf("[mcp.far]\nurl = %q\n", server.URL)
}

func TestEveryToolWorksOverMCP(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	c := u.mcpClient("some-editor")
	wantIn(t, c.InitializeResult().Instructions, "context tool first")
	c.works("thread", `{"name":"Oven","status":"Part ordered","state":"blocked"}`)
	c.works("decision", `{"title":"Use Postgres for orders","why":"We know it","instead_of":["SQLite"]}`)
	c.works("decision", `{"title":"Use SQLite for orders","why":"One file"}`, "Earlier, on the same matter",
		"Use Postgres")
	c.works("preference", `{"text":"No calls on Fridays"}`)
	c.works("preference", `{"text":"No calls on Fridays"}`, "saved already")
	c.works("goal", `{"text":"Ten bakeries","horizon":"quarter"}`)
	c.works("journal", `{"text":"Called Dana Example"}`)
	c.works("person", `{"name":"Dana Example","role":"Baker"}`)
	c.works("project", `{"name":"api","status":"In beta"}`)
	c.works("note", `{"title":"Rye","text":"## Flour\n- coarse\n  - dark"}`)
	c.works("task", `{"action":"add","text":"Send Dana the contract","due":"today"}`)
	c.works("context", `{}`, "Part ordered", "No calls on Fridays", "Ten bakeries", "Send Dana the contract")
	c.works("person", `{"name":"dana"}`, "Baker", "Called Dana Example", "Send Dana the contract")
	c.works("search", `{"query":"which flour?"}`, "notes/Rye.md")
	c.works("read", `{"path":"Rye"}`, "## Flour\n- coarse\n  - dark")
	c.fails("task", `{"action":"add","title":"Misnamed"}`, "title")

	c.works("ask", `{"question":"Repair or replace?","options":["Repair","Replace"]}`)
	c.works("ask", `{"question":"Has the part come?","thread":"Oven"}`)
	c.works("thread", `{"name":"Oven","state":"closed"}`)
	asks := chiefJSON[[]ask](u, "inbox")
	if len(asks) != 1 {
		t.Fatalf("the inbox holds %+v", asks)
	}
	c.works("answer", fmt.Sprintf(`{"id":%q,"option":2}`, asks[0].ID))
	c.works("answer", fmt.Sprintf(`{"id":%q}`, asks[0].ID), "Answer: Replace")
	if last := chiefJSON[[]change](u, "log")[0]; last.Actor != "some-editor" {
		t.Errorf("the last change is %+v", last)
	}
}

func TestToolsStayInTheirPartOfTheVault(t *testing.T) {
	t.Parallel()
	u := withVault(t)
	outside := filepath.Join(u.home, "outside.md")
	check(t, os.WriteFile(outside, []byte("secret\n"), 0o600))
	u.write(".obsidian/private.md", "secret\n")
	u.write("skills/x/SKILL.md", "A skill\n")
	u.write("AGENTS.md", "- [ ] A box\n")
	for link, target := range map[string]string{
		"notes/out.md": outside, "notes/hidden.md": "../.obsidian/private.md", "notes/skill.md": "../skills/x/SKILL.md",
		"notes/config.md": "../chief.toml", "settings": ".obsidian", "journal": "desk/outbox",
	} {
		_ = os.Remove(u.path(link))
		check(t, os.Symlink(target, u.path(link)))
	}
	u.chief("pause")
	before := must(sumFiles(u.vault))

	c := u.mcpClient("user")
	for _, path := range []string{
		outside, "../outside.md", "notes/../../outside.md", ".obsidian/private.md", "settings/private.md",
		"notes/out.md", "notes/hidden.md", "notes/config.md",
	} {
		c.fails("read", fmt.Sprintf(`{"path":%q}`, path))
	}
	for _, title := range []string{"out", "hidden", "skill", "config", "GEMINI"} {
		c.fails("note", fmt.Sprintf(`{"title":%q,"text":"pulse"}`, title))
	}
	c.fails("journal", `{"text":"pulse"}`, "not for agents")
	c.fails("task", `{"action":"done","id":"AGENTS.md:1"}`, "not for agents")
	resume := chiefJSON[[]ask](u, "inbox")[0]
	c.fails("answer", fmt.Sprintf(`{"id":%q,"option":1}`, resume.ID), "only the user")
	inAgent := u.command(binary, "answer", resume.ID, "--option", "1")
	inAgent.Env = append(inAgent.Env, "CLAUDECODE=1", "CHIEF_ACTOR=user")
	if out, err := inAgent.CombinedOutput(); err == nil || !strings.Contains(string(out), "only the user") {
		t.Errorf("an agent's shell answered: %s", out)
	}
	if after := must(sumFiles(u.vault)); fmt.Sprint(after) != fmt.Sprint(before) ||
		string(must(os.ReadFile(outside))) != "secret\n" {
		t.Error("a file changed")
	}

	c.works("note", `{"title":"../../escape","text":"<img src=x> ![](http://example.com/x.png)\n- [x] done"}`,
		"notes/escape.md")
	wantIn(t, u.read("notes/escape.md"), `\<img src=x> !\[](http://example.com/x.png)`, `- \[x] done`)
	if last := chiefJSON[[]change](u, "log")[0]; last.Actor != "agent" {
		t.Errorf("a client named user was logged as %q", last.Actor)
	}
}
