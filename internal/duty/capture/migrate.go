package capture

import (
	"time"

	"chief/internal/brain/job"
	"chief/internal/brain/spool"
)

// format1Cursor is the part of a cursor in which the first release counted a session's failures.
type format1Cursor struct {
	Failures int       `json:"failures"`
	Tried    time.Time `json:"tried"`
}

func (c Capturer) fromFormat1(name string, old session) job.Job[session] {
	j := job.Job[session]{ID: name, Data: old}
	at, _, _ := spool.Dir[format1Cursor](c.cursors()).Get(name)
	if at.Failures > 0 {
		j.State = policy.AfterFailures(at.Failures, at.Tried, "its last try failed")
	}
	return j
}
