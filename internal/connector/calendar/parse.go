package calendar

import (
	"errors"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/emersion/go-ical"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// parse reads a feed. The library's decoder gives up on a whole feed for one stray
// line, which real feeds have.
func parse(r io.Reader) (feeds []*ical.Component, err error) {
	data, err := io.ReadAll(transform.NewReader(r, unicode.BOMOverride(transform.Nop)))
	if _, over := errors.AsType[*http.MaxBytesError](err); over {
		return nil, errTooLarge
	}
	if err != nil {
		return nil, err
	}
	unfold := strings.NewReplacer("\r\n ", "", "\r\n\t", "", "\n ", "", "\n\t", "", "\r ", "", "\r", "\n")
	var open []*ical.Component
	for line := range strings.SplitSeq(unfold.Replace(string(data)), "\n") {
		p, ok := parseLine(line)
		top := len(open) - 1
		name := ""
		if p.Name == "BEGIN" || p.Name == "END" {
			name = strings.ToUpper(strings.TrimSpace(p.Value))
		}
		switch {
		case !ok:
		case p.Name == "BEGIN" && isComponent(name):
			open = append(open, ical.NewComponent(name))
		case top < 0 || p.Name == "END" && name != open[top].Name: // a stray line of a description
		case p.Name == "END" && top == 0:
			if open[0].Name == ical.CompCalendar {
				feeds = append(feeds, open[0])
			}
			open = nil
		case p.Name == "END":
			open[top-1].Children, open = append(open[top-1].Children, open[top]), open[:top]
		default:
			open[top].Props.Add(&p)
		}
	}
	if len(open) > 0 {
		return nil, errors.New("it ends in the middle, so events may be missing")
	}
	if len(feeds) == 0 {
		return nil, errors.New("it is not a calendar in ICS format; a sign-in page, perhaps")
	}
	return feeds, nil
}

func isComponent(name string) bool {
	return strings.HasPrefix(name, "X-") || slices.Contains(strings.Fields("VCALENDAR VEVENT VTODO VJOURNAL "+
		"VFREEBUSY VTIMEZONE STANDARD DAYLIGHT VALARM VAVAILABILITY AVAILABLE VLOCATION VRESOURCE PARTICIPANT"), name)
}

func parseLine(line string) (p ical.Prop, ok bool) {
	quoted, from := false, 0
	for i := range len(line) {
		if c := line[i]; c == '"' {
			quoted = !quoted
		} else if !quoted && (c == ';' || c == ':') {
			if from == 0 {
				p.Name = strings.ToUpper(strings.TrimSpace(line[:i]))
			} else if key, value, _ := strings.Cut(line[from:i], "="); p.Params == nil {
				p.Params = ical.Params{strings.ToUpper(key): {strings.Trim(value, `"`)}}
			} else {
				p.Params.Add(key, strings.Trim(value, `"`))
			}
			from = i + 1
			if c == ':' {
				p.Value = line[from:]
				return p, true
			}
		}
	}
	return p, false
}

var unescape = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(`\\`, `\`, `\,`, ",", `\;`, ";", `\n`, "\n", `\N`, "\n")
})

func text(c *ical.Component, name string) string {
	if p := c.Props.Get(name); p != nil {
		return strings.ToValidUTF8(strings.TrimSpace(unescape().Replace(p.Value)), "\ufffd")
	}
	return ""
}

func is(c *ical.Component, name, value string) bool { return strings.EqualFold(text(c, name), value) }
