package capture

import (
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"strings"
	"time"

	"chief/internal/brain/redact"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/agentcli"
	"chief/internal/connector/agentcli/agents"
)

// The bytes of one call's transcript, and of one turn in it.
const (
	partBytes  = 60_000
	userBytes  = 8_000
	agentBytes = 1_500
)

// part is a run of turns for one call.
type part struct {
	project string
	turns   []agentcli.Turn
	size    int
}

// read captures a transcript from its cursor to its end, a part at a time.
func (c Capturer) read(ctx context.Context, r *vault.Report, name string, j session, at *cursor) error {
	t, err := agents.All.OpenTranscript(j.Path)
	if errors.Is(err, agentcli.ErrUnknownFormat) {
		// Nothing has been said in it yet. It is tried again once it grows.
		*at = cursor{Size: vault.StampOf(j.Path).Size}
		return c.cursors().Put(name, *at)
	}
	if err != nil {
		return err
	}
	defer t.Close() //nolint:errcheck // it was only read
	size := t.Size()
	if size < at.Offset || at.Foreign && j.Dir != "" {
		*at = cursor{} // it was rewritten, or it takes part after all
	}
	seen := c.loadSeen()
	typed, err := c.Typed()
	if err != nil {
		return err
	}
	t.Resume(at.Offset)
	for end := false; !end; {
		var p part
		var ids []string
		for p.size < partBytes && !end {
			turns, err := t.Next()
			end = errors.Is(err, io.EOF)
			if err != nil && !end {
				return err
			}
			at.Dir = cmp.Or(at.Dir, j.Dir, t.Dir())
			if len(turns) > 0 && len(p.turns) == 0 {
				var belongs bool
				p.project, belongs = c.Scope(at.Dir)
				if !belongs || at.Dir == "" {
					return c.cursors().Put(name, cursor{Offset: size, Size: size, Dir: at.Dir, Foreign: true})
				}
			}
			for _, turn := range turns {
				if id := vault.Sum(turn.ID + turn.Text); turn.ID == "" || !seen[id] {
					seen[id] = true
					ids = append(ids, id)
					turn.Human = turn.Human && !typed(turn.Text)
					p.add(turn)
				}
			}
		}
		if !p.trivial() {
			if err := c.capture(ctx, r, p); err != nil {
				return err
			}
		}
		*at = cursor{Offset: t.Offset(), Dir: at.Dir}
		if end {
			at.Size = size
		}
		if err := errors.Join(c.saveSeen(ids), c.cursors().Put(name, *at)); err != nil {
			return err
		}
	}
	return nil
}

// A resumed or forked session can be a new file that starts with a copy of the old
// one, so the turns that were read are remembered, in a record a day.
const rememberTurns = 90 * 24 * time.Hour

func (c Capturer) seen() spool.Dir[[]string] { return spool.Dir[[]string](c.dir("seen")) }

func (c Capturer) loadSeen() map[string]bool {
	c.seen().Prune(time.Now().Add(-rememberTurns))
	c.cursors().Prune(time.Now().Add(-rememberTurns))
	seen := map[string]bool{}
	for _, day := range c.seen().Names() {
		ids, _, _ := c.seen().Get(day)
		for _, id := range ids {
			seen[id] = true
		}
	}
	return seen
}

func (c Capturer) saveSeen(ids []string) error {
	if len(ids) == 0 {
		return nil
	}
	day := string(c.Vault.Today())
	earlier, _, _ := c.seen().Get(day)
	return c.seen().Put(day, append(earlier, ids...))
}

const injectedTags = `(system-reminder|ide_\w+|bash-std\w+|user_shell_command)`

var (
	// What an agent adds to a prompt, and the output of the user's own shell commands.
	injected = regexp.MustCompile(`(?s)<` + injectedTags + `>.*?</` + injectedTags + `>`)
	// What the user passed on rather than said.
	passedOn = regexp.MustCompile("(?s)<pasted_content[^>]*>.*?(</pasted_content[^>]*>|$)|```.*?(```|$)|(?m:^>[^\n]*)")
)

func (p *part) add(turn agentcli.Turn) {
	limit := agentBytes
	if turn.Human {
		limit = userBytes
		turn.Text = injected.ReplaceAllString(turn.Text, "")
		turn.Text = passedOn.ReplaceAllString(turn.Text, "[pasted text]")
	}
	// Masking comes before the last cut, which could split a secret and so hide it.
	turn.Text = middleOut(redact.All(middleOut(strings.TrimSpace(turn.Text), 4*limit)), limit)
	// No words can pose as the tags that say who spoke.
	tags := strings.NewReplacer("<user", "‹user", "</user", "‹/user", "<agent", "‹agent", "</agent", "‹/agent")
	turn.Text = tags.Replace(turn.Text)
	p.turns = append(p.turns, turn)
	p.size += len(turn.Text) + len("<agent></agent>")
}

// middleOut keeps the start and the end of a long text, where the point tends to be.
func middleOut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit/2]+" […] "+text[len(text)-limit/2:], "")
}
