package source

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/goccy/go-yaml"

	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
	"chief/internal/connector/owntool"
)

// Own is the user's own tools.
type Own struct {
	Dir      string // in the cache
	Commands map[string]owntool.Command
	Servers  map[string]owntool.Server
}

// Tool is one of them, as a model is offered it.
type Tool struct {
	model.Tool
	ReadOnly bool
	// Show returns the exact call.
	Show func(args json.RawMessage) (string, error)
	Run  func(ctx context.Context, args json.RawMessage) (string, error)
}

// toolName keeps to what every model's API takes.
func toolName(name string) string {
	return strings.Map(func(r rune) rune {
		if r < unicode.MaxASCII && (unicode.IsLetter(r) || unicode.IsDigit(r) || r == '-') {
			return r
		}
		return '_'
	}, name[:min(len(name), 50)])
}

// Tools lists them. A server is started for this at most once a day.
func (o Own) Tools(ctx context.Context) (tools []Tool, faults []error) {
	for _, name := range names(o.Commands) {
		tools = append(tools, commandTool(name, o.Commands[name]))
	}
	for _, name := range names(o.Servers) {
		server := o.Servers[name]
		listed, err := o.List(ctx, name, 24*time.Hour)
		if err != nil {
			faults = append(faults, err)
		}
		for _, t := range listed {
			tools = append(tools, Tool{
				Tool: model.Tool{
					Name:        toolName(name + "_" + t.Name),
					Description: markdown.Clip(t.Description, 1000),
					Schema:      t.Schema,
				},
				ReadOnly: slices.Contains(server.ReadOnly, t.Name),
				Show:     func(args json.RawMessage) (string, error) { return showCall(t.Name, args) },
				Run: func(ctx context.Context, args json.RawMessage) (string, error) {
					return server.Call(ctx, t.Name, args)
				},
			})
		}
	}
	return tools, faults
}

// List returns a server's tools, asking it again if the last answer is older than maxAge.
func (o Own) List(ctx context.Context, name string, maxAge time.Duration) (tools []owntool.Tool, err error) {
	dir := spool.Dir[copyOf[[]owntool.Tool]](o.Dir)
	key := "mcp-" + vault.Sum(fmt.Sprint(o.Servers[name]))
	c, _, _ := dir.Get(key) // a damaged copy is fetched again
	if time.Since(c.Fetched) >= maxAge && time.Since(c.Tried) >= min(maxAge, Current) {
		tools, err = o.Servers[name].Tools(ctx)
		c.Tried = time.Now()
		c.Error = describe(err)
		if err == nil {
			c.Fetched = c.Tried
			c.Data = tools
		}
		err = dir.Put(key, c)
	}
	if c.Error != "" {
		err = fmt.Errorf("the MCP server %s: %s", name, c.Error)
	}
	return c.Data, err
}

func commandTool(name string, c owntool.Command) Tool {
	type property struct {
		Type string `json:"type"`
	}
	properties := map[string]property{}
	for _, value := range c.Names() {
		properties[value] = property{"string"}
	}
	schema, _ := json.Marshal(struct {
		Type       string              `json:"type"`
		Properties map[string]property `json:"properties"`
		Required   []string            `json:"required,omitempty"`
	}{"object", properties, c.Names()})
	values := func(args json.RawMessage) (values map[string]string) {
		_ = json.Unmarshal(args, &values) // Fill names what is missing
		maps.DeleteFunc(values, func(_, value string) bool { return value == "" })
		return values
	}
	return Tool{
		Tool: model.Tool{
			Name:        toolName(name),
			Description: cmp.Or(c.Description, name),
			Schema:      schema,
		}, ReadOnly: c.ReadOnly,
		Show: func(args json.RawMessage) (string, error) {
			filled, err := c.Fill(values(args))
			return asCommandLine(filled), err
		},
		Run: func(ctx context.Context, args json.RawMessage) (string, error) { return c.Run(ctx, values(args)) },
	}
}

// asCommandLine quotes only the arguments that need it.
func asCommandLine(args []string) string {
	words := slices.Clone(args)
	for i, arg := range args {
		if quoted := strconv.Quote(arg); arg == "" || strings.Contains(arg, " ") || quoted != `"`+arg+`"` {
			words[i] = quoted
		}
	}
	return "$ " + strings.Join(words, " ")
}

// showCall lists a call's arguments a line each, so that it reads on a phone. Nothing is left out.
func showCall(tool string, args json.RawMessage) (string, error) {
	if len(bytes.TrimSpace(args)) == 0 {
		return tool, nil
	}
	var values yaml.MapSlice
	if err := yaml.UnmarshalWithOptions(args, &values, yaml.UseOrderedMap()); err != nil || !json.Valid(args) {
		return "", errors.New("the arguments must be one JSON object, with each key once")
	}
	if len(values) == 0 {
		return tool, nil
	}
	lines, err := yaml.MarshalWithOptions(values, yaml.UseLiteralStyleIfMultiline(true))
	return tool + "\n" + strings.TrimSpace(string(lines)), err
}
