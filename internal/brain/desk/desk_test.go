package desk

import (
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"chief/internal/brain/markdown"
	"chief/internal/brain/vault"
	"chief/internal/brain/vault/vaulttest"
)

var hostilePieces = []string{
	"- [x] ", "* [X] yes", "\n", "\r\n", "**Reply:** ", "Reply: ", "---", "status: delivered", "id: x", "`", "```",
	"(sends `", "`)", ")", ":** ", "**",
	"%%", "<!--", "-->", "<script>", "![a](http://e/a.png)", "\\", "# ", "> [!warning] Returned: ", "✅ 2027-01-04", " ",
	"\t", "a", "é", "日本", "🙂", "\"", "'", "=",
}

func hostile(t *rapid.T, label string) string {
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(hostilePieces), 1, 6).Draw(t, label), "")
}

func hostileAsk(t *rapid.T) Ask {
	a := Ask{
		ID:       "a7k2m",
		Type:     Question,
		Status:   Pending,
		Host:     "laptop",
		From:     hostile(t, "from"),
		Question: hostile(t, "question") + "?",
	}
	for range rapid.IntRange(0, 2).Draw(t, "facts") {
		a.Facts = append(a.Facts, Fact{"F" + hostile(t, "label"), hostile(t, "fact") + "."})
	}
	for range rapid.IntRange(0, 3).Draw(t, "options") {
		a.Options = append(a.Options, Option{
			Label: hostile(t, "label") + "L",
			Sends: strings.NewReplacer("\r", "", "\n", "").Replace(hostile(t, "sends")),
		})
	}
	if a.tidy() != nil {
		t.Skip("refused")
	}
	return a
}

func TestAnAskWithHostileTextReadsBackUnansweredAndWhole(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := hostileAsk(t)
		n, err := ParseNote("a.md", a.render(), vaulttest.Start.Location())
		same := func(x, y Option) bool { return x.Label == y.Label && x.Sends == y.Sends && !x.Ticked }
		if err != nil || n.ID != a.ID || n.Status != Pending || n.From != a.From || n.Question != a.Question ||
			n.Reply != "" || n.Cut ||
			!slices.Equal(n.Facts, a.Facts) || !slices.EqualFunc(n.Options, a.Options, same) {
			t.Fatalf("wrote\n%s\nread %+v, %v", a.render(), n.Ask, err)
		}
	})
}

func TestAHostileAnswerReadsBackWordForWord(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		a := hostileAsk(t)
		n, _ := ParseNote("a.md", a.render(), vaulttest.Start.Location())
		reply := strings.TrimSpace(strings.ReplaceAll(hostile(t, "reply"), "\r", "") + "!")
		want := Answer{Option: rapid.IntRange(0, len(a.Options)).Draw(t, "option"), Reply: reply}
		src, err := markdown.SetProperties(n.withAnswer(want), answerProp(n.Text(want)))
		if err != nil {
			t.Fatal(err)
		}
		back, err := ParseNote("a.md", src, vaulttest.Start.Location())
		if got, _ := back.Given(); err != nil || !reflect.DeepEqual(got, want) || back.Answer != n.Text(want) {
			t.Fatalf("wrote\n%s\nread %+v, %v", src, got, err)
		}
	})
}

func TestNonBreakingSpacesDoNotChangeWhatABoxSends(t *testing.T) {
	n, err := ParseNote("a.md", "---\nid: a7k2m\n---\n## Go?\n- [x] "+
		strings.ReplaceAll("Drop it (sends `Drop the old`)", " ", "\u00a0")+"\n\n**Reply:**\n", time.UTC)
	if answer, _ := n.Given(); err != nil || n.Text(answer) != "Drop the old" {
		t.Errorf("got %+v, %v", n.Options, err)
	}
}

// A note is answered by a move between folders, which may overwrite.
func TestNoTwoOpenAsksShareAName(t *testing.T) {
	v := vaulttest.New(t)
	d := New(v.Vault)
	rapid.Check(t, func(t *rapid.T) {
		question := vault.NewID(8) + "?"
		var paths []string
		for range 6 {
			_, err := v.Change(vault.User, func(tx *vault.Tx) error {
				i := rapid.IntRange(0, len(paths)).Draw(t, "which")
				if i == len(paths) {
					a, err := d.Put(tx, Ask{Question: question})
					paths = append(paths, a.Path)
					return err
				}
				n, err := d.Read(paths[i])
				if err == nil && !d.Submitted(n) {
					n, err = d.Submit(tx, n, Answer{Reply: "yes"})
					paths[i] = n.Path
				}
				return err
			})
			names := map[string]bool{}
			for _, p := range paths {
				names[vault.Stem(p)] = true
			}
			if err != nil || len(names) != len(paths) {
				t.Fatalf("%q, %v", paths, err)
			}
		}
	})
}
