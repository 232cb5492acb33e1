package dates

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
)

// ErrNoDate means that the text does not start with a date.
var ErrNoDate = errors.New("not a date")

// Spellings that name a year, month and day. Compiled on first use, because
// hooks pay for everything that runs at start-up.
var spellings = sync.OnceValue(func() []*regexp.Regexp {
	const weekday = `(?i)^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*\.?,? +)?`
	const day, month = `(?P<d>\d\d?)(?:st|nd|rd|th|\.)?`, `(?P<m>[a-z]{3,9})\.?`
	var all []*regexp.Regexp
	for _, pattern := range []string{
		`(?P<y>\d{4})[-/.‑–年](?P<m>\d\d?)[-/.‑–月](?P<d>\d\d?)日?`,
		`(?P<y>(?:19|20)\d\d)(?P<m>\d\d)(?P<d>\d\d)`,
		`(?P<d>\d\d?)\.(?P<m>\d\d?)\.(?P<y>\d{4})`,
		`(?P<a>\d\d?)[-/](?P<b>\d\d?)[-/](?P<y>\d{4})`,
		day + `[ -](?:of )?` + month + `,?[ -](?P<y>\d{4})`,
		month + ` ` + day + `,? (?P<y>\d{4})`,
	} {
		all = append(all, regexp.MustCompile(weekday+pattern))
	}
	return all
})

// Scan reads the full date that s starts with and returns its length in bytes.
// A date that is impossible or ambiguous gives its length and an error.
func Scan(s string) (Day, int, error) {
	if len(s) >= 10 && !digitAt(s, 10) {
		if _, err := time.Parse(time.DateOnly, s[:10]); err == nil {
			return Day(s[:10]), 10, nil
		}
	}
	for _, re := range spellings() {
		m := re.FindStringSubmatch(s[:min(len(s), 60)])
		if m == nil || digitAt(s, len(m[0])) {
			continue
		}
		part := func(name string) int {
			if i := re.SubexpIndex(name); i > 0 {
				return number(m[i])
			}
			return 0
		}
		month := part("m")
		day := part("d")
		if re.SubexpIndex("a") > 0 {
			day = part("a")
			month = part("b")
			if day <= 12 && month <= 12 && day != month {
				return "", len(m[0]), fmt.Errorf("%q could be day first or month first", m[0])
			}
			if month > 12 {
				day, month = month, day
			}
		}
		if month < 0 {
			continue
		}
		t := time.Date(part("y"), time.Month(month), day, 0, 0, 0, 0, time.UTC)
		if t.Day() != day || int(t.Month()) != month {
			return "", len(m[0]), fmt.Errorf("%q is not a day in the calendar", m[0])
		}
		return Of(t), len(m[0]), nil
	}
	return "", 0, ErrNoDate
}

// Find returns the first full date in s, and where it stands.
func Find(s string) (day Day, start, end int) {
	if !strings.ContainsAny(s, "0123456789") {
		return "", 0, 0
	}
	for i := range s {
		if !isAlnum(s[i]) || i > 0 && isAlnum(s[i-1]) {
			continue
		}
		if day, n, err := Scan(s[i:]); err == nil {
			return day, i, i + n
		}
	}
	return "", 0, 0
}

func digitAt(s string, i int) bool { return i < len(s) && s[i] >= '0' && s[i] <= '9' }

func isAlnum(c byte) bool { return c >= '0' && c <= '9' || c|0x20 >= 'a' && c|0x20 <= 'z' }

// number reads digits or a month's name; anything else is -1.
func number(s string) int {
	if n, err := strconv.Atoi(s); err == nil {
		return n
	}
	if m, ok := Month(s); ok {
		return int(m)
	}
	return -1
}

// Month reads an English month, whole or cut to three letters or more.
func Month(word string) (time.Month, bool) {
	for m := time.January; m <= time.December; m++ {
		if abbreviates(word, m.String()) {
			return m, true
		}
	}
	return 0, false
}

// Weekday reads an English weekday, whole or cut to three letters or more.
func Weekday(word string) (time.Weekday, bool) {
	for d := time.Sunday; d <= time.Saturday; d++ {
		if abbreviates(word, d.String()) {
			return d, true
		}
	}
	return 0, false
}

func abbreviates(word, name string) bool {
	return len(word) >= 3 && len(word) <= len(name) && strings.EqualFold(word, name[:len(word)])
}
