package chat

import (
	"strconv"
	"strings"
	"time"

	"chief/internal/brain/job"
)

// format1Received is a saved update as the first release stored it.
type format1Received struct {
	received
	Tries int       `json:"tries"`
	Retry time.Time `json:"retry"`
}

// format1Outgoing is a queued message as the first release stored it.
type format1Outgoing struct {
	outgoing
	Unsure bool `json:"unsure"`
}

// orderIn reads the time, in nanoseconds, with which the name of each such file starts.
func orderIn(name string) int64 {
	digits, _, _ := strings.Cut(name, "-")
	order, _ := strconv.ParseInt(digits, 10, 64)
	return order
}

func receivedFromFormat1(name string, old format1Received) job.Job[received] {
	return job.Job[received]{
		ID:    old.ID,
		Data:  old.received,
		Order: orderIn(name),
		State: job.State{Tries: old.Tries, Next: old.Retry},
	}
}

func outgoingFromFormat1(name string, old format1Outgoing) job.Job[outgoing] {
	return job.Job[outgoing]{
		ID:    old.Key,
		Data:  old.outgoing,
		Order: orderIn(name),
		State: job.State{MayHaveBeenDone: old.Unsure},
	}
}
