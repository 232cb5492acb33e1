package operation

import (
	"cmp"
	"context"
	"fmt"

	"chief/internal/brain/vault"
	"chief/internal/duty/meeting"
	"chief/internal/duty/source"
)

// collectMeetings files the new transcripts, and lists them all.
var collectMeetings = query("meetings", func(ctx context.Context, c *Caller, _ None) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, source.DaemonWait)
	defer cancel()
	collected := c.Meetings.Collect(ctx, true, 0)
	all, err := c.Meetings.List()
	if len(all) > 0 {
		c.Distrust(meeting.Actor)
	}
	line := func(m meeting.Meeting) string {
		return fmt.Sprintf("[%s] %s: %s", m.ID, m.Status, cmp.Or(m.Path, m.Transcript))
	}
	return withFaults(listOf("None.", line)(all), collected.Problems), err
})

// Summary is what a model made of the transcript with an id.
type Summary struct {
	ID     string          `json:"id,omitempty"`
	Digest *meeting.Digest `json:"digest,omitempty"`
}

// SaveSummary writes a meeting's note and its follow-ups. They stand even if the run goes on to fail,
// as the meeting is recorded as done; so to the run, they are outside what it can roll back.
var SaveSummary = Op[Summary, string]{
	Name: "meeting summary", Effect: ActsOutside, Approval: Never,
	Describe: func(_ *Caller, in Summary) Sentence { return says("Save the summary of meeting %s", in.ID) },
	Do: func(ctx context.Context, c *Caller, in Summary) (string, vault.Change, error) {
		c.Distrust(meeting.Actor)
		m, err := c.Meetings.Find(in.ID)
		if err != nil || m.Status == meeting.Done {
			return "It is summarised already, in " + m.Path, vault.Change{}, err
		}
		m, err = c.Meetings.Write(ctx, &vault.Report{}, m, *in.Digest)
		return fmt.Sprintf("Saved in %s, with %d new tasks.", m.Path, m.FollowUps), vault.Change{}, err
	},
}

func hasMeetings(s *Services) bool {
	return len(s.Meetings.Sources) > 0 || s.Vault.Exists(s.Vault.Layout.Drop()) || s.Meetings.Any()
}

func meetingsTool() Tool {
	const description = "List the meeting transcripts. With an id and a digest, save the summary of one that waits."
	return defineTool("meetings", description, func(a Summary) (call, error) {
		if a.Digest == nil {
			return bind(collectMeetings, None{}, asIs), nil
		}
		return bind(SaveSummary, a, asIs), nil
	}).needing(hasMeetings)
}
