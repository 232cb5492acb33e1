package desk

import (
	"slices"
	"strings"

	"chief/internal/brain/markdown"
	"chief/internal/brain/redact"
)

// withAnswer returns the note as if the user had given this answer in it. What
// they had begun to type there is kept above, as a draft.
func (n Note) withAnswer(answer Answer) string {
	doc := n.doc
	lines := doc.Texts(0, len(doc.Lines))
	if !n.Cut {
		lines = lines[:n.replyLine]
	}
	for i, o := range n.Options {
		it, _ := doc.Item(o.line)
		lines[o.line] = doc.WithBox(it, ' ')
		if slices.Contains(answer.Boxes(), i+1) {
			lines[o.line] = doc.WithBox(it, 'x')
		}
	}
	if n.Reply != "" && redact.Keys(n.Reply) != redact.Keys(answer.Reply) {
		lines = slices.Insert(lines, n.draftLine(lines), "**Draft, not sent:** "+markdown.Escape(n.Reply), "")
	}
	if markdown.Escape(answer.Reply) == answer.Reply {
		lines = append(lines, strings.TrimSpace(replyLabel+" "+answer.Reply))
	} else {
		lines = append(append(lines, replyLabel), markdown.Fence(replyFence, answer.Reply)...)
	}
	return doc.Splice(0, len(doc.Lines), lines...)
}

// draftLine is the place above the boxes and their rule.
func (n Note) draftLine(lines []string) int {
	at := len(lines)
	if len(n.Options) > 0 {
		at = n.Options[0].line
	}
	for i := at - 1; i >= n.doc.Body; i-- {
		if strings.TrimSpace(lines[i]) == "---" {
			return i
		}
	}
	return at
}

// withReturned returns the note with a line at the top saying why it is back,
// and with its Reply field restored.
func (n Note) withReturned(reason string) string {
	doc := n.doc
	if n.Cut {
		doc = markdown.Parse(doc.AppendBlock(replyLabel))
	}
	line := returnedLead + markdown.Escape(reason)
	if n.returnedLine >= 0 {
		return doc.Splice(n.returnedLine, n.returnedLine+1, line)
	}
	if doc.Body < len(doc.Lines) && doc.Lines[doc.Body].Blank() {
		return doc.Splice(doc.Body, doc.Body, "", line)
	}
	return doc.Splice(doc.Body, doc.Body, "", line, "")
}
