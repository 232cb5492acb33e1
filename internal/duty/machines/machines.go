// Package machines keeps track of the machines that share a vault, and of which one is home. It goes
// by the log folder alone, since some sync services carry neither .chief nor chief.toml.
package machines

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/vault"
)

// Keeper is this machine's view of the others.
type Keeper struct {
	Vault *vault.Vault
	// Configured is the home that this machine's copy of chief.toml names.
	Configured string
}

// Machine is what the log folder says of one.
type Machine struct {
	Host string
	// First and Last are the days of its first and latest logs.
	First, Last dates.Day
	lastLog     string
}

// All lists the machines that have written to the log, the one that began first at the start.
func (k Keeper) All() []Machine {
	l := k.Vault.Layout
	names, _ := k.Vault.Names(l.Folders.Log) // the index reports it
	var all []Machine
	for _, name := range names {
		p := path.Join(l.Folders.Log, name)
		when, host, _ := strings.Cut(vault.Stem(name), "--")
		// A month's log counts for its first day.
		day := dates.Day((when + "-01")[:min(len(when)+3, len(time.DateOnly))])
		if !l.IsLog(p) || !isHostName(host) || day.Time().IsZero() {
			continue
		}
		i := slices.IndexFunc(all, func(m Machine) bool { return m.Host == host })
		if i < 0 {
			i = len(all)
			all = append(all, Machine{Host: host, First: day})
		}
		// A log from a clock that was far ahead is no sign of life.
		if day <= k.Vault.Today().Add(1) && day >= all[i].Last {
			all[i].Last, all[i].lastLog = day, p
		}
	}
	return all
}

// isHostName tells a log from a sync service's copy of one.
func isHostName(name string) bool {
	return name != "" && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-") == "" &&
		!strings.ContainsAny(name, " .(")
}

func find(all []Machine, host string) Machine {
	i := slices.IndexFunc(all, func(m Machine) bool { return m.Host == host })
	if i < 0 {
		return Machine{Host: host}
	}
	return all[i]
}

// quietDays is how many whole days a machine may leave no trace and still count as running.
const quietDays = 1

// HasRecordsOf reports whether a machine's records, such as its receipts, reach this one.
func (k Keeper) HasRecordsOf(host string) bool {
	return slices.Contains(k.Vault.HostsWithRecords(), host)
}

// Home returns the machine in charge. It is the configured one, unless each of two machines has a
// chief.toml that names itself. Then it is the one that the user last chose, or else the older.
func (k Keeper) Home() string {
	own := k.Vault.Host
	if k.Configured != own {
		return k.Configured
	}
	all := k.All()
	if len(all) < 2 {
		return own
	}
	self := find(all, own)
	var claims []claim
	for _, m := range all {
		c := k.claimOf(m.Host)
		if m.Host == own || k.isRival(m, c, self) {
			claims = append(claims, c)
		}
	}
	if !slices.ContainsFunc(claims, func(c claim) bool { return c.host == own }) {
		claims = append(claims, k.claimOf(own))
	}
	slices.SortStableFunc(claims, func(a, b claim) int { return b.chosen.Compare(a.chosen) })
	return claims[0].host
}

// isRival reports whether another machine takes itself for home too.
func (k Keeper) isRival(m Machine, c claim, self Machine) bool {
	if c.exists() && c.home != m.Host {
		return false
	}
	if k.HasRecordsOf(m.Host) {
		// Its chief.toml is probably this one, and it has yet to read the new home there.
		edited := time.Unix(0, k.Vault.Stamp(vault.ConfigFile).Modified).In(k.Vault.Now().Location())
		return c.seen > dates.Of(edited) || c.chosen.After(edited)
	}
	joined := cmp.Or(self.First, k.Vault.Today())
	if m.Last < joined.Add(-quietDays) {
		return false // it was retired before this one came
	}
	return c.exists() || k.ranRoutines(m)
}

// ranRoutines is the only sign of a home that has not seen this machine yet.
func (k Keeper) ranRoutines(m Machine) bool {
	text, _ := k.Vault.Read(m.lastLog)
	return strings.Contains(text, "` routine ")
}

// HomeFromLog returns the machine that is home to a vault that came here without its chief.toml, or "".
func (k Keeper) HomeFromLog() string {
	all := k.All()
	if len(all) == 0 {
		return ""
	}
	latest := slices.MaxFunc(all, func(a, b Machine) int { return cmp.Compare(a.Last, b.Last) })
	if c := k.claimOf(latest.Host); c.exists() {
		return c.home
	}
	running := func(m Machine) bool { return m.Last >= latest.Last.Add(-quietDays) }
	return all[max(0, slices.IndexFunc(all, running))].Host
}

// Problems says what keeps the home machine's work from being done, or has it done twice.
func (k Keeper) Problems() []*vault.Problem {
	var problems []*vault.Problem
	if silence := k.Silence(); silence != "" {
		problems = append(problems, &vault.Problem{
			Path: "home", What: silence + ", so routines, messages and notices wait",
			Fix: "start chief there and let the vault sync, or run `chief home --here` to put this machine in charge",
		})
	}
	if twin, _ := k.Vault.Namesake(); twin.Made() { // `chief log` fails with the cause
		problems = append(problems, &vault.Problem{
			Path: "host",
			What: fmt.Sprintf("another machine is also named %s (it made change %s on %s), so both act as one",
				k.Vault.Host, twin.ID, twin.Time.Format("Mon 2 Jan 15:04")),
			Fix: "give one of them another `host` in its config.toml, then run `chief home --here` on the one in " +
				"charge",
		})
	}
	return problems
}

// Silence says for how long another machine that is home has shown no sign of life, or is "".
func (k Keeper) Silence() string {
	home := k.Home()
	if home == k.Vault.Host {
		return ""
	}
	m := find(k.All(), home)
	switch {
	case m.Last == "":
		return "there is no sign of life from the home machine, " + home
	case k.Vault.Today().Since(m.Last) > quietDays:
		return "there is no sign of life from the home machine, " + home + ", since " + m.Last.Long()
	}
	return ""
}
