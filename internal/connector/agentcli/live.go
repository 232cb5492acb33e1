package agentcli

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"
)

// Running names the agent that a command line starts, or "".
func Running(args []string) string {
	if len(args) > 1 && slices.Contains([]string{"node", "bun"}, filepath.Base(args[0])) {
		args = args[1:]
	}
	switch name := strings.TrimSuffix(strings.TrimSuffix(filepath.Base(args[0]), ".js"), ".exe"); {
	case name == Claude || strings.Contains(args[0], "/claude-code/cli") || strings.Contains(args[0], "/claude/versions/"):
		return Claude
	case name == Codex:
		return Codex
	}
	return ""
}

// Status is what a Claude Code process says of itself: busy, waiting or idle.
type Status struct {
	Status  string `json:"status"`
	Session string `json:"sessionId"`
	Since   int64  `json:"statusUpdatedAt"`
}

// Time is when the status began.
func (s Status) Time() time.Time { return time.UnixMilli(s.Since) }

// StatusOf returns the zero Status if the process gives none.
func StatusOf(home string, pid int) (s Status) {
	data, _ := os.ReadFile(filepath.Join(Known(home)[0].Dir, "sessions", fmt.Sprint(pid, ".json")))
	_ = json.Unmarshal(data, &s)
	return s
}

// AsText returns what to paste so that an agent takes words as a message, and never
// as a command, a completion or keys.
func AsText(agent, words string) string {
	words = strings.TrimSpace(strings.Map(func(r rune) rune {
		// An escape could end the paste early, and Claude Code holds back invisible marks.
		if unicode.IsControl(r) && r != '\n' && r != '\t' || strings.ContainsRune("\u200b\u2060\ufeff\u034f", r) {
			return -1
		}
		return r
	}, words))
	fields := strings.Fields(words)
	switch {
	case len(fields) == 0:
		return ""
	// Claude Code skips any white space before these.
	case agent != Codex && (words[0] == '/' || slices.Contains([]string{"exit", "quit", ":q", ":q!", ":wq", ":wq!"}, strings.ToLower(words))):
		words = "Reply: " + words
	case strings.ContainsAny(words[:1], "!/#&?"):
		words = " " + words
	}
	if strings.ContainsAny(fields[len(fields)-1], `@$\/:#`) {
		words += " "
	}
	return words
}

// Verdict answers a dialog through Claude Code's PermissionRequest hook.
type Verdict struct {
	Allow bool `json:"allow"`
	// Words are the answer to a question, or else go with a denial.
	Words string `json:"words,omitempty"`
}

// Reply is what the hook prints to give a verdict on its event.
func (e Event) Reply(v Verdict) string {
	type decision struct {
		Behavior  string                     `json:"behavior"`
		Message   string                     `json:"message,omitempty"`
		Interrupt bool                       `json:"interrupt,omitempty"`
		Input     map[string]json.RawMessage `json:"updatedInput,omitempty"`
	}
	d := decision{Behavior: "allow"}
	switch {
	case !v.Allow && v.Words == "":
		d = decision{Behavior: "deny", Message: "The user said no.", Interrupt: true}
	case !v.Allow:
		d = decision{Behavior: "deny", Message: "The user said no, and added: " + v.Words}
	case v.Words != "" && json.Unmarshal(e.Input, &d.Input) == nil:
		d.Input["answers"] = encode(map[string]string{e.Subject(): v.Words})
	}
	return fmt.Sprintf(`{"hookSpecificOutput":{"hookEventName":%q,"decision":%s}}`, PermissionRequest, encode(d))
}

// Subject is the event's exact text: a command, a lone question or a last message.
func (e Event) Subject() string {
	var input struct {
		Command   string
		Questions []struct{ Question string }
	}
	if _ = json.Unmarshal(e.Input, &input); len(input.Questions) == 1 {
		return input.Questions[0].Question
	}
	return input.Command + e.Said
}
