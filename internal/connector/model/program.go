package model

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// RunVariable is set in the programs that chief starts, so that a hook of chief's
// which fires there all the same does nothing.
const RunVariable = "CHIEF_RUN"

const (
	serverName    = "chief_run"
	tokenVariable = "CHIEF_RUN_TOKEN"
)

// program is one run of a coding agent, in an empty folder, with the request's
// tools served to it on loopback.
type program struct {
	Request
	dir, url, token string
	ctx             context.Context
	stop            context.CancelCauseFunc
	server          *http.Server

	mu        sync.Mutex
	listed    bool // the agent has fetched the tools
	exchanged int  // the bytes of each call and its output, summed as the model reads them again
	history   int
}

func newProgram(ctx context.Context, r Request) (*program, error) {
	dir, err := os.MkdirTemp("", fmt.Sprintf("chief-run-%d-", os.Getpid()))
	if err != nil {
		return nil, err
	}
	p := &program{Request: r, dir: dir, token: rand.Text(), history: r.size()}
	p.ctx, p.stop = context.WithCancelCause(ctx)
	if len(r.Tools) > 0 {
		if err := p.serve(); err != nil {
			p.close()
			return nil, err
		}
	}
	return p, nil
}

// close waits for a tool call that is under way, and lets no other begin.
func (p *program) close() {
	p.stop(nil)
	if p.server != nil {
		_ = p.server.Close()
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	_ = os.RemoveAll(p.dir)
}

func (p *program) serve() error {
	server := mcp.NewServer(&mcp.Implementation{Name: serverName}, nil)
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, r mcp.Request) (mcp.Result, error) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.listed = p.listed || method == "tools/list"
			return next(ctx, method, r)
		}
	})
	for _, t := range p.Tools {
		server.AddTool(&mcp.Tool{
			Name:        t.Name,
			Description: t.Description,
			InputSchema: t.Schema,
			Meta:        mcp.Meta{"anthropic/alwaysLoad": true},
		}, p.handle)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return fmt.Errorf("serve the tools: %w", err)
	}
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server },
		&mcp.StreamableHTTPOptions{Stateless: true, JSONResponse: true})
	p.url = "http://" + listener.Addr().String() + "/mcp"
	p.server = &http.Server{ReadHeaderTimeout: 10 * time.Second,
		Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+p.token)) == 0 {
				http.NotFound(w, r)
				return
			}
			handler.ServeHTTP(w, r)
		})}
	go p.server.Serve(listener) //nolint:errcheck // it ends with close
	return nil
}

// handle runs under mu.
func (p *program) handle(_ context.Context, r *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
	if p.ctx.Err() != nil {
		return nil, errors.New("the run has ended")
	}
	output, failed := p.call(p.ctx, r.Params.Name, r.Params.Arguments)
	p.exchanged += p.history
	p.history += len(r.Params.Arguments) + len(output)
	// The agent calls the model again as soon as it has this output.
	if err := p.Proceed(estimate(p.exchanged, 0)); err != nil {
		p.stop(err)
		return nil, err
	}
	return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: output}}, IsError: failed}, nil
}

// prompt puts a conversation into the one message that these programs take.
func (p *program) prompt() string {
	if len(p.Messages) == 1 {
		return " " + p.Messages[0].Text // the space keeps a leading / from being a command
	}
	text := "The conversation so far. Reply to the user's last message.\n"
	for _, m := range p.Messages {
		role := "user"
		if m.FromModel {
			role = "you"
		}
		text += fmt.Sprintf("\n<%s>\n%s\n</%[1]s>\n", role, m.Text)
	}
	return text
}

// environment drops what ties a program to the session or terminal that started chief.
func (p *program) environment(more []string) []string {
	env := slices.DeleteFunc(os.Environ(), func(pair string) bool {
		name, _, _ := strings.Cut(pair, "=")
		return slices.Contains([]string{
			"CLAUDECODE", "CLAUDE_PID", "CLAUDE_PROJECT_DIR", "CLAUDE_CODE_ENTRYPOINT", "CODEX_THREAD_ID", "TMUX",
			"TMUX_PANE",
		}, name)
	})
	direct := strings.TrimPrefix(cmp.Or(os.Getenv("NO_PROXY"), os.Getenv("no_proxy"))+",127.0.0.1", ",")
	return slices.Concat(env, more, []string{
		RunVariable + "=1", tokenVariable + "=" + p.token, "NO_PROXY=" + direct, "no_proxy=" + direct,
	})
}

// runProgram gives each line of JSON that the program prints to read, and ends the
// program's whole process group on any failure.
func runProgram[Row any](p *program, name string, args, env []string, read func(Row) error) error {
	var stderr bytes.Buffer
	cmd := exec.CommandContext(p.ctx, name, args...)
	cmd.Dir = p.dir
	cmd.Env = p.environment(env)
	cmd.Stdin = strings.NewReader(p.prompt())
	cmd.Stderr = &stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.WaitDelay = time.Second
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
	stdout, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return fmt.Errorf("start %s: %w; install it, or set the model's `command` in the machine's config", name, err)
	}
	defer context.AfterFunc(p.ctx, func() { _ = stdout.Close() })()
	lines := bufio.NewScanner(stdout)
	for lines.Buffer(nil, 32<<20); lines.Scan() && p.ctx.Err() == nil; {
		var row Row
		_ = json.Unmarshal(lines.Bytes(), &row)
		if json.Valid(lines.Bytes()) { // rows of other kinds have other shapes
			if err := read(row); err != nil {
				p.stop(err)
			}
		}
	}
	if lines.Err() != nil {
		p.stop(lines.Err())
	}
	err = cmd.Wait()
	_ = cmd.Cancel() // whatever it left behind
	p.mu.Lock()
	defer p.mu.Unlock()
	switch said := strings.TrimSpace(stderr.String()); {
	case p.ctx.Err() != nil:
		return context.Cause(p.ctx)
	case err != nil:
		return fmt.Errorf("%s failed (%w): %s", name, err, said[max(0, len(said)-400):])
	case len(p.Tools) > 0 && !p.listed:
		return fmt.Errorf("%s ran without chief's tools; check that its settings allow MCP servers", name)
	}
	return nil
}
