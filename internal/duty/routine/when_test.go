package routine

import (
	"cmp"
	"testing"
	"time"
)

func TestAReminderTimeIsReadAsPeopleSayIt(t *testing.T) {
	now := time.Date(2027, 1, 5, 10, 30, 0, 0, time.UTC) // a Tuesday
	for text, want := range map[string]string{
		"at 5pm":                           "Tue 5 17:00",
		"5 PM":                             "Tue 5 17:00",
		"at 5":                             "Tue 5 17:00",
		"at 8":                             "Tue 5 20:00",
		"at 8am":                           "Wed 6 08:00",
		"06:30":                            "Wed 6 06:30",
		"at 12am":                          "Wed 6 00:00",
		"5 p.m. tomorrow":                  "Wed 6 17:00",
		"tuesday at 4":                     "Tue 5 16:00",
		"tuesday at 9":                     "Tue 12 09:00",
		"at midnight":                      "Wed 6 00:00",
		"noon":                             "Tue 5 12:00",
		"in 20 minutes":                    "Tue 5 10:50",
		"in an hour":                       "Tue 5 11:30",
		"in 3 days":                        "Fri 8 09:00",
		"tomorrow":                         "Wed 6 09:00",
		"on Friday at 14:15":               "Fri 8 14:15",
		"2027-01-08 14:00":                 "Fri 8 14:00",
		"2027-01-08T14:00":                 "Fri 8 14:00",
		"2027-01-08T14:00:00+01:00":        "Fri 8 13:00",
		"every weekday at 9":               "0 9 * * 1-5",
		"every day at 8:30pm":              "30 20 * * *",
		"every Monday and Thursday at 5pm": "0 17 * * 1,4",
		"every month on the 1st":           "0 9 1 * *",
		"":                                 "refused",
		"at 25:00":                         "refused",
		"yesterday":                        "refused",
		"today at 9am":                     "refused",
		"every other monday":               "refused",
		"every month on the 1st and 15th":  "refused",
		"soon":                             "refused",
	} {
		when, err := ParseWhen(text, now)
		got := cmp.Or(when.Schedule, when.At.Format("Mon 2 15:04"))
		if err != nil {
			got = "refused"
		}
		if got != want {
			t.Errorf("%q is %s, want %s", text, got, want)
		}
	}
}
