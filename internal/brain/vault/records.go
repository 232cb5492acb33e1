package vault

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"chief/internal/brain/dates"
)

// Records is one kind of bookkeeping under .chief: JSON lines, only ever
// appended, in a file for each month and host so that sync never conflicts.
type Records string

// Folder returns where the kind's files are.
func (r Records) Folder() string { return path.Join(".chief", string(r)) }

// File returns this machine's file for the month of t.
func (r Records) File(v *Vault, t time.Time) string {
	return path.Join(r.Folder(), t.Format("2006-01")+"--"+v.Host+".jsonl")
}

// Months lists every host's files, grouped by month, newest month first.
func (r Records) Months(v *Vault) ([][]string, error) {
	dir := r.Folder()
	names, err := v.Names(dir)
	var months [][]string
	month := ""
	for i := len(names) - 1; i >= 0; i-- {
		prefix, _, ok := strings.Cut(names[i], "--")
		if !ok || path.Ext(names[i]) != ".jsonl" || IsConflictCopy(names[i]) {
			continue
		}
		if prefix != month {
			month = prefix
			months = append(months, nil)
		}
		months[len(months)-1] = append(months[len(months)-1], path.Join(dir, names[i]))
	}
	return months, err
}

// ReadRecords decodes the lines of a record file that contain the given text. It
// skips a line that a crash left unfinished.
func ReadRecords[T any](v *Vault, file, containing string) ([]T, error) {
	return readLast[T](v, file, containing, 0)
}

// readLast is ReadRecords for the last so many lines, and one more in case a crash cut one; 0 means all.
func readLast[T any](v *Vault, file, containing string, most int) ([]T, error) {
	f, err := v.open(file)
	if err != nil {
		return nil, err
	}
	defer f.Close()
	if info, err := f.Stat(); err == nil && isDataless(info) {
		return nil, unavailable(file)
	}
	start, err := tail(f, most)
	if err != nil {
		return nil, AsProblem(file, err)
	}
	var records []T
	lines := bufio.NewScanner(io.NewSectionReader(f, start, math.MaxInt64-start))
	wanted := []byte(containing)
	lines.Buffer(make([]byte, 16<<10), math.MaxInt)
	for lines.Scan() {
		line := lines.Bytes()
		if !bytes.Contains(line, wanted) {
			continue
		}
		var record T
		if json.Unmarshal(v.wholeLine(line), &record) == nil {
			records = append(records, record)
		}
	}
	if err := lines.Err(); err != nil {
		return nil, AsProblem(file, err)
	}
	return records, nil
}

// tail finds where a file's last so many lines start, and one more; 0 means all.
func tail(f *os.File, lines int) (start int64, err error) {
	if lines == 0 {
		return 0, nil
	}
	start, err = f.Seek(0, io.SeekEnd)
	block := make([]byte, 16<<10)
	for lines += 2; start > 0 && err == nil; {
		data := block[:min(start, int64(len(block)))]
		start -= int64(len(data))
		_, err = f.ReadAt(data, start)
		for at := bytes.LastIndexByte(data, '\n'); at >= 0; at = bytes.LastIndexByte(data[:at], '\n') {
			lines--
			if lines == 0 {
				return start + int64(at) + 1, err
			}
		}
	}
	return start, err
}

// AppendIf adds what build returns, which it works out under the vault's lock.
func AppendIf[T any](v *Vault, r Records, build func() ([]T, error)) error {
	return v.Locked(func() error {
		records, err := build()
		if err != nil {
			return err
		}
		return appendJSON(v, r.File(v, v.Now()), records...)
	})
}

func appendJSON[T any](v *Vault, file string, records ...T) error {
	if len(records) == 0 {
		return nil
	}
	var lines strings.Builder
	for _, record := range records {
		line, err := syncedLine(v, record)
		if err != nil {
			return err
		}
		lines.WriteString(string(line) + "\n")
	}
	return v.appendLine(file, lines.String())
}

func (v *Vault) openAppend(p string) (*os.File, error) {
	if _, err := v.root.Lstat(stubOf(p)); err == nil {
		return nil, unavailable(p)
	}
	if err := v.root.MkdirAll(path.Dir(p), 0o755); err != nil {
		return nil, err
	}
	return v.root.OpenFile(p, os.O_RDWR|os.O_APPEND|os.O_CREATE, 0o644)
}

func (v *Vault) appendLine(p, line string) (err error) {
	f, err := v.openAppend(p)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, f.Close()) }()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	last := []byte{'\n'}
	if info.Size() > 0 {
		_, err = f.ReadAt(last, info.Size()-1)
	} else {
		err = syncDir(v.Abs(path.Dir(p)))
	}
	if err != nil {
		return err
	}
	if last[0] != '\n' {
		line = "\n" + line
	}
	if _, err := f.WriteString(line); err != nil {
		return fmt.Errorf("append to %s: %w", p, err)
	}
	return f.Sync()
}

// Append adds records to this machine's file for this month.
func Append[T any](v *Vault, r Records, records ...T) error {
	if len(records) == 0 {
		return nil
	}
	return AppendIf(v, r, func() ([]T, error) { return records, nil })
}

// ReadSince returns every machine's records from the month of a day on, oldest
// month first. With no day it returns them all.
func ReadSince[T any](v *Vault, r Records, day dates.Day) ([]T, error) {
	months, err := r.Months(v)
	var all []T
	for _, files := range slices.Backward(months) {
		for _, file := range files {
			if err == nil && path.Base(file) >= string(day[:min(len(day), len("2006-01"))]) {
				var records []T
				records, err = ReadRecords[T](v, file, "")
				all = append(all, records...)
			}
		}
	}
	return all, err
}

// RecordCache spares a process that stays from decoding an unchanged file again.
type RecordCache[T any] struct {
	mu    sync.Mutex
	files map[string]cachedRecords[T]
}

type cachedRecords[T any] struct {
	stamp   Stamp
	records []T
}

// Read returns a file's records, which the caller must not change.
func (c *RecordCache[T]) Read(v *Vault, file string) (_ []T, err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// Records are only appended, so a change always shows in the size.
	if stamp := v.Stamp(file); c.files[file].stamp != stamp {
		fresh := cachedRecords[T]{stamp: stamp}
		fresh.records, err = ReadRecords[T](v, file, "")
		if err != nil {
			return nil, err
		}
		if len(c.files) > 20 || c.files == nil {
			c.files = map[string]cachedRecords[T]{}
		}
		c.files[file] = fresh
	}
	return c.files[file].records, nil
}
