package vault

import (
	"bytes"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"chief/internal/brain/spool"
)

// Records and the log are synced. A record that quotes a private file is synced without its words,
// and kept whole in this machine's state folder, where reading it finds it again.

// Quoter is a record that copies words from files of the vault.
type Quoter interface{ Quotes() []string }

// privateSummary stands in the synced log for the summary of a private change.
const privateSummary = "A change to a note that is not synced"

// wordKeys are the keys under which a record of any kind holds words or file names.
var wordKeys = strings.Fields("summary item files text detail receipt wrote sources threads quote title path " +
	"transcript error")

// keptKey names, in a record without its words, the whole record on the machine that wrote it.
const keptKey = "kept"

type jsonObject map[string]json.RawMessage

func (v *Vault) wholeRecords() spool.Dir[json.RawMessage] {
	return spool.Dir[json.RawMessage](filepath.Join(v.StateDir, "unmasked"))
}

func encodeRecord[T any](record T) (json.RawMessage, error) {
	var line bytes.Buffer
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(record)
	return bytes.TrimSpace(line.Bytes()), err
}

// syncedLine returns a record as it may be synced.
func syncedLine[T any](v *Vault, record T) (json.RawMessage, error) {
	if change, isChange := any(record).(Change); isChange {
		return v.syncedChange(change)
	}
	line, err := encodeRecord(record)
	if err != nil {
		return nil, err
	}
	if quoter, quotes := any(record).(Quoter); quotes && v.AnyPrivate(quoter.Quotes()...) {
		return v.withhold(line)
	}
	return line, nil
}

// withhold keeps a record on this machine, and returns it without its words.
func (v *Vault) withhold(line json.RawMessage) (json.RawMessage, error) {
	var record jsonObject
	if err := json.Unmarshal(line, &record); err != nil {
		return nil, err
	}
	name := NewID(12)
	if err := v.wholeRecords().Put(name, line); err != nil {
		return nil, err
	}
	record.dropWords()
	record[keptKey] = json.RawMessage(strconv.Quote(name))
	return encodeRecord(record)
}

func (o jsonObject) dropWords() {
	for key, value := range o {
		var parts []jsonObject
		if slices.Contains(wordKeys, key) {
			delete(o, key)
		} else if json.Unmarshal(value, &parts) == nil {
			for _, part := range parts {
				part.dropWords()
			}
			o[key], _ = encodeRecord(parts) // it has just been decoded
		}
	}
}

// syncedChange leaves out the lines of a file that holds a key, and all the words of a private change.
func (v *Vault) syncedChange(c Change) (json.RawMessage, error) {
	line, err := encodeRecord(c)
	if err != nil || !c.Private && !c.HasKey {
		return line, err
	}
	if err := v.wholeRecords().Put(c.ID, line); err != nil {
		return nil, err
	}
	c.Kept, c.Masked = c.ID, true
	files := []FileEdit{}
	if c.Private {
		c.Summary, c.Item = privateSummary, ""
	} else {
		for _, f := range c.Files {
			files = append(files, FileEdit{Path: f.Path, Created: f.Created, Removed: f.Removed})
		}
	}
	c.Files = files
	return encodeRecord(c)
}

// wholeLine returns a record with its words, if this machine has them.
func (v *Vault) wholeLine(line []byte) []byte {
	_, rest, found := bytes.Cut(line, []byte(`"`+keptKey+`":"`))
	if !found {
		return line
	}
	name, _, _ := bytes.Cut(rest, []byte(`"`))
	whole, found, _ := v.wholeRecords().Get(string(name)) // a damaged one reads as on another machine
	if !found {
		return line
	}
	return whole
}

// wholeChange returns a change with all that undo needs.
func (v *Vault) wholeChange(c Change) (Change, error) {
	if !c.Masked {
		return c, nil
	}
	line, found, err := v.wholeRecords().Get(c.ID)
	if err != nil {
		return c, err
	}
	if !found {
		return c, fmt.Errorf("change %s touched a credential or a note that is not synced, so only %s can undo it",
			c.ID, c.Host)
	}
	var whole Change
	err = json.Unmarshal(line, &whole)
	return whole, err
}

// RecordLine is a line of a file of records.
type RecordLine struct{ File, Line string }

// IsRecordFile reports whether a path is a file of records.
func IsRecordFile(p string) bool { return Within(p, ".chief") && path.Ext(p) == ".jsonl" }

// Change returns the change that the line records, as it is synced, if it records one.
func (r RecordLine) Change() (Change, bool) {
	var c Change
	if path.Dir(r.File) != changes.Folder() {
		return c, false
	}
	err := json.Unmarshal([]byte(r.Line), &c)
	return c, err == nil
}

// Words returns the texts that the line holds, without its bookkeeping.
func (r RecordLine) Words() string {
	var record jsonObject
	if json.Unmarshal([]byte(r.Line), &record) != nil {
		return r.Line // cut short by a crash
	}
	return record.words()
}

func (o jsonObject) words() string {
	var words strings.Builder
	for key, value := range o {
		var parts []jsonObject
		if slices.Contains(wordKeys, key) {
			writeStrings(&words, value)
		} else if json.Unmarshal(value, &parts) == nil {
			for _, part := range parts {
				words.WriteString(part.words())
			}
		}
	}
	return words.String()
}

func writeStrings(to *strings.Builder, value json.RawMessage) {
	decoder := json.NewDecoder(bytes.NewReader(value))
	for {
		token, err := decoder.Token()
		if err != nil {
			return
		}
		if text, isText := token.(string); isText {
			to.WriteString(text + "\n")
		}
	}
}

// Withhold takes the words out of records that are written but not yet synced, and out of their
// lines in the given logs. It is for a file that became private later. The caller holds the lock.
func (v *Vault) Withhold(records []RecordLine, logs []string) error {
	byFile := map[string]map[string]bool{}
	private := map[string]Change{}
	for _, r := range records {
		if byFile[r.File] == nil {
			byFile[r.File] = map[string]bool{}
		}
		byFile[r.File][r.Line] = true
		if c, isChange := r.Change(); isChange {
			c.Private = true
			private[c.ID] = c
		}
	}
	// The logs go first: after a crash, the records still say which lines to look for.
	for _, file := range logs {
		err := v.rewriteLines(file, func(line string) (string, error) {
			if c, found := private[LoggedID(line)]; found {
				return strings.TrimSuffix(logLine(c), "\n"), nil
			}
			return line, nil
		})
		if err != nil {
			return err
		}
	}
	for file, lines := range byFile {
		err := v.rewriteLines(file, func(line string) (string, error) {
			if !lines[line] {
				return line, nil
			}
			without, err := v.withholdLine(RecordLine{file, line})
			return string(without), err
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (v *Vault) withholdLine(r RecordLine) (json.RawMessage, error) {
	if !json.Valid([]byte(r.Line)) {
		return nil, nil // cut short by a crash, so nothing reads it
	}
	c, isChange := r.Change()
	if !isChange {
		return v.withhold(json.RawMessage(r.Line))
	}
	c = v.WithWords(c)
	c.Private = true
	return v.syncedChange(c)
}

func (v *Vault) rewriteLines(p string, rewrite func(line string) (string, error)) error {
	data, err := v.root.ReadFile(p)
	if err != nil {
		return err
	}
	lines := strings.Split(string(data), "\n")
	for i, line := range lines {
		lines[i], err = rewrite(line)
		if err != nil {
			return err
		}
	}
	text := strings.Join(lines, "\n")
	if text == string(data) {
		return nil
	}
	return v.ReplaceRecords(p, text)
}

// ReplaceRecords sets the whole text of a log or a file of records. The caller holds the lock.
func (v *Vault) ReplaceRecords(p, text string) error {
	files := []*file{{path: p, exists: true, after: text}}
	staged, err := v.stage(files)
	defer staged.discard()
	if err != nil {
		return err
	}
	return v.publish(files, staged)
}

// WithWords returns a change as this machine knows it, given its record as it is synced.
func (v *Vault) WithWords(c Change) Change {
	if whole, err := v.wholeChange(c); err == nil {
		return whole
	}
	return c
}
