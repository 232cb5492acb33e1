package dates

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Span is a run of days, both ends included. An empty end is open.
type Span struct{ From, To Day }

// Holds reports whether a day is in the span.
func (s Span) Holds(d Day) bool { return d >= s.From && (s.To == "" || d <= s.To) }

// Mention is a time that a question names.
type Mention struct {
	Span
	// Yearly is set when no year is named; Span is then the latest such time.
	Yearly bool
	// Relative is set for words such as "last week", which mean another time in
	// every note that holds them.
	Relative   bool
	Start, End int // its place in the question
}

// Spans returns the times that the mention can mean, the latest first.
func (m Mention) Spans(earliest Day) []Span {
	spans := []Span{m.Span}
	for s := m.Span; m.Yearly && s.From > earliest && len(spans) < 30; {
		s = Span{Of(s.From.Time().AddDate(-1, 0, 0)), Of(s.To.Add(1).Time().AddDate(-1, 0, -1))}
		spans = append(spans, s)
	}
	return spans
}

// period returns the day, week, month, quarter or year that is n after d's.
func period(unit string, d Day, n int) (Span, bool) {
	year, month, _ := d.Time().Date()
	months := func(first time.Month, size int) (Span, bool) {
		from := time.Date(year, first+time.Month(n*size), 1, 0, 0, 0, 0, time.UTC)
		return Span{Of(from), Of(from.AddDate(0, size, -1))}, true
	}
	switch strings.TrimSuffix(unit, "s") {
	case "day":
		return Span{d.Add(n), d.Add(n)}, true
	case "week":
		return Span{d.Monday().Add(7 * n), d.Monday().Add(7*n + 6)}, true
	case "weekend":
		return Span{d.Monday().Add(7*n + 5), d.Monday().Add(7*n + 6)}, true
	case "month":
		return months(month, 1)
	case "quarter":
		return months(month-(month-1)%3, 3)
	case "year":
		return months(time.January, 12)
	}
	return Span{}, false
}

// ParsePast reads a time as a filter gives it: a date, 2027-01, 2027, May 2026,
// last week, friday, 3 days ago or 30d.
func ParsePast(s string, today Day) (Span, error) {
	s = strings.TrimSpace(s)
	if n, unit := amount(strings.ToLower(s)); unit == "d" || unit == "w" {
		day := today.Add(-n * map[string]int{"d": 1, "w": 7}[unit])
		return Span{day, day}, nil
	}
	const lead = "in "
	if found := Mentions(lead+s, today); len(found) == 1 && found[0].Start == len(lead) && found[0].End == len(lead+s) {
		return found[0].Span, nil
	}
	day, err := ParseDay(s, today)
	return Span{day, day}, err
}

// Mentions finds the times in a question, reading what is open as the past.
func Mentions(text string, today Day) []Mention {
	places := regexp.MustCompile(`\w+`).FindAllStringIndex(text, -1)
	words := make([]string, len(places)+3) // padded, so that looking ahead is safe
	for i, p := range places {
		words[i] = strings.ToLower(text[p[0]:p[1]])
	}
	var found []Mention
	for i := 0; i < len(places); i++ {
		start := places[i][0]
		before := words[(i+len(words)-1)%len(words)]
		m, n := relative(words[i:], today)
		if n == 0 {
			m, n = absolute(text[start:], words[i:], before, today)
		}
		if n > 0 {
			i = min(i+n, len(places)) - 1
			m.Start = start
			m.End = places[i][1]
			found = append(found, m.after(before, today))
		}
	}
	return found
}

// after reads a time in the light of the word before it.
func (m Mention) after(word string, today Day) Mention {
	if word == "last" && m.Yearly && m.Holds(today) {
		m.Span = m.Spans("")[1]
	}
	switch word {
	case "since":
		m.To = max(m.To, today)
		m.Yearly = false
	case "last":
		m.Yearly = false
	}
	return m
}

func quantity(word string) int {
	if n, err := strconv.Atoi(word); err == nil && n < 1000 {
		return n
	}
	names := []string{"a", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"}
	if i := slices.Index(names, word); i >= 0 {
		return max(i, 1)
	}
	return 0
}

// relative reads a time counted from today, and returns how many words it took.
func relative(w []string, today Day) (Mention, int) {
	found := func(s Span, words int) (Mention, int) { return Mention{Span: s, Relative: true}, words }
	back := w[0] == "last" || w[0] == "past"
	if s, ok := period(w[1], today, -quantity(w[0])); ok && quantity(w[0]) > 0 && w[2] == "ago" {
		return found(s, 3)
	}
	if s, ok := period(w[2], today, -quantity(w[1])); ok && back && quantity(w[1]) > 0 {
		return found(Span{s.From, today}, 3)
	}
	if n, named := map[string]int{"last": -1, "past": -1, "this": 0, "next": 1}[w[0]]; named {
		if s, ok := period(w[1], today, n); ok && w[2] != "of" && w[1] != "day" {
			if w[0] == "past" {
				s.To = today
			}
			return found(s, 2)
		}
	}
	words := 1
	if back || w[0] == "this" || w[0] == "next" {
		words = 2
	}
	switch weekday, ok := Weekday(w[words-1]); {
	case w[0] == "today":
		return found(Span{today, today}, 1)
	case w[0] == "yesterday":
		return found(Span{today.Add(-1), today.Add(-1)}, 1)
	case ok && strings.HasSuffix(w[words-1], "day") && !hasFullDate(w[words:]):
		day := today.Add(-(int(today.Time().Weekday()-weekday)+6)%7 - 1)
		switch w[0] {
		case "next":
			day = today.Add((int(weekday-today.Time().Weekday())+6)%7 + 1)
		case "this":
			day = today.Monday().Add((int(weekday) + 6) % 7)
		}
		return Mention{Span: Span{day, day}, Relative: words == 2}, words
	}
	return Mention{}, 0
}

func hasFullDate(w []string) bool {
	_, isMonth := Month(w[0])
	return isMonth || dayOfMonth(w[0]) > 0
}

func dayOfMonth(word string) int {
	if n, err := strconv.Atoi(strings.TrimRight(word, "stndrh")); err == nil && n <= 31 {
		return n
	}
	return 0
}

func yearOf(word string) int {
	if n, err := strconv.Atoi(word); err == nil && n >= 1900 && n < 2100 {
		return n
	}
	return 0
}

// absolute reads a date, a month, a quarter or a year.
func absolute(text string, w []string, before string, today Day) (Mention, int) {
	in := func(unit string, year int, month time.Month, day, words int) (Mention, int) {
		m := Mention{Yearly: year == 0}
		if m.Yearly {
			year = today.Time().Year()
			if Of(time.Date(year, month, day, 0, 0, 0, 0, time.UTC)) > today {
				year--
			}
		} else if unit != "year" {
			words++
		}
		if time.Date(year, month, day, 0, 0, 0, 0, time.UTC).Day() != day {
			return Mention{}, 0
		}
		m.Span, _ = period(unit, Of(time.Date(year, month, day, 0, 0, 0, 0, time.UTC)), 0)
		return m, words
	}
	month, isMonth := Month(w[0])
	if isMonth || digitAt(text, 0) {
		if day, n, err := Scan(text); err == nil {
			return Mention{Span: Span{day, day}}, len(regexp.MustCompile(`\w+`).FindAllString(text[:n], -1))
		}
	}
	next, nextIsMonth := Month(w[1])
	switch n := dayOfMonth(w[1]); {
	case isMonth && n > 0:
		return in("day", yearOf(w[2]), month, n, 2)
	case nextIsMonth && dayOfMonth(w[0]) > 0:
		return in("day", yearOf(w[2]), next, dayOfMonth(w[0]), 2)
	// May, march and mar are other words too.
	case isMonth && (yearOf(w[1]) > 0 ||
		slices.Contains([]string{"in", "of", "during", "since", "from", "last", "early", "mid", "late"}, before) ||
		len(w[0]) > len("march")):
		return in("month", yearOf(w[1]), month, 1, 1)
	case len(w[0]) == 2 && w[0] >= "q1" && w[0] <= "q4":
		return in("quarter", yearOf(w[1]), time.Month(3*(w[0][1]-'0')), 1, 1)
	case yearOf(w[0]) > 0 && n >= 1 && n <= 12 && strings.HasPrefix(text[4:], "-"):
		return in("month", yearOf(w[0]), time.Month(n), 1, 1)
	case yearOf(w[0]) > 0:
		return in("year", yearOf(w[0]), time.January, 1, 1)
	}
	return Mention{}, 0
}
