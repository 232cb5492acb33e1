package vault

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"testing"
	"testing/synctest"
	"time"
)

// drive stands in for iCloud Drive: a file is evicted until it has been read, and the read blocks.
type drive struct {
	*Vault
	takes time.Duration

	mu      sync.Mutex
	offline bool
	fetched map[string]bool
	reading int
	most    int // reads at once
}

func evictedVault(t *testing.T, takes time.Duration, files ...string) *drive {
	t.Helper()
	v, err := Open(Options{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	for _, name := range files {
		if err := os.WriteFile(v.Abs(name), []byte("{}\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	d := &drive{Vault: v, takes: takes, fetched: map[string]bool{}}
	usual := downloads
	downloads = newDownloader(d.isEvicted, d.read)
	t.Cleanup(func() {
		downloads = usual
		v.Close()
	})
	return d
}

func (d *drive) isEvicted(f *os.File) bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return !d.fetched[filepath.Clean(f.Name())]
}

func (d *drive) read(abs string) {
	d.mu.Lock()
	d.reading++
	d.most = max(d.most, d.reading)
	d.mu.Unlock()
	time.Sleep(d.takes)
	d.mu.Lock()
	defer d.mu.Unlock()
	d.reading--
	d.fetched[abs] = !d.offline
}

func (d *drive) wantText(t *testing.T, name string) {
	t.Helper()
	if text, err := d.Read(name); text != "{}\n" || err != nil {
		t.Fatalf("%s gave %q, %v", name, text, err)
	}
}

func TestReadingFetchesWhatIsEvicted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := evictedVault(t, time.Second, "a.md", "b.jsonl")
		d.wantText(t, "a.md")
		if records, err := ReadRecords[struct{}](d.Vault, "b.jsonl", ""); len(records) != 1 || err != nil {
			t.Errorf("the records are %v, %v", records, err)
		}
		if names, err := d.Names("."); len(names) != 2 || err != nil {
			t.Errorf("the folder holds %v, %v", names, err)
		}
		if len(d.fetched) != 3 {
			t.Errorf("it fetched %v", d.fetched)
		}
	})
}

func TestAFailedDownloadIsNotAnEmptyNoteAndIsTriedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := evictedVault(t, 0, "a.md")
		d.offline = true
		if _, err := d.Doc("a.md"); !errors.Is(err, ErrUnavailable) {
			t.Errorf("the note gave %v", err)
		}
		if _, err := d.Names("."); !errors.Is(err, ErrUnavailable) {
			t.Errorf("the folder gave %v", err)
		}
		d.offline = false
		d.wantText(t, "a.md")
	})
}

func TestASlowDownloadIsWaitedForOnceAndGoesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := evictedVault(t, time.Hour, "a.md")
		start := time.Now()
		for range 5 {
			if _, err := d.Read("a.md"); !errors.Is(err, ErrUnavailable) {
				t.Errorf("got %v", err)
			}
		}
		if waited := time.Since(start); waited != waitForFile {
			t.Errorf("it waited %v", waited)
		}
		time.Sleep(time.Hour)
		d.wantText(t, "a.md")
		if d.most != 1 {
			t.Errorf("%d reads ran at once", d.most)
		}
	})
}

func TestAWholeEvictedVaultStallsNobodyAndArrives(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var names []string
		for i := range 1000 {
			names = append(names, fmt.Sprint(i, ".md"))
		}
		d := evictedVault(t, time.Second, append(names, "wanted.md")...)
		start := time.Now()
		for _, name := range names {
			if _, err := d.Read(name); err != nil && !errors.Is(err, ErrUnavailable) {
				t.Fatal(err)
			}
		}
		if waited := time.Since(start); waited > waitBudget {
			t.Errorf("it waited %v", waited)
		}
		time.Sleep(time.Minute)
		d.wantText(t, "wanted.md") // ahead of the queue
		time.Sleep(2 * time.Minute)
		for _, name := range names {
			d.wantText(t, name)
		}
		if d.most > mostDownloads {
			t.Errorf("%d reads ran at once", d.most)
		}
	})
}
