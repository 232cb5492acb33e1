package gitsync

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestMergingLines(t *testing.T) {
	for _, c := range [][5]string{ // base, ours, theirs, and the two results
		{"a", "a b", "a c", "a b c", "a b c"},
		{"a b", "A b", "a B", "A B", "A B"},
		{"a b", "a B", "a B c", "a B c", "a B c"},
		{"a b", "a B", "a b c", "a B c", "a B c"},
		{"a b c", "a c", "a b c d", "a c d", "a c d"},
		{"a b", "a", "a B", "a B", "a B"},
		{"", "# x", "# y", "# x y", "# x y"},
		{
			"a", "a _ ##x date why", "a _ ##y date why", "a _ ##x date why _ ##y date why",
			"a _ ##x date why _ ##y date why",
		},
		{"a b c", "A x c", "a y c d", "A x c d", "a y c d"},
	} {
		text := func(i int) string { return strings.NewReplacer(" ", "\n", "_", "").Replace(c[i]) }
		if ours, theirs := mergeLines(text(0), text(1), text(2), true); ours != text(3)+"\n" || theirs != text(4)+"\n" {
			t.Errorf("%q gave %q and %q", c, ours, theirs)
		}
	}
}

func TestNoNewLineIsEverLost(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		base := rapid.SliceOfN(rapid.SampledFrom([]string{"a\n", "b\n", "c\n", "d\n", "\n"}), 0, 8).Draw(t, "base")
		edit := func(side string) string {
			lines := slices.Clone(base)
			for i := range rapid.IntRange(0, 4).Draw(t, "edits") {
				at := rapid.IntRange(0, len(lines)).Draw(t, "at")
				lines = slices.Replace(lines, at, min(len(lines), at+rapid.IntRange(0, 2).Draw(t, "cut")),
					fmt.Sprint(side, i, "\n"))
			}
			return strings.Join(lines, "")
		}
		ours, theirs := edit("our"), edit("their")
		a, b := mergeLines(strings.Join(base, ""), ours, theirs, true)
		for line := range strings.Lines(ours + theirs) {
			if strings.HasPrefix(line, "our") && strings.Count(a, line) != 1 || strings.HasPrefix(line, "their") &&
				strings.Count(b, line) != 1 {
				t.Fatalf("%q and %q gave %q and %q", ours, theirs, a, b)
			}
		}
	})
}
