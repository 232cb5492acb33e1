package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	codexcli "chief/internal/connector/agentcli/codex"
)

type codex struct{ Config }

type codexRow struct {
	Type, Message string
	Item          struct{ Type, Text string }
	Error         struct{ Message string }
	Usage         Usage
}

// What Codex would offer a model besides chief's tools.
const codexFeatures = "hooks shell_tool unified_exec view_image multi_agent goals apps plugins image_generation " +
	"browser_use computer_use in_app_browser sleep_tool tool_suggest memories shell_snapshot " +
	"unbounded_connection_retries"

func (c codex) args(p *program) []string {
	settings := []string{
		`web_search="disabled"`, "notify=[]", "project_doc_max_bytes=0", "skills.include_instructions=false",
		`approval_policy="never"`,
		fmt.Sprintf("model_instructions_file=%q", filepath.Join(p.dir, "system")),
	}
	for feature := range strings.FieldsSeq(codexFeatures) {
		settings = append(settings, "features."+feature+"=false")
	}
	home, _ := os.UserHomeDir()
	for _, name := range codexcli.Servers(home) {
		settings = append(settings, "mcp_servers."+name+".enabled=false")
	}
	if p.url != "" {
		settings = append(settings,
			fmt.Sprintf(`mcp_servers.%s={url=%q,bearer_token_env_var=%q,default_tools_approval_mode="approve",required=true}`, serverName, p.url, tokenVariable))
	}
	args := []string{"exec", "--json", "--skip-git-repo-check", "--ephemeral", "--sandbox", "read-only"}
	for _, setting := range settings {
		args = append(args, "-c", setting)
	}
	if p.Schema != nil {
		args = append(args, "--output-schema", filepath.Join(p.dir, "schema"))
	}
	if c.Model != "" {
		args = append(args, "--model", c.Model)
	}
	return append(args, "-")
}

// Run tries again after a 429, which Codex does not. Tools are safe to repeat.
func (c codex) Run(ctx context.Context, r Request) (Result, error) {
	busy := regexp.MustCompile(`\b(429|5\d\d)\b|high demand`)
	var used Usage
	for try := 0; ; try++ {
		result, err := c.once(ctx, r)
		used = used.Plus(result.Usage)
		result.Usage = used
		if err == nil || try == retries || !busy.MatchString(err.Error()) {
			return result, err
		}
		select {
		case <-ctx.Done():
			return result, err
		case <-time.After(time.Second << try):
		}
	}
}

func (c codex) once(ctx context.Context, r Request) (result Result, err error) {
	p, err := newProgram(ctx, r)
	if err != nil {
		return result, err
	}
	defer p.close()
	if err := errors.Join(os.WriteFile(filepath.Join(p.dir, "system"), []byte(r.System), 0o600),
		os.WriteFile(filepath.Join(p.dir, "schema"), r.Schema, 0o600)); err != nil {
		return result, err
	}
	finished, steps := false, 0
	err = runProgram(p, cmp.Or(c.Command, "codex"), c.args(p), nil, func(row codexRow) error {
		switch {
		case row.Type == "turn.failed" && (strings.Contains(row.Error.Message, "stream disconnected") ||
			strings.Contains(row.Error.Message, "Incomplete response")):
			steps++
			return fmt.Errorf("%w (%s)", ErrCutOff, row.Error.Message)
		case row.Type == "turn.failed":
			return errors.New("codex: " + row.Error.Message)
		case row.Type == "turn.completed":
			finished, result.Usage = true, row.Usage
		case row.Type == "item.completed" && row.Item.Type == "agent_message":
			if result.Text != "" {
				r.OnText("\n\n")
			}
			result.Text = row.Item.Text
			r.OnText(row.Item.Text)
		case row.Type == "item.started":
			// Codex shows calls and not turns, and a turn may hold a few.
			steps++
			if steps > 3*r.MaxTurns {
				return ErrTurns
			}
		}
		return nil
	})
	if !finished && (steps > 0 || ctx.Err() != nil) {
		result.Usage = estimate(p.exchanged+p.history, len(result.Text))
	}
	if err == nil && !finished {
		err = ErrCutOff
	}
	return result, err
}
