package dates

import "testing"

func FuzzDates(f *testing.F) {
	for _, seed := range []string{"2027-01-08 14:00", "next friday at 9", "3 Jan 2027", "last week of May", "30d"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		const today Day = "2027-01-04"
		found, start, end := Find(text)
		parsed, _ := ParseDay(text, today)
		for _, day := range []Day{found, parsed} {
			if day != "" && Of(day.Time()) != day || start > end || end > len(text) {
				t.Errorf("%q is no day", day)
			}
		}
		_, _ = ParseTime(text, today.Time())
		_, _ = ParsePast(text, today)
		for _, m := range Mentions(text, today) {
			m.Spans("2020-01-01")
		}
	})
}
