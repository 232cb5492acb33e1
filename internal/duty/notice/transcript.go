package notice

import (
	"strconv"

	"chief/internal/brain/desk"
	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
)

// Transcript is a meeting that was filed lately, and is not yet accepted.
const Transcript Kind = "transcript"

const accept = "accept it"

func transcriptRules() rules {
	return rules{kind: Transcript, look: wholly(Noticer.transcripts), act: acceptMeeting}
}

func acceptMeeting(a answering, _ string) (vault.Change, error) {
	return a.Operations.Accept(a.ctx, a.user(), a.note.Subject)
}

// Meeting is a transcript that was filed lately.
type Meeting struct {
	ID, Title, Path string
	Summarised      bool
	FollowUps       int
}

func (n Noticer) transcripts() (causes []cause, err error) {
	all, err := n.Meetings()
	for _, m := range all {
		a := desk.Ask{
			Key: desk.Occurrence(string(Transcript), m.ID), Source: "transcript", Subject: m.Path,
			Quotes: []string{m.Path}, Options: options(accept, snooze, dismiss),
			Facts: []desk.Fact{{Label: "Note", Text: markdown.Link(m.Path, "")}},
		}
		statement := withoutLinks(m.Title) + " is filed, with no summary"
		if m.Summarised {
			statement = withoutLinks(m.Title) + " is summarised"
			a.Facts = append(a.Facts, desk.Fact{Label: "New in the task Inbox", Text: strconv.Itoa(m.FollowUps)})
		}
		a.Question = statement + ". Is it right?"
		causes = append(causes, cause{Ask: a, statement: statement})
	}
	return causes, err
}
