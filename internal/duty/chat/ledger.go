package chat

import (
	"fmt"
	"slices"
	"time"

	"chief/internal/brain/vault"
	"chief/internal/connector/messenger"
)

// The ledger is in the vault, so that a fresh clone knows what was sent and what was handled.
// It holds no message's words.
const ledgerRecords vault.Records = "chat"

type record struct {
	Account string    `json:"account"`
	Time    time.Time `json:"time"`
	Handled string    `json:"handled,omitempty"` // an update's id
	Cursor  *string   `json:"cursor,omitempty"`
	Sent    *sent     `json:"sent,omitempty"`
}

// sent is something that went out, as one message or several.
type sent struct {
	Key  string    `json:"key"`
	IDs  []string  `json:"ids"`
	Time time.Time `json:"time"`
	// Ask is the one that it shows, as Revision, until it is Closed.
	Ask      string `json:"ask,omitempty"`
	Revision string `json:"revision,omitempty"`
	Numbered bool   `json:"numbered,omitempty"`
	Repeated bool   `json:"repeated,omitempty"` // a first copy may stand, whose id is unknown
	Closed   bool   `json:"closed,omitempty"`
	Again    bool   `json:"again,omitempty"` // its buttons are disabled, and a new copy is due
	// About names the brief or report that it is.
	About  string `json:"about,omitempty"`
	Source string `json:"source,omitempty"`
}

type ledger struct {
	cursor  string
	handled map[string]bool
	sent    []sent // oldest first
}

func (c *Chat) write(r record) error {
	r.Account = c.Account
	r.Time = c.Memory.Vault.Now().Truncate(time.Second)
	return vault.Append(c.Memory.Vault, ledgerRecords, r)
}

// ledger reads the last three months that have any record.
func (c *Chat) ledger() (ledger, error) {
	l := ledger{handled: map[string]bool{}}
	place := map[string]int{}
	var cursorFile string
	var cursorTime time.Time
	months, err := ledgerRecords.Months(c.Memory.Vault)
	for _, files := range slices.Backward(months[:min(3, len(months))]) {
		for _, file := range files {
			records, err := c.records.Read(c.Memory.Vault, file)
			if err != nil {
				return l, err
			}
			for _, r := range records {
				switch {
				case r.Account != c.Account:
				case r.Cursor != nil && c.Memory.Vault.InFuture(r.Time): // it would outrank every later one
				case r.Cursor != nil:
					// Another machine may have been home before.
					if file == cursorFile || !r.Time.Before(cursorTime) {
						l.cursor = *r.Cursor
						cursorFile = file
						cursorTime = r.Time
					}
				case r.Sent == nil:
					l.handled[r.Handled] = true
				case place[r.Sent.Key] > 0:
					earlier := &l.sent[place[r.Sent.Key]-1]
					earlier.Closed = earlier.Closed || r.Sent.Closed
					earlier.Again = earlier.Again || r.Sent.Again
				default:
					l.sent = append(l.sent, *r.Sent)
					place[r.Sent.Key] = len(l.sent)
				}
			}
		}
	}
	slices.SortStableFunc(l.sent, func(a, b sent) int { return a.Time.Compare(b.Time) })
	return l, err
}

func (l ledger) find(match func(sent) bool) sent {
	for _, s := range slices.Backward(l.sent) {
		if match(s) {
			return s
		}
	}
	return sent{}
}

func (l ledger) withKey(key string) sent {
	return l.find(func(s sent) bool { return s.Key == key })
}

func (l ledger) withID(id string) sent {
	return l.find(func(s sent) bool { return slices.Contains(s.IDs, id) })
}

// firstCopy makes an entry for the first copy of an ask that went twice, once a tap has shown its id.
func (l ledger) firstCopy(ask, id string) (s sent, found bool) {
	twin := func(s sent) bool { return s.Ask == ask && s.Repeated }
	s = l.find(twin)
	if s.Key == "" || id == "" || l.withID(id).Key != "" {
		return sent{}, false
	}
	// We cannot tell which copy was tapped, so treat it as closed if any copy is.
	s.Again = slices.ContainsFunc(l.sent, func(s sent) bool { return twin(s) && (s.Again || s.Closed) })
	s.Key = s.Key + " as " + id
	s.IDs = []string{id}
	s.Closed = false
	s.Repeated = false
	return s, true
}

// nextKey names the next copy of an ask. A count alone will not do, as old copies leave the ledger.
func (l ledger) nextKey(ask string) string {
	for n := 0; ; n++ {
		if key := fmt.Sprint("ask ", ask, " ", n); l.withKey(key).Key == "" {
			return key
		}
	}
}

// showing lists the messages whose ask still has its buttons.
func (l ledger) showing() []sent {
	return slices.DeleteFunc(slices.Clone(l.sent), func(s sent) bool { return s.Ask == "" || s.Closed })
}

// position names the threads of the open asks, and of recent briefs and messages.
func (l ledger) position(now time.Time) messenger.Position {
	const latest = 10
	p := messenger.Position{Cursor: l.cursor}
	for i, s := range l.sent {
		if s.Ask != "" && !s.Closed || (i >= len(l.sent)-latest || s.About != "") && now.Sub(s.Time) < 3*24*time.Hour {
			p.Threads = append(p.Threads, s.IDs...)
		}
	}
	return p
}
