// Package transcript reads what was said in meetings, from files and from Notion.
package transcript

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"html"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/asticode/go-astisub"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MaxSize is that of the largest transcript: about a day of talk.
const MaxSize = 4 << 20

var (
	// ErrNotReady marks a transcript that is still being made. It may be finished with no change of Version.
	ErrNotReady = errors.New("the recording has not been written up")
	// ErrUnreadable marks a page that cannot be read until the user does something.
	ErrUnreadable = errors.New("it cannot be read")
)

// Item is a transcript that a source holds.
type Item struct {
	// ID names it for good. Version, if set, changes when it is worth reading again.
	ID, Version  string
	Title        string
	File         string // where it is on this machine, if it is a file
	Time, Edited time.Time
	// Read returns its text, which may be empty.
	Read func(context.Context) (string, error)
}

// InFolder lists the files in a folder and those below it. They have no ID but their text.
func InFolder(dir string, since time.Time) (items []Item, err error) {
	err = fs.WalkDir(os.DirFS(dir), ".", func(p string, e fs.DirEntry, err error) error {
		if err != nil {
			return fmt.Errorf("%s: %w", dir, err)
		}
		if e.IsDir() && p != "." && e.Name()[0] == '.' {
			return fs.SkipDir
		}
		if item, err := File(filepath.Join(dir, p)); err == nil && e.Type().IsRegular() && e.Name()[0] != '.' &&
			!isZoomChat(e.Name()) && item.Time.After(since) {
			items = append(items, item)
		}
		return nil
	})
	return items, err
}

// File is the transcript in one file.
func File(path string) (Item, error) {
	info, err := os.Stat(path)
	if err != nil {
		return Item{}, err
	}
	ext := strings.ToLower(filepath.Ext(path))
	if info.IsDir() || !slices.Contains([]string{".vtt", ".srt", ".txt", ".md"}, ext) {
		return Item{}, fmt.Errorf("%s is not a .vtt, .srt, .txt or .md file", path)
	}
	return Item{
		Version: fmt.Sprint(path, info.Size(), info.ModTime().UnixNano()), Title: titleOf(path), File: path,
		Time: info.ModTime(),
		Read: func(context.Context) (string, error) {
			if info.Size() > MaxSize {
				return "", fmt.Errorf("%s is over the limit of %d MB; split it", path, MaxSize>>20)
			}
			data, err := os.ReadFile(path)
			if err != nil {
				return "", err
			}
			text, err := Text(data, ext)
			if err != nil {
				err = fmt.Errorf("%s: %w", path, err)
			}
			return text, err
		},
	}, nil
}

func isZoomChat(name string) bool {
	return name == "chat.txt" || name == "meeting_saved_chat.txt" || strings.HasSuffix(name, "newChat.txt")
}

// titleOf takes the recorders' own words and clock times out of a name, and spells its date in full.
func titleOf(path string) string {
	name := strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
	if strings.HasSuffix(name, "closed_caption") { // Zoom names the folder
		name = filepath.Base(filepath.Dir(path))
	}
	name = regexp.MustCompile(`(?:GMT)?(20\d\d)(\d\d)(\d\d)[-_]\d{6}`).ReplaceAllString(name, " $1-$2-$3 ")
	return strings.TrimSpace(regexp.MustCompile(` \d\d\.\d\d\.\d\d|-Meeting (Recording|Transcript)|_Recording|\.transcript$`).ReplaceAllString(name, ""))
}

// Text turns a file into plain lines, one for each cue.
func Text(data []byte, ext string) (text string, err error) {
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	if err != nil || !utf8.Valid(data) || bytes.IndexByte(data, 0) >= 0 {
		return "", errors.New("it is not UTF-8 text; save it as UTF-8")
	}
	text = strings.TrimSpace(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data)))
	if text == "" || ext != ".vtt" && ext != ".srt" {
		return text, nil
	}
	defer func() {
		if fault := recover(); fault != nil { // the library panics on a cue with no end time
			text = ""
			err = errors.New("a cue's times cannot be read; save it as .txt to have it read as it is")
		}
	}()
	read := astisub.ReadFromWebVTT
	if ext == ".srt" {
		read = astisub.ReadFromSRT
	}
	cues, err := read(strings.NewReader(strings.ReplaceAll(text, "\u00a0", " ") + "\n"))
	if err == nil && len(cues.Items) == 0 {
		err = errors.New("it holds no cue")
	}
	if err != nil {
		return "", fmt.Errorf("%w; save it as .txt to have it read as it is", err)
	}
	var b strings.Builder
	speaker := ""
	position := regexp.MustCompile(`\{\\an\d\}`)
	for _, cue := range cues.Items {
		for i, line := range cue.Lines {
			switch {
			case line.VoiceName != "" && line.VoiceName != speaker:
				speaker = line.VoiceName
				b.WriteString("\n" + speaker + ": ")
			case i == 0:
				b.WriteString("\n")
			default:
				b.WriteString(" ")
			}
			b.WriteString(strings.Join(strings.Fields(html.UnescapeString(position.ReplaceAllString(line.String(),
				""))), " "))
		}
	}
	return strings.TrimSpace(b.String()), nil
}
