package desk

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
)

// Status is where an ask or a message stands.
type Status string

// The statuses. The last three are final.
const (
	Pending     Status = "pending"
	Snoozed     Status = "snoozed"
	Answered    Status = "answered"
	Delivered   Status = "delivered"
	Withdrawn   Status = "withdrawn"
	Undelivered Status = "undelivered" // a message that nothing could handle
)

// Closed reports whether nothing more will happen.
func (s Status) Closed() bool { return s == Delivered || s == Withdrawn || s == Undelivered }

// Question is the type of an ask whose answer is only recorded.
const Question = "question"

// Plain reports whether an ask only seeks information, so that an agent may record
// the user's answer.
func (a Ask) Plain() bool {
	return a.Source == "" && (a.Type == Question || strings.HasPrefix(a.Type, Question+"-"))
}

// Limits on what an ask may hold, so that it reads on a phone.
const (
	MaxLine    = 2000 // characters in a question, a fact or an option
	MaxOptions = 20
	MaxFacts   = 20
	MaxQuote   = 100_000 // characters
)

// Option is a box to tick.
type Option struct {
	Label  string `json:"label"`
	Sends  string `json:"sends"`
	Ticked bool   `json:"ticked,omitempty"`
	line   int
}

// Fact is a labelled line that helps the user decide.
type Fact struct {
	Label string `json:"label"`
	Text  string `json:"text"`
}

// Ask is a question to the user.
type Ask struct {
	ID       string    `json:"id"`
	Path     string    `json:"path"`
	Type     string    `json:"type"`
	Status   Status    `json:"status"`
	Question string    `json:"question"`
	Quote    string    `json:"quote,omitempty"` // markdown of many lines, shown above the facts
	Facts    []Fact    `json:"facts"`
	Options  []Option  `json:"options"`
	Many     bool      `json:"many,omitempty"` // several boxes may be ticked
	Reply    string    `json:"reply"`          // what stands in the Reply field
	Answer   string    `json:"answer"`         // what was sent
	From     string    `json:"from"`
	To       string    `json:"to,omitempty"`
	Host     string    `json:"host"`
	Project  string    `json:"project,omitempty"`
	Task     string    `json:"task,omitempty"`
	Thread   string    `json:"thread,omitempty"`
	Created  time.Time `json:"created,omitzero"`
	Until    time.Time `json:"until,omitzero"`
	Closed   time.Time `json:"closed,omitzero"`
	Receipt  string    `json:"receipt,omitempty"`
	Returned string    `json:"returned,omitempty"` // why it came back to the inbox

	// Source names the outside text that its words come from, if any.
	Source string `json:"source,omitempty"`

	// Name, if set, names a new ask's file in place of its question.
	Name string `json:"-"`
	// Quotes are the notes whose words a new ask holds. If one is not synced, neither is the ask.
	Quotes []string `json:"-"`
	// TaskText finds the task again if it is reworded or moved.
	TaskText string `json:"-"`
	// TaskTwins are digests of the tasks that looked like it already.
	TaskTwins string `json:"-"`
	// Stray is words that the user typed where their meaning is not clear.
	Stray string `json:"-"`
	// Key is the ask's source and occurrence, digested. Two open asks never share one.
	Key string `json:"-"`
	// Subject is what the ask is about, for the code that handles its type.
	Subject string `json:"-"`
	Data    Data   `json:"-"`
}

// tidy reduces a new ask's texts to one line each and checks the limits.
func (a *Ask) tidy() error {
	if len(a.Options) > MaxOptions || len(a.Facts) > MaxFacts {
		return fmt.Errorf("an ask holds at most %d options and %d facts", MaxOptions, MaxFacts)
	}
	var errs []error
	if utf8.RuneCountInString(a.Quote) > MaxQuote {
		errs = append(errs, fmt.Errorf("the ask is over %d characters", MaxQuote))
	}
	line := func(what string, text *string) {
		*text = markdown.OneLine(redact.Keys(*text))
		if *text == "" {
			errs = append(errs, fmt.Errorf("%s is empty", what))
		} else if utf8.RuneCountInString(*text) > MaxLine {
			errs = append(errs, fmt.Errorf("%s is over %d characters; put the detail in a note and link to it", what,
				MaxLine))
		}
	}
	line("the question", &a.Question)
	a.Facts = append([]Fact{}, a.Facts...)
	a.Options = append([]Option{}, a.Options...)
	for i := range a.Facts {
		f := &a.Facts[i]
		f.Label = strings.NewReplacer("*", "", ":", "").Replace(f.Label)
		line("a fact's label", &f.Label)
		line("a fact", &f.Text)
		if markdown.Words(f.Label) == "reply" {
			errs = append(errs, errors.New(`a fact cannot be labelled "Reply"`))
		}
	}
	for i := range a.Options {
		o := &a.Options[i]
		// What a box sends is exact, so it is refused rather than reflowed.
		o.Sends = strings.TrimSpace(cmp.Or(o.Sends, o.Label))
		if strings.ContainsAny(o.Sends, "\r\n\x00") || !utf8.ValidString(o.Sends) {
			errs = append(errs, errors.New("an option must be one line of text"))
		}
		sends := o.Sends
		line("an option's text", &sends)
		line("an option's label", &o.Label)
	}
	return errors.Join(errs...)
}

func stamp(t time.Time) string {
	if t.IsZero() {
		return ""
	}
	return dates.FormatInstant(t)
}

// render writes a tidied ask as a note.
func (a Ask) render() string {
	p := markdown.Prop
	var b strings.Builder
	var boxes string
	if a.Many {
		boxes = manyBoxes
	}
	props := []markdown.Property{
		p("id", a.ID), p("type", a.Type), p("from", a.From), p("to", a.To), p("host", a.Host),
		p("project", a.Project), p("task", a.Task), p("task_text", a.TaskText), p("task_twins", a.TaskTwins),
		p("thread", a.Thread), p("subject", a.Subject), p("source", a.Source),
		p("boxes", boxes), p("status", string(a.Status)), p("until", stamp(a.Until)), p("created", stamp(a.Created)),
		p("key", a.Key),
	}
	b.WriteString(markdown.Frontmatter(append(props, a.Data.properties()...)...))
	b.WriteString("\n## " + markdown.Escape(a.Question) + "\n\n")
	if a.Quote != "" {
		for line := range strings.SplitSeq(markdown.EscapeActiveMarkup(redact.Keys(a.Quote)), "\n") {
			b.WriteString(strings.TrimRight("> "+line, " ") + "\n")
		}
		b.WriteString("\n")
	}
	for _, f := range a.Facts {
		b.WriteString("**" + markdown.EscapeAll(f.Label) + ":** " + markdown.Escape(f.Text) + "\n")
	}
	if len(a.Facts) > 0 {
		b.WriteString("\n")
	}
	b.WriteString("---\n\n")
	for _, o := range a.Options {
		b.WriteString("- [ ] " + markdown.EscapeAll(o.Label) + " " + sendsOpen + markdown.Code(o.Sends) + ")\n")
	}
	if len(a.Options) > 0 {
		b.WriteString("\n")
	}
	return b.String() + replyLabel + "\n"
}

// Answer is what the user chose and typed.
type Answer struct {
	Option int   // from 1; 0 for none
	More   []int // further boxes, where the ask allows many
	Reply  string
}

// Empty reports whether nothing was chosen or typed.
func (a Answer) Empty() bool { return a.Option == 0 && a.Reply == "" }

// Masked returns the answer without any key that its reply holds.
func (a Answer) Masked() Answer {
	a.Reply = redact.Keys(a.Reply)
	return a
}

// Boxes returns the number of each box chosen.
func (a Answer) Boxes() []int {
	if a.Option == 0 {
		return nil
	}
	return append([]int{a.Option}, a.More...)
}

// Why a note holds no usable answer.
var (
	ErrNoAnswer  = errors.New("no box is ticked and the Reply is empty")
	ErrTwoTicked = errors.New("more than one box is ticked")
	ErrStray     = errors.New("some of your words are outside the Reply")
)

// Given returns the answer that stands in the note.
func (a Ask) Given() (Answer, error) {
	answer := Answer{Reply: a.Reply}
	for i, o := range a.Options {
		switch {
		case !o.Ticked:
		case answer.Option == 0:
			answer.Option = i + 1
		case a.Many:
			answer.More = append(answer.More, i+1)
		default:
			return Answer{}, ErrTwoTicked
		}
	}
	if a.Stray != "" {
		return answer, fmt.Errorf("%w (%q)", ErrStray, markdown.Clip(a.Stray, 60))
	}
	if answer.Empty() {
		return answer, ErrNoAnswer
	}
	return answer, nil
}

// Chosen returns what each chosen box sends.
func (a Ask) Chosen(answer Answer) []string {
	var sends []string
	for _, box := range answer.Boxes() {
		sends = append(sends, a.Options[box-1].Sends)
	}
	return sends
}

// Text returns what an answer sends: the box's text, then the reply.
func (a Ask) Text(answer Answer) string {
	return strings.TrimSuffix(strings.Join(append(a.Chosen(answer), answer.Reply), "\n"), "\n")
}
