package mail

import (
	"fmt"
	"strings"
	"testing"
)

func TestPartsAndUntidyHeaders(t *testing.T) {
	m, c := parse([]byte(strings.ReplaceAll("From: J\xfcrgen <J@x.de>|To: me@x.de; "+
		"bob@x.de|Message-ID: <abc>|In-Reply-To: Yours of Monday <p@x>|Content-Type: multipart/mixed; boundary=b||"+
		"--b||Please sign|--b|Content-Type: application/pdf; "+
		"name=a.pdf|Content-Disposition: inline||x|--b|Content-Type: multipart/alternative; boundary=c||"+
		"--c||Unseen|--c|Content-Type: text/html||<p>Footer|--c--|--b--|", "|", "\r\n")))
	if got := fmt.Sprint(m.From, m.To, m.MessageID, m.Parent, strings.Fields(c.text),
		c.files); got != "<j@x.de> [<me@x.de> <bob@x.de>]abcp@x[Please sign Footer] [a.pdf]" {
		t.Error(got)
	}
}

func TestAForwardIsNoAnswerAndAFollowUpStillWaits(t *testing.T) {
	me, dana, bob := Address{Email: "me"}, Address{Email: "dana"}, Address{Email: "bob"}
	l := Box{Sent: "Sent", Messages: []Message{
		{MessageID: "1", Folder: inbox, From: dana, To: []Address{me}}, {
			MessageID: "2", Root: "1", Parent: "1", Folder: "Sent", From: me, To: []Address{bob},
		},
		{MessageID: "3", Folder: "Sent", From: me, To: []Address{bob}}, {
			MessageID: "4", Root: "3", Parent: "3", Folder: "Sent", From: me, To: []Address{bob},
		},
	}}.Sort(nil)
	if len(l.Awaiting) != 1 || len(l.Waiting) != 1 || l.Waiting[0].MessageID != "4" {
		t.Errorf("got %+v", l)
	}
}
