package task

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/teambition/rrule-go"

	"chief/internal/brain/dates"
)

// daysToNext returns how far a recurring task's dates move when it is done.
func daysToNext(t Task, today dates.Day) (int, error) {
	rule, whenDone := strings.CutSuffix(strings.ToLower(t.Repeat), " when done")
	reference := t.reference()
	if reference == "" {
		return 0, nil
	}
	from := reference
	if whenDone {
		from = today
	}
	next, ok := nextDay(rule, from)
	if !ok {
		return 0, fmt.Errorf("cannot read the rule %q; write it like \"every 2 weeks\" or \"every month on the 15th\"",
			t.Repeat)
	}
	return next.Since(reference), nil
}

func nextDay(text string, from dates.Day) (dates.Day, bool) {
	opt, ok := parseRule(text)
	if !ok || from < "1000" { // the library cannot count in the year 0
		return "", false
	}
	opt.Dtstart = from.Time()
	opt.Until = opt.Dtstart.AddDate(8+opt.Interval, 0, 0)
	if opt.Freq <= rrule.MONTHLY && len(opt.Bymonthday)+len(opt.Byweekday) == 0 {
		// "every month" from the 31st means a shorter month's last day; a plain
		// rule would skip that month.
		if day := opt.Dtstart.Day(); day > 28 && len(opt.Bymonth) <= 1 {
			for d := 28; d <= day; d++ {
				opt.Bymonthday = append(opt.Bymonthday, d)
			}
			opt.Bysetpos = []int{-1}
			if opt.Freq == rrule.YEARLY && len(opt.Bymonth) == 0 {
				opt.Bymonth = []int{int(opt.Dtstart.Month())}
			}
		}
	}
	rule, err := rrule.NewRRule(opt)
	if err != nil {
		return "", false
	}
	next := rule.After(opt.Dtstart, false)
	return dates.Of(next), !next.IsZero()
}

// parseRule reads the English rules of the Tasks plug-in.
func parseRule(text string) (rrule.ROption, bool) {
	words := strings.FieldsFunc(text, func(r rune) bool { return r == ' ' || r == ',' })
	if len(words) < 2 || words[0] != "every" {
		return rrule.ROption{}, false
	}
	opt := rrule.ROption{Freq: -1, Interval: 1}
	words = words[1:]
	if n, err := strconv.Atoi(words[0]); err == nil && n > 0 && n < 1000 {
		opt.Interval = n
		words = words[1:]
	} else if words[0] == "other" {
		opt.Interval = 2
		words = words[1:]
	}
	unit := func(f rrule.Frequency) {
		if opt.Freq < 0 {
			opt.Freq = f
		}
	}
	nth := 0 // an ordinal that may still turn out to count weekdays
	flush := func() {
		if nth != 0 {
			opt.Bymonthday = append(opt.Bymonthday, nth)
			nth = 0
		}
	}
	for _, word := range words {
		word = strings.TrimSuffix(word, "s")
		weekday, isWeekday := dates.Weekday(word)
		month, isMonth := dates.Month(word)
		switch n := ordinal(word); {
		case word == "on" || word == "the" || word == "of":
		case word == "and":
			flush()
		case word == "day":
			unit(rrule.DAILY)
		case word == "week":
			unit(rrule.WEEKLY)
		case word == "month":
			unit(rrule.MONTHLY)
		case word == "year":
			unit(rrule.YEARLY)
		case word == "weekday" && nth == 0:
			unit(rrule.WEEKLY)
			opt.Byweekday = []rrule.Weekday{rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR}
		case isWeekday && (nth == 0 || opt.Freq >= 0):
			unit(rrule.WEEKLY)
			opt.Byweekday = append(opt.Byweekday, ruleDay(weekday, nth))
			nth = 0
		case isMonth:
			unit(rrule.YEARLY)
			opt.Bymonth = append(opt.Bymonth, int(month))
		case word == "last":
			nth = -max(nth, 1)
		case n > 0:
			flush()
			nth = n
		default:
			return opt, false
		}
	}
	flush()
	return opt, opt.Freq >= 0
}

func ruleDay(d time.Weekday, nth int) rrule.Weekday {
	day := []rrule.Weekday{rrule.SU, rrule.MO, rrule.TU, rrule.WE, rrule.TH, rrule.FR, rrule.SA}[d]
	return day.Nth(nth)
}

func ordinal(word string) int {
	for i, name := range []string{"first", "second", "third", "fourth", "fifth"} {
		if word == name {
			return i + 1
		}
	}
	n, _ := strconv.Atoi(strings.TrimRight(word, "stndrh"))
	return n
}
