package talk

import (
	"time"

	"chief/internal/brain/job"
)

// format1Message is a queued turn as the first release stored it.
type format1Message struct {
	Turn
	Queued time.Time `json:"queued"`
	Tries  int       `json:"tries"`
	Reply  *reply    `json:"reply"`
}

func fromFormat1(id string, old format1Message) job.Job[message] {
	return job.Job[message]{
		ID:     id,
		Lane:   old.Via,
		Data:   message{Turn: old.Turn, Reply: old.Reply},
		Queued: old.Queued,
		Order:  old.Queued.UnixNano(),
		State:  job.State{Tries: old.Tries},
	}
}
