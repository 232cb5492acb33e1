package transcript

import (
	"bytes"
	"chief/internal/connector/secret"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Notion is a database of meetings.
type Notion struct {
	Database string // its id, or its address in the browser
	Token    secret.Ref
	APIURL   string
}

const (
	notionVersion = "2025-09-03"
	// Notion allows three requests a second, on average.
	notionPace = 340 * time.Millisecond
	// A page is left until nobody has edited it for this long.
	notionSettle = 10 * time.Minute
)

type notionClient struct {
	base, token string
	next        time.Time
}

func (c *notionClient) call(ctx context.Context, path string, body, into any) error {
	method, data := http.MethodGet, []byte(nil)
	if body != nil {
		method = http.MethodPost
		data, _ = json.Marshal(body) // plain structs
	}
	for try := 1; ; try++ {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(time.Until(c.next)):
		}
		c.next = time.Now().Add(notionPace)
		request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(data))
		if err != nil {
			return err
		}
		request.Header = http.Header{"Authorization": {"Bearer " + c.token}, "Notion-Version": {notionVersion}, "Content-Type": {"application/json"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return secret.Hide(err, c.token)
		}
		reply, err := io.ReadAll(io.LimitReader(response.Body, 8*MaxSize))
		_ = response.Body.Close()
		switch status := response.StatusCode; {
		case status == http.StatusOK:
			return cmp.Or(err, json.Unmarshal(reply, into))
		case (status == http.StatusTooManyRequests || status >= 500) && try < 4:
			seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
			c.next = time.Now().Add(time.Duration(cmp.Or(seconds, try)) * time.Second)
		default:
			var fault struct{ Message string }
			_ = json.Unmarshal(reply, &fault)
			return secret.Hide(fmt.Errorf("notion says %s: %s", response.Status, fault.Message), c.token)
		}
	}
}

type notionList[T any] struct {
	Results []T
	More    bool   `json:"has_more"`
	Next    string `json:"next_cursor"`
}

type richText []struct {
	Plain string `json:"plain_text"`
}

func (r richText) String() (text string) {
	for _, part := range r {
		text += part.Plain
	}
	return text
}

type notionPage struct {
	ID         string
	Created    time.Time `json:"created_time"`
	Edited     time.Time `json:"last_edited_time"`
	Properties map[string]struct {
		Title richText
	}
}

type notionQuery struct {
	Filter struct {
		Timestamp string `json:"timestamp"`
		Edited    struct {
			Since time.Time `json:"on_or_after"`
		} `json:"last_edited_time"`
	} `json:"filter"`
	Cursor string `json:"start_cursor,omitempty"`
}

// List returns the pages that were edited since a time, and have settled by now.
func (n Notion) List(ctx context.Context, since, now time.Time) (items []Item, err error) {
	c := &notionClient{base: strings.TrimSuffix(cmp.Or(n.APIURL, "https://api.notion.com"), "/") + "/v1/"}
	address, _, _ := strings.Cut(strings.ReplaceAll(n.Database, "-", ""), "?")
	id := regexp.MustCompile(`[0-9a-fA-F]{32}$`).FindString(strings.TrimSuffix(address, "/"))
	if c.token, err = n.Token.Get(ctx); err != nil || id == "" {
		return nil, cmp.Or(err, fmt.Errorf("%q is not a Notion database's id or link", n.Database))
	}
	var database struct {
		Sources []struct{ ID string } `json:"data_sources"`
	}
	if err := c.call(ctx, "databases/"+id, nil, &database); err != nil {
		return nil, err
	}
	for _, source := range database.Sources {
		var query notionQuery
		query.Filter.Timestamp, query.Filter.Edited.Since = "last_edited_time", since.UTC().Truncate(time.Second)
		for more := true; more; {
			var list notionList[notionPage]
			if err := c.call(ctx, "data_sources/"+source.ID+"/query", query, &list); err != nil {
				return nil, err
			}
			for _, page := range list.Results {
				item := Item{ID: page.ID, Version: page.ID + page.Edited.String(), Time: page.Created, Edited: page.Edited, Read: func(ctx context.Context) (string, error) { return c.page(ctx, page.ID) }}
				for _, property := range page.Properties {
					item.Title += property.Title.String()
				}
				if now.Sub(page.Edited) >= notionSettle {
					items = append(items, item)
				}
			}
			more, query.Cursor = list.More && list.Next != "", list.Next
		}
	}
	return items, nil
}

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

var errNotReady = errors.New("the recording has not been written up")

func (c *notionClient) page(ctx context.Context, id string) (string, error) {
	var text strings.Builder
	err := c.children(ctx, id, &text)
	if errors.Is(err, errNotReady) {
		return "", nil
	}
	return strings.TrimSpace(text.String()), err
}

func (c *notionClient) children(ctx context.Context, id string, text *strings.Builder) error {
	for query := "?page_size=100"; query != ""; {
		var list notionList[block]
		if err := c.call(ctx, "blocks/"+id+"/children"+query, nil, &list); err != nil {
			return err
		}
		for _, b := range list.Results {
			if err := c.write(ctx, b, text); err != nil {
				return err
			}
		}
		if query = ""; list.More && list.Next != "" {
			query = "?page_size=100&start_cursor=" + url.QueryEscape(list.Next)
		}
	}
	return nil
}

func (c *notionClient) write(ctx context.Context, b block, text *strings.Builder) error {
	line := b.content.Text.String()
	for _, cell := range b.content.Cells {
		line += cell.String() + "; "
	}
	if line != "" {
		text.WriteString(line + "\n")
	}
	below := []string{b.content.Children.Summary, b.content.Children.Notes, b.content.Children.Transcript}
	switch {
	case text.Len() > MaxSize:
		return fmt.Errorf("the page is over the limit of %d MB", MaxSize>>20)
	case (b.Type == "meeting_notes" || b.Type == "transcription") && cmp.Or(b.content.Status, "notes_ready") != "notes_ready":
		return errNotReady
	case cmp.Or(below...) == "" && b.HasChildren && b.Type != "child_database":
		below = []string{b.ID}
	}
	for _, id := range below {
		if id != "" {
			if err := c.children(ctx, id, text); err != nil {
				return err
			}
		}
	}
	return nil
}
