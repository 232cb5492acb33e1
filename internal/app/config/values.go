package config

import (
	"fmt"
	"strconv"
	"strings"
	"time"
	_ "time/tzdata" // a server or CI runner may have no zone files
)

// Duration is a length of time written as "30s" or "2m".
type Duration struct{ time.Duration }

// UnmarshalText reads the value of a config key.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(string(text))
	if err != nil || d.Duration <= 0 {
		return fmt.Errorf(`%q is not a length of time such as "30s" or "2m"`, text)
	}
	return nil
}

// Count is a whole number above zero.
type Count struct{ N int }

// UnmarshalText reads the value of a config key.
func (c *Count) UnmarshalText(text []byte) (err error) {
	c.N, err = strconv.Atoi(strings.ReplaceAll(string(text), "_", ""))
	if err != nil || c.N <= 0 {
		return fmt.Errorf("%q is not a whole number above zero", text)
	}
	return nil
}

// Zone is an IANA time zone.
type Zone struct{ *time.Location }

// UnmarshalText reads the value of a config key.
func (z *Zone) UnmarshalText(text []byte) error {
	name := strings.ReplaceAll(strings.TrimSpace(string(text)), " ", "_")
	for _, spelling := range []string{name, titleCase(name), strings.ToUpper(name)} {
		if zone, err := time.LoadLocation(spelling); err == nil && name != "" && spelling != "Local" {
			z.Location = zone
			return nil
		}
	}
	return fmt.Errorf(`%q is not a time zone such as "Europe/Berlin"`, text)
}

func titleCase(name string) string {
	b := []byte(strings.ToLower(name))
	for i, c := range b {
		if c >= 'a' && c <= 'z' && (i == 0 || strings.IndexByte("/_-", b[i-1]) >= 0) {
			b[i] = c - 'a' + 'A'
		}
	}
	return string(b)
}

// Hours is a part of each day, written as "22:00-07:00" or "off". It holds minutes from midnight.
type Hours struct{ From, To int }

// UnmarshalText reads the value of a config key.
func (h *Hours) UnmarshalText(text []byte) error {
	*h = (Hours{})
	if strings.EqualFold(string(text), "off") {
		return nil
	}
	first, last, _ := strings.Cut(strings.NewReplacer(" ", "", "–", "-", "24:00", "0:00").Replace(string(text)), "-")
	from, fromErr := time.Parse("15:04", first)
	to, toErr := time.Parse("15:04", last)
	if fromErr != nil || toErr != nil {
		return fmt.Errorf(`%q is not a span such as "22:00-07:00", or "off"`, text)
	}
	*h = Hours{from.Hour()*60 + from.Minute(), to.Hour()*60 + to.Minute()}
	return nil
}

// Holds reports whether a time of day is in the span.
func (h Hours) Holds(t time.Time) bool {
	const day = 24 * 60
	return (t.Hour()*60+t.Minute()-h.From+day)%day < (h.To-h.From+day)%day
}
