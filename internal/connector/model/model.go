// Package model runs a language model with tools, on any of four engines.
package model

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/hashicorp/go-retryablehttp"

	"chief/internal/connector/secret"
)

// Engine runs a request to its end. It reports what was used even on failure.
type Engine interface {
	Run(context.Context, Request) (Result, error)
}

// Request is work for a model.
type Request struct {
	// Purpose names the work in the record of usage, and Model names the
	// configured model to do it; "" is the default.
	Purpose, Model string

	System   string
	Messages []Message // the last is the user's
	Tools    []Tool
	Call     func(ctx context.Context, tool string, args json.RawMessage) (string, error)
	// Schema, if set, makes the reply a JSON object. Every key must be required.
	Schema json.RawMessage

	MaxTurns int
	// Proceed, if set, can stop the run before each further call to the model.
	Proceed func(Usage) error
	// OnText, if set, gets the reply as it is written.
	OnText func(string)
}

// Message is one side's words.
type Message struct {
	FromModel bool   `json:"from_model,omitempty"`
	Text      string `json:"text"`
}

// Tool describes something that the model may call.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
}

// Result is the model's last reply.
type Result struct {
	Text  string
	Usage Usage
	// Trace is the id of the run's record, where one is kept.
	Trace string
}

// Usage counts tokens, cached ones included. Cost is in US dollars, where the
// engine reports it.
type Usage struct {
	Input     int     `json:"input_tokens"`
	Output    int     `json:"output_tokens"`
	Cost      float64 `json:"cost,omitempty"`
	Estimated bool    `json:"estimated,omitempty"`
}

// Tokens is the total.
func (u Usage) Tokens() int { return u.Input + u.Output }

// Plus adds two up.
func (u Usage) Plus(v Usage) Usage {
	return Usage{u.Input + v.Input, u.Output + v.Output, u.Cost + v.Cost, u.Estimated || v.Estimated}
}

// estimate stands in where an engine does not say, so that a cap still binds.
func estimate(sent, received int) Usage {
	const bytesPerToken = 4
	return Usage{Input: sent/bytesPerToken + 1, Output: received / bytesPerToken, Estimated: true}
}

func (r Request) size() int {
	n := len(r.System) + len(r.Schema)
	for _, m := range r.Messages {
		n += len(m.Text)
	}
	for _, t := range r.Tools {
		n += len(t.Description) + len(t.Schema)
	}
	return n
}

// Why a run did not finish.
var (
	ErrNoModel   = errors.New("no model is set up; run `chief connect model` to see the choices")
	ErrCap       = errors.New("today's token cap is reached")
	ErrPaused    = errors.New("the chief was paused")
	ErrTurns     = errors.New("the model went past the limit on turns")
	ErrCutOff    = errors.New("the model's reply was cut off")
	ErrMalformed = errors.New("the model's reply was malformed")
)

// The engines.
const (
	ClaudeCode = "claude-code"
	Codex      = "codex"
	Anthropic  = "anthropic"
	OpenAI     = "openai"
)

// Config is a model in the machine's config.
type Config struct {
	Engine  string     `toml:"engine"`
	Model   string     `toml:"model,omitempty"`
	BaseURL string     `toml:"base_url,omitempty"`
	APIKey  secret.Ref `toml:"api_key,omitempty"`
	Command string     `toml:"command,omitempty"`
}

// Logins lists the engines that run a program with the user's own login.
var Logins = []struct {
	Title  string
	Config Config
}{
	{"Claude Code, with your login", Config{Engine: ClaudeCode, Command: "claude"}},
	{"Codex, with your login", Config{Engine: Codex, Command: "codex"}},
}

// New returns the engine that a config describes.
func New(c Config) (Engine, error) {
	switch strings.ToLower(c.Engine) {
	case ClaudeCode, "claude":
		return checked{claudeCode{c}}, nil
	case Codex:
		return checked{codex{c}}, nil
	case Anthropic:
		return checked{overAPI{cmp.Or(c.APIKey, "env:ANTHROPIC_API_KEY"), c.anthropic}}, nil
	case OpenAI:
		if c.Model == "" {
			return nil, errors.New("the openai engine needs a `model`")
		}
		if c.BaseURL == "" { // the key for OpenAI goes to no other server unasked
			c.APIKey = cmp.Or(c.APIKey, "env:OPENAI_API_KEY")
		}
		return checked{overAPI{c.APIKey, c.openAI}}, nil
	}
	return nil, fmt.Errorf("%q is not an engine; use claude-code, codex, anthropic or openai", c.Engine)
}

// checked holds every engine to the same contract.
type checked struct{ Engine }

func (c checked) Run(ctx context.Context, r Request) (Result, error) {
	if r.OnText == nil {
		r.OnText = func(string) {}
	}
	if r.Proceed == nil {
		r.Proceed = func(Usage) error { return nil }
	}
	r.MaxTurns = cmp.Or(r.MaxTurns, 20)
	result, err := c.Engine.Run(ctx, r)
	result.Text = strings.TrimSpace(result.Text)
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case err != nil:
	case r.Schema != nil:
		result.Text, err = conform(result.Text, r.Schema)
	case result.Text == "":
		err = fmt.Errorf("%w: it was empty", ErrMalformed)
	}
	if err != nil {
		result.Text = ""
	}
	return result, err
}

// conform checks a reply against its schema. Local models put it in a code block.
func conform(text string, schemaText json.RawMessage) (string, error) {
	if inner, fenced := strings.CutPrefix(text, "```"); fenced {
		text = strings.TrimSuffix(strings.TrimPrefix(inner, "json"), "```")
	}
	var schema jsonschema.Schema
	var value any
	if err := errors.Join(json.Unmarshal(schemaText, &schema), json.Unmarshal([]byte(text), &value)); err != nil {
		return "", fmt.Errorf("%w: it is not the JSON that was asked for", ErrMalformed)
	}
	resolved, err := schema.Resolve(nil)
	if err == nil {
		err = resolved.Validate(value)
	}
	if err != nil {
		return "", fmt.Errorf("%w: %w", ErrMalformed, err)
	}
	return text, nil
}

const retries = 3

// retrying repeats a request after a 429 or a 5xx, with back-off.
func retrying() *http.Client {
	c := retryablehttp.NewClient()
	c.RetryMax = retries
	c.Logger = nil
	c.ErrorHandler = retryablehttp.PassthroughErrorHandler
	return c.StandardClient()
}

// SchemaOf derives a JSON schema from a struct's fields and tags.
func SchemaOf[T any]() json.RawMessage {
	schema, err := jsonschema.For[T](nil)
	if err != nil {
		panic(err) // a fault in the struct
	}
	for _, property := range schema.Properties {
		if len(property.Types) > 0 { // some servers refuse ["null", "array"]
			property.Type = property.Types[len(property.Types)-1]
			property.Types = nil
		}
	}
	if schema.Properties == nil {
		schema.Properties = map[string]*jsonschema.Schema{}
	}
	text, _ := json.Marshal(schema)
	return text
}
