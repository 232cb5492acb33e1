package transcript

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"chief/internal/connector/secret"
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
	// A recording can stay paused for good, so after this long its page is taken as it is.
	notionPatience = 24 * time.Hour
)

type notionClient struct {
	base, token string
	next        time.Time
}

func (c *notionClient) call(ctx context.Context, path string, body, into any) error {
	method := http.MethodGet
	data := []byte(nil)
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
		request.Header = http.Header{
			"Authorization":  {"Bearer " + c.token},
			"Notion-Version": {notionVersion},
			"Content-Type":   {"application/json"},
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return secret.Hide(err, c.token)
		}
		reply, err := io.ReadAll(io.LimitReader(response.Body, 8*MaxSize))
		_ = response.Body.Close()
		switch status := response.StatusCode; {
		case status == http.StatusOK:
			if err != nil {
				return err
			}
			return json.Unmarshal(reply, into)
		case (status == http.StatusTooManyRequests || status >= 500) && try < 4:
			seconds, _ := strconv.Atoi(response.Header.Get("Retry-After"))
			c.next = time.Now().Add(time.Duration(cmp.Or(seconds, try)) * time.Second)
		default:
			var fault struct{ Message string }
			_ = json.Unmarshal(reply, &fault)
			said := secret.Hide(fmt.Errorf("notion says %s: %s", response.Status, fault.Message), c.token)
			if status == http.StatusBadRequest || status == http.StatusForbidden || status == http.StatusNotFound {
				return refusal{said}
			}
			return said
		}
	}
}

// refusal is an answer that asking again will not change.
type refusal struct{ error }

func (refusal) Is(target error) bool { return target == ErrUnreadable }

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
	ID, Object string
	Created    time.Time `json:"created_time"`
	Edited     time.Time `json:"last_edited_time"`
	Properties map[string]struct {
		Title json.RawMessage // text in a page, but an object in a data source
	}
}

func (p notionPage) title() string {
	for _, property := range p.Properties {
		var title richText
		if json.Unmarshal(property.Title, &title) == nil && len(title) > 0 {
			return title.String()
		}
	}
	return ""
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

// List returns the pages that were edited since a time, and have settled by now. With an
// error, it still returns those that it could list.
func (n Notion) List(ctx context.Context, since, now time.Time) ([]Item, error) {
	token, err := n.Token.Get(ctx)
	if err != nil {
		return nil, err
	}
	address, _, _ := strings.Cut(strings.ReplaceAll(n.Database, "-", ""), "?")
	id := regexp.MustCompile(`[0-9a-fA-F]{32}$`).FindString(strings.TrimSuffix(address, "/"))
	if id == "" {
		return nil, fmt.Errorf("%q is not a Notion database's id or link", n.Database)
	}
	base := strings.TrimSuffix(cmp.Or(n.APIURL, "https://api.notion.com"), "/") + "/v1/"
	c := &notionClient{base: base, token: token}
	var database struct {
		Sources []struct{ ID string } `json:"data_sources"`
	}
	if err := c.call(ctx, "databases/"+id, nil, &database); err != nil {
		return nil, err
	}
	if len(database.Sources) == 0 {
		return nil, errors.New("notion shows no table in this database; if it is a linked view, connect the original")
	}
	var items []Item
	var faults []error
	for _, source := range database.Sources {
		pages, err := c.pages(ctx, source.ID, since)
		faults = append(faults, err)
		for _, page := range pages {
			// A wiki lists its databases among its pages.
			if page.Object != "data_source" && now.Sub(page.Edited) >= notionSettle {
				items = append(items, c.item(page, now))
			}
		}
	}
	return items, errors.Join(faults...)
}

func (c *notionClient) pages(ctx context.Context, source string, since time.Time) ([]notionPage, error) {
	var query notionQuery
	query.Filter.Timestamp = "last_edited_time"
	query.Filter.Edited.Since = since.UTC().Truncate(time.Second)
	var pages []notionPage
	for {
		var list notionList[notionPage]
		if err := c.call(ctx, "data_sources/"+source+"/query", query, &list); err != nil {
			return pages, err
		}
		pages = append(pages, list.Results...)
		if !list.More || list.Next == "" {
			return pages, nil
		}
		query.Cursor = list.Next
	}
}

func (c *notionClient) item(page notionPage, now time.Time) Item {
	title := page.title()
	return Item{
		ID: page.ID,
		// Earlier builds spelled this otherwise, so the pages that they passed over are read again.
		Version: page.ID + " " + page.Edited.Format(time.RFC3339),
		Title:   title,
		Time:    page.Created,
		Edited:  page.Edited,
		Read: func(ctx context.Context) (string, error) {
			reader := pageReader{client: c, waitForRecording: now.Sub(page.Edited) < notionPatience}
			text, err := reader.read(ctx, page.ID)
			if err != nil {
				return "", fmt.Errorf("the Notion page %q: %w", cmp.Or(title, page.ID), err)
			}
			return text, nil
		},
	}
}
