package setup

import "testing"

func TestProtectedFolders(t *testing.T) {
	for _, c := range [][3]string{
		{"darwin", "/Users/sam/Documents/brain", "~/Documents"},
		{
			"darwin", "/Users/sam/Library/Mobile Documents/iCloud~md~obsidian/Documents/brain",
			"~/Library/Mobile Documents",
		},
		{"darwin", "/Users/sam/Documents2", ""},
		{"linux", "/Users/sam/Documents/brain", ""},
	} {
		if got := ProtectedFolder(c[0], "/Users/sam", c[1]); got != c[2] {
			t.Errorf("%s on %s: got %q", c[1], c[0], got)
		}
	}
}
