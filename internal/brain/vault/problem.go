package vault

import (
	"errors"
	"fmt"
	"io/fs"

	"chief/internal/brain/markdown"
)

// Problem is a fault in one of the user's files, with its remedy.
type Problem struct {
	Path string `json:"path"`
	Line int    `json:"line"` // 0 when it concerns the whole file
	What string `json:"problem"`
	Fix  string `json:"remedy"`
	Err  error  `json:"-"`
}

func (p *Problem) Error() string {
	place := p.Path
	if p.Line > 0 {
		place = fmt.Sprintf("%s:%d", p.Path, p.Line)
	}
	return fmt.Sprintf("%s: %s; %s", place, p.What, p.Fix)
}

func (p *Problem) Unwrap() error { return p.Err }

// AsProblem describes any error met while reading or editing the file at path.
func AsProblem(path string, err error) *Problem {
	if p, ok := errors.AsType[*Problem](err); ok {
		return p
	}
	if fault, ok := errors.AsType[*markdown.SyntaxError](err); ok {
		return &Problem{path, fault.Line, fault.What, "correct the lines at the top of the note", err}
	}
	if errors.Is(err, markdown.ErrSwallowed) {
		return &Problem{path, 0, err.Error(), "close it and try again", err}
	}
	cause := err
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		cause = pathErr.Err
	}
	return &Problem{
		path, 0, "cannot be read (" + cause.Error() + ")",
		"check its permissions, and that it is not a link out of the vault", err,
	}
}
