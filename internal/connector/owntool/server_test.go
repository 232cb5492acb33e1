package owntool

import (
	"context"
	"errors"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

func TestACallEndsWithItsContextThoughTheToolGoesOn(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	cancelled := make(chan time.Time, 1)
	far := mcp.NewServer(&mcp.Implementation{Name: "far"}, nil)
	stuck := func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, struct{}, error) {
		cancelled <- time.Now()
		cancel()
		<-t.Context().Done()
		return nil, struct{}{}, nil
	}
	mcp.AddTool(far, &mcp.Tool{Name: "stuck"}, stuck)
	server := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return far }, nil))
	t.Cleanup(server.Close)

	_, err := Server{URL: server.URL}.Call(ctx, "stuck", []byte("{}"))
	if !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	if took := time.Since(<-cancelled); took > 4*timeToHangUp {
		t.Errorf("it ended %s after its context", took)
	}
}
