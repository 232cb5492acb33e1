package transcript

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"
	"unicode/utf8"
)

const vtt = "WEBVTT\n\nNOTE unsaid\n\n1\n00:00:01.000 --> 00:00:02.000\n<v Dana Example>We &amp; you\nagree.</v>\n\n" +
	"00:03.000 --> 00:04.000\nAnn: Yes.\n"

func TestFilesAsTheyAreSaved(t *testing.T) {
	for _, c := range [][3]string{
		{vtt, ".vtt", "Dana Example: We & you agree.\nAnn: Yes."},
		{"\ufeff" + strings.ReplaceAll(vtt, "\n", "\r\n"), ".vtt", "Dana Example: We & you agree.\nAnn: Yes."},
		{
			"1\n00:00:01,000 --> 00:00:02,000\nAnn: It costs\n42\n\n2\n00:00:03,000 --> 00:00:04,000\nLast", ".srt",
			"Ann: It costs 42\nLast",
		},
		{strings.ReplaceAll(vtt, "v Dana", "v\u00a0Dana"), ".vtt", "Dana Example: We & you agree.\nAnn: Yes."},
		{"\xff\xfeH\x00i\x00", ".txt", "Hi"},
	} {
		if got, err := Text([]byte(c[0]), c[1]); got != c[2] || err != nil {
			t.Errorf("%q gave %q, %v", c[0], got, err)
		}
	}
	if _, err := Text([]byte("caf\xe9"), ".txt"); err == nil {
		t.Error("Latin-1 was taken for UTF-8")
	}
}

func FuzzText(f *testing.F) {
	f.Add(vtt, true)
	f.Add("1\n00:00:01,000 --> \nHi", false)
	f.Fuzz(func(t *testing.T, file string, isVTT bool) {
		if text, err := Text([]byte(file),
			map[bool]string{true: ".vtt", false: ".srt"}[isVTT]); !utf8.ValidString(text) || err != nil && text != "" {
			t.Errorf("got %q, %v", text, err)
		}
	})
}

// The stand-in follows Notion's API reference for version 2025-09-03.
func TestNotion(t *testing.T) {
	const id = "0123456789abcdef0123456789abcdef"
	paragraph := func(text string) string {
		return `{"type":"paragraph","paragraph":{"rich_text":[{"plain_text":"` + text + `"}]}}`
	}
	page := func(id, edited string) string {
		return `{"id":"` + id + `","created_time":"2027-01-04T09:00:00.000Z","last_edited_time":"2027-01-04T` + edited +
			`:00.000Z","properties":{"Name":{"type":"title","title":[{"plain_text":"Sync"}]},"Tags":{"multi_select":[]}}}`
	}
	replies := map[string]string{
		"GET /v1/databases/" + id: `{"data_sources":[{"id":"ds"}]}`,
		"POST /v1/data_sources/ds/query": `{"results":[` + page("one", "10:00") +
			`],"has_more":true,"next_cursor":"c2"}`,
		"POST /v1/data_sources/ds/query c2": `{"results":[` + page("recording", "10:00") + "," +
			page("typing", "11:58") + `],"has_more":false,"next_cursor":null}`,
		"GET /v1/blocks/one/children":    `{"results":[{"id":"t","type":"toggle","has_children":true,"toggle":{"rich_text":[{"plain_text":"Top"}]}}],"has_more":true,"next_cursor":"b2"}`,
		"GET /v1/blocks/one/children b2": `{"results":[{"id":"m","type":"meeting_notes","has_children":true,"meeting_notes":{"status":"notes_ready","children":{"summary_block_id":"s","transcript_block_id":"x"}}}]}`,
		"GET /v1/blocks/t/children":      `{"results":[{"type":"table_row","table_row":{"cells":[[{"plain_text":"a"}],[{"plain_text":"b"}]]}},{"type":"divider","divider":{}}]}`,
		"GET /v1/blocks/s/children":      `{"results":[` + paragraph("Summary") + `]}`,
		"GET /v1/blocks/x/children":      `{"results":[` + paragraph("Spoken") + `]}`,
		"GET /v1/blocks/recording/children": `{"results":[` + paragraph("Agenda") +
			`,{"type":"meeting_notes","meeting_notes":{"status":"transcription_in_progress"}}]}`,
	}
	var limited time.Time
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var query notionQuery
		_ = json.NewDecoder(r.Body).Decode(&query)
		reply := replies[strings.TrimSpace(r.Method+" "+r.URL.Path+" "+query.Cursor+r.URL.Query().Get("start_cursor"))]
		switch {
		case r.Header.Get("Authorization") != "Bearer dummy-token":
			http.Error(w, `{"message":"API token is invalid."}`, http.StatusUnauthorized)
		case reply == "" || r.Header.Get("Notion-Version") != "2025-09-03" || r.Method == http.MethodPost &&
			query.Filter.Timestamp != "last_edited_time":
			http.Error(w, `{"message":"Invalid request."}`, http.StatusBadRequest)
		case limited.IsZero():
			limited = time.Now()
			w.Header().Set("Retry-After", "1")
			w.WriteHeader(http.StatusTooManyRequests)
		case time.Since(limited) < time.Second:
			t.Error("it did not wait as told")
		default:
			_, _ = io.WriteString(w, reply)
		}
	}))
	defer server.Close()
	n, now := Notion{Database: "https://www.notion.so/team/Meetings-" + id + "?v=1", Token: "dummy-token",
		APIURL: server.URL}, time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)
	items, err := n.List(t.Context(), now.AddDate(0, 0, -1), now)
	if err != nil || len(items) != 2 || items[0].Title != "Sync" {
		t.Fatalf("got %+v, %v", items, err)
	}
	if text, err := items[0].Read(t.Context()); text != "Top\na; b; \nSummary\nSpoken" || err != nil {
		t.Errorf("the page gave %q, %v", text, err)
	}
	if text, err := items[1].Read(t.Context()); !errors.Is(err, ErrNotReady) {
		t.Errorf("the recording gave %q, %v", text, err)
	}
	n.Token = "wrong"
	if _, err := n.List(t.Context(), now, now); err == nil || !strings.Contains(err.Error(), "token is invalid") {
		t.Errorf("got %v", err)
	}
}

func TestRecordersNames(t *testing.T) {
	for path, want := range map[string]string{
		"GMT20261229-150000_Recording.transcript.vtt":               "2026-12-29",
		"Budget-20261229_100000-Meeting Recording.vtt":              "Budget- 2026-12-29",
		"2026-12-30 10.00.00 Acme/meeting_saved_closed_caption.txt": "2026-12-30 Acme",
	} {
		if got := titleOf(path); got != want {
			t.Errorf("%s gave %q", path, got)
		}
	}
}
