package fleet

import (
	"time"

	"chief/internal/brain/job"
)

// format1Letter is a waiting message as the first release stored it.
type format1Letter struct {
	letter
	Queued time.Time `json:"queued"`
	Typing bool      `json:"typing"`
}

func fromFormat1(id string, old format1Letter) job.Job[letter] {
	return job.Job[letter]{
		ID:     id,
		Lane:   old.Target,
		Data:   old.letter,
		Queued: old.Queued,
		Order:  old.Queued.UnixNano(),
		State:  job.State{MayHaveBeenDone: old.Typing},
	}
}
