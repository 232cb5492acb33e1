package vault

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/markdown"
	"chief/internal/brain/spool"
)

// A model's run that fails is rolled back. But while it is under way, someone else may add the
// task that it has just added, which writes nothing, or add a reason to its decision. So each
// edit that meets a run's changes is also tried without them, and a change that makes a
// difference to the edit is no longer the run's alone.

// longestRun is when the record of a run that never ended, as after a crash, is dropped.
const longestRun = 24 * time.Hour

// errReliedOn is why a change outlives its run.
var errReliedOn = errors.New("it was repeated or built on meanwhile")

// openRun is what a run under way has changed so far.
type openRun struct {
	Changes []Change `json:"changes"`
	// ReliedOn holds the ids of those that someone else has repeated or built on.
	ReliedOn []string `json:"relied_on"`
}

func (v *Vault) openRuns() spool.Dir[openRun] {
	return spool.Dir[openRun](filepath.Join(v.StateDir, "open-runs"))
}

// ForRun returns the vault as one run changes it. The run ends with EndRun or RollBack.
func (v *Vault) ForRun() *Vault {
	run := *v
	run.run = NewID(8)
	return &run
}

// EndRun lets a run's changes stand.
func (v *Vault) EndRun() {
	if v.run != "" {
		_ = v.openRuns().Remove(v.run) // it is pruned later, otherwise
	}
}

// RollBack undoes a run's changes, but for those that someone else has repeated or built on.
// It returns the changes with their undos, and an error that names each one that stays.
func (v *Vault) RollBack(changes []Change) ([]Change, error) {
	defer v.EndRun()
	whole := *v
	whole.confined = false // the run may have filed asks
	report := Report{Changes: slices.Clone(changes)}
	for _, change := range slices.Backward(changes) {
		undo, err := whole.Undo(Chief, change.ID)
		if errors.Is(err, errReliedOn) {
			err = fmt.Errorf("change %s stays, as %w: %s", change.ID, errReliedOn, change.Summary)
		}
		report.Add(undo, err)
	}
	return report.Changes, errors.Join(report.Problems...)
}

// changeAmongRuns is change, with the bookkeeping that RollBack needs. The caller holds the lock.
func (v *Vault) changeAmongRuns(actor string, edit func(*Tx) error) (Change, error) {
	edit = v.notingReliance(edit)
	if v.run == "" {
		return v.change(actor, edit)
	}
	run, _, err := v.openRuns().Get(v.run)
	if err != nil {
		return Change{}, err
	}
	change, err := v.change(actor, func(tx *Tx) error {
		if err := edit(tx); err != nil {
			return err
		}
		return run.checkUndo(tx)
	})
	if !change.Made() || change.Undoes != "" {
		return change, err
	}
	run.Changes = append(run.Changes, change)
	return change, errors.Join(err, v.openRuns().Put(v.run, run))
}

// checkUndo refuses to undo a change that is relied on.
func (r openRun) checkUndo(tx *Tx) error {
	if tx.undoes == "" {
		return nil
	}
	if slices.Contains(r.ReliedOn, tx.undoes) || slices.ContainsFunc(tx.files, leavesOrphanLines) {
		return errReliedOn
	}
	return nil
}

// leavesOrphanLines reports whether an edit takes away a heading and leaves lines that were under it.
// That is how an addition made in an editor shows.
func leavesOrphanLines(f *file) bool {
	before := markdown.Parse(f.before)
	left := lineTexts(f.after)
	stays := func(line string) bool {
		return strings.TrimSpace(line) != "" && slices.Contains(left, line)
	}
	removed := map[string]bool{}
	for _, hunk := range diff(f.before, f.after) {
		for _, line := range lineTexts(hunk.Old) {
			removed[line] = true
		}
	}
	for _, section := range before.Sections() {
		if stays(before.Lines[section.Line].Text) {
			continue
		}
		for _, line := range before.Texts(section.From, section.Own) {
			if stays(line) && !removed[line] {
				return true
			}
		}
	}
	return false
}

// notingReliance wraps an edit. If the edit reads a file that another run has changed, the changes
// without which it would come out differently are marked. Any other edit runs as ever.
func (v *Vault) notingReliance(edit func(*Tx) error) func(*Tx) error {
	noted := false
	return func(tx *Tx) error {
		editErr := edit(tx)
		if noted || tx.undoes != "" {
			return editErr
		}
		for name, run := range v.otherRuns() {
			if !slices.ContainsFunc(run.Changes, tx.hasRead) {
				continue
			}
			noted = true
			run.ReliedOn = append(run.ReliedOn, v.reliedOn(run, tx, editErr, edit)...)
			if err := v.openRuns().Put(name, run); err != nil {
				return err
			}
		}
		if noted {
			return errStale // once more, so that the caller is not left with the results of a trial
		}
		return editErr
	}
}

// otherRuns returns the runs under way, by name, but for the vault's own.
func (v *Vault) otherRuns() map[string]openRun {
	v.openRuns().Prune(time.Now().Add(-longestRun))
	runs := map[string]openRun{}
	for _, name := range v.openRuns().Names() {
		run, found, _ := v.openRuns().Get(name) // a damaged record must not stop every write
		if found && name != v.run {
			runs[name] = run
		}
	}
	return runs
}

// hasRead reports whether the edit looked at a file of a change.
func (tx *Tx) hasRead(change Change) bool {
	return slices.ContainsFunc(tx.files, func(f *file) bool { return slices.Contains(change.Paths(), f.path) })
}

// reliedOn takes a run's changes away in the order that RollBack would, and returns the ids of
// those that the edit misses. tx and editErr are what the edit gave with all of them in place.
func (v *Vault) reliedOn(run openRun, tx *Tx, editErr error, edit func(*Tx) error) []string {
	with := outcomeOf(tx, editErr)
	var ids []string
	var gone []Change
	for _, change := range slices.Backward(run.Changes) {
		if !tx.hasRead(change) || slices.Contains(run.ReliedOn, change.ID) {
			continue
		}
		without, err := v.tryWithout(append(slices.Clone(gone), change), edit)
		if err != nil {
			continue // it cannot be undone, so it stays anyway
		}
		if without.failed == with.failed && slices.Equal(without.lines, with.lines) {
			gone = append(gone, change)
		} else {
			ids = append(ids, change.ID)
		}
	}
	return ids
}

// outcome is what an edit would do.
type outcome struct {
	lines  []string // added and removed, wherever in their files
	failed bool
}

func outcomeOf(tx *Tx, editErr error) outcome {
	result := outcome{failed: editErr != nil}
	for _, f := range tx.files {
		result.lines = append(result.lines, changedLines(f)...)
	}
	slices.Sort(result.lines)
	return result
}

// tryWithout runs an edit as if some changes had been undone. It writes nothing.
func (v *Vault) tryWithout(changes []Change, edit func(*Tx) error) (outcome, error) {
	tx := &Tx{v: v}
	defer tx.release()
	for _, change := range changes {
		for _, fileEdit := range change.Files {
			if err := v.undoFile(tx, fileEdit); err != nil {
				return outcome{}, err
			}
		}
	}
	for _, f := range tx.files {
		f.before = f.after
		f.framed = f.after
		f.existed = f.exists
	}
	err := edit(tx)
	return outcomeOf(tx, err), nil
}

// changedLines lists the lines that a file gains and loses, apart from its frame and blank lines.
func changedLines(f *file) []string {
	gained := map[string]int{}
	for _, line := range lineTexts(f.after) {
		gained[strings.TrimSpace(line)]++
	}
	for _, line := range lineTexts(f.framed) {
		gained[strings.TrimSpace(line)]--
	}
	var lines []string
	for line, count := range gained {
		if line != "" && count != 0 {
			lines = append(lines, fmt.Sprintf("%s %+d %s", f.path, count, line))
		}
	}
	return lines
}
