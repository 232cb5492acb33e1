package notice

import (
	"fmt"
	"time"

	"chief/internal/brain/desk"
	"chief/internal/brain/vault"
)

// Unanswered is mail from someone known that has no reply.
const Unanswered Kind = "mail-unanswered"

const archive = "archive it"

func unansweredRules() rules {
	return rules{kind: Unanswered, look: Noticer.unanswered, slow: true, act: archiveMail}
}

func archiveMail(a answering, _ string) (vault.Change, error) {
	_, err := a.Operations.ArchiveMail(a.ctx, a.user(), a.note.Data.Mail)
	return vault.Change{Summary: "archived"}, err
}

// Mail is one that awaits the user's reply.
type Mail struct {
	ID, Person, Subject string
	Date                time.Time
}

func (n Noticer) unanswered() (causes []cause, whole bool, err error) {
	all, whole := n.Awaiting()
	for _, m := range all {
		if days := int(n.Memory.Vault.Now().Sub(m.Date).Hours() / 24); m.Person != "" && days >= n.MailDays {
			causes = append(causes, cause{Ask: desk.Ask{
				Key: desk.Occurrence(string(Unanswered), m.ID), Source: "mail", Data: desk.Data{Mail: m.ID},
				Subject: fmt.Sprintf("Reply to %s (mail %s)", vault.Stem(m.Person), m.ID),
				Question: fmt.Sprintf("%s wrote on %s and has no reply. What now?", vault.Stem(m.Person),
					m.Date.Format("Mon 2 Jan")),
				Facts:   []desk.Fact{{Label: "Subject", Text: withoutLinks(m.Subject)}},
				Options: options(makeTask, archive, snooze, dismiss),
			}})
		}
	}
	return causes, whole, nil
}
