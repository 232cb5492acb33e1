package agentcli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// Turn is something that the user or the agent said. Tool calls and their output
// are never turns.
type Turn struct {
	// ID is the same in every copy of a session.
	ID    string
	Human bool
	Text  string
}

// maxRow bounds memory. A longer row is a tool's output or an image, and is passed over.
const maxRow = 8 << 20

// Transcript reads a session's file a row at a time.
type Transcript struct {
	// Offset is the end of the last whole row read.
	Offset int64
	// Dir is the session's folder, once a row has named it.
	Dir string

	rows *bufio.Reader
	row  []byte
}

// ReadTranscript reads either agent's format from an offset.
func ReadTranscript(file io.ReaderAt, offset int64) *Transcript {
	return &Transcript{Offset: offset, rows: bufio.NewReaderSize(io.NewSectionReader(file, offset, 1<<62), 64<<10)}
}

// Next returns the turns of the next row, which may be none. It gives io.EOF at the
// end, and at a row that is still being written.
func (t *Transcript) Next() ([]Turn, error) {
	size := 0
	for t.row = t.row[:0]; ; {
		part, err := t.rows.ReadSlice('\n')
		if size += len(part); size <= maxRow {
			t.row = append(t.row, part...)
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		} else if err != nil && (err != io.EOF || !json.Valid(t.row)) {
			return nil, err
		}
		break
	}
	t.Offset += int64(size)
	var r row
	if size <= maxRow {
		_ = json.Unmarshal(bytes.TrimPrefix(t.row, []byte("\ufeff")), &r) // rows of other kinds have other shapes
	}
	t.Dir = cmp.Or(t.Dir, r.Cwd, r.Payload.Cwd)
	return slices.DeleteFunc(r.turns(), func(turn Turn) bool { return strings.TrimSpace(turn.Text) == "" }), nil
}

// content is a string, or blocks of which only the text is kept.
type content string

func (c *content) UnmarshalJSON(data []byte) error {
	var blocks []struct{ Type, Text string }
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(c))
	}
	_ = json.Unmarshal(data, &blocks)
	for _, b := range blocks {
		if strings.EqualFold(b.Type, "text") {
			*c += content(b.Text + "\n")
		}
	}
	return nil
}

type row struct {
	Type, UUID, Cwd string

	// Claude Code's
	Message                                                  struct{ Content content }
	Origin                                                   struct{ Kind string }
	IsMeta, IsSidechain, IsCompactSummary, IsAPIErrorMessage bool
	ToolUseResult                                            struct{ Answers map[string]string }
	Attachment                                               struct {
		Type, CommandMode string
		Prompt            content
		Origin            struct{ Kind string }
	}

	// Codex's
	Payload struct {
		Type, Cwd string
		Item      struct {
			Type, ID string
			Content  content
		}
	}
}

func (r row) turns() []Turn {
	text, item, queued := string(r.Message.Content), r.Payload.Item, r.Attachment
	switch {
	case r.Type == "event_msg" && r.Payload.Type == "item_completed" && (item.Type == "UserMessage" || item.Type == "AgentMessage"):
		return []Turn{{item.ID, item.Type == "UserMessage", string(item.Content)}}
	case r.IsMeta || r.IsSidechain || r.IsCompactSummary || r.IsAPIErrorMessage:
	case r.Type == "assistant":
		return []Turn{{r.UUID, false, text}}
	case queued.Type == "queued_command" && queued.CommandMode == "prompt" && cmp.Or(queued.Origin.Kind, "human") == "human":
		return []Turn{{r.UUID, true, string(queued.Prompt)}} // typed while the agent worked
	case r.Type != "user":
	case len(r.ToolUseResult.Answers) > 0:
		var turns []Turn
		for _, question := range slices.Sorted(maps.Keys(r.ToolUseResult.Answers)) {
			turns = append(turns, Turn{r.UUID, false, question}, Turn{r.UUID + question, true, r.ToolUseResult.Answers[question]})
		}
		return turns
	// A headless prompt has no origin, and nor have the echoes of commands, which are tagged.
	case r.Origin.Kind == "human", r.Origin.Kind == "" && !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "[Request interrupted"):
		return []Turn{{r.UUID, true, text}}
	}
	return nil
}

// SessionFile is a transcript on disk.
type SessionFile struct {
	Path     string
	Size     int64
	Modified time.Time
}

// Sessions lists the agent's transcripts, but not those of its subagents.
func (a Agent) Sessions() []SessionFile {
	root := filepath.Join(a.Dir, "projects")
	if a.Name == Codex {
		root = filepath.Join(a.Dir, "sessions")
	}
	var files []SessionFile
	_ = filepath.WalkDir(root, func(path string, d fs.DirEntry, err error) error {
		if err != nil {
			return nil //nolint:nilerr // the other folders are still read
		} else if d.IsDir() && a.Name != Codex && path != root && filepath.Dir(path) != root {
			return fs.SkipDir
		}
		if info, err := d.Info(); err == nil && info.Mode().IsRegular() && filepath.Ext(path) == ".jsonl" {
			files = append(files, SessionFile{path, info.Size(), info.ModTime()})
		}
		return nil
	})
	return files
}
