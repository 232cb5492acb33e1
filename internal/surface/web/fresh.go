package web

import (
	"sync"
	"time"

	"chief/internal/brain/search"
)

// fresh does the work that needs a scan of the vault behind the views that show it. A view
// answers with what is known, and the page's next poll has the news.
type fresh struct {
	Site
	cached search.Searcher

	mu          sync.Mutex
	running     sync.WaitGroup
	index, page job
	brief       string
	briefErr    error
	closing     *time.Timer
}

type job struct {
	began time.Time
	done  chan struct{} // nil unless it is running
}

const (
	// What is younger than current is not looked at again. A view waits rather than show what is older than stale.
	current = 3 * time.Second
	stale   = 10 * time.Minute
)

// run starts some work if it is due. It reports whether what is known can be shown.
func (f *fresh) run(j *job, patience time.Duration, work func()) bool {
	f.mu.Lock()
	age := time.Since(j.began)
	if j.done == nil && age > current {
		began := time.Now()
		done := make(chan struct{})
		j.done = done
		f.running.Go(func() {
			work()
			f.mu.Lock()
			defer f.mu.Unlock()
			j.began, j.done = began, nil
			close(done)
		})
	}
	done := j.done
	f.mu.Unlock()
	if age > stale {
		select {
		case <-done:
		case <-time.After(patience):
			return false
		}
	}
	return true
}

// briefly is as long as a view waits. A link that is followed has no next poll, so it waits for longer.
const briefly = 20 * time.Millisecond

func (f *fresh) searcher(patience time.Duration) search.Searcher {
	f.run(&f.index, patience, func() { _ = f.Memory.Index.Refresh() }) // the query meets the same fault
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.closing == nil {
		f.closing = time.AfterFunc(time.Minute, func() { f.cached.Index.Release() })
	}
	f.closing.Reset(time.Minute)
	return f.cached
}

func (f *fresh) today() (string, error) {
	known := f.run(&f.page, briefly, func() {
		text, err := f.Host.BriefWithoutAgenda()
		f.mu.Lock()
		defer f.mu.Unlock()
		f.brief, f.briefErr = text, err
	})
	if !known {
		return "*Reading the vault…*", nil
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.brief, f.briefErr
}

func (f *fresh) close() {
	f.running.Wait()
	_ = f.cached.Index.Close()
}
