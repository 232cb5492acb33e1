package daemon

import (
	"log"
	"sync"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

type daemonLog struct {
	*log.Logger
	mu   sync.Mutex
	told map[string]time.Time
}

func (j *daemonLog) report(r vault.Report) {
	for _, c := range r.Changes {
		j.Printf("%s %s", c.ID, c.Summary)
	}
	for _, err := range r.Problems {
		j.problem(err)
	}
}

func (j *daemonLog) problem(err error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for text, at := range j.told {
		if time.Since(at) > repeatAfter {
			delete(j.told, text)
		}
	}
	if text := markdown.OneLine(err.Error()); j.told[text].IsZero() {
		j.told[text] = time.Now()
		j.Print("problem: " + text)
	}
}
