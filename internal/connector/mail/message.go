package mail

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/emersion/go-imap/v2"
	"github.com/emersion/go-message"
	_ "github.com/emersion/go-message/charset" // every character set
	"github.com/emersion/go-message/mail"
	"golang.org/x/net/html"
)

// Address is a sender or a recipient.
type Address struct {
	Name  string `json:"name,omitempty"`
	Email string `json:"email"`
}

func (a Address) String() string { return strings.TrimSpace(a.Name + " <" + a.Email + ">") }

// Message is a mail without its text.
type Message struct {
	MessageID string    `json:"message_id"`
	Subject   string    `json:"subject"`
	From      Address   `json:"from"`
	To        []Address `json:"to"`
	ReplyTo   string    `json:"reply_to,omitempty"`
	Date      time.Time `json:"date"` // when it arrived; the header can lie
	Root      string    `json:"root,omitempty"`
	Parent    string    `json:"parent,omitempty"`
	Unread    bool      `json:"unread,omitempty"`
	Answered  bool      `json:"answered,omitempty"`
	Bulk      bool      `json:"bulk,omitempty"`
	Asks      bool      `json:"asks,omitempty"`

	Folder   string   `json:"folder"`
	Validity uint32   `json:"validity"`
	UID      imap.UID `json:"uid"`
}

// ID is a short name for a message.
func (m Message) ID() string { return fmt.Sprintf("m%x", sha256.Sum256([]byte(m.MessageID)))[:9] }

var headers = strings.Fields("From To Reply-To Subject Message-ID In-Reply-To References List-Id List-Unsubscribe " +
	"Precedence Auto-Submitted")

// content is what else a whole message holds.
type content struct {
	header mail.Header
	text   string
	files  []string
}

// parse makes what it can of a message, which may be cut off or malformed.
func parse(raw []byte) (m Message, c content) {
	entity, _ := message.Read(bytes.NewReader(raw))
	if entity == nil {
		return Message{Subject: "(a message whose header cannot be read)"}, c
	}
	h := mail.Header{Header: entity.Header}
	c.header = h
	m.Subject, _ = h.Subject()
	m.MessageID = append(messageIDs(h.Get("Message-Id")), "")[0]
	m.ReplyTo = append(addresses(h, "Reply-To"), Address{})[0].Email
	m.From = append(addresses(h, "From"), Address{Name: h.Get("From")})[0]
	m.To = addresses(h, "To")
	if ids := ancestors(h); len(ids) > 0 {
		m.Root = ids[0]
		m.Parent = ids[len(ids)-1]
	}
	sender, _, _ := strings.Cut(strings.NewReplacer("-", "", "_", "", ".", "").Replace(m.From.Email), "@")
	m.Bulk = h.Has("List-Id") || h.Has("List-Unsubscribe") ||
		slices.Contains([]string{"bulk", "list", "junk"}, strings.ToLower(h.Get("Precedence"))) ||
		!strings.EqualFold(cmp.Or(h.Get("Auto-Submitted"), "no"), "no") || strings.Contains(sender, "noreply") ||
		strings.Contains(sender, "donotreply") || sender == "mailerdaemon"
	c.text = strings.ToValidUTF8(strings.TrimSpace(strings.ReplaceAll(c.read(entity), "\r\n", "\n")), "\ufffd")
	for line := range strings.Lines(strings.ToLower(c.text)) {
		if strings.HasPrefix(line, ">") || strings.HasPrefix(line, "from:") ||
			strings.HasSuffix(strings.TrimSpace(line), "wrote:") {
			break
		}
		m.Asks = m.Asks || strings.ContainsAny(line, "?？") || strings.Contains(line, "please") ||
			strings.Contains(line, "let me know")
	}
	return m, c
}

// read returns a part's text, and lists the files in it.
func (c *content) read(e *message.Entity) (text string) {
	kind, _, _ := e.Header.ContentType()
	disposition, _, _ := e.Header.ContentDisposition()
	switch parts := e.MultipartReader(); {
	case parts != nil:
		for part, _ := parts.NextPart(); part != nil; part, _ = parts.NextPart() {
			if more := c.read(part); kind == "multipart/alternative" {
				text = cmp.Or(strings.TrimSpace(more), text) // the last is the one that the user sees
			} else {
				text += more + "\n"
			}
		}
	case disposition == "attachment" || kind != "text/plain" && kind != "text/html" && kind != "":
		name, _ := (&mail.AttachmentHeader{Header: e.Header}).Filename()
		c.files = append(c.files, cmp.Or(name, kind))
	case kind == "text/html":
		text = visibleText(e.Body)
	default:
		data, _ := io.ReadAll(e.Body) // as much as there is
		text = string(data)
	}
	return text
}

var bareAddress = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w.+'=-]+@[\w.-]+\w`) })

// addresses still finds them in a header that breaks the rules, as many do.
func addresses(h mail.Header, key string) (all []Address) {
	list, err := h.AddressList(key)
	for _, a := range list {
		all = append(all, Address{a.Name, strings.ToLower(a.Address)})
	}
	if err != nil {
		for _, found := range bareAddress().FindAllString(h.Get(key), -1) {
			all = append(all, Address{Email: strings.ToLower(found)})
		}
	}
	return all
}

func messageIDs(header string) (ids []string) {
	for _, part := range strings.Split(header, "<")[1:] {
		if id, _, closed := strings.Cut(part, ">"); closed && len(strings.Fields(id)) == 1 {
			ids = append(ids, id)
		}
	}
	return ids
}

func ancestors(h mail.Header) []string {
	return slices.Compact(messageIDs(h.Get("References") + h.Get("In-Reply-To")))
}

var hiddenStyle = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)display\s*:\s*none|visibility\s*:\s*hidden|(^|[;\s])(opacity|max-height)\s*:\s*0(px)?\s*(;|!|$)`)
})

var zeroFont = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)font-size\s*:\s*(?:([01](?:px|pt)|0\w*%?)\s*(?:;|!|$))?`)
})

var blockTags = strings.Fields("p div br li tr h1 h2 h3 h4 h5 h6 blockquote pre hr")

// visibleText is what a reader of some HTML would see.
func visibleText(r io.Reader) string {
	data, _ := io.ReadAll(r) // as much as there is
	root, err := html.Parse(bytes.NewReader(data))
	if err != nil {
		return ""
	}
	var b strings.Builder
	var walk func(n *html.Node, tiny bool)
	walk = func(n *html.Node, tiny bool) {
		for _, a := range n.Attr {
			if a.Key == "hidden" || a.Key == "style" && hiddenStyle().MatchString(a.Val) {
				return
			}
			if size := zeroFont().FindStringSubmatch(a.Val); a.Key == "style" && size != nil {
				tiny = size[1] != "" // layouts set a size of 0 around text that sets its own
			}
		}
		edge := ""
		switch {
		case n.Type == html.TextNode && !tiny:
			b.WriteString(strings.ReplaceAll(n.Data, "\n", " "))
		case n.Type != html.ElementNode:
		case slices.Contains([]string{"head", "script", "style", "template", "title"}, n.Data):
			return
		case n.Data == "td" || n.Data == "th":
			edge = " "
		case slices.Contains(blockTags, n.Data):
			edge = "\n"
		}
		b.WriteString(edge)
		for child := range n.ChildNodes() {
			walk(child, tiny)
		}
		b.WriteString(edge)
	}
	walk(root, false)
	var lines []string
	for line := range strings.Lines(b.String()) {
		if words := strings.Fields(line); len(words) > 0 {
			lines = append(lines, strings.Join(words, " "))
		}
	}
	return strings.Join(lines, "\n")
}
