package chats

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf16"
)

type telegramRequest struct {
	Offset, Timeout int
	Chat            json.Number `json:"chat_id"`
	Message         json.Number `json:"message_id"`
	File            string      `json:"file_id"`
	Mode            string      `json:"parse_mode"`
	Text            string
	Entities        []struct{ Offset, Length int }
	Preview         struct {
		Off bool `json:"is_disabled"`
	} `json:"link_preview_options"`
	Markup struct {
		Keyboard [][]struct {
			Text string
			Data string `json:"callback_data"`
		} `json:"inline_keyboard"`
	} `json:"reply_markup"`
}

func (r telegramRequest) message() (m Message, valid bool) {
	length := len(utf16.Encode([]rune(r.Text)))
	m = Message{ID: r.Message.String(), Chat: r.Chat.String(), Text: r.Text}
	valid = length <= 4096 && strings.TrimSpace(r.Text) != "" && len(r.Entities) <= 100 && r.Preview.Off && r.Mode == ""
	for _, e := range r.Entities {
		valid = valid && e.Length > 0 && e.Offset+e.Length <= length
	}
	for _, b := range slices.Concat(r.Markup.Keyboard...) {
		m.Buttons = append(m.Buttons, Button{b.Text, b.Data})
		valid = valid && b.Text != "" && b.Data != "" && len(b.Data) <= 64
	}
	return m, valid
}

func (s *Service) telegram(w http.ResponseWriter, r *http.Request) {
	refuse := func(status int, why string) {
		answer(w, status, `{"ok":false,"error_code":%d,"description":%q,"parameters":{"retry_after":%d}}`, status, why,
			map[int]int{429: 2}[status])
	}
	var in telegramRequest
	_ = json.NewDecoder(r.Body).Decode(&in)
	m, valid := in.message()
	if content, isFile := strings.CutPrefix(r.URL.Path, "/file/bot"+Token+"/"); isFile {
		answer(w, 200, "%s", content)
		return
	}
	switch method, known := strings.CutPrefix(r.URL.Path, "/bot"+Token+"/"); {
	case !known:
		refuse(401, "Unauthorized")
	case method == "getUpdates":
		if f := s.fault(Trickle, Conflict); f == Conflict {
			refuse(409, "Conflict: terminated by other getUpdates request")
		} else {
			answer(w, 200, `{"ok":true,"result":[%s]}`, s.updates(r.Context(), in, f == Trickle))
		}
	case method == "getMe" || method == "getFile" || method == "answerCallbackQuery":
		answer(w, 200, `{"ok":true,"result":{"username":"chief_bot","file_path":%q}}`, in.File)
	case method == "editMessageText" && s.fault(EditOutage) != 0:
		refuse(502, "Bad Gateway")
	case !valid || method == "editMessageText" && !s.edit(m):
		refuse(400, "Bad Request")
	case method == "editMessageText":
		answer(w, 200, `{"ok":true,"result":true}`)
	default:
		if status := s.post(&m); status != 200 {
			refuse(status, http.StatusText(status))
		} else {
			answer(w, 200, `{"ok":true,"result":{"message_id":%s}}`, m.ID)
		}
	}
}

func (s *Service) updates(ctx context.Context, in telegramRequest, trickle bool) string {
	s.locked(func() {
		for i := range min(len(s.said), max(0, in.Offset-1)) {
			s.said[i].taken = true
		}
	})
	for until := time.Now().Add(time.Duration(in.Timeout) * time.Second); s.Taken() && time.Now().Before(until) &&
		ctx.Err() == nil; {
		time.Sleep(20 * time.Millisecond)
	}
	var all []string
	for _, u := range s.waiting() {
		body := fmt.Sprintf(`"message":{"message_id":%d,"date":%.10s,"from":{"id":%s},"chat":{"type":"private"}`,
			u.serial, u.ts, u.From)
		if u.ReplyTo != "" {
			body += `,"reply_to_message":{"message_id":` + u.ReplyTo + "}"
		}
		if u.Forwarded {
			body += `,"forward_origin":{"type":"hidden_user"}`
		}
		switch {
		case u.Tap != "":
			body = fmt.Sprintf(`"callback_query":{"id":"q","from":{"id":%s},"data":%q,"message":{"message_id":%s}`,
				u.From, u.Tap, u.ReplyTo)
		case u.File != "":
			body += fmt.Sprintf(`,"caption":%s,"photo":[{"file_id":"small"},{"file_id":%q}]`, quote(u.Text), u.File)
		default:
			body += `,"text":` + quote(u.Text)
		}
		all = append(all, fmt.Sprintf(`{"update_id":%d,%s}}`, u.serial, body))
	}
	if trickle {
		all = all[:min(1, len(all))]
	}
	return strings.Join(all, ",")
}
