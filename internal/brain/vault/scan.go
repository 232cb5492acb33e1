package vault

import (
	"errors"
	"io/fs"
	"os"
	"path"
	"runtime"
	"slices"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// Stamp changes whenever a file does. It includes the inode's change time, which
// a sync service cannot set back. The zero Stamp is that of an absent file.
type Stamp struct {
	Size, Modified, Changed int64
	Inode                   uint64
}

func stampOf(st *unix.Stat_t) Stamp {
	return Stamp{Size: st.Size, Modified: st.Mtim.Nano(), Changed: st.Ctim.Nano(), Inode: st.Ino}
}

// Fresh reports whether the file changed so lately that another write could
// still get the same stamp. A cache must look at a fresh file again.
func (s Stamp) Fresh() bool {
	tick := 25 * time.Millisecond
	if s.Changed%int64(10*time.Millisecond) == 0 {
		tick = 2 * time.Second // a file system with coarse times
	}
	return time.Since(time.Unix(0, s.Changed)).Abs() < tick
}

// StampOf returns the stamp of a file or folder on this machine.
func StampOf(abs string) Stamp {
	var st unix.Stat_t
	if unix.Stat(abs, &st) != nil {
		return Stamp{}
	}
	return stampOf(&st)
}

// Stamp returns the stamp of a vault path.
func (v *Vault) Stamp(p string) Stamp { return StampOf(v.Abs(p)) }

// Entry is a note in a Folder. An evicted note has the stamp of its placeholder.
type Entry struct {
	Name  string
	Stamp Stamp
}

// Folder is the notes of one folder, in no set order. Err is set if it could not
// be listed.
type Folder struct {
	Path      string // "." for the vault itself
	Notes     []Entry
	Conflicts []string // the names of sync services' conflict copies
	Links     []string // the names of symlinks
	Err       error
}

// Scan lists the notes of every folder that enter accepts. It leaves out hidden
// files and symlinks.
func (v *Vault) Scan(enter func(dir string) bool) []Folder {
	var (
		mu      sync.Mutex
		folders []Folder
		wg      sync.WaitGroup
		visit   func(dir string)
	)
	slots := make(chan struct{}, min(runtime.GOMAXPROCS(0), 8))
	visit = func(dir string) {
		slots <- struct{}{}
		folder, children := v.scanFolder(dir)
		<-slots
		mu.Lock()
		folders = append(folders, folder)
		mu.Unlock()
		for _, child := range children {
			if enter(child) {
				wg.Go(func() { visit(child) })
			}
		}
	}
	visit(".")
	wg.Wait()
	return folders
}

func (v *Vault) scanFolder(dir string) (folder Folder, children []string) {
	folder.Path = dir
	fd, err := unix.Open(v.Abs(dir), unix.O_RDONLY|unix.O_DIRECTORY|unix.O_CLOEXEC, 0)
	if err != nil {
		if !errors.Is(err, fs.ErrNotExist) {
			folder.Err = err
		}
		return folder, nil
	}
	f := os.NewFile(uintptr(fd), v.Abs(dir))
	defer f.Close()
	entries, err := f.ReadDir(-1)
	folder.Err = err
	notes := make([]Entry, 0, len(entries))
	for _, e := range entries {
		name, evicted := evictedName(e.Name())
		if !evicted {
			name = e.Name()
		}
		switch {
		case name[0] == '.':
		case e.IsDir():
			children = append(children, path.Join(dir, name))
		case e.Type()&fs.ModeSymlink != 0:
			folder.Links = append(folder.Links, name)
		case !e.Type().IsRegular() || !IsNote(name):
		case IsConflictCopy(name):
			folder.Conflicts = append(folder.Conflicts, name)
		case !evicted:
			notes = append(notes, Entry{Name: name})
		case stampAt(fd, name) == Stamp{}: // or else it is downloaded, and listed itself
			notes = append(notes, Entry{name, stampAt(fd, e.Name())})
		}
	}
	folder.Notes = stampAll(fd, notes)
	return folder, children
}

func stampAt(dir int, name string) Stamp {
	var st unix.Stat_t
	if unix.Fstatat(dir, name, &st, unix.AT_SYMLINK_NOFOLLOW) != nil {
		return Stamp{}
	}
	return stampOf(&st)
}

// stampAll fills in the stamps, on several cores in a large folder, and drops the notes that have gone.
func stampAll(dir int, notes []Entry) []Entry {
	var wg sync.WaitGroup
	for some := range slices.Chunk(notes, 256) {
		wg.Go(func() {
			for i, e := range some {
				if e.Stamp == (Stamp{}) {
					some[i].Stamp = stampAt(dir, e.Name)
				}
			}
		})
	}
	wg.Wait()
	return slices.DeleteFunc(notes, func(e Entry) bool { return e.Stamp == Stamp{} })
}

// UnreadLink says why a symlink hides notes from chief, or is nil if it hides none.
func (v *Vault) UnreadLink(p string) *Problem {
	if _, err := os.Stat(v.Abs(p)); err != nil {
		if !IsNote(path.Base(p)) && path.Ext(p) != "" {
			return nil
		}
		return &Problem{Path: p, What: "is a symlink that leads nowhere", Fix: "mend the link, or delete it"}
	}
	if _, err := v.Visible(p); err == nil {
		return nil // its notes are read where they really are
	}
	if !IsNote(path.Base(p)) && !holdsNotes(v.Abs(p)) {
		return nil
	}
	return &Problem{
		Path: p, What: "is a symlink out of the vault, so its notes and tasks are not read or synced",
		Fix: "move it into the vault, and put the link where it was",
	}
}

// holdsNotes gives up on a very large folder, and takes it to hold some.
func holdsNotes(dir string) (found bool) {
	const mostLookedAt = 2000
	looked := 0
	_ = fs.WalkDir(os.DirFS(dir), ".", func(_ string, e fs.DirEntry, err error) error {
		looked++
		found = err == nil && IsNote(e.Name()) || looked > mostLookedAt
		if found {
			return fs.SkipAll
		}
		return nil
	})
	return found
}
