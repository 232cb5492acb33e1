package vault

import (
	"errors"
	"slices"
)

// ErrMoved means that a note changed or went after it was read. Whoever changed
// it has the last word; read it again.
var ErrMoved = errors.New("has just been changed or moved; try again")

// Report is what a pass of unattended work did, and what it could not.
type Report struct {
	Changes  []Change
	Problems []error
}

// Add notes the result of a Change.
func (r *Report) Add(change Change, err error) {
	if change.Made() {
		r.Changes = append(r.Changes, change)
	}
	r.Fail(err)
}

// Fail notes a problem, once. A note that moved is none: the next pass sees it.
func (r *Report) Fail(err error) {
	if err == nil || errors.Is(err, ErrMoved) {
		return
	}
	if !slices.ContainsFunc(r.Problems, func(known error) bool { return known.Error() == err.Error() }) {
		r.Problems = append(r.Problems, err)
	}
}

// Merge adds another report to this one.
func (r *Report) Merge(other Report) {
	r.Changes = append(r.Changes, other.Changes...)
	for _, err := range other.Problems {
		r.Fail(err)
	}
}
