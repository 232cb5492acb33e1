package desk

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"chief/internal/brain/dates"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

const (
	replyLabel   = "**Reply:**"
	sendsOpen    = "(sends "
	returnedLead = "> [!warning] Returned: "
	replyFence   = "reply"
	manyBoxes    = "many"
)

// Note is a file on the desk. One with an id is an ask; any other is a message.
type Note struct {
	Ask
	Src string
	// Body is a message's text.
	Body string
	// Cut is set for an ask that lacks its Reply field, as a half-written one does.
	Cut bool

	doc          *markdown.Doc
	replyLine    int
	returnedLine int
}

// IsAsk reports whether the note is an ask rather than a message.
func (n Note) IsAsk() bool { return n.ID != "" }

var (
	replyPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[\s\x{A0}]*(?:\*\*reply ?:\*\*|\*\*reply\*\* ?:|__reply:__|__reply__:|(?:\*\*)?reply:)`)
	})
	idPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z0-9_-]{1,40}$`) })
)

// ParseNote reads a desk file as phones, editors and sync services leave it.
func ParseNote(path, src string, zone *time.Location) (Note, error) {
	doc := markdown.Parse(src)
	props, err := doc.Properties()
	if err != nil {
		return Note{}, vault.AsProblem(path, err)
	}
	when := func(key string) time.Time {
		t, _ := dates.ParseStamp(props.Get(key), zone)
		return t
	}
	word := func(key string) string { return strings.ToLower(strings.TrimSpace(props.Get(key))) }
	n := Note{Src: src, doc: doc, replyLine: -1, returnedLine: -1, Ask: Ask{
		Path: path, Type: word("type"), Status: Status(cmp.Or(word("status"), string(Pending))),
		From: props.Get("from"), To: strings.TrimSpace(props.Get("to")), Host: word("host"),
		Project: props.Get("project"),
		Task:    props.Get("task"), TaskText: props.Get("task_text"), TaskTwins: props.Get("task_twins"),
		Thread: props.Get("thread"),
		Many:   word("boxes") == manyBoxes, Key: props.Get("key"), Subject: props.Get("subject"),
		Source: props.Get("source"), Answer: props.Get("answer"), Receipt: props.Get("receipt"),
		Created: when("created"), Until: when("until"), Closed: when("closed"), Facts: []Fact{}, Options: []Option{},
	}}
	// Plug-ins stamp an id on every new note, so an id alone does not make an ask.
	if id := word("id"); idPattern().MatchString(id) &&
		(n.From+n.Host+n.Key != "" || strings.Contains(src, replyLabel)) {
		n.ID, n.Type = id, cmp.Or(n.Type, Question)
		n.readBody()
		n.Data = readData(props)
		n.addFormat1Data()
		if given, err := n.Given(); err == nil && n.Answer == "" && (n.Status == Answered || n.Status == Delivered) {
			n.Answer = n.Text(given)
		}
	} else {
		n.Body = doc.BodyText()
	}
	return n, nil
}

func (n *Note) readBody() {
	var typed []string
	ruled := false
	// An ask with a key is one that chief wrote, so any other line in it is the user's.
	stray := func(words string) {
		if n.Key != "" && n.Status != Answered && n.Status != Delivered {
			n.Stray = cmp.Or(n.Stray, words)
		}
	}
	for i := n.doc.Body; i < len(n.doc.Lines) && n.replyLine < 0; i++ {
		line := strings.TrimSpace(n.doc.Lines[i].Text)
		it, isItem := n.doc.Item(i)
		label, fact, isFact := strings.Cut(strings.TrimPrefix(line, "**"), ":** ")
		switch end := replyPattern().FindStringIndex(line); {
		case n.Question != "" && len(n.Facts)+len(n.Options) == 0 && !ruled && strings.HasPrefix(line, ">"):
			n.Quote += strings.TrimPrefix(line[1:], " ") + "\n"
		case line == "---":
			ruled = true
		case end != nil:
			n.replyLine = i
			first := line[end[1]:]
			if strings.Count(line[:end[1]], "**") == 1 {
				first = strings.Replace(first, "**", "", 1) // typed inside the bold label
			}
			if n.Status == Answered {
				typed = nil // answered by a command, which set any draft aside
			}
			typed = append(typed,
				unfence(strings.Join(append([]string{first}, n.doc.Texts(i+1, len(n.doc.Lines))...), "\n")))
		case isItem && it.Box != 0:
			option, remark := readOption(it)
			n.Options = append(n.Options, option)
			switch {
			case option.Ticked:
				typed = append(typed, remark)
			case !strings.Contains(it.Text, sendsOpen):
				stray(it.Text)
			default:
				stray(remark)
			}
		case strings.HasPrefix(line, returnedLead):
			n.returnedLine, n.Returned = i, markdown.Unescape(line[len(returnedLead):])
		case n.Question == "" && strings.HasPrefix(line, "#"):
			n.Question = markdown.Unescape(strings.TrimSpace(strings.TrimLeft(line, "#")))
		case isFact && strings.HasPrefix(line, "**") && len(n.Options) == 0:
			n.Facts = append(n.Facts, Fact{markdown.Unescape(label), markdown.Unescape(fact)})
		case len(n.Options) > 0 && strings.Trim(line, "-*_ ") != "" && (!isItem || it.Text != ""):
			// Words typed among the boxes qualify the answer, so they go with it.
			typed = append(typed, cmp.Or(it.Text, line))
		case strings.Trim(line, "-*_ ") != "" && !strings.HasPrefix(line, "#"):
			stray(n.doc.Lines[i].Visible(0))
		}
	}
	n.Question = cmp.Or(n.Question, vault.Stem(n.Path))
	n.Reply = strings.Join(slices.DeleteFunc(typed, func(s string) bool { return s == "" }), "\n")
	n.Cut, n.Quote = n.replyLine < 0, strings.TrimSpace(n.Quote)
}

// doneStamp is what task plug-ins append when a box is ticked.
var doneStamp = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\s*(✅ ?\d{4}-\d\d-\d\d|\[completion:: ?[^\]]*\])`)
})

// readOption also returns anything that the user typed after the option.
func readOption(it markdown.Item) (Option, string) {
	o := Option{Ticked: it.Box != ' ' && it.Box != '-' && it.Box != '\u00a0', line: it.Line}
	if !strings.Contains(it.Text, " ") { // an editor has made every space a non-breaking one
		it.Text = strings.ReplaceAll(it.Text, "\u00a0", " ")
	}
	if label, rest, ok := strings.Cut(strings.Replace(it.Text, "(sends\u00a0", sendsOpen, 1), sendsOpen+"`"); ok {
		if sends, rest, ok := markdown.CutCode("`" + rest); ok {
			o.Label = markdown.Unescape(strings.TrimSpace(label))
			o.Sends = sends
			return o, strings.TrimSpace(doneStamp().ReplaceAllString(strings.TrimPrefix(rest, ")"), ""))
		}
	}
	o.Label = markdown.Unescape(doneStamp().ReplaceAllString(it.Text, ""))
	o.Sends = o.Label
	return o, ""
}

// unfence trims a reply, and takes it out of the block that withAnswer put it in.
func unfence(reply string) string {
	reply = strings.TrimSpace(reply)
	first, rest, _ := strings.Cut(reply, "\n")
	if fence, ok := strings.CutSuffix(first, replyFence); ok && len(fence) >= 3 && strings.Trim(fence, "`") == "" {
		if inner, ok := strings.CutSuffix(rest, "\n"+fence); ok {
			return inner
		}
	}
	return reply
}

// AddsTo reports whether this copy of a note holds a tick, a property or a word that the
// other does not.
func (n Note) AddsTo(other Note) bool {
	for i, o := range n.Options {
		if o.Ticked && (i >= len(other.Options) || !other.Options[i].Ticked) {
			return true
		}
	}
	mine, _ := n.doc.Properties()
	theirs, _ := other.doc.Properties()
	for key, values := range mine {
		if !slices.Contains([]string{"status", "until", "answer", "created"}, key) &&
			!slices.Equal(values, theirs[key]) {
			return true
		}
	}
	known := " " + markdown.Words(other.doc.BodyText()) + " "
	for i := n.doc.Body; i < len(n.doc.Lines); i++ {
		text := n.doc.Lines[i].Text
		if it, ok := n.doc.Item(i); ok {
			text = it.Text
		}
		if words := markdown.Words(text); i != n.returnedLine && words != "" &&
			!strings.Contains(known, " "+words+" ") {
			return true
		}
	}
	return n.Reply != "" && !strings.Contains(other.Reply+"\n"+other.Answer, n.Reply)
}
