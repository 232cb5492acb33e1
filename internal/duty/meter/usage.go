package meter

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/spool"
	"chief/internal/brain/vault"
	"chief/internal/connector/model"
)

const usage vault.Records = "usage"

// Record is what a run used since its last record, or else a raise of the day's cap.
type Record struct {
	Time    time.Time `json:"time"`
	Host    string    `json:"host"`
	Trace   string    `json:"trace,omitempty"`
	Purpose string    `json:"skill,omitempty"`
	model.Usage
	Failed bool   `json:"failed,omitempty"`
	Raise  string `json:"raise,omitempty"` // the ask that allowed it
}

// waiting holds the records that the vault could not take, as when its disk filled during a run.
func (m Meter) waiting() spool.Dir[Record] {
	return spool.Dir[Record](filepath.Join(m.Vault.StateDir, "usage-waiting"))
}

func (m Meter) record(r Record) error {
	if err := vault.Append(m.Vault, usage, r); err != nil {
		_ = m.waiting().Put(vault.NewID(10), r) // the first error has the cause
		return err
	}
	for _, name := range m.waiting().Names() {
		late, found, _ := m.waiting().Get(name)
		if !found || !m.waiting().Take(name) {
			continue
		}
		if err := vault.Append(m.Vault, usage, late); err != nil {
			return errors.Join(err, m.waiting().Put(name, late))
		}
	}
	return nil
}

func (m Meter) day(r Record) dates.Day { return dates.Of(r.Time.In(m.Vault.Now().Location())) }

// Since returns every machine's records from a day to today.
func (m Meter) Since(first dates.Day) ([]Record, error) {
	records, err := vault.ReadSince[Record](m.Vault, usage, first)
	for _, name := range m.waiting().Names() {
		if late, found, _ := m.waiting().Get(name); found {
			records = append(records, late)
		}
	}
	return slices.DeleteFunc(records, func(r Record) bool {
		return m.day(r) < first || m.day(r) > m.Vault.Today()
	}), err
}

// Total is one skill's use on one day.
type Total struct {
	Date   dates.Day `json:"date"`
	Skill  string    `json:"skill"`
	Runs   int       `json:"runs"`
	Tokens int       `json:"tokens"`
	model.Usage
}

// Totals adds up the use since a day, the newest day first.
func (m Meter) Totals(first dates.Day) ([]Total, error) {
	records, err := m.Since(first)
	var totals []Total
	counted := map[string]bool{}
	for _, r := range slices.DeleteFunc(records, func(r Record) bool { return r.Raise != "" }) {
		day := m.day(r)
		i := slices.IndexFunc(totals, func(t Total) bool { return t.Date == day && t.Skill == r.Purpose })
		if i < 0 {
			i = len(totals)
			totals = append(totals, Total{Date: day, Skill: r.Purpose})
		}
		t := &totals[i]
		t.Tokens, t.Usage = t.Tokens+r.Tokens(), t.Plus(r.Usage)
		if !counted[r.Trace] {
			t.Runs++
			counted[r.Trace] = true
		}
	}
	slices.SortFunc(totals, func(a, b Total) int {
		return cmp.Or(cmp.Compare(b.Date, a.Date), b.Tokens-a.Tokens, cmp.Compare(a.Skill, b.Skill))
	})
	return totals, err
}
