package secret

import (
	"os"
	"path/filepath"
	"testing"
)

func TestGet(t *testing.T) {
	file := filepath.Join(t.TempDir(), "key")
	if err := os.WriteFile(file, []byte("\ufeffrye\r\nuser: me\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	t.Setenv("A_KEY", "rye")
	for _, ref := range []Ref{"rye", "env:A_KEY", "cmd:echo rye", Ref("file:" + file)} {
		if got, err := ref.Get(t.Context()); got != "rye" || err != nil {
			t.Errorf("%s gave %q, %v", ref, got, err)
		}
	}
	if _, err := Ref("env:NO_SUCH_KEY").Get(t.Context()); err == nil {
		t.Error("an unset variable passed")
	}
}
