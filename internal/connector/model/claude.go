package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

type claudeCode struct{ Config }

type claudeUsage struct {
	Input   int `json:"input_tokens"`
	Read    int `json:"cache_read_input_tokens"`
	Written int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
}

func (u claudeUsage) usage() Usage {
	return Usage{Input: u.Input + u.Read + u.Written, Output: u.Output}
}

type claudeRow struct {
	Type, Subtype, Result string
	IsError               bool `json:"is_error"`
	Usage                 claudeUsage
	Cost                  float64           `json:"total_cost_usd"`
	Structured            json.RawMessage   `json:"structured_output"`
	Denials               []json.RawMessage `json:"permission_denials"`
	Event                 struct {
		Type    string
		Message struct{ Usage claudeUsage }
		Usage   claudeUsage
		Delta   struct {
			Text       string
			StopReason string `json:"stop_reason"`
		}
	}
}

func (c claudeCode) args(p *program) []string {
	args := []string{
		"-p", "--output-format", "stream-json", "--verbose", "--include-partial-messages", "--no-session-persistence",
		"--settings", `{"disableAllHooks":true}`, "--disable-slash-commands", "--permission-mode", "manual",
		"--system-prompt-file", filepath.Join(p.dir, "system"), "--max-turns", strconv.Itoa(p.MaxTurns),
		"--strict-mcp-config", "--tools", "",
	}
	if p.url != "" {
		args = append(args, "--allowedTools", "mcp__"+serverName, "--mcp-config",
			fmt.Sprintf(`{"mcpServers":{%q:{"type":"http","url":%q,"headers":{"Authorization":"Bearer ${%s}"}}}}`,
				serverName, p.url, tokenVariable))
	}
	if p.Schema != nil {
		args = append(args, "--json-schema", string(p.Schema))
	}
	if c.Model != "" {
		args = append(args, "--model", c.Model)
	}
	return args
}

func (c claudeCode) Run(ctx context.Context, r Request) (result Result, err error) {
	p, err := newProgram(ctx, r)
	if err != nil {
		return result, err
	}
	defer p.close()
	if err := os.WriteFile(filepath.Join(p.dir, "system"), []byte(r.System), 0o600); err != nil {
		return result, err
	}
	env := []string{
		"CLAUDE_CODE_MAX_RETRIES=" + strconv.Itoa(retries), "CLAUDE_CODE_DISABLE_CLAUDE_MDS=1",
		"CLAUDE_CODE_DISABLE_AUTO_MEMORY=1",
		"CLAUDE_CODE_DISABLE_ATTACHMENTS=1", // or an @path in a prompt would read that file
	}
	finished := false
	replying := false
	wrote := false
	err = runProgram(p, cmp.Or(c.Command, "claude"), c.args(p), env, func(row claudeRow) error {
		switch e := row.Event; {
		case row.Type == "result":
			finished = true
			result = Result{Text: row.Result, Usage: row.Usage.usage()}
			result.Usage.Cost = row.Cost
			if r.Schema != nil {
				result.Text = string(row.Structured)
			}
			return row.fault()
		case e.Type == "message_start":
			if wrote {
				r.OnText("\n\n")
			}
			replying = true
			wrote = false
			result.Usage.Input += e.Message.Usage.usage().Input
		case e.Type == "message_delta":
			// It would go on by itself, and report only the last piece.
			replying = false
			result.Usage.Output += e.Usage.Output
			if e.Delta.StopReason == "max_tokens" {
				return ErrCutOff
			}
		case e.Delta.Text != "":
			wrote = true
			r.OnText(e.Delta.Text)
		}
		return nil
	})
	if err == nil && (!finished || replying) {
		err = ErrCutOff
	}
	return result, err
}

// fault finds the failures that Claude Code reports as success.
func (row claudeRow) fault() error {
	switch {
	case row.Subtype == "error_max_turns":
		return ErrTurns
	case row.IsError:
		return errors.New("claude: " + cmp.Or(row.Result, row.Subtype))
	case len(row.Denials) > 0:
		return errors.New("claude denied one of chief's tools; check the deny rules in its settings")
	}
	return nil
}
