package vault

import (
	"io"
	"os"
	"sync"
	"time"
)

const (
	// A caller waits so long for one file.
	waitForFile = 3 * time.Second
	// All callers together wait so long in a minute, so that a whole evicted vault stalls nobody.
	waitBudget = 5 * time.Second
	// Each download holds a thread. Half are kept for files that somebody is waiting for.
	mostDownloads = 16
)

// downloads belongs to the process, as its threads do.
var downloads = newDownloader(isDatalessFile, readThrough)

// downloader fetches the files that macOS has evicted. Reading one is what fetches it, and
// that read cannot be cancelled, so it runs in the background and the caller stops waiting.
type downloader struct {
	isEvicted func(*os.File) bool
	read      func(abs string)

	mu      sync.Mutex
	running map[string]*download
	queued  map[string]bool
	waited  time.Duration // since minute
	minute  time.Time
}

type download struct {
	started time.Time
	done    chan struct{}
}

func newDownloader(isEvicted func(*os.File) bool, read func(abs string)) *downloader {
	return &downloader{isEvicted: isEvicted, read: read, running: map[string]*download{}, queued: map[string]bool{}}
}

// readThrough reads a file or folder. A failure leaves it evicted, which the caller sees.
func readThrough(abs string) {
	f, err := os.Open(abs)
	if err != nil {
		return
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return
	}
	if info.IsDir() {
		_, _ = f.Readdirnames(-1)
		return
	}
	_, _ = io.Copy(io.Discard, f)
}

// fetch has a file downloaded, and waits for that if there is time.
func (d *downloader) fetch(abs string) {
	done, patience := d.request(abs)
	if patience <= 0 {
		return
	}
	start := time.Now()
	select {
	case <-done:
	case <-time.After(patience):
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	d.waited += time.Since(start)
}

// request starts or queues a download, and says how long to wait for it.
func (d *downloader) request(abs string) (done <-chan struct{}, patience time.Duration) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if time.Since(d.minute) >= time.Minute {
		d.minute = time.Now()
		d.waited = 0
	}
	left := waitBudget - d.waited
	room := mostDownloads
	if left <= 0 {
		room = mostDownloads / 2
	}
	if d.running[abs] == nil && len(d.running) < room {
		d.start(abs)
	}
	current := d.running[abs]
	if current == nil {
		d.queued[abs] = true
		return nil, 0
	}
	// A download that is stuck is waited for once, not by every caller.
	return current.done, min(left, waitForFile-time.Since(current.started))
}

// start is called with the lock held.
func (d *downloader) start(abs string) {
	current := &download{started: time.Now(), done: make(chan struct{})}
	d.running[abs] = current
	delete(d.queued, abs)
	go func() {
		d.read(abs)
		d.finish(abs)
		close(current.done)
	}()
}

func (d *downloader) finish(abs string) {
	d.mu.Lock()
	defer d.mu.Unlock()
	delete(d.running, abs)
	for next := range d.queued {
		if len(d.running) >= mostDownloads/2 {
			return
		}
		d.start(next)
	}
}
