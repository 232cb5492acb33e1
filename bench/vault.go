package main

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// author writes fictional notes with the mix that large real vaults have. The
// same count always gives the same vault.
type author struct {
	*rand.Rand
	zipf  *rand.Zipf
	notes int
}

var commonWords = strings.Fields("the of and to a in is that for it with as on we was this be at by not are from or " +
	"have an they which you but")

// word returns the nth most frequent word of a made-up language.
func word(n uint64) string {
	if n < uint64(len(commonWords)) {
		return commonWords[n]
	}
	const consonants, vowels = "bdfgklmnprstvz", "aeiou"
	var w []byte
	for ; n > 0; n /= 70 {
		w = append(w, consonants[n%70/5], vowels[n%5])
	}
	return string(w) + "n"
}

func (a author) words(n int) string {
	words := make([]string, n)
	for i := range words {
		words[i] = word(a.zipf.Uint64())
	}
	return strings.Join(words, " ")
}

func title(i int) string {
	if i%20 == 19 {
		i-- // the same name in another folder
	}
	return fmt.Sprintf("%s %s%s", word(uint64(100+i)), word(uint64(50+i%400)),
		[...]string{"", "", "", " 🚀", " (draft), v2"}[i%5])
}

func (a author) frontmatter(i int, day string) string {
	switch {
	case i%433 == 7:
		return "---\ntitle: \"never closed\n---\n"
	case i%25 == 3:
		return "---\ncreated: <% tp.date.now() %>\n---\n"
	case i%3 == 0:
		return "---\naliases:\n  - \ntags:\n  - \n  - " + a.words(1) + "\n---\n"
	case i%3 == 1:
		return "---\ndate: " + day + "\ntags: [" + a.words(1) + "]\nrelated: \"[[" + title(a.IntN(a.notes)) +
			"]]\"\n---\n"
	}
	return ""
}

func (a author) note(i int) string {
	day := time.Date(2024, 1, 1+a.IntN(1100), 0, 0, 0, 0, time.UTC).Format(time.DateOnly)
	var b strings.Builder
	b.WriteString(a.frontmatter(i, day) + "# " + title(i) + "\n\n")
	for range 1 + int(a.ExpFloat64()*13) {
		switch kind := a.IntN(40); {
		case i%20 == 5:
			first := [...]rune{'一', 'あ', '가', 'ก'}[i/20%4]
			for range 60 {
				b.WriteRune(first + rune(a.zipf.Uint64()%46))
			}
		case kind == 0:
			b.WriteString("```\n- [ ] not a task [[not a link]]\n```")
		case kind == 1:
			b.WriteString("%% - [ ] " + a.words(5) + " [[hidden]] %%")
		case kind == 2:
			fmt.Fprintf(&b, "- [%c] %s 📅 %s\n- [x] %s", " xxx"[a.IntN(4)], a.words(6), day, a.words(6))
		case kind < 7:
			b.WriteString("## " + a.words(3))
		case kind < 16:
			b.WriteString(a.words(25) + " [[" + title(a.IntN(a.notes)) + "]] " + a.words(20) + ".")
		default:
			b.WriteString(a.words(20+a.IntN(30)) + ". " + a.words(20) + ".")
		}
		b.WriteString("\n\n")
	}
	return b.String()
}

func generate(dir string, notes int) (size int, err error) {
	r := rand.New(rand.NewPCG(1, 2))
	a := author{r, rand.NewZipf(r, 1.15, 2, 200_000), notes}
	for i := range notes {
		folder := i % (notes / 40)
		path := filepath.Join(dir, fmt.Sprintf("Area %d/%s", folder%12, word(uint64(100+folder))), title(i)+".md")
		text := a.note(i)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			return 0, err
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			return 0, err
		}
		size += len(text)
	}
	return size, nil
}
