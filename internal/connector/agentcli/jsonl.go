package agentcli

import (
	"bufio"
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"math"
	"os"
	"slices"
	"strings"
)

const (
	// maxRow bounds memory. A longer row is a tool's output or an image, and is skipped.
	maxRow = 8 << 20
	// rowsToRecognise is how many rows of bookkeeping may come before one of the agent's own.
	rowsToRecognise = 1000
)

// Row is what a line of a transcript holds.
type Row struct {
	// Recognised is set if only this agent writes such a line.
	Recognised bool
	Dir        string
	Turns      []Turn
}

// OpenJSONL opens a transcript that has one JSON object on each line.
func OpenJSONL(path string, parse func(line []byte) Row) (Transcript, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	t := &jsonl{file: file, parse: parse, lines: bufio.NewReaderSize(nil, 64<<10)}
	if err := t.start(); err != nil {
		_ = file.Close()
		return nil, err
	}
	return t, nil
}

type jsonl struct {
	file         *os.File
	parse        func(line []byte) Row
	lines        *bufio.Reader
	line         []byte
	offset, size int64
	dir          string
}

// start checks that the file is in the agent's format.
func (t *jsonl) start() error {
	info, err := t.file.Stat()
	if err != nil {
		return err
	}
	t.size = info.Size()
	t.Resume(0)
	for range rowsToRecognise {
		row, err := t.nextRow()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		if row.Recognised {
			t.Resume(0)
			return nil
		}
	}
	return ErrUnknownFormat
}

func (t *jsonl) Offset() int64 { return t.offset }
func (t *jsonl) Size() int64   { return t.size }
func (t *jsonl) Dir() string   { return t.dir }
func (t *jsonl) Close() error  { return t.file.Close() }

func (t *jsonl) Resume(offset int64) {
	t.offset = offset
	t.lines.Reset(io.NewSectionReader(t.file, offset, math.MaxInt64-offset))
}

func (t *jsonl) Next() ([]Turn, error) {
	row, err := t.nextRow()
	if err != nil {
		return nil, err
	}
	t.dir = cmp.Or(t.dir, row.Dir)
	return slices.DeleteFunc(row.Turns, func(turn Turn) bool { return strings.TrimSpace(turn.Text) == "" }), nil
}

func (t *jsonl) nextRow() (Row, error) {
	t.line = t.line[:0]
	size := 0
	err := bufio.ErrBufferFull
	for errors.Is(err, bufio.ErrBufferFull) {
		var part []byte
		part, err = t.lines.ReadSlice('\n')
		size += len(part)
		if size <= maxRow {
			t.line = append(t.line, part...)
		}
	}
	lacksOnlyNewline := errors.Is(err, io.EOF) && json.Valid(t.line)
	if err != nil && !lacksOnlyNewline {
		return Row{}, err
	}
	t.offset += int64(size)
	if size > maxRow {
		return Row{}, nil
	}
	return t.parse(bytes.TrimPrefix(t.line, []byte("\ufeff"))), nil
}

// Content is a message in a transcript: a string, or blocks of which only the text is kept.
type Content string

// UnmarshalJSON reads either form.
func (c *Content) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(c))
	}
	var blocks []struct{ Type, Text string }
	_ = json.Unmarshal(data, &blocks) // any other shape holds no text
	for _, b := range blocks {
		if strings.EqualFold(b.Type, "text") {
			*c += Content(b.Text + "\n")
		}
	}
	return nil
}
