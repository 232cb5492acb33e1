package job

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// Health is how a queue stands.
type Health struct {
	Name string `json:"name"`
	// Jobs counts all that are unfinished, and Failing those whose last try failed.
	Jobs    int       `json:"jobs"`
	Failing int       `json:"failing"`
	Running []Running `json:"running"`
	// Error is the failure of the first that is failing, and Next is when it is tried again.
	Error string    `json:"error,omitempty"`
	Next  time.Time `json:"next_try,omitzero"`
}

// Running is a try that is under way.
type Running struct {
	ID    string    `json:"id"`
	Since time.Time `json:"since"`
	// Stuck means that it has not ended at its deadline.
	Stuck bool `json:"stuck,omitempty"`
}

// timeToStop is how long a try may take to end, once its deadline has passed.
const timeToStop = time.Minute

// Health looks at the queue. It runs nothing.
func (q Queue[T]) Health() Health {
	jobs, err := q.List()
	h := Health{Name: q.Name, Jobs: len(jobs), Running: q.running()}
	if err != nil {
		h.Error = err.Error()
	}
	for _, j := range jobs {
		if j.Error == "" {
			continue
		}
		h.Failing++
		if h.Error == "" {
			h.Error = j.Error
			h.Next = j.Next
		}
	}
	return h
}

func (q Queue[T]) running() []Running {
	all := []Running{}
	entries, _ := os.ReadDir(q.dir()) // a queue that was never used has no folder
	for _, entry := range entries {
		if !strings.HasSuffix(entry.Name(), laneSuffix) {
			continue
		}
		path := filepath.Join(q.dir(), entry.Name())
		data, _ := os.ReadFile(path)
		var try announcement
		// Testing the lock itself could make a tick pass the lane by.
		if json.Unmarshal(data, &try) != nil || syscall.Kill(try.PID, 0) != nil {
			continue
		}
		try.Stuck = q.Policy.Deadline > 0 && q.Now().Sub(try.Since) > q.Policy.Deadline+timeToStop
		if try.Stuck && isFree(path) {
			continue // it crashed, and another process has its number now
		}
		all = append(all, try.Running)
	}
	return all
}

func isFree(path string) bool {
	held, _ := tryLock(path)
	if held == nil {
		return false
	}
	held.release()
	return true
}
