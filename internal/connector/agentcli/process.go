package agentcli

import (
	"path/filepath"
	"strings"
	"time"
)

// Program returns the path of what a command line runs, looking past a JavaScript
// runtime, and its name without an extension.
func Program(args []string) (path, name string) {
	if len(args) == 0 {
		return "", ""
	}
	path = args[0]
	runtime := filepath.Base(path)
	if len(args) > 1 && (runtime == "node" || runtime == "bun") {
		path = args[1]
	}
	name = strings.TrimSuffix(filepath.Base(path), ".js")
	return path, strings.TrimSuffix(name, ".exe")
}

// Activity is what an agent says that it is doing.
type Activity string

// The activities that chief acts on.
const (
	Busy    Activity = "busy"
	Waiting Activity = "waiting"
)

// Status is what an agent's process says of itself.
type Status struct {
	Activity Activity `json:"status"`
	Session  string   `json:"sessionId"`
	// Since is in Unix milliseconds.
	Since int64 `json:"statusUpdatedAt"`
}

// Time is when the status began.
func (s Status) Time() time.Time { return time.UnixMilli(s.Since) }
