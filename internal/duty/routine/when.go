package routine

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
)

// When is the time of a reminder: one moment, or a schedule.
type When struct {
	At       time.Time
	Schedule string
}

// reminderHour is the time of a reminder that names only a day.
const reminderHour = 9

// clockAtEnd matches "at 9", "5 pm", "at 17:30" and "noon". A bare number needs its "at".
var clockAtEnd = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?:^| )(at )?(?:(\d{1,2})(?:[:.](\d\d))? ?(am|pm)?|(noon))$`)
})

var sameMeaning = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer("half an hour", "30 minutes", "an hour", "1 hour", "p.m.", "pm", "a.m.", "am",
		"midnight", "12am", "tomorrow morning", "tomorrow", "monday to friday", "weekday")
})

// ParseWhen reads "at 5pm", "in 20 minutes", "friday 14:00" or "every weekday at 9".
func ParseWhen(text string, now time.Time) (When, error) {
	when, understood := readWhen(strings.ToLower(markdown.OneLine(text)), now)
	if !understood {
		return When{}, fmt.Errorf("%q is not a time; write it as \"at 5pm\", \"in 20 minutes\", \"friday at 14:00\", "+
			"\"2027-01-08 14:00\" or \"every weekday at 9\"", text)
	}
	if when.Schedule == "" && when.At.Before(now.Truncate(time.Minute)) {
		return When{}, fmt.Errorf("%s has passed; give a later time", when.At.Format(reminderTime))
	}
	return when, nil
}

func readWhen(text string, now time.Time) (When, bool) {
	text = sameMeaning().Replace(text)
	if clock, isDayLast := strings.CutSuffix(text, " tomorrow"); isDayLast {
		text = "tomorrow " + clock
	}
	days, clock := cutClock(text)
	if clock.hour > 23 || clock.minute > 59 {
		return When{}, false
	}
	if fields, repeats := repeatingDays(days); repeats {
		return When{Schedule: fmt.Sprint(clock.minute, " ", clock.hour, " ", fields)}, true
	}
	today := dates.Of(now)
	if days == "" && clock.given {
		at := today.At(clock.hour, clock.minute, now.Location())
		if clock.eitherHalf && !at.After(now) {
			at = today.At(clock.hour%12+12, clock.minute, now.Location())
		}
		if !at.After(now) {
			at = today.Add(1).At(clock.hour, clock.minute, now.Location())
		}
		return When{At: at}, true
	}
	days = strings.TrimPrefix(days, "on ")
	if weekday, named := dates.Weekday(days); named && weekday == now.Weekday() && clock.given {
		if at := today.At(clock.hour, clock.minute, now.Location()); at.After(now) {
			return When{At: at}, true
		}
	}
	if day, err := dates.ParseDay(days, today); err == nil {
		return When{At: day.At(clock.hour, clock.minute, now.Location())}, true
	}
	for _, spelling := range []string{text, strings.ToUpper(text)} { // RFC 3339 has capitals
		if at, err := dates.ParseTime(spelling, now); err == nil {
			return When{At: at}, true
		}
	}
	return When{}, false
}

type timeOfDay struct {
	hour, minute int
	given        bool
	// eitherHalf is set for an hour such as "at 8", which may be in the evening.
	eitherHalf bool
}

// cutClock takes the time of day off the end of a text.
func cutClock(text string) (rest string, clock timeOfDay) {
	m := clockAtEnd().FindStringSubmatch(text)
	if m == nil || m[1]+m[3]+m[4]+m[5] == "" {
		return text, timeOfDay{hour: reminderHour}
	}
	rest = strings.TrimSuffix(text, m[0])
	if m[5] != "" {
		return rest, timeOfDay{hour: 12, given: true}
	}
	clock.given = true
	clock.hour, _ = strconv.Atoi(m[2]) // the pattern has only digits here
	clock.minute, _ = strconv.Atoi(m[3])
	const earliestMorning = 7 // nobody means "at 5" in the morning
	switch {
	case clock.hour > 12 || m[2][0] == '0' && m[4] == "":
	case m[4] == "am":
		clock.hour %= 12
	case m[4] == "pm" || clock.hour < earliestMorning:
		clock.hour = clock.hour%12 + 12
	default:
		clock.eitherHalf = true
	}
	return rest, clock
}

// repeatingDays returns the last three fields of a schedule for words such as "every monday and thursday".
func repeatingDays(text string) (fields string, repeats bool) {
	switch text {
	case "daily", "every day", "every morning":
		return "* * *", true
	case "weekdays", "every weekday", "on weekdays":
		return "* * 1-5", true
	}
	if ordinal, monthly := strings.CutPrefix(text, "every month on the "); monthly {
		const inEveryMonth = 28
		day, _ := strconv.Atoi(strings.TrimRight(ordinal, "stndrh"))
		return fmt.Sprint(day, " * *"), day >= 1 && day <= inEveryMonth
	}
	names, repeats := strings.CutPrefix(text, "every ")
	var weekdays []string
	for name := range strings.FieldsSeq(strings.NewReplacer(",", " ", " and ", " ").Replace(names)) {
		weekday, known := dates.Weekday(name)
		repeats = repeats && known
		weekdays = append(weekdays, strconv.Itoa(int(weekday)))
	}
	return "* * " + strings.Join(weekdays, ","), repeats
}
