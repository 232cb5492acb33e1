package transcript

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"
)

// block is any of Notion's blocks: its content is under the key that its type names.
type block struct {
	ID, Type    string
	HasChildren bool `json:"has_children"`
	content     struct {
		Text     richText `json:"rich_text"`
		Cells    []richText
		Status   string
		Children struct {
			Summary    string `json:"summary_block_id"`
			Notes      string `json:"notes_block_id"`
			Transcript string `json:"transcript_block_id"`
		}
	}
}

func (b *block) UnmarshalJSON(data []byte) error {
	type head block
	var keys map[string]json.RawMessage
	err := errors.Join(json.Unmarshal(data, (*head)(b)), json.Unmarshal(data, &keys))
	_ = json.Unmarshal(keys[b.Type], &b.content) // a kind with no text
	return err
}

// isRecording reports whether more is to come. A recorder that was never started, or that
// failed, can still hold typed notes.
func (b block) isRecording() bool {
	if b.Type != "meeting_notes" && b.Type != "transcription" {
		return false
	}
	finished := []string{"", "notes_ready", "transcription_not_started", "transcription_failed"}
	return !slices.Contains(finished, b.content.Status)
}

// parents returns the blocks whose children hold the rest of this one's text.
func (b block) parents() []string {
	parts := b.content.Children
	ids := slices.DeleteFunc([]string{parts.Summary, parts.Notes, parts.Transcript}, func(id string) bool {
		return id == ""
	})
	if len(ids) == 0 && b.HasChildren && b.Type != "child_database" {
		return []string{b.ID}
	}
	return ids
}

// leftOut stands in a page's text where Notion withheld a part.
const leftOut = "(Notion did not give this part of the page.)"

var errUnsupported = refusal{errors.New("it holds only blocks that Notion's API does not give; export it as a file")}

// pageReader gathers the text of one page.
type pageReader struct {
	client           *notionClient
	waitForRecording bool

	text     strings.Builder
	hasWords bool
	withheld error // why a part was left out
}

func (r *pageReader) read(ctx context.Context, id string) (string, error) {
	if err := r.readChildren(ctx, id); err != nil {
		return "", err
	}
	if !r.hasWords {
		return "", r.withheld
	}
	return strings.TrimSpace(r.text.String()), nil
}

// readChildren leaves out what Notion refuses, such as a block synced from a page that is not
// shared. Any other failure ends the reading, so that the whole page is tried again.
func (r *pageReader) readChildren(ctx context.Context, id string) error {
	first := "blocks/" + id + "/children?page_size=100"
	address := first
	for {
		var list notionList[block]
		err := r.client.call(ctx, address, nil, &list)
		if errors.Is(err, ErrUnreadable) {
			r.leaveOut(err)
			return nil
		}
		if err != nil {
			return err
		}
		for _, b := range list.Results {
			if err := r.readBlock(ctx, b); err != nil {
				return err
			}
		}
		if !list.More || list.Next == "" {
			return nil
		}
		address = first + "&start_cursor=" + url.QueryEscape(list.Next)
	}
}

func (r *pageReader) readBlock(ctx context.Context, b block) error {
	if r.waitForRecording && b.isRecording() {
		return ErrNotReady
	}
	if b.Type == "unsupported" {
		if b.HasChildren { // asking for them is refused
			r.leaveOut(errUnsupported)
		}
		return nil
	}
	line := b.content.Text.String()
	for _, cell := range b.content.Cells {
		line += cell.String() + "; "
	}
	if line != "" {
		r.text.WriteString(line + "\n")
		r.hasWords = true
	}
	if r.text.Len() > MaxSize {
		return refusal{fmt.Errorf("it is over the limit of %d MB", MaxSize>>20)}
	}
	for _, id := range b.parents() {
		if err := r.readChildren(ctx, id); err != nil {
			return err
		}
	}
	return nil
}

func (r *pageReader) leaveOut(why error) {
	r.text.WriteString(leftOut + "\n")
	r.withheld = why
}
