package e2e

import (
	"maps"
	"slices"
	"strings"
	"time"

	"chief/internal/testkit/chats"
)

// audit checks the promises, and returns each breach.
func (m *month) audit() []string {
	laptop := m.machines[0]
	notes := laptop.stamps()
	if !maps.Equal(notes, m.machines[1].stamps()) {
		m.fault("the machines differ: %.500s", laptop.git("status", "--short")+m.machines[1].git("status", "--short"))
	}
	notes = withMergedNotes(notes)
	var all strings.Builder
	for p, text := range notes {
		if !strings.HasPrefix(p, "desk/") && !strings.HasPrefix(p, "daily/") {
			all.WriteString(text)
		}
	}
	for _, line := range m.lines {
		if !strings.Contains(all.String(), line) {
			m.fault("the user's %q is lost:\n%.3000s", line,
				laptop.git("log", "--all", "--patch", "-m", "--format=%h %an: %s", "-S"+line, "--", "*.md"))
		}
	}
	for machine, paths := range m.unlogged {
		for p := range paths {
			m.fault("machine %d wrote %s, and the log does not say so", machine, p)
		}
	}
	for cause := range m.calls {
		if strings.HasPrefix(cause, "Tell") && !m.said[cause] {
			m.fault("nobody said %s", cause)
		}
	}
	for text := range m.said {
		failed := slices.ContainsFunc(slices.Collect(maps.Values(notes)), func(note string) bool {
			return strings.Contains(note, "got no answer") && strings.Contains(note, text)
		})
		if n := m.arrived("Done: " + text); n > 1 || n == 0 && !failed {
			m.fault("%q got %d replies", text, n)
		}
	}
	m.auditAsks(notes)
	m.auditSlots(notes)
	return m.faults
}

// arrived counts the phone's copies of a text. One that says it may be a repeat counts only if it is not one.
func (m *month) arrived(text string) (n int) {
	seen := map[string]bool{}
	for _, sent := range m.phone.Sent(text) {
		words, marked := strings.CutPrefix(sent.Text, "(This may be a repeat.)\n")
		if !marked || !seen[words] {
			n++
		}
		seen[words] = true
	}
	return n
}

// toldUnsure reports whether the phone said of a tap on an ask that it may have been sent.
func (m *month) toldUnsure(a *monthAsk) bool {
	return len(m.phone.Sent("may have been sent")) > 0 && slices.ContainsFunc(m.phone.Sent(a.token),
		func(sent chats.Message) bool { return strings.Contains(sent.Text, "Not done.") })
}

func (m *month) auditAsks(notes map[string]string) {
	closings := map[string]int{}
	for _, c := range records[loggedChange](m.machines[0], "changes") {
		closings[c.Key]++
	}
	open, closed, byKey := map[string]string{}, map[string]string{}, map[string]string{}
	for p, text := range notes {
		switch id, key := property(text, "id"), property(text, "key"); {
		case id == "" || strings.HasSuffix(p, " copy.md"):
		case strings.HasPrefix(p, "desk/outbox/"):
			m.fault("%s is stuck", p)
		case strings.HasPrefix(p, "desk/inbox/"):
			open[id] = text
			fallthrough
		default:
			if strings.HasPrefix(p, "desk/archive/") {
				closed[id] = text
			}
			if strings.HasPrefix(property(text, "created"), "2028") {
				continue // raised by the clock that was a year ahead, and so again when its day comes
			}
			// A routine that fails again, or a file that sticks again, is a new occurrence.
			if other := byKey[key]; other != "" && other != id &&
				!slices.Contains([]string{"routine-failed", "notice"}, property(text, "type")) {
				m.fault("%s is raised again, as %s", other, p)
			}
			byKey[key] = id
		}
	}
	for id := range closed {
		if open[id] != "" || closings["close "+id] != 1 {
			m.fault("%s is open again, or closed twice (%d)", id, closings["close "+id])
		}
	}
	for _, sent := range m.phone.Sent("") {
		// A copy whose id never came back cannot be edited. Its repeat is.
		stray := slices.ContainsFunc(m.phone.Sent(""), func(later chats.Message) bool {
			return later.First == "(This may be a repeat.)\n"+sent.Text
		})
		if id, _, _ := strings.Cut(append(sent.Buttons, chats.Button{})[0].Data, ":"); closed[id] != "" && !stray {
			m.fault("%s is closed, and still has its buttons: %+v", id, m.phone.Sent(sent.Text))
		}
	}
	returned, typed := 0, 0
	for _, a := range m.asks {
		delivered, times := property(closed[a.id], "status") == "delivered", m.received[a.token]
		if a.terminal {
			times = m.heard(a)
			typed += times
		}
		unsure := strings.Contains(open[a.id]+closed[a.id], "may have been sent") || m.toldUnsure(a)
		switch {
		case open[a.id]+closed[a.id] == "":
			m.fault("the ask %s (%s) is lost", a.id, a.token)
		case times > 1:
			m.fault("%s was carried out %d times", a.token, times)
		case unsure:
			returned++
		case a.answered && !delivered, delivered && (a.approval || a.terminal) && times != 1,
			delivered && !a.approval && !strings.Contains(closed[a.id], "Reply "+a.token):
			m.fault("the answer to %s (%s) is lost:\n%s", a.id, a.token, open[a.id]+closed[a.id])
		}
	}
	m.t.Logf("%d asks (%d may have been sent), %d actions, %d answers typed, %d lines, %d messages on the phone",
		len(m.asks), returned, len(m.received), typed, len(m.lines), len(m.phone.Sent("")))
}

func (m *month) auditSlots(notes map[string]string) {
	type record struct {
		Routine, Status, Host string
		Slot, Recorded        time.Time
		Revision              int
	}
	// Each change to a slot's receipt is a record. A second run would repeat a revision, or be another machine's.
	var runs []record
	for _, r := range records[record](m.machines[0], "runs") {
		switch i := slices.IndexFunc(runs, func(old record) bool {
			return old.Routine == r.Routine && old.Slot.Equal(r.Slot)
		}); {
		case r.Status == "since":
			// By a wrong clock.
		case r.Recorded.Year() > monthStart.Year() && (r.Status == "missed" || r.Slot.Year() > monthStart.Year()):
		case i >= 0 && r.Revision > runs[i].Revision && r.Host == runs[i].Host && runs[i].Status != "ok":
			runs[i] = r
		default:
			runs = append(runs, r)
		}
	}
	receipts := map[string]int{}
	for _, run := range runs {
		day := run.Slot.In(berlin).Format(time.DateOnly)
		receipts[run.Routine+" "+day]++
		landed := map[string]bool{
			"report": strings.Count(notes["reports/"+day+".md"], "Done: ") == 1 && m.arrived("Done: reports/"+day) == 1,
			"plan":   notes["notes/Plan "+day+".md"] != "",
			"brief":  true, // counted below, as a late one has a later date
		}
		if run.Status == "ok" && !landed[run.Routine] || run.Status == "running" {
			m.fault("%s of %s is %s, but did not land once", run.Routine, day, run.Status)
		}
		if run.Status == "ok" && run.Routine == "brief" {
			receipts["briefs"]++
		}
	}
	if got := m.arrived("\nDrifting\n"); got < receipts["briefs"] {
		m.fault("%d briefs are ok, but %d arrived", receipts["briefs"], got)
	}
	for day := range 30 {
		date := monthStart.AddDate(0, 0, day)
		for name, want := range map[string]int{"report": 1, "plan": 1, "brief": min(1, int(date.Weekday())%6)} {
			if got := receipts[name+" "+date.Format(time.DateOnly)]; got != want {
				m.fault("%s of %s has %d receipts", name, date.Format(time.DateOnly), got)
			}
		}
	}
	if status := m.machines[0].git("status", "--short", "--branch"); strings.Contains(status, "ahead") ||
		strings.Contains(status, ".md") {
		m.fault("the remote lacks something: %s", status)
	}
}
