// Package mcp serves the tools to agents over the Model Context Protocol.
package mcp

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chief/internal/app"
	"chief/internal/brain/markdown"
	"chief/internal/brain/quotes"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli/agents"
	"chief/internal/operation"
)

const (
	habits = "These tools are the user's memory. " +
		"Record each decision, correction and change of status in the same turn. " +
		"Put open asks to the user one at a time, and record each answer at once. " +
		"Search past decisions before you advise."
	contextFirst = "Call the context tool first, at the start of every conversation. "
)

// Options say how to serve.
type Options struct {
	App      app.Options
	Version  string
	Actor    string // in place of the name that the client gives
	Terminal string
	Hooked   bool // a hook supplies the context where it belongs
}

// Serve answers on standard input and output until the client goes.
func Serve(ctx context.Context, o Options) error {
	instructions := contextFirst + habits
	wanted := !o.Hooked || o.belongs()
	if !wanted {
		instructions = "Use these tools only if the user asks for them."
	} else if o.Hooked {
		instructions = habits
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "chief", Version: o.Version},
		&mcp.ServerOptions{Instructions: instructions})
	// Some agents would otherwise hide the tools behind a search of their own.
	meta := mcp.Meta{"anthropic/alwaysLoad": wanted}
	var memory visit
	for _, t := range o.tools(ctx) {
		own := !slices.Contains(operation.ToolNames(), t.Name)
		hints := &mcp.ToolAnnotations{
			ReadOnlyHint:    t.ReadOnly,
			IdempotentHint:  !own,
			DestructiveHint: new(false),
			OpenWorldHint:   &own,
		}
		server.AddTool(&mcp.Tool{
			Name:        t.Name,
			Description: t.Description,
			InputSchema: t.Schema,
			Annotations: hints,
			Meta:        meta,
		},
			func(ctx context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
				text, err := o.call(ctx, r, &memory)
				if err != nil {
					text = err.Error()
				}
				return &mcp.CallToolResult{
					Content: []mcp.Content{&mcp.TextContent{Text: text}},
					IsError: err != nil,
				}, nil
			})
	}
	return server.Run(ctx, &mcp.StdioTransport{})
}

func (o Options) tools(ctx context.Context) []operation.Tool {
	a, err := app.Open(o.App)
	if err != nil {
		return operation.Tools() // each call says what is wrong
	}
	defer a.Close()
	return a.Operations.NewSession("").Available(ctx, nil)
}

// visit is what one call leaves for the next.
type visit struct {
	sync.Mutex
	source, approval string
	reading          quotes.Reading
}

func (o Options) belongs() bool {
	a, err := app.Open(o.App)
	if err != nil {
		return false
	}
	defer a.Close()
	_, belongs := a.Scope(o.App.Session)
	return belongs
}

// call opens the vault anew, since a session outlasts edits to the config.
func (o Options) call(ctx context.Context, r *mcp.CallToolRequest, v *visit) (string, error) {
	v.Lock()
	defer v.Unlock()
	a, err := app.Open(o.App)
	if err != nil {
		return "", err
	}
	defer a.Close()
	if _, belongs := a.Scope(o.App.Session); o.Hooked && !belongs && callsUnasked(r.ClientInfo()) {
		return "",
			fmt.Errorf("sessions in %s have no access to the vault; "+
				"the user can give it with `chief project NAME --dir .`", o.App.Session)
	}
	session := a.Operations.NewSession(cmp.Or(o.Actor, actorOf(r.ClientInfo())))
	session.Dir = o.App.Session
	session.Terminal, session.Approval = o.Terminal, v.approval
	session.Reading = v.reading
	session.Distrust(v.source)
	text, err := session.Call(ctx, r.Params.Name, r.Params.Arguments)
	_, filing := session.Finish()
	v.source = session.Source()
	v.approval = session.Approval
	v.reading = session.Reading
	if err != nil {
		return text, err
	}
	return text, filing
}

// callsUnasked reports whether a client would use the tools in any folder, without
// asking the user first.
func callsUnasked(client *mcp.Implementation) bool {
	agent := agents.All.Named(actorOf(client))
	return agent != nil && agent.Profile().CallsToolsUnasked
}

func actorOf(client *mcp.Implementation) string {
	var name string
	if client != nil {
		name = markdown.Clip(markdown.OneLine(client.Name), 40)
	}
	if agent := agents.All.ByClientName(name); agent != nil {
		return agent.Profile().Actor
	}
	switch strings.ToLower(name) {
	case "", vault.User, vault.Chief:
		return "agent"
	}
	return name
}
