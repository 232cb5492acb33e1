package routine

import "time"

// A slot is a time on the wall clock. Counting in those makes an hour that repeats come
// once, and a time that is skipped come as the clock jumps past it.

// wall returns what the clock showed, as if in UTC.
func wall(t time.Time) time.Time {
	_, offset := t.Zone()
	return t.Add(time.Duration(offset) * time.Second).UTC().Truncate(time.Minute)
}

// inZone is the reverse. It also reports whether the clock ever showed that time.
func inZone(w time.Time, zone *time.Location) (time.Time, bool) {
	at := func(zone *time.Location) time.Time {
		return time.Date(w.Year(), w.Month(), w.Day(), w.Hour(), w.Minute(), 0, 0, zone)
	}
	if t := at(zone); wall(t).Equal(w) {
		return t, true
	}
	_, offset := at(zone).AddDate(0, 0, -1).Zone()
	return at(time.FixedZone("", offset)), false
}

// maxMissed bounds what a long sleep adds to the record.
const maxMissed = 2000

// between lists a routine's slots after one time and up to another.
func (one Routine) between(after, now time.Time) (slots []time.Time) {
	if one.cron == nil {
		if !one.at.IsZero() && wall(one.at).After(wall(after)) && !wall(one.at).After(wall(now)) {
			slots = append(slots, one.at)
		}
		return slots
	}
	for w := one.cron.Next(wall(after)); !w.IsZero() && !w.After(wall(now)); w = one.cron.Next(w) {
		slot, shown := inZone(w, now.Location())
		// A skipped time is no slot of its own if another comes with the jump.
		if next, _ := inZone(one.cron.Next(w), now.Location()); shown || next.Sub(slot) > 0 &&
			one.cron.Next(w).Sub(w) > time.Hour {
			slots = append(slots[max(0, len(slots)-maxMissed):], slot)
		}
	}
	return slots
}

// Next returns a routine's next slot, or the zero time.
func (one Routine) Next(now time.Time) (next time.Time) {
	if one.cron != nil {
		next, _ = inZone(one.cron.Next(wall(now)), now.Location())
	} else if one.at.After(now) {
		next = one.at
	}
	return next
}
